"""Which CUDA a driver serves."""

from __future__ import annotations

import re
from functools import lru_cache

from ..base.version import Version
from ..catalog import lookup
from ..catalog.drivers import BRANCHES, FLOORS
from ..catalog.toolkit_releases import RELEASES
from ..model.snapshot import Gpu, Snapshot

_GEFORCE = re.compile(r"geforce|titan|\bgtx|\brtx ?[2-5]0[5-9]0", re.IGNORECASE)
_BEFORE_THE_CATALOG = Version("8.0")


def geforce(host: Snapshot) -> Gpu | None:
    return next((gpu for gpu in host.gpus or () if _GEFORCE.search(gpu.name)), None)


def compat_fault(host: Snapshot) -> str | None:
    """Why the compat library that the loader picks cannot work."""
    library, driver = host.driver.libcuda, host.driver.loaded or host.driver.version
    if not library or library.kind != "compat" or host.wsl or (library.version and library.version == driver):
        return None
    if library.version and driver and library.version < driver:
        return f"It is {library.version}, older than driver {driver} (error 803)."
    gpu = geforce(host)
    return f"It works on data-centre GPUs only, not on the {gpu.name} (error 804)." if gpu else None


def valid_compat(host: Snapshot) -> bool:
    library = host.driver.libcuda
    return bool(library and library.kind == "compat" and not host.wsl and not compat_fault(host))


def cuda_level(host: Snapshot) -> Version | None:
    """The newest CUDA whose every feature the driver has. What a wrong libcuda answered does not count."""
    driver, library = host.driver, host.driver.libcuda
    compat = valid_compat(host)
    if driver.cuda and (compat or not library or library.kind == ("windows" if host.wsl else "driver")):
        return driver.cuda.series
    version = library.version if library and compat else driver.release
    return _level(version, bool(host.wsl)) if version and not driver.missing else None


def level_is_a_guess(host: Snapshot) -> bool:
    """A driver newer than the catalog serves at least the catalog's newest CUDA, and perhaps more."""
    release = host.driver.release
    return bool(release and not host.driver.cuda and lookup.driver_is_newer_than_catalog(release))


def unmet_floor(host: Snapshot, cuda: Version) -> str | None:
    """The oldest driver that runs programs built with `cuda`, if this host's is older."""
    level = cuda_level(host)
    if not level or level >= cuda.series or level_is_a_guess(host):
        return None
    if cuda.major not in FLOORS:
        first = lookup.first_branch_for(cuda)
        if first:
            return str(first.number)
        return None if level.major == cuda.major else f"later than {BRANCHES[-1].number}"
    floor = FLOORS[cuda.major][bool(host.wsl)]
    release = None if valid_compat(host) else host.driver.release
    # Only the first branch of a major has releases below its floor.
    below = release and release < floor and level.minor == 0
    return str(floor) if level.major < cuda.major or below else None


def upgrade_advice(host: Snapshot, cuda: Version | None = None, branch: int | None = None) -> str:
    first = lookup.first_branch_for(cuda) if cuda else None
    number = branch or (first.number if first else None)
    last = [lookup.capability(gpu.cc).last_branch for gpu in host.gpus or () if gpu.cc]
    if number and any(limit and limit < number for limit in last):
        return f"use only GPUs that driver {number} drives"
    wanted = f"{number} or later" if number else "the newest"
    if host.wsl:
        return f"update the NVIDIA driver in Windows to {wanted}"
    if host.borrows_driver:
        return f"run this container on a machine whose driver is {wanted}"
    return f"set nvidia_driver_version to {wanted}"


@lru_cache(maxsize=256)
def _level(driver: Version, windows: bool) -> Version:
    # NVIDIA names no Windows minimums from CUDA 13 on.
    if windows and driver < FLOORS[13][1]:
        served = [row.version for row in RELEASES if row.windows_driver and row.windows_driver <= driver]
        return served[-1].series if served else _BEFORE_THE_CATALOG
    row = lookup.branch(driver)
    return row.cuda if row else _BEFORE_THE_CATALOG
