"""What becomes of a host at the end of a run: back in service, back to its earlier stack, or left drained."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

from ...base.findings import CudafitError, Finding, Severity
from ...base.paths import MAINTENANCE, HostPath
from ...host import history, maintenance, proofs, records
from ...host.changes import Host
from ...host.maintenance import Maintenance
from ...model import stack
from ...model.values import STACK
from . import gpu_services


@dataclass(frozen=True)
class Outcome:
    status: str = ""  # of this run's proof, or reboot-required; empty if it got to neither
    may_go_back: bool = False
    went_back: bool = False
    can_run_tasks: bool = False  # the run has the user's tasks that resume a host

    @property
    def passed(self) -> bool:
        return self.status in proofs.PASSED


def conclude(host: Host, outcome: Outcome) -> dict[str, Any]:
    note = maintenance.load(host)
    if outcome.may_go_back and _has_to_go_back(host, note, outcome):
        history.add(host, "going back", stack.described(proofs.fallback(host)))
        return {"go_back": True}
    findings = [_went_back(host)] if outcome.went_back and outcome.passed else []
    if not note:
        return _answer(findings)
    stopped = gpu_services.restart(host, note)
    maintenance.save(host, note)
    is_sound = outcome.passed or not note.disturbed
    if stopped and outcome.passed:
        message = f"cudafit stopped {', '.join(stopped)} for the change, and it does not start again."
        fix = f"read `journalctl -u {stopped[0]}`, correct the cause, and run again."
        raise CudafitError(Finding("service-down", message, fix), *findings)
    if not note.is_drained:
        if not stopped:
            host.remove(MAINTENANCE)
        return _answer(findings)
    if is_sound and (outcome.can_run_tasks or not note.tasks):
        return _answer(findings, resume=True, scheduler=note.scheduler, tasks=note.tasks)
    reason = "proved, but cudafit_resume_tasks is not set" if is_sound else _cause(host, note, outcome)
    fix = "set it, and run again." if is_sound else "correct that, and run site.yml again. It resumes after its proof."
    findings.append(Finding("left-drained", f"The host stays drained: {reason.rstrip('.')}.", fix, Severity.WARNING))
    return _answer(findings, reason=reason, scheduler=note.scheduler)


def close(host: Host) -> None:
    """Comes after the resume itself."""
    if note := maintenance.load(host):
        history.add(host, "resumed", f"out of service since {note.since}")
        host.remove(MAINTENANCE)


def identity(host: Host) -> dict[str, str]:
    files = {
        "hostname": "/proc/sys/kernel/hostname",
        "boot_id": "/proc/sys/kernel/random/boot_id",
        "machine_id": "/etc/machine-id",
    }
    return {name: host.text(HostPath(path)).strip() for name, path in files.items()}


def _has_to_go_back(host: Host, note: Maintenance | None, outcome: Outcome) -> bool:
    """Only for a layer that cudafit has changed since the proof last passed."""
    earlier, proof = proofs.fallback(host), proofs.last(host)
    if not earlier or outcome.status not in ("", "failed"):
        return False
    if not outcome.status:
        return bool(note and note.disturbed and note.stack_failed)
    ours = (layer for layer in STACK if layer in records.load(host).layers)
    return proof.get("status") == "failed" and any(earlier.get(it) not in (None, proof.get(it)) for it in ours)


def _went_back(host: Host) -> Finding:
    message = f"The change failed, so this host is on {stack.described(proofs.last(host))} again, and passed the proof."
    fix = "correct the cause, or choose another release. No further batch was started."
    return Finding("rolled-back", message, fix)


def _cause(host: Host, note: Maintenance, outcome: Outcome) -> str:
    if outcome.status == "reboot-required":
        return "the driver needs a reboot"
    proof = proofs.last(host)
    if outcome.status == "failed" and proof.get("status") == "failed" and not note.failure:
        return f"the proof failed with {', '.join(proof['codes'])}"
    return note.failure or "its stack was changed, and has not been proved"


def _answer(findings: list[Finding], **more: Any) -> dict[str, Any]:
    status = {"status": "rolled-back"} if any(it.code == "rolled-back" for it in findings) else {}
    return {"go_back": False, "resume": False, "findings": [it.as_dict() for it in findings], **status, **more}
