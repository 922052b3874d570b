"""The dynamic loader's cache."""

from __future__ import annotations

from ..base.paths import HostPath
from ..host.changes import Host


def refresh(host: Host, changed: bool, folder: HostPath | None, library: str) -> None:
    """Also when nothing changed but the cache lacks `library`, as after a run that was cut off."""
    if changed or (folder and host.glob(folder, f"{library}.so.*") and not _is_cached(host, folder, library)):
        host.run(["ldconfig"])


def _is_cached(host: Host, folder: HostPath, library: str) -> bool:
    cached = (HostPath(line.rpartition(" => ")[2]) for line in host.ask(["ldconfig", "-p"]).text.splitlines()[1:])
    return any(path.name.startswith(library) and host.resolve(path.parent) == host.resolve(folder) for path in cached)
