#!/usr/bin/python
from __future__ import annotations

DOCUMENTATION = """
module: vendor_installer
short_description: Install one layer of the plan from NVIDIA's runfile or archive
description:
  - Downloads the file, checks its SHA-256, and installs it. A driver's module is built by DKMS before the old
    driver is removed.
options:
  layer:
    description: What to install.
    type: str
    required: true
    choices: [driver, toolkit, cudnn]
extends_documentation_fragment:
  - cudafit.stack.step
  - cudafit.stack.step.installer
author: The cudafit developers (!UNKNOWN)
"""

EXAMPLES = """
- name: Install the driver from its runfile
  cudafit.stack.vendor_installer:
    layer: driver
    plan: "{{ cudafit_plan }}"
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
from ..module_utils.cudafit.install.layers import LAYERS, PACKAGED


def main() -> None:
    own = {"layer": {"type": "str", "required": True, "choices": PACKAGED}}
    module = AnsibleModule({**arguments.STEP, **arguments.INSTALLER, **own}, supports_check_mode=True)
    step.run_module(module, LAYERS[module.params["layer"]].install, of_stack=True)


if __name__ == "__main__":
    main()
