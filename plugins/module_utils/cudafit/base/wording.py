"""Wording that the messages of all parts share."""

from __future__ import annotations

from collections.abc import Sequence


def some_of(names: Sequence[object], most: int = 8) -> str:
    more = f" and {len(names) - most} more" if len(names) > most else ""
    return ", ".join(map(str, names[:most])) + more
