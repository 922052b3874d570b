"""Tells a run that the steps after the plan would find nothing to do, so that it can go straight to the proof.

A run that went through them leaves a digest of its settings, and of all that those steps look at on the host.
"""

from __future__ import annotations

import glob
import hashlib
import os
from collections.abc import Iterator, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

from .rules.judge import judge

# In /run, so that the first run after a boot looks at everything.
MARK = Path("/run/cudafit/settled")
# Each pattern, and how many levels below it count. A change of no importance costs only time.
WATCHED = {
    **{f"/etc/{name}": 3 for name in ("apt", "dnf", "yum.repos.d", "pki/rpm-gpg", "dkms", "systemd/system")},
    **{f"/etc/{name}": 1 for name in ("alternatives", "cudafit", "ld.so.*", "modprobe.d", "profile.d")},
    **{f"/var/lib/{name}": 1 for name in ("dpkg/status", "dpkg/updates", "dpkg/alternatives", "alternatives")},
    **{f"/var/lib/{name}": 0 for name in ("rpm/Packages", "rpm/rpmdb.sqlite", "cudafit/state.json")},
    **{f"/lib/modules/*/{name}": 2 for name in ("updates", "extra", "modules.dep")},
    "/boot/vmlinuz*": 0,
    "/opt/cudafit": 5,
    "/run/cudafit/module-stale": 0,
    "/usr/bin": 0,
    "/usr/local/bin/cudafit-verify": 0,
    "/usr/local/cuda*": 4,
    "/usr/share/keyrings": 1,
}


def remember(inputs: str) -> None:
    """`inputs` is a digest of the run's variables and tags, and of cudafit's own source."""
    with suppress(OSError):
        MARK.parent.mkdir(mode=0o700, exist_ok=True)
        MARK.write_text(_digest(inputs))


def is_settled(inputs: str, snapshot: Mapping[str, Any], arguments: Mapping[str, Any]) -> bool:
    """The rules see what leaves no file changed, such as a module that was unloaded or a service that stopped."""
    with suppress(OSError):
        if MARK.read_text() == _digest(inputs):
            return bool(judge(snapshot, {**arguments, "found_frameworks": "warning"})["verdict"] != "broken")
    return False


def _digest(inputs: str) -> str:
    found = [it for pattern, depth in WATCHED.items() for path in glob.glob(pattern) for it in _states(path, depth)]
    return hashlib.sha256(ascii([inputs, sorted(found)]).encode()).hexdigest()


def _states(path: str, depth: int) -> Iterator[tuple[str, int, int, int]]:
    """Unlike the time of modification, the time of change cannot be set back."""
    status = os.lstat(path)
    yield path, status.st_ino, status.st_size, status.st_ctime_ns
    if depth and os.path.isdir(path) and not os.path.islink(path):
        for name in os.listdir(path):
            yield from _states(f"{path}/{name}", depth - 1)
