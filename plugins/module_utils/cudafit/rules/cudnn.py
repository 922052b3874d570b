"""Does cuDNN fit the toolkit, the GPUs and the system?"""

from __future__ import annotations

from collections.abc import Iterator
from functools import cache

from ..base.findings import Finding, Severity
from ..base.version import Version
from ..catalog import lookup
from ..catalog.cudnn import BUILDS, MIN_GLIBC
from ..catalog.cudnn_archives import ARCHIVES
from ..model.snapshot import Gpu, Library, Snapshot


def in_use(host: Snapshot) -> list[Library]:
    """Each major has its own file name, and of each the loader picks the first."""
    picked: dict[int, Library] = {}
    for library in host.cudnn or ():
        if library.version and library.on_loader_path is not False:
            picked.setdefault(library.version.major, library)
    return list(picked.values())


def cudnn(host: Snapshot) -> Iterator[Finding]:
    """A leftover of another major harms nobody while one cuDNN fits."""
    judged = [list(faults(host, library)) for library in in_use(host)]
    yield from min(judged, key=lambda found: sum(one.severity is Severity.ERROR for one in found), default=[])


def faults(host: Snapshot, library: Library) -> Iterator[Finding]:
    version, toolkit, glibc = library.version, host.toolkit, host.os.glibc
    if not version:
        return
    if toolkit and library.cuda and library.cuda.major != toolkit.version.major:
        yield Finding(
            "cudnn-cuda",
            f"cuDNN {version} is built for CUDA {library.cuda.major}, and the toolkit is {toolkit.version}.",
            f"run site.yml with cudnn_version on auto, or install a cuDNN for CUDA {toolkit.version.major}.",
        )
    for gpu in host.gpus or ():
        yield from _machine_code(gpu, version, library.cuda)
    needed = lookup.cudnn_glibc(version)
    if glibc and needed and glibc < needed:
        first = next(since for since, floor in MIN_GLIBC if floor > glibc)
        message = f"cuDNN {version} needs glibc {needed}, and this host has {glibc}."
        yield Finding("glibc-too-old", message, f'set cudnn_version: "{_before(first)}", or leave it on auto.')
    if version.series > ARCHIVES[-1].version.series:
        message = f"cuDNN {version} is newer than cudafit's catalog; the rules for {ARCHIVES[-1].version} are used."
        yield Finding("newer-than-catalog", message, "update cudafit.", Severity.NOTE)


def _machine_code(gpu: Gpu, version: Version, cuda: Version | None) -> Iterator[Finding]:
    known = lookup.cudnn_builds(version)
    builds = [build for build in known if cuda and build.cuda == cuda.major] or known
    cc = gpu.cc
    if not cc or not builds or lookup.cc_is_newer_than_catalog(cc):
        return
    message = f"cuDNN {version} has no code for the {gpu.name} (capability {cc})."
    if all(cc < build.min_cc for build in builds):
        kept = [build.since for build in BUILDS if build.min_cc <= cc]
        dropped = next((build.since for build in BUILDS if kept and build.since > kept[-1]), None)
        fix = f'set cudnn_version: "{_before(dropped)}"' if dropped else "set cudnn_version: none"
        yield Finding("cudnn-gpu", message, f"{fix}, or leave it on auto.")
    # Machine code runs on later minors of its major, so 8.6 serves 8.9.
    elif all(cc.major > build.max_cc.major for build in builds):
        first = next(build for build in BUILDS if build.max_cc.major >= cc.major)
        yield Finding("cudnn-gpu", message, f"use cuDNN {first.since} or later, with CUDA {first.cuda} or later.")


@cache
def _before(version: Version) -> Version:
    return max(archive.version for archive in ARCHIVES if archive.version < version)
