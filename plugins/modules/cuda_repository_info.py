#!/usr/bin/python
from __future__ import annotations

DOCUMENTATION = """
module: cuda_repository_info
short_description: Wait until a host is ready, and read what its repositories offer
description:
  - Waits for cloud-init, the package manager and other cudafit runs, each with a time limit.
  - Reads the indexes through a private copy of the host's configuration, so no source or key is added.
  - With O(wishes), it also has the package manager simulate the whole plan, and notes each offer that cannot be
    installed, until the planner finds a stack that can or none is left.
options:
  wishes:
    description: The options that M(cudafit.stack.cuda_plan) will be given.
    type: dict
  snapshot:
    description: The host, as M(cudafit.stack.cuda_plan) probed it. Needed with O(wishes).
    type: dict
  container_toolkit:
    description: As the variable C(nvidia_container_toolkit_version). With a bundle, that has to hold it too.
    type: raw
    default: none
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
  description:
    - For cuda_plan, the drivers, toolkits and cuDNN builds on offer, and with O(wishes) those that are C(unusable).
    - Without O(wishes), it is null unless the plan is provisional.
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
    own = {
        "wishes": {"type": "dict", "no_log": True},
        "snapshot": {"type": "dict"},
        "container_toolkit": {"type": "raw", "default": "none"},
    }
    module = AnsibleModule(
        {**arguments.STEP, **own},
        required_together=[("wishes", "snapshot")],
        supports_check_mode=True,
    )
    step.run_module(module, lambda it: readiness.prepare(it, module.params["snapshot"], module.params["wishes"]))


if __name__ == "__main__":
    main()
