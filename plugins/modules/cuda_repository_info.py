#!/usr/bin/python
from __future__ import annotations

DOCUMENTATION = """
module: cuda_repository_info
short_description: Wait until a host is ready, and read what its repositories offer
description:
  - Waits for cloud-init, the package manager and other cudafit runs, each with a time limit.
  - Reads the indexes through a private copy of the host's configuration, so no source or key is added.
extends_documentation_fragment:
  - cudafit.stack.step
author: The cudafit developers (!UNKNOWN)
"""

EXAMPLES = """
- name: Ask the repositories
  cudafit.stack.cuda_repository_info:
    plan: "{{ cudafit_plan }}"
"""

RETURN = """
available:
  description: The drivers, toolkits and cuDNN builds on offer, for cuda_plan. Null unless the plan is provisional.
  type: dict
  returned: success
claim:
  description: Goes into the settings of this run's later steps.
  type: str
  returned: success
"""

from ansible.module_utils.basic import AnsibleModule

from ..module_utils.cudafit.install import arguments, readiness, step


def main() -> None:
    step.run_module(AnsibleModule(arguments.STEP, supports_check_mode=True), readiness.prepare)


if __name__ == "__main__":
    main()
