"""How much a stack downloads and stores, and whether the disks hold it. All sizes are estimates."""

from __future__ import annotations

import math
from collections.abc import Iterator
from pathlib import PurePosixPath
from typing import NamedTuple

from ..base.findings import Finding
from ..catalog import lookup
from ..catalog.toolkits import SERIES
from ..model.snapshot import Snapshot
from .choice import Stack
from .wishes import Wishes

GB = 10**9
# Of the whole toolkit, what the packages of each set of components take.
_SHARE = {"runtime": 0.4, "compiler": 0.75, "full": 1.0}
_PACKED_SHARE = 0.45


class Part(NamedTuple):
    folder: str
    installed_gb: float
    download_gb: float
    unpacked_gb: float = 0  # in the cache, until it is installed


def parts(stack: Stack, wishes: Wishes, new_libraries: int) -> list[Part]:
    found = [Part("/usr", 0.4, 0.25)] * new_libraries
    if stack.driver.action != "keep":
        # With the kernel's headers and a compiler.
        found.append(Part("/usr", 1.4, 0.5, 1.0 if stack.driver.download else 0))
    if stack.toolkit and stack.toolkit.action != "keep":
        row = lookup.series(stack.toolkit.state.version) or SERIES[0]
        size = row.installed_gb * _SHARE[wishes.components]
        runfile = Part("/usr/local", row.installed_gb, row.runfile_gb, row.installed_gb)
        found.append(runfile if stack.toolkit.download else Part("/usr/local", size, size * _PACKED_SHARE))
        # CuPy, NumPy and perhaps a Python, for the proof.
        found.append(Part("/opt", 0.6, 0.15))
    if stack.cudnn and stack.cudnn.action != "keep":
        found.append(Part("/opt", 2.5, 0.9) if stack.cudnn.download else Part("/usr", 1.2, 0.6))
    return found


def download_bytes(needs: list[Part]) -> int:
    return round(sum(part.download_gb for part in needs) * GB)


def peak_bytes(needs: list[Part]) -> int:
    return round(sum(part.installed_gb + part.download_gb + part.unpacked_gb for part in needs) * GB)


def shortages(host: Snapshot, needs: list[Part], cache_dir: str) -> Iterator[Finding]:
    wanted = [(part.folder, part.installed_gb) for part in needs]
    wanted += [(cache_dir, part.download_gb + part.unpacked_gb) for part in needs]
    by_device: dict[str, list[tuple[str, float]]] = {}
    for folder, size in wanted:
        path = PurePosixPath(folder)
        if mount := next((str(one) for one in (path, *path.parents) if str(one) in host.disk), None):
            by_device.setdefault(host.disk[mount].device or mount, []).append((mount, size * GB))
    for sizes in by_device.values():
        mount, needed = min((mount for mount, _ in sizes), key=len), sum(size for _, size in sizes)
        volume = host.disk[mount]
        if volume.free is None or needed <= volume.free:
            continue
        fix = f"free {math.ceil((needed - volume.free) / GB)} GB there"
        if volume.total:
            # A tenth more, for the file system itself.
            size = math.ceil((volume.total - volume.free + needed) * 1.1 / 2**30)
            fix += f", or grow the {'EBS ' if host.ec2_type else ''}volume to {size} GiB"
        message = f"The install needs about {needed / GB:.1f} GB on {mount}, which has {volume.free / GB:.1f} GB free."
        yield Finding("disk-space", message, f"{fix}. Downloads can go to another disk with cudafit_cache_dir.")
