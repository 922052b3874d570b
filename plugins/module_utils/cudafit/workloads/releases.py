"""Which rows of a framework's table a requested version means."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Protocol, TypeVar

from ..base.version import Version


class Span(Protocol):
    @property
    def first(self) -> Version: ...

    @property
    def last(self) -> Version: ...


Row = TypeVar("Row", bound=Span)


def select(rows: Sequence[Row], wanted: Version | None) -> list[tuple[Row, Version]]:
    """Rows with the release to name for each, newest first. A row holds until the next one starts."""
    if wanted is None:
        found = [(row, row.last) for row in rows]
    else:
        found = [(row, row.last if _narrows(row.last, wanted) else wanted) for row in rows if _covers(row, wanted)]
        if not found:
            start = max((row.first for row in rows if row.first <= wanted), default=None)
            found = [(row, wanted) for row in rows if row.first == start]
    return sorted(found, key=lambda pair: pair[0].first, reverse=True)


def _covers(row: Span, wanted: Version) -> bool:
    return row.first.within(wanted) or row.first <= wanted <= row.last


def _narrows(release: Version, wanted: Version) -> bool:
    return release.within(wanted) and len(release.parts) > len(wanted.parts)
