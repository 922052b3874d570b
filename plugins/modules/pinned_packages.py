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
  signing_key:
    description: The paths, on the host, of the private key and the certificate with which DKMS signs the module.
    type: dict
  meanwhile:
    description:
      - What to get ready while the driver's module builds. The toolkit and cuDNN are downloaded, and a host's first
        proof environment is made. Their own tasks wait for that work, and repeat it if it failed.
    type: list
    elements: str
    choices: [toolkit, cudnn, proof]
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

from ..module_utils.cudafit.install import cudnn, driver, extras, head_start, job, toolkit


def main() -> None:
    layers: dict[str, job.Work] = {
        "driver": lambda step: driver.from_packages(step, module.params["signing_key"], module.params["meanwhile"]),
        "toolkit": toolkit.from_packages,
        "cudnn": cudnn.from_packages,
        "libraries": extras.libraries,
        "container_toolkit": lambda step: extras.container_toolkit(step, module.params["version"]),
    }
    arguments = {
        "layer": {"type": "str", "required": True, "choices": list(layers)},
        "version": {"type": "raw", "default": "auto"},
        "signing_key": {"type": "dict", "no_log": False},
        "meanwhile": head_start.ARGUMENT,
    }
    module = AnsibleModule({**job.ARGUMENTS, **arguments}, supports_check_mode=True)
    job.run_module(module, layers[module.params["layer"]])


if __name__ == "__main__":
    main()
