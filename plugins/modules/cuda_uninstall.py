#!/usr/bin/python
from __future__ import annotations

DOCUMENTATION = """
module: cuda_uninstall
short_description: Remove what cudafit installed
description:
  - Follows the record in /var/lib/cudafit/state.json, puts backed-up files back, and needs no network.
options:
  layers:
    description: What to remove. With all of them, the repositories and the record go too.
    type: list
    elements: str
    default: [proof, container_toolkit, cudnn, toolkit, driver]
    choices: [proof, container_toolkit, cudnn, toolkit, driver]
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
- name: Remove cuDNN alone
  cudafit.stack.cuda_uninstall:
    layers: [cudnn]
"""

RETURN = """
whole:
  description: Whether every layer was asked for.
  type: bool
  returned: success
notes:
  description: What the user should know or do next.
  type: list
  elements: str
  returned: success
"""

from ansible.module_utils.basic import AnsibleModule

from ..module_utils.cudafit.install import job, uninstall


def main() -> None:
    every = list(uninstall.LAYERS)
    arguments = {"layers": {"type": "list", "elements": "str", "default": every, "choices": every}}
    module = AnsibleModule({**job.ARGUMENTS, **arguments}, supports_check_mode=True)
    job.run_module(module, lambda step: uninstall.remove(step, module.params["layers"]))


if __name__ == "__main__":
    main()
