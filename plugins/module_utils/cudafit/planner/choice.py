"""One way to have a layer."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass
from enum import IntEnum
from typing import Generic, TypeVar

from ..base.findings import Finding
from ..base.version import Version
from ..model.driver import Driver
from ..model.snapshot import Library, Toolkit
from .wishes import Download, Wish

State = TypeVar("State")


class Standing(IntEnum):
    """A choice of a lower standing is taken even if it raises more warnings."""

    CURRENT = 0  # in use, being repaired or finished, or its update
    INSTALLED = 1
    NEW = 2


@dataclass(frozen=True, eq=False)
class Choice(Generic[State]):
    state: State  # what a snapshot would show afterwards
    source: str
    action: str
    standing: Standing = Standing.NEW
    download: Download | None = None
    objections: tuple[Finding, ...] = ()  # errors that the rules cannot see in `state`


@dataclass(frozen=True)
class Stack:
    driver: Choice[Driver]
    toolkit: Choice[Toolkit] | None
    cudnn: Choice[Library] | None
    warnings: int = 0


def not_offered(variable: str, wish: Wish, where: str, offered: Iterable[Version]) -> Finding:
    versions, pin = sorted(set(offered)), next(iter(wish.named), None)
    if pin:
        versions = [v for v in versions if v < pin][-2:] + [v for v in versions if v >= pin][:2]
    nearest = f" The nearest are {', '.join(map(str, versions[-4:]))}." if versions else ""
    download = variable.replace("_version", "_download")
    return Finding(
        "unknown-version",
        f"{variable} is {wish.stated or 'auto'}, and no such release is known {where}.{nearest}",
        f"choose another, or give the file as {download}: {{url: ..., checksum: ...}}.",
    )
