#!/usr/bin/python
from __future__ import annotations

DOCUMENTATION = """
module: cuda_collect
short_description: Download all that a plan needs into one folder on the host, for a bundle
description:
  - Resolves the plan against the repositories, and downloads its packages with their signed indexes, its runfiles and
    archives, the signing keys, the proof's Python and wheels, and the project's packages. It adds what cudafit has
    installed on this host.
  - It installs nothing. M(cudafit.stack.cuda_bundle) takes the result to the controller.
options:
  state:
    description: V(named) only returns RV(name).
    type: str
    default: collected
    choices: [named, collected]
  wishes:
    description: The options of M(cudafit.stack.cuda_plan).
    type: dict
    required: true
  snapshot:
    description: The host, as M(cudafit.stack.cuda_plan) probed it.
    type: dict
    required: true
  container_toolkit:
    description: As the variable C(nvidia_container_toolkit_version).
    type: raw
    default: none
  project:
    description: As for M(cudafit.stack.cuda_project_env).
    type: dict
  contents:
    description: As for M(cudafit.stack.cuda_project_env).
    type: dict
extends_documentation_fragment:
  - cudafit.stack.step
attributes:
  check_mode:
    description: A bundle is made of real downloads, so check mode skips it.
    support: none
author: The cudafit developers (!UNKNOWN)
"""

EXAMPLES = """
- name: Collect the default stack
  cudafit.stack.cuda_collect:
    plan: "{{ planned.plan }}"
    snapshot: "{{ planned.snapshot }}"
    wishes: {install: true}
"""

RETURN = """
name:
  description: The same for hosts that need the same files.
  type: str
  returned: success
kit:
  description: What was collected, with each file's digest. docs/offline.md has the format.
  type: dict
  returned: when collected
folder:
  description: Where on the host the files are.
  type: str
  returned: when collected
summary:
  description: A sentence on what the kit holds.
  type: str
  returned: when collected
"""

from typing import Any

from ansible.module_utils.basic import AnsibleModule

from ..module_utils.cudafit.install import arguments, step
from ..module_utils.cudafit.install.context import InstallContext
from ..module_utils.cudafit.install.offline import collection


def main() -> None:
    own = {
        "state": {"type": "str", "default": "collected", "choices": ["named", "collected"]},
        "wishes": {"type": "dict", "required": True, "no_log": True},
        "snapshot": {"type": "dict", "required": True},
        "container_toolkit": {"type": "raw", "default": "none"},
        "project": {"type": "dict"},
        "contents": {"type": "dict", "no_log": True},
    }
    module = AnsibleModule({**arguments.STEP, **own})
    given = module.params["snapshot"], module.params["wishes"]

    def work(context: InstallContext) -> dict[str, Any]:
        name = collection.name(context, *given)
        return {"name": name, **(collection.collect(context, *given) if module.params["state"] == "collected" else {})}

    step.run_module(module, work)


if __name__ == "__main__":
    main()
