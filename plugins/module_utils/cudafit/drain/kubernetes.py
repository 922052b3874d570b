"""Kubernetes, through kubectl.

The API server notes who set each field. A cordon is cudafit's only while that note says so, because an annotation
would outlive an uncordon by hand, and lay claim to the next person's cordon.
"""

from __future__ import annotations

import json
import re
from collections.abc import Sequence
from typing import Any

from ..base.findings import CudafitError, Finding
from ..host.changes import Host
from .scheduler import Holder, Identity, Scheduler, Standing

_MANAGER = "cudafit"
_REASON = "cudafit/reason"
_ELSEWHERE = "install it there, name it in cudafit_kubectl, or set cudafit_drain_from to a host that has it."
_CHECK = "check kubectl's context and rights on the machine that drains the node. cudafit_kubectl takes options."
_IDENTITIES = '{range .items[*]}node {.metadata.name} boot={.status.nodeInfo.bootID} machine={.status.nodeInfo.machineID}{"\\n"}{end}'  # noqa: E501


class Kubernetes(Scheduler):
    title = "kubectl"

    def __init__(self, host: Host, identity: Identity, kubectl: Sequence[str], options: Sequence[str] = ()) -> None:
        super().__init__(host)
        self._kubectl = [self.find_program(kubectl[0], _ELSEWHERE), *kubectl[1:]]
        self._options = options
        self._seen = ""
        self.node = identity.node or self._node_of(identity)

    def standing(self) -> Standing:
        node = self._get(f"read the node {self.node}", f"node/{self.node}", "--show-managed-fields")
        metadata = node["metadata"]
        self._seen = metadata["resourceVersion"]
        if not node["spec"].get("unschedulable"):
            return Standing(Holder.NOBODY)
        fields = metadata.get("managedFields", ())
        setters = {it["manager"] for it in fields if "f:unschedulable" in it.get("fieldsV1", {}).get("f:spec", {})}
        reason = metadata.get("annotations", {}).get(_REASON, "")
        # The server keeps no such notes for a node that has none yet, and then the annotation has to do.
        if setters == {_MANAGER} or (reason and not fields):
            return Standing(Holder.CUDAFIT, reason)
        return Standing(Holder.OTHERS, f"cordoned by {', '.join(sorted(setters - {_MANAGER})) or 'someone else'}")

    def hold(self, reason: str) -> None:
        self._patch("cordon", True, reason)

    def release(self) -> None:
        self._patch("uncordon", None, None)

    def jobs(self) -> list[str]:
        """An eviction would throw away the work of a pod that is meant to end."""
        on_node = f"--field-selector=spec.nodeName={self.node},status.phase!=Succeeded,status.phase!=Failed"
        pods = self._get("list the pods", "pods", "--all-namespaces", on_node)["items"]
        ending = (pod["metadata"] for pod in pods if pod["spec"].get("restartPolicy") in ("Never", "OnFailure"))
        return [f"pod {pod['namespace']}/{pod['name']}" for pod in ending]

    def evict(self, seconds: int) -> None:
        # To kubectl, a timeout of 0 means none.
        options = ["--ignore-daemonsets", f"--timeout={max(seconds, 30)}s", *self._options]
        fix = "move those pods yourself, or allow it in cudafit_drain_options, such as --delete-emptydir-data."
        self.call([*self._kubectl, "drain", f"node/{self.node}", *options], f"drain {self.node}", fix, changes=True)

    def _patch(self, verb: str, unschedulable: bool | None, reason: str | None) -> None:
        """With the version that was read, the server refuses if someone has changed the node in between."""
        metadata = {"resourceVersion": self._seen, "annotations": {_REASON: reason}}
        patch = json.dumps({"metadata": metadata, "spec": {"unschedulable": unschedulable}})
        command = ["patch", f"node/{self.node}", "--type=merge", f"--field-manager={_MANAGER}", f"--patch={patch}"]
        self.call([*self._kubectl, *command, "--request-timeout=60s"], f"{verb} {self.node}", _CHECK, changes=True)

    def _get(self, what: str, *arguments: str) -> Any:
        text = self._ask(what, *arguments, "--output=json")
        # Warnings come in the same stream.
        return json.JSONDecoder().raw_decode(text, f"\n{text}".index("\n{"))[0]

    def _ask(self, what: str, *arguments: str) -> str:
        return self.call([*self._kubectl, "get", *arguments, "--request-timeout=60s"], what, _CHECK)

    def _node_of(self, identity: Identity) -> str:
        """Never by name alone: kubectl's context may be another cluster, whose nodes have the same names."""
        listing = self._ask("list the nodes", "nodes", f"--output=jsonpath={_IDENTITIES}")
        rows = re.findall(r"(?m)^node (\S+) boot=(\S*) machine=(\S*)$", listing)
        booted = [name for name, boot, _ in rows if boot and boot == identity.boot_id]
        # After a reboot the first no longer matches. Hosts from one image may share the second.
        short = identity.hostname.lower().partition(".")[0]
        alike = [name for name, _, machine in rows if machine and machine == identity.machine_id]
        names = booted or [name for name in alike if name.partition(".")[0] == short]
        if len(names) != 1:
            message = f"{len(names) or 'None'} of the {len(rows)} nodes that kubectl sees are this host."
            fix = "check kubectl's context, or set cudafit_drain_node to the node's name."
            raise CudafitError(Finding("drain-failed", message, fix))
        return str(names[0])
