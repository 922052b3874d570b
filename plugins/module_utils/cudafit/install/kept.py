"""Files of the user's that cannot stay where they are."""

from __future__ import annotations

from collections.abc import Collection
from itertools import count

from ..base.paths import KEPT, HostPath
from ..base.wording import some_of
from ..host.changes import Host

_MOST_NAMED = 5


def place_for(host: Host, path: HostPath) -> HostPath:
    """A free name, in a folder that uninstall leaves."""
    host.make_folder(KEPT.parent)
    host.make_folder(KEPT, 0o700)
    folders = (KEPT / str(number) for number in count(1))
    place = next(it for folder in folders if is_free(host, it := folder / path.relative_to("/")))
    host.make_folder(place.parent)
    return place


def is_free(host: Host, path: HostPath) -> bool:
    return not host.is_taken(path) and all(host.is_folder(it) or not host.is_taken(it) for it in path.parents)


def named(paths: Collection[HostPath]) -> str:
    return some_of(sorted(paths), _MOST_NAMED)
