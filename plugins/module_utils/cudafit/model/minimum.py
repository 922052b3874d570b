"""A pin that names the oldest release that will do, as a security bulletin does. Pure."""

from __future__ import annotations

import re
from dataclasses import dataclass

from ..base.version import Version
from . import spelling
from .fields import quoted
from .spelling import BadSetting

_AT_LEAST = re.compile(r"(?:>=|=>|\u2265) *(.+)|(.+?)(?:\+| (?:or|and) (?:later|newer|above|higher))")
_COMPARISON = re.compile(r"[<>\u2264\u2265]|[~!]=")
_EXAMPLES = {"driver": '">=535.230.02", or ">=535.230.02, >=570.86.15"', "toolkit": '">=12.4"', "cudnn": '">=9.3"'}


@dataclass(frozen=True)
class Minimum:
    """A bulletin names a fixed release for each branch. A branch between two of them has no fix."""

    releases: tuple[Version, ...]  # oldest first, and one for each first number

    def __contains__(self, version: Version) -> bool:
        own = next((it for it in self.releases if it.major == version.major), self.releases[-1])
        return version >= own or version.may_be(own)

    def __str__(self) -> str:
        return ", ".join(f">={release}" for release in self.releases)


def read_minimum(value: object, variable: str, layer: str) -> Minimum | None:
    """None if the value is no comparison."""
    listed = value if isinstance(value, (list, tuple)) else spelling.normalize_setting(value).strip("[]").split(",")
    pieces = [spelling.normalize_setting(piece) for piece in listed if str(piece).strip()]
    found = [_AT_LEAST.fullmatch(piece) for piece in pieces]
    if not any(found) and not any(map(_COMPARISON.search, pieces)):
        return None
    releases = sorted(spelling.version(it[1] or it[2], variable, layer) for it in found if it)
    if layer == "toolkit":
        releases = sorted(map(spelling.toolkit_release, releases))
    if not all(found) or len({release.major for release in releases}) < len(releases):
        fix = f"write a minimum as {_EXAMPLES[layer]}. For an upper limit, pin the branch or series instead."
        raise BadSetting(f"{variable} is {quoted(value)}, which is not one minimum for each branch.", fix)
    return Minimum(tuple(releases))
