"""From a layer of the plan to a package request. Pure."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterable, Mapping
from typing import Any

from ..base.findings import CudafitError, Finding
from ..base.version import Version
from ..model.plan import PlannedCudnn, PlannedDriver, PlannedLibrary, PlannedToolkit, lacking
from . import drivers, kinds, libraries, toolkits
from . import fabric_manager as fabric
from .index import Index, Package, at, bounded_needs, closure
from .transaction import Request

Installed = Mapping[str, str]
CONTAINER_TOOLKIT = "nvidia-container-toolkit"


def available(wanted: PlannedDriver, nvidia: Index, distribution: Index) -> dict[str, Any]:
    """What the planner may choose from. `wanted` is the driver of the provisional plan."""
    offered: dict[tuple[str, Version, str], dict[str, bool]] = {}
    for source, index in (("distribution", distribution), ("nvidia", nvidia)):
        for offer in _offers(wanted, index, desktop=False):
            marks = {"desktop": drivers.is_desktop(offer), "abandoned": drivers.is_abandoned(index, offer)}
            offered.setdefault((source, offer.version, offer.flavor), marks if index is distribution else {})
    return {
        "driver": [{"source": s, "version": str(v), "flavor": f, **offered[s, v, f]} for s, v, f in sorted(offered)],
        "toolkit": [str(release) for release in toolkits.releases(nvidia)],
        "cudnn": [{"version": str(p.upstream), "cuda": cuda} for p, cuda in libraries.builds(nvidia, "cudnn")],
    }


def driver(wanted: PlannedDriver, index: Index, installed: Installed) -> Request:
    version = wanted.release
    desktop = any(name.startswith("xserver-xorg-video-nvidia") for name in installed)
    offers = (
        offer for offer in _offers(wanted, index, desktop) if (offer.version, offer.flavor) == (version, wanted.flavor)
    )
    packages = next((offer.packages for offer in offers), {})
    if wanted.signed and not packages:
        raise _unsigned(wanted)
    exact = _exact(packages, f"the {wanted.flavor} driver {version}")
    if wanted.fabric_manager:
        exact |= {name: package.version for name, package in fabric.select(index, version).items()}
    # At the same release too: the firmware packages of two sources hold the same files, and do not say so.
    leftovers = [
        name
        for name, held in installed.items()
        if name not in exact and kinds.follows_branch(name, held)
        if Version.leading(held) != version
        or kinds.is_prebuilt_kmod(name)
        or (name.partition(":")[0] not in index and not fabric.is_part(name))
    ]
    return Request(
        exact,
        remove=tuple(leftovers),
        moves_files=any(name in kinds.NVML_RPMS for name in leftovers),
        may_remove=_driver_or_bundle,
        also_pin=kinds.is_driver,
        driver=version,
        fallbacks=bounded_needs(index, packages),
    )


def no_driver(installed: Installed) -> Request:
    names = tuple(name for name, held in installed.items() if kinds.follows_branch(name, held))
    return Request(remove=names, may_remove=_driver_or_bundle)


def toolkit(wanted: PlannedToolkit, index: Index, installed: Installed) -> Request:
    packages = toolkits.select(index, wanted.release, wanted.components, installed)
    return Request(
        _exact(packages, f"CUDA {wanted.version}"),
        may_remove=lambda name, version: kinds.is_bundle(name),
        also_pin=in_toolkit(wanted),
    )


def cudnn(wanted: PlannedCudnn, index: Index, installed: Installed, ours: Collection[str]) -> Request:
    version = wanted.release
    exact = _exact(libraries.select_cudnn(index, version, wanted.cuda_major), f"cuDNN {version} for CUDA {wanted.cuda}")
    # The user's own runtime of another major stays: it has another soname, and their programs may load it.
    leftovers = [
        name
        for name, held in installed.items()
        if kinds.is_cudnn(name) and name not in exact and held not in exact.values()
        if name in ours or not libraries.is_runtime("cudnn", name) or name.startswith(f"libcudnn{version.major}")
    ]
    # At 9.10 the headers left the -dev package for one of their own.
    before, after = (
        {name for name in names if kinds.is_cudnn(name) and "-headers" in name} for names in (installed, exact)
    )
    moves = before != after and any(kinds.is_cudnn(name) and "-dev" in name for name in installed)
    return Request(
        exact, remove=tuple(leftovers), moves_files=moves, may_remove=lambda name, held: kinds.is_cudnn(name)
    )


def library(wanted: PlannedLibrary, index: Index, installed: Installed) -> Request:
    cuda = wanted.cuda or lacking(f"CUDA version for {wanted.name}")
    if wanted.is_part_of_toolkit:
        packages = toolkits.cupti(index, Version(cuda))
    else:
        packages = libraries.select_newest(index, wanted.name, cuda, wanted.versions, installed)
    exact = _exact(packages, f"{wanted.versions.describe(wanted.name)} for CUDA {cuda}")
    # NVSHMEM's empty package, which ties it to the newest release.
    return Request(exact, may_remove=lambda name, version: name == "nvshmem")


def fabric_manager(version: Version, indexes: Iterable[Index], installed: Installed) -> Request:
    found = next(filter(None, (fabric.select(index, version) for index in indexes)), {})
    if not found:
        message = f"No repository offers Fabric Manager {version}, which the NVSwitches need."
        raise CudafitError(Finding("version-unavailable", message, "choose another driver release or source."))
    others = tuple(name for name in installed if fabric.is_part(name) and name not in found)
    exact = {name: package.version for name, package in found.items()}
    return Request(exact, remove=others, may_remove=lambda name, held: fabric.is_part(name), driver=version)


def container_toolkit(version: Version | None, index: Index) -> Request:
    """The newest release within `version`, with each of its parts at the same one."""
    releases = [p for p in index.get(CONTAINER_TOOLKIT, []) if not version or p.upstream.within(version)]
    final = [package for package in releases if "rc" not in package.version][-1:]
    parts = closure(index, final, lambda parent, need, fitting: at(index, need.name, parent.upstream))
    return Request(_exact(parts, f"the NVIDIA Container Toolkit {version or ''}".strip()))


def in_toolkit(wanted: PlannedToolkit) -> Callable[[str, str], bool]:
    """Tells the toolkit's installed packages by name and version."""
    return lambda name, version: kinds.in_toolkit(name, wanted.series) or kinds.is_shared_config(name)


