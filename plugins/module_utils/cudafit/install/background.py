"""Processes that outlive the module which started them."""

from __future__ import annotations

import os
from collections.abc import Callable
from contextlib import suppress

from .step import Step


def leave_session() -> None:
    """In a forked process: let the connection end without it, and without ending it."""
    os.setsid()
    os.chdir("/")
    null = os.open(os.devnull, os.O_RDWR)
    for stream in (0, 1, 2):
        os.dup2(null, stream)


def start(step: Step, work: Callable[[Step], object]) -> None:
    """Nobody learns the outcome, so a later step has to repeat the work if it failed."""
    if os.fork():
        return
    try:
        leave_session()
        # The caller's locks would otherwise be held until this process ends.
        for descriptor in map(int, os.listdir("/proc/self/fd")):
            if descriptor > 2:
                with suppress(OSError):
                    os.close(descriptor)
        work(Step(step.plan, step.settings))
    finally:
        os._exit(0)
