#!/usr/bin/python
"""Check a cuDNN convolution on each GPU against NumPy."""

from __future__ import annotations

DOCUMENTATION = r"""
module: cudnn_check
short_description: Check a cuDNN convolution on each GPU against NumPy
description:
  - Calls the C API of the cuDNN 7, 8 or 9 that the user's loader finds, in a child process for each GPU.
  - The inputs are small whole numbers, so every value must equal NumPy's exactly.
options:
  version:
    description:
      - The installed version. Its major is loaded, and another release than this is a warning.
      - By default the newest major that loads.
    type: str
  gpus:
    description: The C(gpus) that M(cudafit.stack.cuda_device_check) returned. Saves a second device query.
    type: list
    elements: dict
extends_documentation_fragment:
  - cudafit.stack.gpu_check
author: The cudafit developers (!UNKNOWN)
"""

EXAMPLES = r"""
- name: Check cuDNN 9
  cudafit.stack.cudnn_check:
    version: "9"
"""

RETURN = r"""
gpus:
  description: Each GPU on which the convolution was right, with the C(version) and C(library) that were loaded.
  returned: when the GPUs could be listed
  type: list
  elements: dict
verdict:
  description: C(ok), C(limited) with a warning, or C(broken), which fails the task.
  returned: when the GPUs could be listed
  type: str
findings:
  description: Each with C(code), C(severity), C(message) and C(fix). docs/findings.md lists the codes.
  returned: always
  type: list
  elements: dict
"""

from ansible.module_utils.basic import AnsibleModule

from ..module_utils.cudafit.base.findings import CudafitError
from ..module_utils.cudafit.proof.cudnn_check import check_cudnn
from ..module_utils.cudafit.proof.settings import COMMON_ARGUMENTS, Settings


def main() -> None:
    module = AnsibleModule(
        argument_spec={
            "version": {"type": "str"},
            "gpus": {"type": "list", "elements": "dict"},
            **COMMON_ARGUMENTS,
        }
    )
    given = module.params
    try:
        result = check_cudnn(Settings.of(given), given["version"], given["gpus"])
    except CudafitError as error:
        module.fail_json(**error.result())
    module.exit_json(changed=False, **result)


if __name__ == "__main__":
    main()
