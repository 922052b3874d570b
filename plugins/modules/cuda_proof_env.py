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
extends_documentation_fragment:
  - cudafit.stack.step
author: The cudafit developers (!UNKNOWN)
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

from ..module_utils.cudafit.install import arguments, step
from ..module_utils.cudafit.install.proof_environment.layer import ProofEnvironment


def main() -> None:
    module = AnsibleModule({**arguments.STEP, "cupy": {"type": "dict", "required": True}}, supports_check_mode=True)
    step.run_module(module, ProofEnvironment().install)


if __name__ == "__main__":
    main()
