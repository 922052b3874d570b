"""Look-ups in the catalog. For something newer than the catalog they give the newest row."""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence
from functools import lru_cache
from typing import TypeVar

from ..base.version import Version
from ..base.version_range import VersionRange
from .cudnn import BUILDS, INCOMPLETE, MIN_GLIBC, Build
from .drivers import BRANCHES, Branch
from .ec2 import INSTANCES, Instance
from .gpus import CAPABILITIES, MODELS, NAME_PATTERNS, PCI_RANGES, Capability, Model
from .platforms import PLATFORMS, Platform
from .system_pythons import SYSTEM_PYTHONS
from .toolkits import NVCC_FOR_GLIBC, SERIES, Series

Row = TypeVar("Row")
# Branch numbers rise in fives, and Windows drivers use the numbers between.
_BRANCH_STEP = 5


def latest(rows: Sequence[Row], start: Callable[[Row], Version], version: Version) -> Row | None:
    """The last row that starts at or before `version`."""
    return next((row for row in reversed(rows) if start(row) <= version), None)


@lru_cache(maxsize=256)
def branch(driver: Version) -> Branch | None:
    return next((row for row in reversed(BRANCHES) if row.number <= driver.major), None)


def driver_is_newer_than_catalog(driver: Version) -> bool:
    return driver.major >= BRANCHES[-1].number + _BRANCH_STEP


def branch_number(driver: Version) -> int:
    row = branch(driver)
    return row.number if row and not driver_is_newer_than_catalog(driver) else driver.major


def driver_is_within(driver: Version, pin: Version) -> bool:
    """A few releases have another first number than their branch."""
    return driver.within(pin) or pin.parts == (branch_number(driver),)


def first_branch_for(cuda: Version) -> Branch | None:
    return next((row for row in BRANCHES if row.cuda >= cuda.series), None)


@lru_cache(maxsize=256)
def series(toolkit: Version) -> Series | None:
    return latest(SERIES, lambda row: row.version, toolkit)


def max_gcc(toolkit: Version) -> int | None:
    row = series(toolkit)
    return row.max_gcc if row and toolkit.series <= SERIES[-1].version else None


def first_nvcc_for(glibc: Version) -> Version | None:
    row = latest(NVCC_FOR_GLIBC, lambda row: row[1], glibc)
    return row[0] if row else None


@lru_cache(maxsize=256)
def cudnn_builds(cudnn: Version) -> tuple[Build, ...]:
    found = latest(BUILDS, lambda row: row.since, cudnn)
    return tuple(row for row in BUILDS if found and row.since == found.since)


def cudnn_glibc(cudnn: Version) -> Version | None:
    row = latest(MIN_GLIBC, lambda row: row[0], cudnn)
    return row[1] if row else None


@lru_cache(maxsize=256)
def cudnn_that_drops(cc: Version) -> Version | None:
    """The first cuDNN after those that have code for this GPU."""
    last = max((row.since for row in BUILDS if row.min_cc <= cc), default=None)
    return next((row.since for row in BUILDS if not last or row.since > last), None)


def cudnn_beside(own: Version) -> VersionRange | None:
    """Which cuDNN a host may have when a wheel brings `own`. None if it does not matter."""
    return next((VersionRange(most=most) for series, most in INCOMPLETE if own.within(series)), None)


def system_python(os_id: str | None, version: str | None) -> Version | None:
    known = SYSTEM_PYTHONS.get(os_id or "", {})
    return known.get(version or "") or known.get((version or "").partition(".")[0])


@lru_cache(maxsize=256)
def capability(cc: Version) -> Capability:
    if cc_is_newer_than_catalog(cc):
        # Capabilities are not numbered by age.
        return max(CAPABILITIES, key=lambda row: row.first_branch)
    return latest(CAPABILITIES, lambda row: row.cc, cc) or CAPABILITIES[0]


def cc_is_newer_than_catalog(cc: Version) -> bool:
    return cc.major > CAPABILITIES[-1].cc.major


def model_by_device(device: int) -> Model | None:
    return next((model for model in MODELS if device in model.devices), None)


def cc_by_device(device: int) -> Version | None:
    model = model_by_device(device)
    return model.cc if model else next((cc for first, last, cc in PCI_RANGES if first <= device <= last), None)


def _words(name: str) -> list[str]:
    spaced = re.sub(r"([rg]tx)(?=\d)", r"\1 ", name.lower())
    return [word for word in re.findall(r"[a-z0-9]+", spaced) if word not in ("nvidia", "geforce", "tesla")]


def model_by_name(name: str) -> Model | None:
    """The model that `name` spells out or shortens (`T4`, `rtx4090`), if it leaves no doubt about the capability."""
    words = set(_words(name))
    if not any(re.search(r"[a-z]\d|^\d{4}$", word) for word in words):
        return None
    found = [model for model in MODELS if words <= set(_words(model.name))]
    return found[0] if len({model.cc for model in found}) == 1 else None


def cc_by_name(name: str) -> Version | None:
    model = model_by_name(name)
    return model.cc if model else next((cc for pattern, cc in NAME_PATTERNS if re.search(pattern, name.lower())), None)


def pci_device(text: str) -> int | None:
    """The device number in `10de:1eb8`, `0x1eb8` or `1EB8`."""
    found = re.fullmatch(r"(?:(?:0x)?10de:)?(?:0x)?([0-9a-f]{4})", text.strip().lower())
    return int(found[1], 16) if found else None


def instance(type_name: str | None) -> Instance | None:
    return next((row for row in INSTANCES if row.type == type_name), None)


def platform(os_id: str | None, version: str | None) -> Platform | None:
    """Amazon Linux 2023, Debian and Enterprise Linux may give a point release."""
    versions = (version, (version or "").partition(".")[0])
    return next((row for row in PLATFORMS if os_id in row.os_ids and row.os_version in versions), None)


def platform_by_id(name: str | None) -> Platform | None:
    return next((row for row in PLATFORMS if row.id == name), None)
