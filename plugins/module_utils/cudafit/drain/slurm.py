"""Slurm, through scontrol and squeue. A drain is cudafit's while its reason says so."""

from __future__ import annotations

import re

from ..base.findings import CudafitError, Finding
from ..host.changes import Host
from .scheduler import MARK, Holder, Identity, Scheduler, Standing

_ELSEWHERE = "set cudafit_drain_from to a host that has Slurm's commands, such as its controller."
_CHECK = "check that slurmctld runs, and that root on this machine may manage nodes."
_NAME_IT = "set cudafit_drain_node to its NodeName in slurm.conf."
# Brackets, commas and the word ALL would stand for several nodes.
_ONE_NODE = re.compile(r"(?!all$)\w[\w.-]*", re.IGNORECASE | re.ASCII)
_OUT_OF_SERVICE = {"DOWN", "DRAIN", "FAIL"}
# Slurm adds its own reasons to the one that is there. Any other, such as a failed epilog, is not ours to lift.
_FROM_A_REBOOT = {"Not responding", "Node unexpectedly rebooted"}
_HOLDING_THE_NODE = "RUNNING,SUSPENDED,COMPLETING,CONFIGURING,STOPPED"


class Slurm(Scheduler):
    title = "Slurm"

    def __init__(self, host: Host, identity: Identity) -> None:
        super().__init__(host)
        self._scontrol, self._squeue = (self.find_program(name, _ELSEWHERE) for name in ("scontrol", "squeue"))
        self.node = identity.node or self._node_of(identity.hostname)
        if not _ONE_NODE.fullmatch(self.node):
            raise CudafitError(Finding("drain-failed", f"{self.node!r} is not the name of one node.", _NAME_IT))

    def standing(self) -> Standing:
        text = self.call([self._scontrol, "--all", "show", "node", self.node], f"show {self.node}", _CHECK)
        state = re.search(r"(?m)^ +State=(\S+)", text)
        reason = re.search(r"(?m)^ +Reason=(.*?)(?: \[[^\[\]]*\])?$", text)
        if not state:
            raise CudafitError(Finding("drain-failed", f"Slurm does not know the node {self.node}.", _NAME_IT))
        if not _OUT_OF_SERVICE.intersection(re.findall("[A-Z_]+", state[1])):
            return Standing(Holder.NOBODY)
        said = reason[1] if reason else ""
        first, *added = said.split(" : ")
        is_ours = first.startswith(MARK) and set(added) <= _FROM_A_REBOOT
        return Standing(Holder.CUDAFIT if is_ours else Holder.OTHERS, said)

    def hold(self, reason: str) -> None:
        self._update("drain", "State=DRAIN", f"Reason={reason}")

    def release(self) -> None:
        self._update("resume", "State=RESUME")

    def jobs(self) -> list[str]:
        options = ["--all", "--noheader", f"--nodelist={self.node}", f"--states={_HOLDING_THE_NODE}"]
        listing = self.call([self._squeue, *options, "--format=job %i of %u"], "list the jobs", _CHECK)
        return re.findall(r"(?m)^job .*", listing)

    def _update(self, verb: str, *settings: str) -> None:
        command = [self._scontrol, "update", f"NodeName={self.node}", *settings]
        self.call(command, f"{verb} {self.node}", _CHECK, changes=True)

    def _node_of(self, hostname: str) -> str:
        listing = self.call([self._scontrol, "--all", "--oneliner", "show", "nodes"], "list its nodes", _CHECK)
        rows = re.findall(r"(?m)^NodeName=(\S+) .*?\bNodeHostName=(\S+)", listing)
        names = [node for node, known in rows if known.partition(".")[0] == hostname.partition(".")[0]]
        if len(names) != 1:
            message = f"Slurm has {len(names) or 'no'} nodes with the host name {hostname}."
            raise CudafitError(Finding("drain-failed", message, _NAME_IT))
        return str(names[0])
