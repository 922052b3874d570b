"""What keeps a driver that fits the GPUs from being installed or kept here, as far as the catalog can tell."""

from __future__ import annotations

from collections.abc import Iterator

from ..base.findings import Finding
from ..base.version import Version
from ..catalog import lookup
from ..catalog.drivers import first_broken_kernel
from ..rules import module
from ..rules.driver import is_fractional
from .planned_host import PlannedHost
from .wishes import Wishes

_SIGNED_ELSEWHERE = {
    "ubuntu": "On Ubuntu, a branch from the source `distribution` comes signed.",
    "almalinux": "From AlmaLinux 9 on, you can install its signed nvidia-open-kmod first, and cudafit keeps it.",
    "rhel": "From RHEL 10.1 on, you can install Red Hat's signed kmod-nvidia-open first, and cudafit keeps it.",
}


def uses_signed_modules(planned: PlannedHost, wishes: Wishes, source: str) -> bool:
    ubuntu = planned.host.os.id == "ubuntu" and source == "distribution"
    return bool(planned.host.secure_boot) and ubuntu and not wishes.signing_key


def unsigned(planned: PlannedHost, wishes: Wishes, version: Version, source: str) -> Iterator[Finding]:
    if planned.host.secure_boot and not wishes.signing_key and not uses_signed_modules(planned, wishes, source):
        yield Finding(
            "secure-boot",
            f"Secure Boot is on, and would refuse the unsigned module of driver {version} ({source}).",
            "give a module signing key that is enrolled on this host, or turn Secure Boot off. "
            + _SIGNED_ELSEWHERE.get(planned.host.os.id or "", _SIGNED_ELSEWHERE["ubuntu"]),
        )


def older_than_kernel(planned: PlannedHost, wishes: Wishes, version: Version, source: str) -> Iterator[Finding]:
    """Two kinds are left to a trial build: a release that the user names, and one that a distribution may patch."""
    row = lookup.branch(version)
    if wishes.driver.is_exact or (source == "distribution" and row and version >= row.newest):
        return
    limit = first_broken_kernel(version, with_display=source != "runfile")
    for kernel in planned.target_kernels:
        if limit and kernel.version and kernel.version >= limit and not _has_module(planned, version, kernel.release):
            yield Finding(
                "kernel-unsupported",
                f"Driver {version} does not compile on kernel {limit} or later, and this host has {kernel.release}.",
                f"choose a later driver, or boot a kernel before {limit} and remove the later ones.",
            )


def grid_licence(planned: PlannedHost, wishes: Wishes) -> Iterator[Finding]:
    if is_fractional(planned.host) and not wishes.grid_licence:
        yield Finding(
            "grid-driver",
            "Installing AWS's GRID driver accepts a licence of its own, which is for AWS customers on AWS's hardware.",
            "read it in the EC2 user guide, then set nvidia_driver_accept_grid_licence: true.",
        )


def no_fabric_manager(planned: PlannedHost, version: Version) -> Iterator[Finding]:
    if planned.platform and not planned.repository and lacks_fabric_manager(planned, version):
        yield Finding(
            "fabric-manager",
            f"The NVSwitches need Fabric Manager {version}, and cudafit has no source for it on {planned.title}.",
            "use Amazon Linux 2023 or Ubuntu, or start from an AWS image that has the driver and Fabric Manager.",
        )


def lacks_fabric_manager(planned: PlannedHost, version: Version | None) -> bool:
    present = planned.host.driver.fabric_manager
    fits = present and present.installed and present.version in (None, version)
    return module.has_nvswitch(planned.host) and not fits


def lacks_module(planned: PlannedHost) -> bool:
    built = planned.host.driver.built_for
    return built is not None and any(kernel.release not in built for kernel in planned.target_kernels)


def _has_module(planned: PlannedHost, version: Version, release: str | None) -> bool:
    driver = planned.host.driver
    loaded = driver.loaded == version and release == planned.host.kernel.release
    return driver.release == version and (loaded or release in (driver.built_for or ()))
