#!/usr/bin/python
from __future__ import annotations

DOCUMENTATION = """
module: cuda_repository_info
short_description: Wait until a host is ready, and read what its repositories offer
description:
  - Waits for cloud-init, the package manager and other cudafit runs, each with a time limit.
  - Reads the indexes through a private copy of the host's configuration, so no source or key is added.
options:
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

from ..module_utils.cudafit.install import job, readiness


def main() -> None:
    job.run_module(AnsibleModule(job.ARGUMENTS, supports_check_mode=True), readiness.prepare)


if __name__ == "__main__":
    main()
