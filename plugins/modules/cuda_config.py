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
  files:
    description:
      - Each has a path, and a content or a link's target. What stood there is backed up.
      - Files from an earlier call that are no longer listed are taken back.
    type: list
    elements: dict
    default: []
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

from ..module_utils.cudafit.install import cudnn, files, job, toolkit


def main() -> None:
    layers = {"toolkit": toolkit.activate, "cudnn": cudnn.activate}
    arguments = {"layer": {"type": "str", "required": True, "choices": list(layers)}, "files": files.ARGUMENT}
    module = AnsibleModule({**job.ARGUMENTS, **arguments}, supports_check_mode=True)
    job.run_module(module, lambda step: layers[module.params["layer"]](step, module.params["files"]))


if __name__ == "__main__":
    main()