def _offers(wanted: PlannedDriver, index: Index, desktop: bool) -> Iterable[drivers.Offer]:
    offers = drivers.offers(index, desktop)
    if not wanted.signed:
        return offers
    return filter(None, (drivers.presigned(index, offer, wanted.kernel_releases) for offer in offers))


def _unsigned(wanted: PlannedDriver) -> CudafitError:
    message = (
        f"Secure Boot is on, and Ubuntu no longer has, or never had, signed modules of driver {wanted.release} "
        f"for kernel {' and '.join(wanted.kernel_releases)}. It keeps only those of its newest kernels and drivers."
    )
    fix = "update the kernel (`sudo apt-get update && sudo apt-get dist-upgrade`), reboot, and run again."
    return CudafitError(Finding("secure-boot", message, fix))


def _driver_or_bundle(name: str, version: str) -> bool:
    """The driver's SELinux policy has a version of its own."""
    return kinds.is_driver(name, version) or kinds.is_bundle(name) or name == "nvidia-driver-selinux"


def _exact(packages: Mapping[str, Package], what: str) -> dict[str, str]:
    if not packages:
        fix = "run again to plan with the current index, or choose another version."
        raise CudafitError(Finding("version-unavailable", f"The repository does not offer {what}.", fix))
    return {name: packages[name].version for name in sorted(packages)}
