#!/usr/bin/python
"""Describe a host's GPUs and CUDA stack."""

from __future__ import annotations

DOCUMENTATION = r"""
module: cuda_host_info
short_description: Describe a host's GPUs, driver, CUDA toolkits and cuDNN
description:
  - Returns the snapshot that M(cudafit.stack.cuda_plan) and M(cudafit.stack.cuda_pairing) judge.
  - Works on any Linux, without root, and when the driver is broken. What cannot be read is left out.
  - NVIDIA's libraries are loaded only in a child process, as the login user and with a time limit.
  - The snapshot holds no host name, user name, serial number or credential. Home folders appear as C(~).
options:
  user:
    description:
      - The account whose login shell decides which toolkit and libraries are found. Its start-up files are run.
      - By default whoever ran sudo, or else the connecting user. Naming another account needs root.
    type: str
  python_paths:
    description:
      - Python environments to look at, besides the system's and the user's.
      - Each is the environment's folder, its interpreter or its C(site-packages).
    type: list
    elements: str
    default: []
  disk_paths:
    description: Folders whose free space to report, besides C(/), C(/usr/local) and C(/opt).
    type: list
    elements: path
    default: []
  timeout:
    description: Seconds to wait for the driver's libraries, or for C(nvidia-smi).
    type: int
    default: 30
  src:
    description:
      - Read this saved snapshot, in JSON or YAML, instead of the host. The other options are then not used.
      - A file over 5 MB or of a newer schema is refused.
    type: path
extends_documentation_fragment:
  - cudafit.stack.read_only
author: The cudafit developers (!UNKNOWN)
"""

EXAMPLES = r"""
- name: Describe the host, with the environment of a service
  cudafit.stack.cuda_host_info:
    python_paths: [/srv/inference/venv]
  register: host

- name: Read the snapshot from a bug report
  cudafit.stack.cuda_host_info:
    src: snapshot.json
  delegate_to: localhost
  register: reported
"""

RETURN = r"""
snapshot:
  description: The host's description. A key that is left out is unknown. docs/doctor.md has the format.
  returned: success
  type: dict
  sample:
    schema: 1
    os: {id: ubuntu, version: "22.04", arch: x86_64, glibc: "2.35"}
    gpus: [{pci_id: "10de:1eb8", name: Tesla T4, compute_capability: "7.5", bound_to: nvidia}]
    driver: {version: "535.183.01", loaded: "535.183.01", cuda: "12.2"}
    toolkits: [{version: "12.2.2", path: /usr/local/cuda-12.2, active: true}]
findings:
  description: Why the user, a Python path or the saved snapshot was refused, and the fix.
  returned: failure
  type: list
  elements: dict
"""

from typing import Any

from ansible.module_utils.basic import AnsibleModule

from ..module_utils.cudafit.base.findings import CudafitError
from ..module_utils.cudafit.host.login import find_user
from ..module_utils.cudafit.probe import saved
from ..module_utils.cudafit.probe.host import DRIVER_SECONDS, probe
from ..module_utils.cudafit.probe.privacy import anonymous_here


def describe(src: str | None, **options: Any) -> dict[str, Any]:
    return saved.load(src) if src else anonymous_here(probe(**options), find_user(options["user"]))


def main() -> None:
    module = AnsibleModule(
        argument_spec={
            "user": {"type": "str"},
            "python_paths": {"type": "list", "elements": "str", "default": []},
            "disk_paths": {"type": "list", "elements": "path", "default": []},
            "timeout": {"type": "int", "default": DRIVER_SECONDS},
            "src": {"type": "path"},
        },
        supports_check_mode=True,
    )
    if module.params["timeout"] < 1:
        module.fail_json(msg=f"timeout is {module.params['timeout']}, but must be at least 1 second.")
    try:
        module.exit_json(changed=False, snapshot=describe(**module.params))
    except CudafitError as error:
        module.fail_json(**error.result())


if __name__ == "__main__":
    main()
