"""The note that a host is out of service. It is written before a drain and removed after the resume, so that any
later run can finish what a killed one began."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import asdict, dataclass, field, fields

from ..base.findings import Finding
from ..base.paths import MAINTENANCE
from . import history, notes
from .changes import Host
from .reader import Reader


@dataclass
class Maintenance:
    since: str = field(default_factory=notes.now)
    scheduler: str = ""
    tasks: bool = False  # the user's own have drained it
    services: list[str] = field(default_factory=list)  # that cudafit has stopped
    disturbed: bool = False  # from here on, only a proof puts it back in service
    failure: str = ""  # the code and message of the step that failed
    stack_failed: bool = False  # that step was about the driver, toolkit or cuDNN

    @property
    def is_drained(self) -> bool:
        return bool(self.scheduler or self.tasks)


def load(host: Reader) -> Maintenance | None:
    stored = notes.read(host, MAINTENANCE)
    known = {it.name: stored[it.name] for it in fields(Maintenance) if it.name in stored}
    return Maintenance(**known) if known else None


def save(host: Host, maintenance: Maintenance) -> None:
    notes.write(host, MAINTENANCE, asdict(maintenance))


def note_failure(host: Host, findings: Sequence[Finding], *, of_stack: bool) -> None:
    if findings and (maintenance := load(host)):
        maintenance.failure = f"{findings[0].code}: {findings[0].message.splitlines()[0]}"
        # With these, the step has not touched the stack.
        maintenance.stack_failed = of_stack and findings[0].code not in ("gpu-in-use", "host-busy")
        save(host, maintenance)
        history.add(host, "failed", maintenance.failure)
