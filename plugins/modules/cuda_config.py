#!/usr/bin/python
from __future__ import annotations

DOCUMENTATION = """
module: cuda_config
short_description: Make the planned toolkit or cuDNN the one that the host uses
description:
  - Sets the links, the loader's path and the pins, and reinstalls packages of the layer that have gone or moved.
options:
  layer:
    description: What to activate.
    type: str
    required: true
    choices: [toolkit, cudnn]
extends_documentation_fragment:
  - cudafit.stack.step
  - cudafit.stack.step.files
author: The cudafit developers (!UNKNOWN)
"""

EXAMPLES = """
- name: Point /usr/local/cuda at the planned toolkit
  cudafit.stack.cuda_config:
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
from ..module_utils.cudafit.install.context import InstallContext
from ..module_utils.cudafit.install.layers import LAYERS


def main() -> None:
    own = {"layer": {"type": "str", "required": True, "choices": ["toolkit", "cudnn"]}}
    module = AnsibleModule({**arguments.STEP, **arguments.FILES, **own}, supports_check_mode=True)

    def activate(context: InstallContext) -> None:
        LAYERS[module.params["layer"]].activate(context, arguments.files(module.params))

    step.run_module(module, activate, of_stack=True)


if __name__ == "__main__":
    main()
