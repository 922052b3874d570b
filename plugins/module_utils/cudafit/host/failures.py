"""Findings for commands and writes that failed."""

from __future__ import annotations

import errno

from ..base.findings import CudafitError, Finding

_DISK_FULL = Finding(
    "disk-space",
    "The disk filled up during the installation.",
    "free some space, grow the volume or point cudafit_cache_dir at a larger disk, then run again.",
)


def failure(
    what: str, output: str, code: str = "install-failed", fix: str = "correct the cause above, then run again."
) -> CudafitError:
    if "No space left on device" in output or "enough free space" in output:
        return CudafitError(_DISK_FULL)
    lines = [line for line in output.splitlines() if line.strip()][-20:]
    return CudafitError(Finding(code, "\n          ".join([f"{what}:", *lines]), fix))


def write_failure(error: OSError) -> CudafitError:
    fix = "run as root (become: true), on a writable file system."
    return CudafitError(_DISK_FULL if error.errno == errno.ENOSPC else Finding("install-failed", str(error), fix))
