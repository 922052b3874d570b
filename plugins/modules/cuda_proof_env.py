#!/usr/bin/python
from __future__ import annotations

DOCUMENTATION = """
module: cuda_proof_env
short_description: Make the Python environment in which the proof runs
description:
  - Installs CuPy, NumPy and nvidia-ml-py under /opt/cudafit/proof, on the system's Python if the wheel supports it,
    or else on a standalone one.
options:
  cupy:
    description: The cupy mapping from cuda_plan or cuda_pairing.
    type: dict
    required: true
  plan:
    description: The plan from cuda_plan.
    type: dict
    default: {}
  settings:
    description:
      - The variables cudafit_mirror, cudafit_pip_index, cudafit_proxy, cudafit_checksums, cudafit_signing_keys,
        cudafit_add_repositories, cudafit_cache_dir and cudafit_wait_seconds, each without its prefix.
      - Its claim, from cuda_repository_info, makes the step stop if another run has planned since.
    type: dict
    default: {}
  job:
    description: Set by the action plugin, which calls the module again while the step goes on.
    type: str
author: The cudafit developers
"""

EXAMPLES = """
- name: Install CuPy for the proof
  cudafit.stack.cuda_proof_env:
    cupy: "{{ cudafit_plan.cupy }}"
"""

RETURN = """
notes:
  description: What the user should know or do next.
  type: list
  elements: str
  returned: success
"""

from ansible.module_utils.basic import AnsibleModule

from ..module_utils.cudafit.install import job, proof_environment


def main() -> None:
    module = AnsibleModule({**job.ARGUMENTS, "cupy": {"type": "dict", "required": True}}, supports_check_mode=True)
    job.run_module(module, lambda step: proof_environment.ensure(step, module.params["cupy"]))


if __name__ == "__main__":
    main()
