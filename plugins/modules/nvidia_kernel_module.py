#!/usr/bin/python
from __future__ import annotations

DOCUMENTATION = """
module: nvidia_kernel_module
short_description: Keep the installed driver pinned, built, configured and loaded
description:
  - Builds the module for each kernel that lacks one, and loads it. It never unloads a module that a process uses,
    and never reboots.
  - On WSL2 it removes Linux driver packages instead, because Windows owns the driver.
options:
  files:
    description:
      - Each has a path, and a content or a link's target. What stood there is backed up.
      - Files from an earlier call that are no longer listed are taken back.
    type: list
    elements: dict
    default: []
  controller_boot_id:
    description: The boot id of the machine that runs Ansible, which must never be rebooted.
    type: str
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
- name: Load the driver
  cudafit.stack.nvidia_kernel_module:
    plan: "{{ cudafit_plan }}"
"""

RETURN = """
reboot_required:
  description: Whether only a reboot can get the driver running.
  type: bool
  returned: success
reboot_reason:
  description: Why.
  type: str
  returned: when a reboot is required
reboot_obstacle:
  description: Why cudafit must not do the reboot, even with consent. Empty if it may.
  type: str
  returned: when a reboot is required
"""

from ansible.module_utils.basic import AnsibleModule

from ..module_utils.cudafit.install import driver_setup, files, job


def main() -> None:
    arguments = {"files": files.ARGUMENT, "controller_boot_id": {"type": "str"}}
    module = AnsibleModule({**job.ARGUMENTS, **arguments}, supports_check_mode=True)
    params = module.params
    job.run_module(module, lambda step: driver_setup.converge(step, params["files"], params["controller_boot_id"]))


if __name__ == "__main__":
    main()
