#!/usr/bin/python
from __future__ import annotations

DOCUMENTATION = r"""
module: cuda_status
short_description: Tell what a host has installed, when it was last proved, and what is pending
description:
  - Reads files alone. It needs no root and no network, starts nothing on the GPU, and changes nothing.
  - It finds the host a Python by itself, and compares the stack with the variables C(nvidia_driver_version),
    C(cuda_toolkit_version) and C(cudnn_version) where they are set.
  - For a host with no Python 3.9 it fetches one, as C(cudafit_mirror), C(cudafit_proxy), C(cudafit_bundle) and
    C(cudafit_checksums) say, and removes it afterwards.
extends_documentation_fragment:
  - cudafit.stack.read_only
author: The cudafit developers (!UNKNOWN)
"""

EXAMPLES = r"""
- name: List the hosts that wait for a reboot
  cudafit.stack.cuda_status:
  register: status
  failed_when: "'reboot-pending' in status.pending | map(attribute='code')"
"""

RETURN = r"""
snapshot:
  description: The system, kernel, GPUs and stack, under the keys of M(cudafit.stack.cuda_host_info).
  returned: success
  type: dict
last_proof:
  description: The C(time), C(status), C(codes), C(kernel) and versions of the last proof. Null if there was none.
  returned: success
  type: dict
maintenance:
  description: The note of a run that took the host out of service, and has not put it back. Otherwise null.
  returned: success
  type: dict
history:
  description: What cudafit has done here, oldest first. Each entry has a C(time), an C(event) and a C(text).
  returned: success
  type: list
  elements: dict
pending:
  description: Findings, each with a short C(label) too.
  returned: success
  type: list
  elements: dict
"""

from ansible.module_utils.basic import AnsibleModule

from ..module_utils.cudafit.base.findings import CudafitError
from ..module_utils.cudafit.base.paths import LAST_PROOF, MAINTENANCE
from ..module_utils.cudafit.host import history, notes
from ..module_utils.cudafit.host.machine import Machine
from ..module_utils.cudafit.host.reader import Reader
from ..module_utils.cudafit.probe.glance import glance


def main() -> None:
    module = AnsibleModule({}, supports_check_mode=True)
    host = Reader(Machine())
    try:
        proof, maintenance = (notes.read(host, path) or None for path in (LAST_PROOF, MAINTENANCE))
    except CudafitError as error:
        module.fail_json(**error.result())
    module.exit_json(
        snapshot=glance(host.machine), last_proof=proof, maintenance=maintenance, history=history.read(host)
    )


if __name__ == "__main__":
    main()
