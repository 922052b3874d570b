"""The runfile's installer loads libxml2.so.2, a soname that systems from Ubuntu 26.04 on no longer have."""

from __future__ import annotations

import re

from ...base.paths import HostPath
from ...host.changes import Host
from ...packages import session

_WANTED = "libxml2.so.2"
_PACKAGES = ("libxml2", "libxml2-16")


def ensure(host: Host, layer: str) -> None:
    for package in _PACKAGES:
        if not _libraries(host):
            session.ensure(host, layer, [], [package])


def missing(host: Host) -> tuple[str, ...]:
    return () if _libraries(host) else _PACKAGES


def environment(host: Host, work: HostPath) -> dict[str, str]:
    """Offers a newer library under the old name, to the installer alone."""
    found = _libraries(host)
    if _WANTED in found or not found:
        return {}
    host.link(work / "lib" / _WANTED, HostPath(next(iter(found.values()))))
    return {"LD_LIBRARY_PATH": str(work / "lib")}


def _libraries(host: Host) -> dict[str, str]:
    """Paths by soname. A 32-bit library has no word after `libc6`."""
    listing = host.ask(["ldconfig", "-p"]).text
    return dict(re.findall(r"(?m)^\s*(libxml2\.so\.\d+) \(libc6,.*\) => (\S+)$", listing))
