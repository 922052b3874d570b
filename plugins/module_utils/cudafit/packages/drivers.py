"""The driver packages in an index: which versions they really install, and by which names. Pure."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace

from ..base.version import Version
from . import kinds
from .index import Index, Need, Package, at, closure


@dataclass(frozen=True)
class Naming:
    """One way in which a driver is cut into packages. Names are templates over the groups of `module`."""

    module: str
    required: tuple[str, ...]
    optional: tuple[str, ...]
    desktop: str


# In order of preference. The metapackages cuda-drivers and nvidia-open are never used: they bring an X server, follow
# the newest branch, and one of them installed nothing.
_UBUNTU = (
    ("libnvidia-compute{id}",),
    ("nvidia-utils{id}", "nvidia-compute-utils{id}", "nvidia-headless{id}{open}"),
    "nvidia-driver{id}{open}",
)
NAMINGS = (
    Naming(r"nvidia-dkms(?P<id>-\d+-server)(?P<open>-open|)", *_UBUNTU),
    Naming(r"nvidia-dkms(?P<id>-\d+|)(?P<open>-open|)", *_UBUNTU),
    Naming(r"nvidia(?P<open>-open|)-kernel-dkms", ("libcuda1",), ("nvidia-smi", "nvidia-driver-cuda"), "nvidia-driver"),
    Naming(r"nvidia-kernel(?P<open>-open)-dkms", ("nvidia-driver-cuda",), (), "nvidia-driver"),
    Naming(
        r"nvidia(?P<id>-tesla-\d+)(?P<open>)-kernel-dkms",
        ("libnvidia{id}-cuda1", "nvidia{id}-smi"),
        (),
        "nvidia{id}-driver",
    ),
    # Up to branch 555, nothing that is named here depends on NVML.
    Naming(r"kmod-nvidia(?:-latest|(?P<open>-open))-dkms", ("nvidia-driver-cuda",), kinds.NVML_RPMS, "nvidia-driver"),
)


@dataclass(frozen=True)
class Offer:
    version: Version
    flavor: str
    module: Package
    packages: dict[str, Package]


def offers(index: Index, desktop: bool = False) -> Iterator[Offer]:
    """Best packaging first. With `desktop`, the graphics packages are part of each offer."""
    for naming in NAMINGS:
        for name in sorted(index):
            if match := re.fullmatch(naming.module, name):
                for module in reversed(index[name]):
                    if offer := _offer(index, naming, match.groupdict(""), module, desktop):
                        yield offer


def _offer(index: Index, naming: Naming, parts: dict[str, str], module: Package, desktop: bool) -> Offer | None:
    version = module.upstream

    def sibling(name: str) -> Package | None:
        same_build = (package for package in index.get(name, []) if package.version == module.version)
        return next(same_build, None) or at(index, name, version)

    def choose(parent: Package, need: Need, fitting: list[Package]) -> Package | None:
        same = sibling(need.name)
        if same and same in fitting:
            return same
        # A pick of another branch exposes a transitional package below.
        return fitting[-1] if kinds.follows_branch(need.name, fitting[-1].version) else None

    required = [sibling(name.format(**parts)) for name in naming.required]
    if None in required or not _builds_module(module):
        return None
    optional = [sibling(name.format(**parts)) for name in (*naming.optional, *([naming.desktop] if desktop else []))]
    packages = closure(index, [module, *filter(None, required + optional)], choose)
    if any(kinds.follows_branch(p.name, p.version) and p.upstream != version for p in packages.values()):
        return None
    return Offer(version, "open" if parts["open"] else "proprietary", module, packages)


def presigned(index: Index, offer: Offer, releases: list[str]) -> Offer | None:
    """The same driver with Ubuntu's signed modules in place of DKMS, if there are some for each of these kernels."""
    stem = offer.module.name.replace("nvidia-dkms-", "linux-modules-nvidia-")
    packages = {
        name: package
        for name, package in offer.packages.items()
        if name != offer.module.name and not any(need.name == offer.module.name for need, *_ in package.needs)
    }

    def fits(module: Package) -> bool:
        return all(need.met_by(packages[need.name]) for need, *_ in module.needs if need.name in packages)

    modules = [next(filter(fits, reversed(index.get(f"{stem}-{release}", []))), None) for release in releases]
    if None in modules or not modules:
        return None
    return replace(offer, packages={**packages, **{module.name: module for module in modules if module}})


def is_abandoned(index: Index, offer: Offer) -> bool:
    """Ubuntu's release pocket keeps an old driver for ever, also after the updates have made its names empty."""
    return not _builds_module(index[offer.module.name][-1])


def is_desktop(offer: Offer) -> bool:
    return bool(re.fullmatch(r"nvidia-dkms-\d+(-open)?", offer.module.name))


def _builds_module(package: Package) -> bool:
    return any(need.name == "dkms" for group in package.needs for need in group)
