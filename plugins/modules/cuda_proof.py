#!/usr/bin/python
"""Run the whole proof, and decide the host's status."""

from __future__ import annotations

DOCUMENTATION = r"""
module: cuda_proof
short_description: Run the whole proof, and decide the host's status
description:
  - Runs the checks of M(cudafit.stack.cuda_pairing), M(cudafit.stack.cuda_device_check), M(cudafit.stack.cudnn_check)
    and M(cudafit.stack.gemm_benchmark) in that order, and stops at the first that fails.
  - Runs NVIDIA's C(deviceQuery) after the device check, on a host that has it from M(cudafit.stack.cuda_samples).
    With C(samples) true among O(pairing), a host without it fails.
  - Then has each framework in O(project_environment), and in the pairing's C(python_paths), compute on each GPU.
  - Installs C(cudafit-verify) with the same options, as M(cudafit.stack.cuda_verify_command) does.
  - A host with a toolkit needs the environment that M(cudafit.stack.cuda_proof_env) makes. Without it, this module
    fails and returns RV(missing_cupy).
options:
  proof:
    description:
      - The options C(user), C(seconds), C(size), C(min_share), C(min_tflops) and C(timeout) of
        M(cudafit.stack.gemm_benchmark).
    type: dict
    default: {}
  pairing:
    description:
      - The options of M(cudafit.stack.cuda_pairing), such as C(workloads) and C(ignore_gpus).
      - Elixir workloads are run where they are built, unless C(nx) is V(none). C(mix_project) is as for
        M(cudafit.stack.cuda_nx_build).
    type: dict
    default: {}
  cudnn:
    description: The version of cuDNN to check. V(auto) takes the one that the loader finds, if there is one.
    type: str
    default: auto
  commands:
    description: Your own checks, as for M(cudafit.stack.cuda_device_check).
    type: list
    elements: raw
    default: []
  project_environment:
    description:
      - A project's virtual or conda environment on the host. A leading C(~) is the home of the proof's user.
      - A fault in its files fails the host. So does a framework in it that does not compute rightly on each GPU.
    type: str
  downloads:
    description:
      - The options C(driver_download), C(toolkit_download) and C(cudnn_download) that the stack was planned with.
      - The host keeps them with the stack that passed, so that a later run can go back to it.
    type: dict
    default: {}
attributes:
  check_mode:
    description: Works the GPUs, so check mode skips it.
    support: none
author: The cudafit developers (!UNKNOWN)
"""

EXAMPLES = r"""
- name: Prove this host for PyTorch, as its user
  cudafit.stack.cuda_proof:
    proof: {user: ubuntu, seconds: 20}
    pairing: {workloads: [torch]}
  register: proof
"""

RETURN = r"""
status:
  description: V(verified), V(limited), V(driver-only), V(unverified) for an image build, or V(failed).
  returned: always
  type: str
checks:
  description:
    - The result of each check that ran, under the name of its module,
      C(device_query), C(frameworks) or C(nx).
  returned: always
  type: dict
findings:
  description: Each with C(code), C(severity), C(message) and C(fix). docs/findings.md lists the codes.
  returned: always
  type: list
  elements: dict
snapshot:
  description: The host as it was probed.
  returned: unless an option is refused
  type: dict
missing_cupy:
  description: What to pass as C(cupy) to M(cudafit.stack.cuda_proof_env) before trying again.
  returned: when the proof's environment is missing or does not fit the toolkit
  type: dict
"""

from ansible.module_utils.basic import AnsibleModule

from ..module_utils.cudafit.base.findings import CudafitError
from ..module_utils.cudafit.base.redaction import HIDDEN
from ..module_utils.cudafit.host.changes import Host
from ..module_utils.cudafit.host.machine import Machine
from ..module_utils.cudafit.install.proof_environment.marker import is_intact
from ..module_utils.cudafit.proof.commands import take_commands
from ..module_utils.cudafit.proof.equipped import prove_and_keep
from ..module_utils.cudafit.proof.run import Request, with_project


def main() -> None:
    module = AnsibleModule(
        argument_spec={
            "proof": {"type": "dict", "default": {}},
            "pairing": {"type": "dict", "default": {}},
            "cudnn": {"type": "str", "default": "auto"},
            "commands": {"type": "list", "elements": "raw", "default": [], "no_log": True},
            "project_environment": {"type": "str"},
            "downloads": {"type": "dict", "default": {}, "no_log": True},
        }
    )
    given, host = module.params, Host(Machine())
    pairing = with_project(given["pairing"], given["project_environment"])
    # Their addresses may be signed.
    downloads, given["downloads"] = given["downloads"], HIDDEN
    request = Request(given["proof"], pairing, given["cudnn"], take_commands(module))
    try:
        result = prove_and_keep(host, request, is_intact, downloads)
    except CudafitError as error:
        module.fail_json(**error.result(), **host.result())
    module.exit_json(**result, **host.result())


if __name__ == "__main__":
    main()
