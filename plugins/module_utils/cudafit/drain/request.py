"""What the module cuda_drain does with a scheduler."""

from __future__ import annotations

from typing import Any

from ..base.findings import Finding, Severity
from ..host.patience import Patience
from .scheduler import Holder, Scheduler, Standing

_SECONDS_BETWEEN_LOOKS = 5


def empty(scheduler: Scheduler, reason: str, patience: Patience) -> dict[str, Any]:
    """Drain the node, and wait for its jobs. The drain is renewed with each call, in case someone has lifted it."""
    before = scheduler.drain(reason)
    if scheduler.host.check_mode:
        return _answer(scheduler, before)
    if jobs := patience.outlasts(scheduler.jobs, _SECONDS_BETWEEN_LOOKS):
        return patience.go_on(jobs, f"on the node {scheduler.node}")
    scheduler.evict(patience.seconds_left)
    return {**_answer(scheduler, before), "seconds_left": patience.seconds_left}


def mark(scheduler: Scheduler, reason: str) -> dict[str, Any]:
    return _answer(scheduler, scheduler.drain(reason))


def resume(scheduler: Scheduler) -> dict[str, Any]:
    return _answer(scheduler, scheduler.resume())


def _answer(scheduler: Scheduler, before: Standing) -> dict[str, Any]:
    findings = []
    if before.holder is Holder.OTHERS:
        message = f"Someone else has drained the node {scheduler.node} ({before.reason}), so it stays drained."
        findings.append(Finding("left-drained", message, "resume it yourself when they are done.", Severity.NOTE))
    return {"node": scheduler.node, "drained_by": before.holder.value, "findings": [it.as_dict() for it in findings]}
