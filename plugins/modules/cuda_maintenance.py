#!/usr/bin/python
from __future__ import annotations

DOCUMENTATION = """
module: cuda_maintenance
short_description: Take a host out of service for a change, and decide what becomes of it afterwards
description:
  - Keeps a note on the host from before a drain until after the resume, so that any later run can finish the work.
  - Stops and starts services that hold the GPUs, such as DCGM. M(cudafit.stack.cuda_drain) talks to the scheduler.
options:
  state:
    description:
      - V(announced) notes that a drain follows.
      - V(quiet) waits for the GPU's users and stops the services. From then on, only a proof resumes the host.
      - V(concluded) starts the services again, and tells whether to go back, to resume or to stay drained.
      - V(closed) removes the note after a resume.
    type: str
    required: true
    choices: [announced, quiet, concluded, closed]
  method:
    description: As the variable C(cudafit_drain).
    type: raw
  tasks:
    description: Whether the run has tasks of the user's own that drain and resume a host.
    type: bool
    default: false
  services:
    description: As the variable C(cudafit_gpu_services).
    type: raw
  layers:
    description: For V(quiet), the layers that are about to be disturbed.
    type: list
    elements: str
    default: []
  stack:
    description: For V(quiet), the C(stack) of RV(cudafit.stack.cuda_plan#module:maintenance).
    type: dict
    default: {}
  seconds:
    description: For V(quiet), how long to wait for the GPU's users. Without it, there is no waiting.
    type: int
  deadline:
    description: Do not set this. The action plugin uses it to go on waiting.
    type: float
  status:
    description: For V(concluded), the status of this run's proof. Empty if the run did not get that far.
    type: str
    default: ""
  may_go_back:
    description: For V(concluded), whether a failure is to be undone.
    type: bool
    default: false
  went_back:
    description: For V(concluded), whether this run has just undone one.
    type: bool
    default: false
extends_documentation_fragment:
  - cudafit.stack.step
author: The cudafit developers (!UNKNOWN)
"""

EXAMPLES = """
- name: Wait up to an hour for the GPU, then stop DCGM
  cudafit.stack.cuda_maintenance:
    state: quiet
    layers: [driver]
    seconds: 3600
    plan: "{{ cudafit_plan }}"
"""

RETURN = """
identity:
  description: How M(cudafit.stack.cuda_drain) finds this host among the nodes.
  type: dict
  returned: success
scheduler:
  description: V(slurm) or V(kubernetes), or empty.
  type: str
  returned: for V(announced), and for V(concluded) on a drained host
go_back:
  description: Whether to install the stack that last passed.
  type: bool
  returned: for V(concluded)
resume:
  description: Whether to resume the host, with C(scheduler) and, if C(tasks) is true, with the user's tasks.
  type: bool
  returned: for V(concluded)
reason:
  description: Why the host stays drained.
  type: str
  returned: when it does
status:
  description: V(rolled-back).
  type: str
  returned: when the earlier stack has passed its proof
"""

from typing import Any

from ansible.module_utils.basic import AnsibleModule

from ..module_utils.cudafit.host.patience import Patience
from ..module_utils.cudafit.install import arguments, step
from ..module_utils.cudafit.install.context import InstallContext
from ..module_utils.cudafit.install.maintenance import beginning, ending
from ..module_utils.cudafit.model import drain


def work(context: InstallContext, given: dict[str, Any]) -> dict[str, Any]:
    host = context.host
    if given["state"] == "announced":
        scheduler = drain.scheduler(given["method"])
        beginning.announce(host, scheduler, tasks=given["tasks"])
        return {"scheduler": scheduler}
    if given["state"] == "quiet":
        waits = given["seconds"] is not None and not host.check_mode
        patience = Patience.of(given["seconds"], given["deadline"]) if waits else None
        return beginning.quieten(context, given["layers"], given["stack"], drain.services(given["services"]), patience)
    if given["state"] == "concluded":
        outcome = ending.Outcome(given["status"], given["may_go_back"], given["went_back"], given["tasks"])
        return ending.conclude(host, outcome)
    ending.close(host)
    return {}


def main() -> None:
    own = {
        "state": {"type": "str", "required": True, "choices": ["announced", "quiet", "concluded", "closed"]},
        "method": {"type": "raw"},
        "services": {"type": "raw"},
        "layers": {"type": "list", "elements": "str", "default": []},
        "stack": {"type": "dict", "default": {}},
        "seconds": {"type": "int"},
        "deadline": {"type": "float"},
        "status": {"type": "str", "default": ""},
        **{name: {"type": "bool", "default": False} for name in ("tasks", "may_go_back", "went_back")},
    }
    module = AnsibleModule({**arguments.STEP, **own}, supports_check_mode=True)
    step.run_module(module, lambda it: {**work(it, module.params), "identity": ending.identity(it.host)})


if __name__ == "__main__":
    main()
