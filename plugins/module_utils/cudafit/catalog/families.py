"""Families of platforms: the systems that share a package manager, its package names and NVIDIA's signing key."""

from __future__ import annotations

import re
from collections.abc import Mapping
from dataclasses import dataclass, field, replace


@dataclass(frozen=True)
class Family:
    """A kernel's packages are templates over its {release}, its {version} and the name of its own package, {kernel}."""

    manager: str
    key_file: str
    key_fingerprint: str
    gcc_name: str
    xz: str
    headers: str
    drm: str  # the package with the module drm, where the kernel's own lacks it
    # The start of the names of packages that bring headers with each new kernel, such as linux-headers-aws.
    future_headers: str | None = None
    # Installed for a module's build where they can be had: always, and with a kernel's headers.
    build_extras: tuple[str, ...] = ()
    kernel_extras: tuple[str, ...] = ()
    # The parts of the distribution's own archive that hold drivers, by the archive's origin.
    driver_components: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    venv: str | None = None  # where Python's venv is a package of its own
    cxx_is_named_cpp: bool = False
    has_alternatives: bool = True
    has_container_toolkit: bool = True
    is_enterprise: bool = False  # dkms comes from EPEL
    has_matched_headers: bool = False  # dkms needs kernel-devel-matched

    def cxx_package(self, program: str) -> str:
        if not self.cxx_is_named_cpp:
            return program
        return re.sub(r"^(gcc\d+-)?g\+\+$", lambda found: f"{found[1] or 'gcc-'}c++", program)


DEBIAN = Family(
    manager="apt",
    key_file="3bf863cc.pub",
    key_fingerprint="EB693B3035CD5710E231E123A4B469963BF863CC",
    gcc_name="gcc-{}",
    xz="xz-utils",
    headers="linux-headers-{release}",
    drm="linux-modules-extra-{release}",
    future_headers="linux-headers-",
    driver_components={"Debian": ("contrib", "non-free", "non-free-firmware"), "Ubuntu": ("restricted", "universe")},
    venv="python{}-venv",
)
AMAZON_2023 = Family(
    manager="dnf",
    key_file="D42D0685.pub",
    key_fingerprint="610C7B14E068A878070DA4E99CD0A493D42D0685",
    gcc_name="gcc{}-gcc",
    xz="xz",
    # By what it provides: the first 6.12 kernels are named kernel6.12, but their headers kernel-devel.
    headers="kernel-devel-uname-r = {release}",
    drm="{kernel}-modules-extra-{version}",
    build_extras=("elfutils-libelf-devel",),
    kernel_extras=("{kernel}-modules-extra-{version}",),
    cxx_is_named_cpp=True,
)
AMAZON_2 = replace(AMAZON_2023, manager="yum", kernel_extras=(), has_alternatives=False, has_container_toolkit=False)
ENTERPRISE = replace(
    AMAZON_2023, drm="{kernel}-modules-{version}", kernel_extras=(), is_enterprise=True, has_matched_headers=True
)
FAMILIES = (DEBIAN, AMAZON_2023, AMAZON_2, ENTERPRISE)
