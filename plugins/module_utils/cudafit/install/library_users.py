"""The running programs that have loaded part of a layer, and would load the rest from another release."""

from __future__ import annotations

import re
from contextlib import suppress

from ..base.findings import CudafitError, Finding
from ..base.paths import HostPath
from ..host.changes import Host


def find(host: Host, files: str) -> list[str]:
    """`files` is a pattern for the paths of the layer's libraries."""
    users = []
    for process in (path for path in host.children(HostPath("/proc")) if path.name.isdecimal()):
        with suppress(OSError):
            if re.search(rf"(?m) {files}[^/\n]*(?<! \(deleted\))$", host.text(process / "maps")):
                users.append(f"{host.text(process / 'comm').strip()} ({process.name})")
    return users


def require_none(host: Host, what: str, files: str) -> None:
    if users := find(host, files):
        message = f"Replacing {what} would take its files from {', '.join(users)}. It was not touched."
        raise CudafitError(Finding("gpu-in-use", message, "stop them and run again."))
