"""Does a workload run on this stack?"""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from functools import lru_cache

from ..base.findings import Finding
from ..base.version import Version
from ..catalog import lookup
from ..model.snapshot import Snapshot
from ..workloads.build import Build, Workload
from . import cudnn as cudnn_rules
from .driver_cuda import cuda_level, level_is_a_guess, unmet_floor, upgrade_advice


def best_build(host: Snapshot, workload: Workload) -> tuple[Build | None, list[Finding]]:
    """The first build that runs; failing that, the one that comes closest, with its faults."""
    closest: tuple[Build | None, list[Finding]] = (None, [])
    if running := running_build(host, workload):
        return running, []
    for build in workload.builds:
        found = list(_faults(host, build, workload))
        if not closest[0] or _distance(found) < _distance(closest[1]):
            closest = (build, found)
    return closest


def running_build(host: Snapshot, workload: Workload) -> Build | None:
    return next((build for build in workload.builds if not any(_faults(host, build, workload))), None)


def for_machine(host: Snapshot, workload: Workload) -> Workload:
    """Without the builds that no stack could make run on these GPUs and this glibc."""
    return replace(workload, builds=tuple(build for build in workload.builds if not any(_machine(host, build, ""))))


def _distance(findings: list[Finding]) -> tuple[int, int]:
    """A build for another toolkit is the least likely to be the one that the user has."""
    return sum(finding.code == "workload-cuda" for finding in findings), len(findings)


def _faults(host: Snapshot, build: Build, workload: Workload) -> Iterator[Finding]:
    label = build.spelling if workload.declared else workload.label
    yield from _machine(host, build, label)
    if not build.own_cuda:
        yield from _toolkit(host, build, label)
    yield from _driver(host, build, label)
    yield from _cudnn(host, build, label)
    yield from _libraries(host, build, label)


def _machine(host: Snapshot, build: Build, label: str) -> Iterator[Finding]:
    for gpu in host.gpus or ():
        if gpu.cc and (lacks := _lacks(build.machine_code, build.min_cc, build.cuda, build.own_cuda, gpu.cc)):
            message = f"{label} has no code for the {gpu.name} (capability {gpu.cc}): {lacks} (error 209)."
            fix = "use another release or build of it. plan.yml names one if you list it without a version."
            yield Finding("workload-gpu", message, fix)
    if build.min_glibc and host.os.glibc and host.os.glibc < build.min_glibc:
        message = f"{label} needs glibc {build.min_glibc}, and this host has {host.os.glibc}."
        yield Finding("glibc-too-old", message, "use an older release of it, or move to a newer system.")


@lru_cache(maxsize=1024)
def _lacks(machine_code: str, min_cc: Version | None, cuda: Version | None, own_cuda: bool, cc: Version) -> str | None:
    """Machine code runs on later minors of its major, and PTX on every later GPU."""
    if min_cc and cc < min_cc:
        return f"it needs {min_cc}"
    if machine_code:
        targets = [(Version(target.partition("+")[0]), "+" in target) for target in machine_code.split()]
        runs = any(target <= cc and (ptx or target.major == cc.major) for target, ptx in targets)
        return None if runs else f"it is built for {', '.join(machine_code.split())}"
    last = lookup.capability(cc).last_toolkit
    if cuda and last and cuda.series > last:
        return f"it is built with CUDA {cuda}, and {last} is the last for that GPU"
    first = lookup.capability(Version(f"{cc.major}.0")).first_toolkit
    if cuda and own_cuda and len(cuda.parts) > 1 and cuda < first and not lookup.cc_is_newer_than_catalog(cc):
        return f"it brings CUDA {cuda}, and that GPU needs {first}"
    return None


def _toolkit(host: Snapshot, build: Build, label: str) -> Iterator[Finding]:
    needed, toolkit = build.cuda, host.toolkit
    if not needed or host.toolkits is None or (not toolkit and any(one.active is None for one in host.toolkits)):
        return
    # Before CUDA 11, every minor renamed the libraries.
    exact = build.same_series or (needed.major < 11 and len(needed.parts) > 1)
    prefix = needed.series if exact else Version(str(needed.major))
    if toolkit and toolkit.version.within(prefix) and toolkit.version.series >= needed.series:
        return
    wanted = f"CUDA {prefix}" if exact or not needed.minor else f"CUDA {needed.series} or a later {prefix}.x"
    found = f"the toolkit is {toolkit.version}" if toolkit else "no toolkit is active"
    fix = (
        f'run site.yml with cuda_toolkit_version: "{needed.series if needed.minor else prefix}", or use another build.'
    )
    yield Finding("workload-cuda", f"{label} needs {wanted}, and {found}.", fix)


def _driver(host: Snapshot, build: Build, label: str) -> Iterator[Finding]:
    name = f"driver {host.driver.release}" if host.driver.release else "the driver"
    if build.cuda and (floor := unmet_floor(host, build.cuda)):
        message = f"{label} is built with CUDA {build.cuda}, which needs driver {floor}; {name} is older (error 35)."
        yield Finding("driver-too-old", message, f"{upgrade_advice(host, build.cuda)}, or use an older build of it.")
    if not build.links_in_driver or level_is_a_guess(host):
        return
    toolkit, level = host.toolkit, cuda_level(host)
    if toolkit and level and toolkit.version.series > level:
        yield Finding(
            "workload-driver",
            f"{label} has the driver link what the toolkit compiles, and CUDA {toolkit.version} is newer than "
            f'the {level} of {name} ("cuLinkAddData fails").',
            f'set cuda_toolkit_version to "{level}" or older, or {upgrade_advice(host, toolkit.version)}.',
        )


def _cudnn(host: Snapshot, build: Build, label: str) -> Iterator[Finding]:
    needed = build.cudnn
    if not needed or host.cudnn is None or any(not library.version for library in host.cudnn):
        return
    usable = cudnn_rules.in_use(host)
    for library in usable:
        if library.version and library.version.major == needed.major and library.version >= needed:
            # The cuDNN rule is content with any one that fits, but this workload loads this one.
            if len(usable) > 1:
                yield from (fault for fault in cudnn_rules.faults(host, library) if fault.code != "newer-than-catalog")
            return
    wanted = f"cuDNN {needed} or a later {needed.major}.x" if needed.minor else f"cuDNN {needed.major}"
    found = " and ".join(str(library.version) for library in usable) or "none"
    fix = f'run site.yml with cudnn_version: "{needed.major}", or with this workload in cudafit_workloads.'
    yield Finding("workload-cudnn", f"{label} needs {wanted}, and the loader finds {found}.", fix)


def has_library(host: Snapshot, name: str, minimum: Version | None) -> bool:
    toolkit = host.toolkit
    return any(
        library.name == name
        and not (minimum and library.version and library.version < minimum)
        and not (toolkit and library.cuda and library.cuda.major != toolkit.version.major)
        for library in host.libraries or ()
    )


def _libraries(host: Snapshot, build: Build, label: str) -> Iterator[Finding]:
    for name, minimum in build.libraries if host.libraries is not None else ():
        if not has_library(host, name, minimum):
            wanted = f"{name.upper()} {minimum} or later" if minimum else name.upper()
            message = f"{label} needs {wanted}, and this host has none for its toolkit."
            yield Finding("workload-library", message, "run site.yml with this workload in cudafit_workloads.")
