"""Taking a node out of a scheduler, and putting it back. The scheduler itself tells whose drain it is."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Sequence
from enum import Enum
from typing import NamedTuple

from ..base.findings import CudafitError, Finding
from ..host.changes import Host
from ..host.failures import failure
from ..host.machine import SYSTEM_PATH

MARK = "cudafit: "
_LONGEST_REASON = 200
# AWS ParallelCluster's Slurm, and Ubuntu's kubectl. sudo's PATH has neither.
_OTHER_FOLDERS = ("/opt/slurm/bin", "/snap/bin")


class Identity(NamedTuple):
    """How a host is found among the nodes."""

    hostname: str = ""
    boot_id: str = ""
    machine_id: str = ""
    node: str = ""  # the user's own word for it


class Holder(Enum):
    NOBODY = "nobody"
    CUDAFIT = "cudafit"
    OTHERS = "others"


class Standing(NamedTuple):
    holder: Holder
    reason: str = ""


class Scheduler(ABC):
    title: str
    node: str

    def __init__(self, host: Host) -> None:
        self.host = host

    @abstractmethod
    def standing(self) -> Standing: ...

    @abstractmethod
    def hold(self, reason: str) -> None:
        """Let no new job start."""

    @abstractmethod
    def release(self) -> None: ...

    @abstractmethod
    def jobs(self) -> list[str]:
        """What runs on the node, and ends by itself."""

    def evict(self, seconds: int) -> None:
        """Move away what never ends by itself."""
        return

    def drain(self, why: str) -> Standing:
        """Someone else's drain stays theirs, with their reason."""
        return self._settle(Standing(Holder.CUDAFIT, f"{MARK}{_one_line(why)}"))

    def resume(self) -> Standing:
        return self._settle(Standing(Holder.NOBODY))

    def _settle(self, wanted: Standing, tries: int = 3) -> Standing:
        """Gives how the node stood before. A scheduler refuses a change that crosses another, so it is tried anew."""
        now = self.standing()
        if now.holder is Holder.OTHERS or now == wanted:
            return now
        try:
            with self.host.change(f"node {self.node}", *(f"{it.reason or 'in service'}\n" for it in (now, wanted))):
                if wanted.holder is Holder.CUDAFIT:
                    self.hold(wanted.reason)
                else:
                    self.release()
        except CudafitError:
            if tries > 1:
                return self._settle(wanted, tries - 1)
            raise
        return now

    def find_program(self, name: str, fix: str) -> str:
        machine = self.host.machine
        folders = [*machine.environment.get("PATH", "").split(":"), *SYSTEM_PATH.split(":"), *_OTHER_FOLDERS]
        if path := name if "/" in name else machine.which(name, filter(None, folders)):
            return path
        raise CudafitError(Finding("drain-failed", f"{name} is not on the machine that is to drain the node.", fix))

    def call(self, command: Sequence[str], what: str, fix: str, *, changes: bool = False) -> str:
        output = (self.host.run if changes else self.host.ask)(command, may_fail=True)
        if not output.ok:
            raise failure(f"{self.title} could not {what}", output.text, "drain-failed", fix)
        return output.text


def _one_line(text: str) -> str:
    """scontrol takes quotes off a reason, and Slurm divides reasons with a colon between spaces."""
    printable = "".join(sign if sign.isprintable() and sign != '"' else " " for sign in text)
    return " ".join(printable.split()).replace(" :", ":")[:_LONGEST_REASON].strip()
