#!/usr/bin/python
from __future__ import annotations

DOCUMENTATION = r"""
module: cuda_group_plan
short_description: Find the newest CUDA toolkit and cuDNN that fit every host of a group
description:
  - A stack fits a host if it raises no warning that the host's own plan lacks, and replaces no driver that it keeps.
  - It reads only its arguments, so it can run on the controller.
author: The cudafit developers (!UNKNOWN)
extends_documentation_fragment:
  - cudafit.stack.read_only
options:
  hosts:
    description: For each host's name, the arguments of M(cudafit.stack.cuda_plan) with its C(snapshot).
    type: dict
    required: true
  groups:
    description: For each group's name, the names of its hosts. Groups with fewer than two planned hosts are skipped.
    type: dict
    required: true
"""

EXAMPLES = r"""
- name: Find one stack for a K80 and a T4
  cudafit.stack.cuda_group_plan:
    hosts:
      old: {gpu: p2.xlarge, os: amzn2}
      new: {gpu: g4dn.xlarge, os: ubuntu22.04}
    groups:
      training: [old, new]
"""

RETURN = r"""
stacks:
  description: For each group, its planned C(hosts), and the C(settings) that fit them all or null.
  returned: success
  type: dict
summary:
  description: The same as text.
  returned: success
  type: str
"""

from ansible.module_utils.basic import AnsibleModule

from ..module_utils.cudafit.base.findings import CudafitError
from ..module_utils.cudafit.planner.group import common_stacks, describe


def main() -> None:
    module = AnsibleModule(
        argument_spec={"hosts": {"type": "dict", "required": True}, "groups": {"type": "dict", "required": True}},
        supports_check_mode=True,
    )
    try:
        stacks = common_stacks(module.params["hosts"], module.params["groups"])
    except CudafitError as error:
        module.fail_json(**error.result())
    module.exit_json(changed=False, stacks=stacks, summary=describe(stacks))


if __name__ == "__main__":
    main()
