#!/usr/bin/python
from __future__ import annotations

DOCUMENTATION = """
module: cuda_bundle
short_description: Move files between a bundle on the controller and a host
description:
  - A bundle is a folder with a I(kit) for each kind of host. It is named by C(bundle) among O(settings).
  - Every file is checked against its SHA-256 where it arrives.
options:
  state:
    description:
      - V(stored) adds what M(cudafit.stack.cuda_collect) has collected to the bundle.
      - V(chosen) finds the host's kit, and returns RV(available). V(delivered) also copies it to the host.
      - V(absent) removes it from the host.
    type: str
    required: true
    choices: [stored, chosen, delivered, absent]
  settings:
    description: As for M(cudafit.stack.cuda_download).
    type: dict
    required: true
  host:
    description: For V(chosen) and V(delivered), the host's C(snapshot), and its plan's C(wishes) and C(project).
    type: dict
  collected:
    description: For V(stored), the result of M(cudafit.stack.cuda_collect).
    type: dict
  kit:
    description: Do not set this. The action plugin passes the kit's list of files.
    type: dict
  arrived:
    description: Do not set this. The action plugin passes where it has put some of them.
    type: dict
attributes:
  check_mode:
    description: Reads the bundle, and changes nothing.
    details: Only V(chosen) does anything.
    support: partial
author: The cudafit developers (!UNKNOWN)
"""

EXAMPLES = """
- name: Bring this host's part of a bundle
  cudafit.stack.cuda_bundle:
    state: delivered
    settings: {bundle: /media/usb/cuda}
    host: {snapshot: "{{ planned.snapshot }}", wishes: {}}
  become: true
"""

RETURN = """
available:
  description: For M(cudafit.stack.cuda_plan), the releases that the kit holds.
  type: dict
  returned: when chosen or delivered
"""

from typing import Any

from ansible.module_utils.basic import AnsibleModule

from ..module_utils.cudafit.base.findings import CudafitError
from ..module_utils.cudafit.host import kits, locks, process_setup
from ..module_utils.cudafit.host.changes import Host
from ..module_utils.cudafit.host.failures import write_failure
from ..module_utils.cudafit.host.machine import Machine
from ..module_utils.cudafit.model import settings
from ..module_utils.cudafit.model.kit import read_kit


def work(host: Host, given: dict[str, Any]) -> dict[str, Any]:
    if given["state"] == "absent":
        kits.discard(host)
        return {}
    kit = read_kit(given["kit"], "The kit")
    if given["arrived"] is None:
        return {"lacking": kits.lacking(host, kit)}
    kits.take(host, kit, given["arrived"])
    return {}


def main() -> None:
    module = AnsibleModule(
        {
            "state": {"type": "str", "required": True, "choices": ["stored", "chosen", "delivered", "absent"]},
            "settings": {"type": "dict", "required": True},
            **{name: {"type": "dict"} for name in ("host", "collected", "kit", "arrived")},
        },
        supports_check_mode=True,
    )
    process_setup.for_changes({})
    try:
        host = Host(Machine(), settings.parse(module.params["settings"]))
        with locks.hold_host(host):
            result = work(host, module.params)
    except CudafitError as error:
        module.fail_json(**error.result())
    except OSError as error:
        module.fail_json(**write_failure(error).result())
    module.exit_json(changed=False, **result)


if __name__ == "__main__":
    main()
