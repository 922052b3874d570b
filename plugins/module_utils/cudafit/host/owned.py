"""Files and links that cudafit owns. Whatever stood at their paths before is backed up, and can be put back."""

from __future__ import annotations

from collections.abc import Collection, Iterable
from typing import NamedTuple

from ..base.paths import BACKUPS, HostPath
from . import records
from .changes import Host


class WantedFile(NamedTuple):
    """A file with this content, or a link if it has a target."""

    path: HostPath
    content: str = ""
    target: HostPath | None = None


def provide(host: Host, group: str, wanted: Iterable[WantedFile]) -> list[HostPath]:
    """Make these the group's only paths. Gives those that changed."""
    by_path = {file.path: file for file in wanted}
    changed = release(host, group, keep=by_path)
    for path, content, target in by_path.values():
        if link(host, group, path, target) if target else write(host, group, path, content):
            changed.append(path)
    return changed


def write(host: Host, group: str, path: HostPath, content: str | bytes, mode: int = 0o644) -> bool:
    if not host.holds(path, content, mode):
        _claim(host, group, path)
    return host.write(path, content, mode)


def link(host: Host, group: str, path: HostPath, target: HostPath) -> bool:
    if host.link_target(path) != str(target):
        _claim(host, group, path)
    return host.link(path, target)


def remove(host: Host, group: str, path: HostPath) -> None:
    _claim(host, group, path)
    host.remove(path)


def release(host: Host, group: str, keep: Collection[HostPath] = ()) -> list[HostPath]:
    """Give up the group's paths, except `keep`: each gets its backup back, or is removed."""
    with records.editing(host) as record:
        owned = record.files.get(group, {})
        released = [HostPath(name) for name in owned if HostPath(name) not in keep]
        for path in released:
            if not owned.pop(str(path)):
                _remove_own(host, path)
            elif host.is_taken(_backup(path)) and host.is_folder(path.parent):
                with host.change(path, host.shown(path), host.shown(_backup(path))):
                    host.copy(_backup(path), path)
                host.remove(_backup(path))
    return released


def _remove_own(host: Host, path: HostPath) -> None:
    """cudafit put a file or a link there, so a folder is somebody else's."""
    if host.link_target(path) or not host.is_folder(path):
        host.remove(path)


def _claim(host: Host, group: str, path: HostPath) -> None:
    with records.editing(host) as record:
        if any(str(path) in owned for owned in record.files.values()):
            return
        record.folders = sorted({*record.folders, *(str(folder) for folder in path.parents if not host.exists(folder))})
        record.files.setdefault(group, {})[str(path)] = host.is_taken(path)
        if host.is_taken(path):
            host.make_folder(BACKUPS, 0o700)
            host.remove(_backup(path))
            host.copy(path, _backup(path))


def _backup(path: HostPath) -> HostPath:
    return BACKUPS / path.relative_to("/")
