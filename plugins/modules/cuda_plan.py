#!/usr/bin/python
from __future__ import annotations

DOCUMENTATION = r"""
module: cuda_plan
short_description: Choose the NVIDIA driver, CUDA toolkit and cuDNN for a host
description:
  - Chooses versions that fit the GPUs, the system and the workloads, and says why. It changes nothing.
  - A pin is obeyed exactly or refused. V(auto) keeps an installed layer that raises no error.
  - When nothing fits, it fails with the causes and with the nearest settings that work.
author: The cudafit authors
attributes:
  check_mode: {description: Runs the same in check mode., support: full}
options:
  snapshot:
    description: The host, as M(cudafit.stack.cuda_host_info) gives it. Without it, the module probes its host.
    type: dict
  driver:
    description: V(auto), a branch such as V("580"), or a release such as V("535.183.01").
    type: raw
  flavor:
    description: The kernel module. V(auto), V(open) or V(proprietary).
    type: raw
  driver_source:
    description: V(auto), V(distribution), V(nvidia), V(runfile), or V(host) to leave the driver alone.
    type: raw
  toolkit:
    description: V(auto), V(none), or a version such as V("12"), V("12.2") or V("11.2.0-1").
    type: raw
  components:
    description: V(compiler) by default, V(runtime) without nvcc, or V(full) with the profilers.
    type: raw
  cudnn:
    description: V(auto), V(none), or a version such as V("9") or V("9.4.0").
    type: raw
  workloads:
    description: What must run. Entries such as V(exla==0.9), or mappings with C(name), C(cuda) and C(cudnn).
    type: raw
  gpu:
    description: An EC2 type, GPU name or PCI id to plan for when the host has no GPU.
    type: raw
  os:
    description: With O(gpu), plan for a fresh host of this system, such as V(amzn2). Ignored with O(install).
    type: raw
  ignore_gpus:
    description: PCI ids of GPUs to leave out.
    type: raw
  driver_download:
    description: The C(url) and C(checksum) of a runfile, for a driver pin that the catalog lacks.
    type: raw
  toolkit_download:
    description: The C(url) and C(checksum) of a runfile, for a toolkit pin that the catalog lacks.
    type: raw
  cudnn_download:
    description: The C(url) and C(checksum) of an archive, for a cuDNN pin that the catalog lacks.
    type: raw
  checksums:
    description: SHA-256 digests by file name, which override the catalog's.
    type: dict
  available:
    description: What the repositories offer, under C(driver), C(toolkit) and C(cudnn). Overrides the snapshot's.
    type: dict
  user:
    description: The login user whose environment is probed.
    type: str
  cache_dir:
    description: Where downloads will go, for the check of disk space.
    type: path
    default: /var/cache/cudafit
  inputs:
    description: From site.yml. It stands for the run's variables and tags, and for cudafit's own source.
    type: str
  install:
    description: The plan is about to be carried out, so an unsupported system or too little disk is a refusal.
    type: bool
    default: false
  signing_key:
    description: The user has given a key to sign the kernel module with, which Secure Boot trusts.
    type: bool
    default: false
"""

EXAMPLES = r"""
- name: Plan this host for EXLA
  cudafit.stack.cuda_plan:
    workloads: [exla==0.9]
  register: result

- name: Plan for an instance that does not exist yet
  cudafit.stack.cuda_plan:
    gpu: p2.xlarge
    os: amzn2
"""

RETURN = r"""
plan:
  description: The layers with their versions, sources and actions, and the reasons. docs/planning.md lists the keys.
  returned: success
  type: dict
findings:
  description: Why nothing fits; or, with a plan, the warnings and notes that will remain.
  returned: always
  type: list
  elements: dict
summary:
  description: The plan as text.
  returned: success
  type: str
settled:
  description: Whether a run with the same C(inputs) has set up this host, and nothing has touched the stack since.
  returned: success
  type: bool
clash:
  description: A smallest set of wishes that cannot be had together. Empty if the host itself is the trouble.
  returned: when nothing fits
  type: list
  elements: str
alternatives:
  description: The nearest C(settings) that work, each with a C(reason). Its settings are empty if none can help.
  returned: when nothing fits
  type: list
  elements: dict
snapshot:
  description: The host as it was probed.
  returned: when the module probed
  type: dict
"""

from typing import Any

from ansible.module_utils.basic import AnsibleModule

from ..module_utils.cudafit.base.findings import CudafitError
from ..module_utils.cudafit.planner.plan import make_plan
from ..module_utils.cudafit.planner.solution import needs_no_host
from ..module_utils.cudafit.probe.host import probe
from ..module_utils.cudafit.settled import is_settled

# Any other type would turn the number 9.10 into the text "9.1", and hide that a zero was lost.
RAW = (
    *("driver", "flavor", "driver_source", "toolkit", "components", "cudnn", "workloads"),
    *("gpu", "os", "ignore_gpus", "driver_download", "toolkit_download", "cudnn_download"),
)


def main() -> None:
    module = AnsibleModule(
        argument_spec={
            **{name: {"type": "raw"} for name in RAW},
            "snapshot": {"type": "dict"},
            "checksums": {"type": "dict"},
            "available": {"type": "dict"},
            "user": {"type": "str"},
            "inputs": {"type": "str"},
            "cache_dir": {"type": "path", "default": "/var/cache/cudafit"},
            "install": {"type": "bool", "default": False},
            "signing_key": {"type": "bool", "default": False, "no_log": False},
        },
        supports_check_mode=True,
    )
    arguments = module.params
    probed: dict[str, Any] = {}
    try:
        if arguments["snapshot"] is None and not needs_no_host(arguments):
            probed["snapshot"] = probe(user=arguments["user"], disk_paths=[arguments["cache_dir"]])
        result = make_plan(probed.get("snapshot") or arguments["snapshot"] or {}, arguments)
        asked = arguments["inputs"] and probed and not module.check_mode
        result["settled"] = bool(asked) and is_settled(arguments["inputs"], probed["snapshot"], arguments)
    except CudafitError as error:
        module.fail_json(**error.result(), **probed)
    module.exit_json(changed=False, **result, **probed)


if __name__ == "__main__":
    main()
