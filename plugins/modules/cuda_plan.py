#!/usr/bin/python
from __future__ import annotations

DOCUMENTATION = r"""
module: cuda_plan
short_description: Choose the NVIDIA driver, CUDA toolkit and cuDNN for a host
description:
  - Chooses versions that fit the GPUs, the system and the workloads, and says why. It changes nothing.
  - A pin is obeyed exactly or refused. V(auto) keeps an installed layer that raises no error.
  - When nothing fits, it fails with the causes and with the nearest settings that work.
author: The cudafit developers (!UNKNOWN)
extends_documentation_fragment:
  - cudafit.stack.read_only
options:
  snapshot:
    description: The host, as M(cudafit.stack.cuda_host_info) gives it. Without it, the module probes its host.
    type: dict
  driver:
    description: V(auto), a branch such as V("580"), a release such as V("535.183.01"), or V(">=535.230.02").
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
  toolkit_source:
    description: V(auto), V(nvidia) for NVIDIA's packages, or V(runfile).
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
  update:
    description: Which of V(driver), V(toolkit) and V(cudnn) move to the newest release that fits, or V(all).
    type: raw
  rollback:
    description: As the variable C(cudafit_rollback). It decides C(may_go_back) in RV(maintenance).
    type: raw
  go_back:
    description: Plan the stack that last passed the proof on this host, in place of the pins.
    type: bool
    default: false
  elixir:
    description: V(none) by default, V(auto), or a version of Elixir such as V("1.19") or V("1.19.5-otp-28").
    type: raw
  livebook:
    description: V(none) by default, V(auto), or a version of Livebook. It brings an Elixir that fits it.
    type: raw
  samples:
    description: Whether to plan NVIDIA's C(deviceQuery) for the toolkit. V(false) by default.
    type: raw
  from_project:
    description:
      - What M(cudafit.stack.cuda_project_info) returns under this name.
      - The project's Python then orders the builds of a range, in place of the system's.
    type: dict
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
  grid_licence:
    description: Whether the user accepts the licence of AWS's GRID driver, which a fractional GPU needs.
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
    description:
      - What the repositories offer, under C(driver), C(toolkit) and C(cudnn). Overrides the snapshot's.
      - Under C(unusable), the offers that M(cudafit.stack.cuda_repository_info) found cannot be installed.
    type: dict
  user:
    description: The login user whose environment is probed.
    type: str
  cache_dir:
    description: Where downloads will go, for the check of disk space.
    type: path
    default: /var/cache/cudafit
  inputs:
    description: Deprecated, and ignored.
    type: str
  setup:
    description: The settings that shape the host but not the plan. With them, the module also returns RV(steps).
    type: dict
    suboptions:
      persistence_mode:
        description: As the variable C(nvidia_driver_persistence_mode).
        type: raw
        default: auto
      module_options:
        description: As the variable C(nvidia_driver_module_options).
        type: list
        elements: str
        default: []
      module_params:
        description: Whole lines for modprobe, as the variable C(nvidia_driver_module_params).
        type: str
      container_toolkit:
        description: As the variable C(nvidia_container_toolkit_version).
        type: raw
        default: none
      add_repositories:
        description: As the variable C(cudafit_add_repositories).
        type: bool
        default: true
      mirror:
        description: As the variable C(cudafit_mirror).
        type: str
  proof:
    description:
      - The C(min_share) and C(min_tflops) of the proof that follows, and whether it has C(commands).
      - With them, the plan names the checks that the host's C(cudafit-verify) would lose.
    type: dict
  project:
    description: From the lookup P(cudafit.stack.project_environment#lookup). The plan then covers its environment.
    type: dict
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
steps:
  description:
    - What is left to do on this host, by layer. Each layer's own code is run in check mode to find that out.
    - C(install) is V(packages), V(file) or null, and C(background) says whether its download may overlap other work.
    - C(activate) says whether its pins, links or configuration need attention, and C(files) is that configuration.
  returned: with O(setup)
  type: dict
maintenance:
  description:
    - What the plan means for a host in service. C(disturbs) lists the layers whose change its programs would notice.
    - C(stack) is what it has now, C(unfinished) says whether an earlier run left it out of service, and C(may_go_back)
      whether a failure is to be undone.
  returned: with O(setup)
  type: dict
settled:
  description: Deprecated, and always V(false). RV(steps) tells whether there is anything to do.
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
from ..module_utils.cudafit.base.redaction import HIDDEN
from ..module_utils.cudafit.host import proofs
from ..module_utils.cudafit.host.changes import Host
from ..module_utils.cudafit.host.machine import Machine
from ..module_utils.cudafit.install import look_ahead
from ..module_utils.cudafit.install.arguments import RETIRED
from ..module_utils.cudafit.install.maintenance import outlook
from ..module_utils.cudafit.install.project_environment import place
from ..module_utils.cudafit.model import stack
from ..module_utils.cudafit.model.additions import read_additions
from ..module_utils.cudafit.planner import way_back
from ..module_utils.cudafit.planner.plan import make_plan
from ..module_utils.cudafit.planner.solution import needs_no_host
from ..module_utils.cudafit.planner.wishes import read_wishes
from ..module_utils.cudafit.probe.elixir import read_elixir
from ..module_utils.cudafit.probe.host import probe
from ..module_utils.cudafit.probe.workload_variables import workload_variables
from ..module_utils.cudafit.proof.stored import Stored

# Any other type would turn the number 9.10 into the text "9.1", and hide that a zero was lost.
RAW = (
    *("driver", "flavor", "driver_source", "toolkit", "toolkit_source", "components", "cudnn", "workloads"),
    *("gpu", "os", "ignore_gpus", "driver_download", "toolkit_download", "cudnn_download"),
    *("elixir", "livebook", "samples", "update", "rollback", "grid_licence"),
)
SETUP = {
    "persistence_mode": {"type": "raw", "default": "auto"},
    "module_options": {"type": "list", "elements": "str", "default": []},
    "module_params": {"type": "str"},
    "container_toolkit": {"type": "raw", "default": "none"},
    "add_repositories": {"type": "bool", "default": True},
    "mirror": {"type": "str", "no_log": True},
}


def _forgotten(arguments: dict[str, Any]) -> list[str]:
    proof = arguments["proof"]
    if proof is None:
        return []
    coming = Stored(proof, arguments, [True] if proof.get("commands") else [])
    return list(Stored.on(Host(Machine())).missing_from(coming))


def main() -> None:
    module = AnsibleModule(
        argument_spec={
            **{name: {"type": "raw", "no_log": name.endswith("_download")} for name in RAW},
            "snapshot": {"type": "dict"},
            "from_project": {"type": "dict"},
            "checksums": {"type": "dict"},
            "available": {"type": "dict"},
            "user": {"type": "str"},
            "inputs": {"type": "str", **RETIRED},
            "setup": {"type": "dict", "options": SETUP, "no_log": True},
            "proof": {"type": "dict"},
            "project": {"type": "dict"},
            "cache_dir": {"type": "path", "default": "/var/cache/cudafit"},
            "install": {"type": "bool", "default": False},
            "go_back": {"type": "bool", "default": False},
            "signing_key": {"type": "bool", "default": False, "no_log": False},
        },
        supports_check_mode=True,
    )
    arguments = dict(module.params)
    # Ansible has logged the call without the addresses. It would also blank each of their words in the plan.
    module.params.update({name: HIDDEN for name in RAW if name.endswith("_download") and arguments[name]}, setup=HIDDEN)
    module.no_log_values = set()
    probed: dict[str, Any] = {}
    try:
        if arguments["snapshot"] is None and not needs_no_host(arguments):
            probed["snapshot"] = probe(user=arguments["user"], disk_paths=[arguments["cache_dir"]], binaries=False)
            probed["snapshot"]["workload_variables"] = workload_variables(Machine())
            additions = read_additions(arguments)
            if additions.elixir or additions.livebook:
                probed["snapshot"]["elixir"] = read_elixir(Host(Machine()), arguments["user"])
        snapshot = probed.get("snapshot") or arguments["snapshot"] or {}
        earlier = {"exported": snapshot.get("workload_variables"), "forgotten": _forgotten(arguments)}
        if probed or arguments["available"]:
            earlier["fallback"] = proofs.fallback(Host(Machine())) or stack.settings(snapshot)
        project = (
            place.for_plan(Host(Machine()), arguments["project"])
            if not needs_no_host(arguments) and arguments["project"]
            else None
        )
        result = make_plan(snapshot, {**arguments, **earlier}, project)
        if arguments["setup"]:
            context = look_ahead.context_for(result["plan"], arguments["setup"])
            result["steps"] = look_ahead.steps(context)
            may_go_back = way_back.is_wanted(arguments["rollback"], read_wishes(arguments))
            result["maintenance"] = {**outlook.of_plan(context, snapshot), "may_go_back": may_go_back}
    except CudafitError as error:
        module.fail_json(**error.result(), **probed)
    module.exit_json(changed=False, settled=False, **result, **probed)


if __name__ == "__main__":
    main()
