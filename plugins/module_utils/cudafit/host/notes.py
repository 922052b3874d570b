"""The small files in which cudafit leaves a note for a later run. Each is a JSON object with its format."""

from __future__ import annotations

import json
from collections.abc import Mapping
from datetime import datetime, timezone
from typing import TYPE_CHECKING, Any

from ..base.findings import CudafitError, Finding
from ..base.paths import HostPath
from .reader import Reader

# A host compiles what a module imports in every run, and cuda_status only reads.
if TYPE_CHECKING:
    from .changes import Host

FORMAT = 1


def now() -> str:
    return datetime.now(timezone.utc).isoformat(timespec="seconds")


def read(host: Reader, path: HostPath) -> dict[str, Any]:
    """Empty if there is none, or if only root may read it."""
    if not host.is_readable(path):
        return {}
    try:
        stored = dict(json.loads(host.text(path)))
        if stored.pop("format") <= FORMAT:
            return stored
    except (ValueError, KeyError, TypeError) as error:
        message = f"{path} is damaged: {error}."
        raise CudafitError(Finding("state-unreadable", message, "move it away and run again.")) from error
    raise CudafitError(Finding("state-unreadable", f"{path} was written by a newer cudafit.", "update cudafit."))


def write(host: Host, path: HostPath, note: Mapping[str, Any], mode: int = 0o644) -> None:
    host.write(path, f"{json.dumps({'format': FORMAT, **note}, indent=1)}\n", mode)
