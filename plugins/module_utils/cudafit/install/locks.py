"""Waiting, with a time limit, for other runs and other package managers."""

from __future__ import annotations

import fcntl
import time
import uuid
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO

from ..base.findings import CudafitError, Finding
from .step import Step

RUN = Path("/run/cudafit")
_CLAIM = RUN / "claim"


def wait_until(step: Step, ready: Callable[[], bool], holder: str, seconds: float | None = None) -> None:
    limit = step.settings.wait_seconds if seconds is None else seconds
    deadline = time.monotonic() + limit
    while not ready():
        if time.monotonic() >= deadline:
            fix = "let it finish and run again, or raise cudafit_wait_seconds."
            raise CudafitError(Finding("host-busy", f"Waited {limit:g} s for {holder}.", fix))
        step.progress(f"waiting for {holder}")
        time.sleep(0.2)


def try_lock(handle: IO[str]) -> bool:
    try:
        fcntl.flock(handle, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        return False
    return True


@contextmanager
def hold(step: Step, name: str, holder: str, seconds: float | None = None) -> Iterator[None]:
    """One of cudafit's own locks. The kernel frees it when its process dies, so none is ever stale."""
    if step.check_mode:
        yield
        return
    RUN.mkdir(mode=0o700, exist_ok=True)
    with open(RUN / f"{name}.lock", "w") as handle:
        wait_until(step, lambda: try_lock(handle), holder, seconds)
        yield


@contextmanager
def hold_host(step: Step) -> Iterator[None]:
    """The right to change the host, unless a later run has planned its own changes."""
    with hold(step, "host", "another cudafit run on this host"):
        if step.settings.claim and _CLAIM.exists() and _CLAIM.read_text() != step.settings.claim:
            message = "Another cudafit run started on this host, so this run's plan is out of date."
            raise CudafitError(Finding("host-busy", message, "let the other run finish, then run again."))
        yield


def claim(step: Step) -> str:
    """The latest run wins, because a run that was killed cannot be told from one that is between two steps."""
    if step.check_mode:
        return ""
    token = uuid.uuid4().hex
    _CLAIM.write_text(token)
    return token
