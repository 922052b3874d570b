"""What a kernel module's build needs: now, and when a kernel update triggers it again."""

from __future__ import annotations

import re
from collections.abc import Mapping

from ...base.findings import CudafitError, Finding
from ...base.paths import HostPath
from ...host import owned
from ...host.changes import Host
from ...model.plan import PlannedDriver
from ...packages import session

GROUP = "driver-build"
# DKMS sources this after the module's own dkms.conf, at every build.
_COMPILER_OVERRIDE = r"""# Written by cudafit. A module has to be built by the compiler that built its kernel.
cudafit_gcc=$(sed -n 's/^CONFIG_GCC_VERSION=\([0-9]*\)[0-9]\{4\}$/\1/p' \
    "/lib/modules/$kernelver/build/.config" "/boot/config-$kernelver" 2>/dev/null | head -n 1)
for cudafit_cc in "gcc-$cudafit_gcc" "gcc$cudafit_gcc-gcc"; do
    if [ -n "$cudafit_gcc" ] && [ -n "${MAKE[0]}" ] && [ -x "/usr/bin/$cudafit_cc" ]; then
        MAKE[0]="${MAKE[0]} CC=/usr/bin/$cudafit_cc"
        break
    fi
done
"""
_DKMS_NAMES = ("nvidia", "nvidia-srv")


def ensure(host: Host, driver: PlannedDriver) -> None:
    family = host.platform.family
    programs = {"dkms": "dkms", "make": "make", "gcc": "gcc", "modprobe": "kmod"}
    programs |= {it.compiler: it.compiler.removesuffix("-gcc") for it in driver.kernels if it.compiler}
    bare = [it for it in driver.kernel_releases if not host.exists(HostPath("/lib/modules", it, "build/Makefile"))]
    with session.manager_for(host, refresh=False) as manager:
        installed = manager.installed()
        headers = [manager.kernel_package(family.headers, release) for release in bare]
        extras = [manager.kernel_package(name, release) for name in family.kernel_extras for release in bare]
    future = _per_flavour(installed, family.future_headers) if family.future_headers else []
    optional = [name for name in (*future, *family.build_extras, *extras) if name not in installed]
    try:
        session.ensure(host, "driver", [*session.missing(host, programs), *headers], optional)
    except CudafitError as error:
        if lacking := [name for name in headers if name in str(error) and "package-conflict" in str(error)]:
            message = (
                f"The distribution does not offer {', '.join(lacking)}, so no module can be built for that kernel."
            )
            fix = "update the kernel and reboot, then run again."
            raise CudafitError(Finding("module-not-built", message, fix), *error.findings) from error
        raise
    for name in _DKMS_NAMES:
        owned.write(host, GROUP, HostPath(f"/etc/dkms/{name}.conf"), _COMPILER_OVERRIDE)


def follow_kernel_updates(host: Host, stem: str) -> None:
    """Ubuntu's signed modules come with each kernel, through one package per kernel flavour."""
    installed = session.installed(host)
    session.ensure(host, "driver", [], [name for name in _per_flavour(installed, f"{stem}-") if name not in installed])


def _per_flavour(installed: Mapping[str, str], prefix: str) -> list[str]:
    """The companions of the packages that bring new kernels, such as linux-image-aws."""
    flavours = (re.fullmatch(r"linux-image-(?!\d|unsigned)(.+)", name) for name in sorted(installed))
    return [prefix + found[1] for found in flavours if found]
