"""One version type for drivers, toolkits, cuDNN, compilers and compute capabilities."""

from __future__ import annotations

import re
from dataclasses import dataclass, field
from functools import lru_cache

_DOTTED = re.compile(r"[0-9]{1,12}(?:\.[0-9]{1,12})*")


@dataclass(frozen=True, order=True)
class Version:
    """Keeps its spelling (535.183.01) and compares as numbers, so 12.2 equals 12.2.0."""

    text: str = field(compare=False)
    parts: tuple[int, ...] = field(init=False, compare=False, repr=False)
    _key: tuple[int, ...] = field(init=False, repr=False)

    def __post_init__(self) -> None:
        if not _DOTTED.fullmatch(self.text):
            raise ValueError(f"{self.text!r} is not a version")
        parts = key = tuple(int(part) for part in self.text.split("."))
        while key and key[-1] == 0:
            key = key[:-1]
        object.__setattr__(self, "parts", parts)
        object.__setattr__(self, "_key", key)

    @classmethod
    def leading(cls, text: str) -> Version | None:
        """The version that a longer string starts with, such as a kernel release or `3:580.95.05-1.el7`."""
        found = _DOTTED.match(re.sub(r"^[0-9]+:", "", text.strip()))
        return cls(found.group()) if found else None

    @property
    def major(self) -> int:
        return self.parts[0]

    @property
    def minor(self) -> int:
        return self.parts[1] if len(self.parts) > 1 else 0

    @property
    def series(self) -> Version:
        return _series(self.major, self.minor)

    def within(self, prefix: Version) -> bool:
        """Whether `prefix` names this version: 12.2.2 is within 12 and 12.2, but not within 12.2.0."""
        padded = self.parts + (0,) * len(prefix.parts)
        return padded[: len(prefix.parts)] == prefix.parts

    def may_be(self, release: Version) -> bool:
        """Like `within`, but 8.9.7 may also be 8.9.7.29, because cuDNN's library does not tell its build number."""
        return self.within(release) or (len(self.parts) == 3 and release.within(self))

    def __str__(self) -> str:
        return self.text


@lru_cache(maxsize=256)
def _series(major: int, minor: int) -> Version:
    return Version(f"{major}.{minor}")
