#!/usr/bin/python
from __future__ import annotations

DOCUMENTATION = """
module: cuda_drain
short_description: Drain or resume a node of Slurm or Kubernetes
description:
  - Runs C(scontrol) or C(kubectl) on the machine that the task runs on, so delegate it to one that has them.
  - It never ends a job. It never resumes a node that someone else has drained, nor changes their reason.
options:
  scheduler:
    description: Whose node it is.
    type: str
    required: true
    choices: [slurm, kubernetes]
  state:
    description:
      - V(empty) drains the node and waits for its jobs. On Kubernetes, C(kubectl drain) then evicts the other pods.
      - V(drained) only keeps new work away, and sets the reason.
    type: str
    default: empty
    choices: [empty, drained, resumed]
  node:
    description: The node's name. Without it, O(identity) finds the node.
    type: str
  identity:
    description: What M(cudafit.stack.cuda_maintenance) returns under this name.
    type: dict
    default: {}
  reason:
    description: What the scheduler shows, after the word C(cudafit).
    type: str
    default: changing the CUDA stack
  seconds:
    description: How long to wait for the jobs.
    type: int
    default: 3600
  kubectl:
    description: The command, with any options such as C(--context). A list, or one text.
    type: raw
    default: kubectl
  options:
    description: More options for C(kubectl drain). A list, or one text.
    type: raw
  deadline:
    description: Do not set this. The action plugin uses it to go on waiting.
    type: float
  job:
    description: Do not set this. The action plugin sets it.
    type: str
attributes:
  check_mode:
    description: Shows what would change, and does not wait.
    support: full
  diff_mode:
    description: Shows the node's reason before and after.
    support: full
author: The cudafit developers (!UNKNOWN)
"""

EXAMPLES = """
- name: Drain a node, and wait two hours for its jobs
  cudafit.stack.cuda_drain:
    scheduler: slurm
    node: gpu7
    seconds: 7200
  delegate_to: head
  become: true
"""

RETURN = """
node:
  description: The node's name.
  type: str
  returned: success
drained_by:
  description: Who had drained the node before this call. V(nobody), V(cudafit) or V(others).
  type: str
  returned: success
seconds_left:
  description: What remains of O(seconds).
  type: int
  returned: when the node is empty
"""

from typing import Any

from ansible.module_utils.basic import AnsibleModule

from ..module_utils.cudafit.base.findings import CudafitError
from ..module_utils.cudafit.drain import request
from ..module_utils.cudafit.drain.kubernetes import Kubernetes
from ..module_utils.cudafit.drain.scheduler import Identity, Scheduler
from ..module_utils.cudafit.drain.slurm import Slurm
from ..module_utils.cudafit.host.changes import Host
from ..module_utils.cudafit.host.machine import Machine
from ..module_utils.cudafit.host.patience import Patience
from ..module_utils.cudafit.model.drain import words


def connect(host: Host, given: dict[str, Any]) -> Scheduler:
    known = (str(given["identity"].get(name, "")) for name in ("hostname", "boot_id", "machine_id"))
    identity = Identity(*known)._replace(node=given["node"] or "")
    if given["scheduler"] == "slurm":
        return Slurm(host, identity)
    kubectl = words(given["kubectl"], "cudafit_kubectl") or ["kubectl"]
    return Kubernetes(host, identity, kubectl, words(given["options"], "cudafit_drain_options"))


def work(scheduler: Scheduler, given: dict[str, Any]) -> dict[str, Any]:
    if given["state"] == "empty":
        return request.empty(scheduler, given["reason"], Patience.of(given["seconds"], given["deadline"]))
    return request.mark(scheduler, given["reason"]) if given["state"] == "drained" else request.resume(scheduler)


def main() -> None:
    module = AnsibleModule(
        {
            "scheduler": {"type": "str", "required": True, "choices": ["slurm", "kubernetes"]},
            "state": {"type": "str", "default": "empty", "choices": ["empty", "drained", "resumed"]},
            "node": {"type": "str"},
            "identity": {"type": "dict", "default": {}},
            "reason": {"type": "str", "default": "changing the CUDA stack"},
            "seconds": {"type": "int", "default": 3600},
            "kubectl": {"type": "raw", "default": "kubectl"},
            "options": {"type": "raw"},
            "deadline": {"type": "float"},
            "job": {"type": "str"},
        },
        supports_check_mode=True,
    )
    host = Host(Machine(), check_mode=module.check_mode)
    try:
        result = work(connect(host, module.params), module.params)
    except CudafitError as error:
        module.fail_json(**error.result(), **host.result())
    module.exit_json(**result, **host.result())


if __name__ == "__main__":
    main()
