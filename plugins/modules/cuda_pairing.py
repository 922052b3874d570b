#!/usr/bin/python
from __future__ import annotations

DOCUMENTATION = r"""
module: cuda_pairing
short_description: Check that a host's GPU, driver, toolkit, cuDNN and workloads fit together
description:
  - Reports every fault with its cause and its fix, the root cause first. It changes nothing.
  - It fails when the verdict is V(broken). A rule that lacks its input stays silent.
author: The cudafit developers (!UNKNOWN)
extends_documentation_fragment:
  - cudafit.stack.read_only
options:
  snapshot:
    description: The host, as M(cudafit.stack.cuda_host_info) gives it. Without it, the module probes its host.
    type: dict
  workloads:
    description: What must run. Entries such as V(exla==0.9), or mappings with C(name), C(cuda) and C(cudnn).
    type: raw
  found_frameworks:
    description: The severity of a fault in a framework that was only found in a Python environment.
    type: str
    choices: [error, warning]
    default: error
  user:
    description: The login user whose environment is probed.
    type: str
  python_paths:
    description: More Python environments to look into.
    type: list
    elements: path
    default: []
  gpu:
    description: An EC2 type, GPU name or PCI id to judge an image for, when the host has no GPU.
    type: raw
  ignore_gpus:
    description: PCI ids of GPUs to leave out.
    type: raw
  toolkit:
    description: The setting that the plan was made with. With V(none), neither the toolkit nor cuDNN is judged.
    type: raw
  cudnn:
    description: The setting that the plan was made with. With V(none), cuDNN is not judged.
    type: raw
  driver_source:
    description: The setting that the plan was made with. With V(host), an image needs no driver.
    type: raw
"""

EXAMPLES = r"""
- name: Check this host for EXLA
  cudafit.stack.cuda_pairing:
    workloads: [exla==0.9]

- name: Check a snapshot from a bug report
  cudafit.stack.cuda_pairing:
    snapshot: "{{ lookup('ansible.builtin.file', 'snapshot.json') | from_json }}"
"""

RETURN = r"""
verdict:
  description: V(ok), V(limited) if there is a warning, or V(broken) if there is an error.
  returned: unless an argument is refused
  type: str
findings:
  description: Each has a C(code), C(severity), C(message) and C(fix). docs/findings.md lists them.
  returned: always
  type: list
  elements: dict
summary:
  description: The findings as text.
  returned: unless an argument is refused
  type: str
snapshot:
  description: The snapshot that was judged.
  returned: unless an argument is refused
  type: dict
cupy:
  description: The CuPy wheel for the active toolkit, or null.
  returned: unless an argument is refused
  type: dict
image_build:
  description: Whether the host was judged for O(gpu) and not for a GPU of its own.
  returned: unless an argument is refused
  type: bool
"""

from ansible.module_utils.basic import AnsibleModule

from ..module_utils.cudafit.base.findings import CudafitError
from ..module_utils.cudafit.probe.host import probe
from ..module_utils.cudafit.rules.judge import judge

RAW = ("workloads", "gpu", "ignore_gpus", "toolkit", "cudnn", "driver_source")


def main() -> None:
    module = AnsibleModule(
        argument_spec={
            **{name: {"type": "raw"} for name in RAW},
            "snapshot": {"type": "dict"},
            "found_frameworks": {"type": "str", "choices": ["error", "warning"], "default": "error"},
            "user": {"type": "str"},
            "python_paths": {"type": "list", "elements": "path", "default": []},
        },
        supports_check_mode=True,
    )
    snapshot = module.params["snapshot"]
    try:
        if snapshot is None:
            snapshot = probe(user=module.params["user"], python_paths=module.params["python_paths"])
        result = judge(snapshot, module.params)
    except CudafitError as error:
        module.fail_json(**error.result())
    if result["verdict"] == "broken":
        module.fail_json(msg=result["summary"], snapshot=snapshot, **result)
    module.exit_json(changed=False, snapshot=snapshot, **result)


if __name__ == "__main__":
    main()
