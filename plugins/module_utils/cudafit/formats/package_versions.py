"""The order of package versions, as Debian Policy 5.6.12 defines it."""

from __future__ import annotations

import re
from functools import cmp_to_key
from itertools import zip_longest

_HOLDS = {"<<": (-1,), "<=": (-1, 0), "=": (0,), ">=": (0, 1), ">>": (1,)}


def compare(left: str, right: str) -> int:
    for ours, theirs in zip(_fields(left), _fields(right)):
        for one, other in zip_longest(_runs(ours), _runs(theirs), fillvalue=((0,), 0)):
            if one != other:
                return -1 if one < other else 1
    return 0


order = cmp_to_key(compare)


def satisfies(version: str, operator: str, bound: str) -> bool:
    return not operator or compare(version, bound) in _HOLDS[operator]


def _fields(version: str) -> tuple[str, str, str]:
    epoch, rest = version.split(":", 1) if ":" in version else ("0", version)
    upstream, revision = rest.rsplit("-", 1) if "-" in rest else (rest, "0")
    return epoch, upstream, revision


def _runs(text: str) -> list[tuple[tuple[int, ...], int]]:
    """Alternating text and numbers. A tilde sorts before the end of the text, and letters before other signs."""
    return [
        ((*(-1 if sign == "~" else ord(sign) + (0 if sign.isalpha() else 256) for sign in signs), 0), int(digits or 0))
        for signs, digits in re.findall(r"(\D*)(\d*)", text)
    ]
