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
  controller_boot_id:
    description: The boot id of the machine that runs Ansible, which must never be rebooted.
    type: str
  may_reboot:
    description: The caller will reboot if asked. A new driver then asks for that where another kernel boots next.
    type: bool
    default: false
extends_documentation_fragment:
  - cudafit.stack.step
  - cudafit.stack.step.files
author: The cudafit developers (!UNKNOWN)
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

from ..module_utils.cudafit.install import arguments, step
from ..module_utils.cudafit.install.context import InstallContext
from ..module_utils.cudafit.install.driver.layer import Driver


def main() -> None:
    own = {"controller_boot_id": {"type": "str"}, "may_reboot": {"type": "bool", "default": False}}
    module = AnsibleModule({**arguments.STEP, **arguments.FILES, **own}, supports_check_mode=True)

    def activate(context: InstallContext) -> dict[str, object]:
        reboot = Driver().activate(context, arguments.files(module.params))
        why = {"reboot_reason": reboot.reason, "reboot_obstacle": reboot.obstacle} if reboot else {}
        return {"reboot_required": bool(reboot), **why}

    step.run_module(module, activate, of_stack=True)


if __name__ == "__main__":
    main()
