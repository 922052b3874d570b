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

from ..module_utils.cudafit.install import downloads, driver, job
from ..module_utils.cudafit.install.step import Step


def main() -> None:
    arguments = {
        "layer": {"type": "str", "choices": list(downloads.LAYERS)},
        "state": {"type": "str", "default": "present", "choices": ["present", "absent"]},
        "signing_key": {"type": "dict", "default": {}, "no_log": False},
        "background": {"type": "bool", "default": False},
    }
    required = [("state", "present", ["layer"])]
    module = AnsibleModule({**job.ARGUMENTS, **arguments}, required_if=required, supports_check_mode=True)
    layer, background = module.params["layer"], module.params["background"]

    def fetch(step: Step) -> None:
        # What would stop the installation is said before the download, during which dnf imports a key.
        if layer == "driver":
            driver.preflight(step, module.params["signing_key"])
        downloads.fetch(step, layer)

    if module.params["state"] == "absent":
        job.run_module(module, downloads.discard)
    else:
        job.run_module(module, fetch, exclusive=False, background=background)


if __name__ == "__main__":
    main()
