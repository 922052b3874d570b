"""While a repository is being published, its index and the signed list of digests disagree, at times for minutes."""

from __future__ import annotations

import re
import time
from collections.abc import Callable
from typing import TypeVar

from ..base.findings import CudafitError
from ..host.changes import Host
from ..host.failures import failure

Result = TypeVar("Result")
_OUT_OF_STEP = re.compile(
    r"Hash Sum mismatch|File has unexpected size|BADSIG"
    r"|checksum doesn't match|does not match checksum|Bad GPG signature"
)
_LONGEST_PAUSE = 60


def when_in_step(host: Host, read: Callable[[], Result]) -> Result:
    """Read again for up to cudafit_wait_seconds, which apt and dnf never do after a wrong digest."""
    waited, pause = 0, 2
    while True:
        try:
            return read()
        except CudafitError as error:
            if host.settings.bundle or not _OUT_OF_STEP.search(str(error)):
                raise
            if waited >= host.settings.wait_seconds:
                raise _gave_up(error, waited) from None
        host.progress("waiting for an index that is out of step with its signature")
        pause = min(pause, host.settings.wait_seconds - waited)
        time.sleep(pause)
        waited, pause = waited + pause, min(2 * pause, _LONGEST_PAUSE)


def _gave_up(error: CudafitError, waited: int) -> CudafitError:
    what = f"An index was still out of step with its signature after {waited} s"
    fix = (
        "the repository is being published, or a mirror or proxy holds a stale part of it. "
        "Refresh that mirror, or run again later, or raise cudafit_wait_seconds."
    )
    return failure(what, error.findings[0].message, "repository-unreachable", fix)
