#!/usr/bin/python
from __future__ import annotations

DOCUMENTATION = """
module: pinned_packages
short_description: Install one layer of the plan from packages, exactly and pinned
description:
  - Drives apt-get, yum or dnf. The transaction is simulated, inspected and downloaded before it runs, and its
    result is checked afterwards.
  - Refuses a transaction that would remove unrelated packages, or install another driver than the plan's.
options:
  layer:
    description: What to install.
    type: str
    required: true
    choices: [driver, toolkit, cudnn, libraries, container_toolkit]
  version:
    description: The NVIDIA Container Toolkit's version, or auto. The other layers take theirs from the plan.
    type: raw
    default: auto
extends_documentation_fragment:
  - cudafit.stack.step
  - cudafit.stack.step.installer
author: The cudafit developers (!UNKNOWN)
"""

EXAMPLES = """
- name: Install the toolkit
  cudafit.stack.pinned_packages:
    layer: toolkit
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
    own = {
        "layer": {"type": "str", "required": True, "choices": [*PACKAGED, "libraries", "container_toolkit"]},
        "version": {"type": "raw", "default": "auto"},
    }
    module = AnsibleModule({**arguments.STEP, **arguments.INSTALLER, **own}, supports_check_mode=True)
    layer = module.params["layer"]
    step.run_module(module, LAYERS[layer].install, of_stack=layer in PACKAGED)


if __name__ == "__main__":
    main()
