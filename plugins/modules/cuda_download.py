#!/usr/bin/python
from __future__ import annotations

DOCUMENTATION = """
module: cuda_download
short_description: Download a layer of the plan ahead of its installation
description:
  - Fills the cache and checks what it fetched. Nothing is installed.
options:
  layer:
    description: What to download. Required when state is present.
    type: str
    choices: [driver, toolkit, cudnn]
  state:
    description: With absent, the cache is emptied.
    type: str
    default: present
    choices: [present, absent]
  signing_key:
    description: As for pinned_packages. It is checked before the driver is downloaded.
    type: dict
    default: {}
  background:
    description: Return at once. The layer's installation waits for the download, and repeats it if it failed.
    type: bool
    default: false
  drained_later:
    description: The host will be drained before the installation, so a GPU that is in use is no reason to stop.
    type: bool
    default: false
extends_documentation_fragment:
  - cudafit.stack.step
author: The cudafit developers (!UNKNOWN)
"""

EXAMPLES = """
- name: Fetch the toolkit while the module builds
  cudafit.stack.cuda_download:
    layer: toolkit
    background: true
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

from ..module_utils.cudafit.install import arguments, cache, step
from ..module_utils.cudafit.install.layers import LAYERS, PACKAGED


def main() -> None:
    own = {
        "layer": {"type": "str", "choices": PACKAGED},
        "state": {"type": "str", "default": "present", "choices": ["present", "absent"]},
        "signing_key": {"type": "dict", "default": {}, "no_log": False},
        "background": {"type": "bool", "default": False},
        "drained_later": {"type": "bool", "default": False},
    }
    required = [("state", "present", ["layer"])]
    module = AnsibleModule({**arguments.STEP, **own}, required_if=required, supports_check_mode=True)
    given = module.params
    if given["state"] == "absent":
        step.run_module(module, lambda context: cache.discard(context.host))
    else:
        step.run_module(module, LAYERS[given["layer"]].download, exclusive=False, background=given["background"])


if __name__ == "__main__":
    main()
