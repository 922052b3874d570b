"""Replaces a toolkit's folder. The tree that was at its path waits beside it until the new one is whole."""

from __future__ import annotations

from ...base.paths import HostPath
from ...host import records
from ...host.changes import Host


def set_aside(host: Host, path: HostPath) -> None:
    """The old tree is whole whenever it goes by the name `tree`."""
    roll_back(host, path)
    waiting = _waiting(path)
    host.make_folder(waiting)
    if host.is_taken(path):
        host.move(path, waiting / "tree")
    host.write(waiting / "moved", "")


def roll_back(host: Host, path: HostPath) -> None:
    """Undo an installation that did not finish, in this run or an earlier one."""
    waiting = _waiting(path)
    if host.exists(waiting / "moved") or host.is_taken(waiting / "tree"):
        host.remove(path)
        host.remove(waiting / "moved")
    if host.is_taken(waiting / "tree"):
        host.move(waiting / "tree", path)
    host.remove(waiting)


def dispose_of_old_tree(host: Host, path: HostPath) -> None:
    """The new tree is whole. An old one that is not cudafit's may hold the user's files, so it is kept."""
    waiting = _waiting(path)
    old, ours = waiting / "tree", path in records.trees(host, "toolkit")
    if not ours and any(map(host.is_file, host.glob(old, "**/*"))):
        names = (path.with_name(f".{path.name}.before-cudafit-{number}") for number in range(1000))
        kept = next(name for name in names if not host.is_taken(name))
        host.move(old, kept)
        host.notes.append(f"What was in {path} is now in {kept}. Delete it when you no longer need it.")
    elif host.is_taken(old):
        host.move(old, waiting / "spent")
    host.remove(waiting / "moved")
    host.remove(waiting)
    records.forget_tree(host, "toolkit", path)


def _waiting(path: HostPath) -> HostPath:
    return path.with_name(f".{path.name}.cudafit-swap")
