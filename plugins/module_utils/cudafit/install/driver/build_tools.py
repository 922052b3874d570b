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
from ...packages.manager import Manager
from ...packages.transaction import Request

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


def needs(manager: Manager, driver: PlannedDriver) -> tuple[list[str], list[str]]:
    """The distribution's packages that the host lacks for a build: required, then optional. It only looks."""
    host, installed = manager.host, manager.installed()
    family = host.platform.family
    programs = {"dkms": "dkms", "make": "make", "gcc": "gcc", "modprobe": "kmod"}
    programs |= {it.compiler: it.compiler.removesuffix("-gcc") for it in driver.kernels if it.compiler}
    required = [*session.missing(host, programs), *_kernel_parts(manager, driver)]
    extras = [manager.kernel_package(name, it) for name in family.kernel_extras for it in _bare(host, driver)]
    future = _per_flavour(installed, family.future_headers) if family.future_headers else []
    optional = (*future, *family.build_extras, *extras)
    return required, [name for name in optional if name not in installed and name not in required]


def explain(manager: Manager, driver: PlannedDriver, error: CudafitError) -> CudafitError:
    """A failure to resolve what `needs` gave, led by the kernel's packages if they are the cause."""
    unresolved = any(finding.code == "package-conflict" for finding in error.findings)
    lacking = [name for name in _kernel_parts(manager, driver) if unresolved and name in str(error)]
    lacking = lacking or re.findall(r"No match for argument: (kernel\S*-devel-matched\S+)", str(error))
    if not lacking:
        return error
    message = f"The distribution does not offer {', '.join(lacking)}, so no module can be built for that kernel."
    fix = "update the kernel and reboot, then run again."
    return CudafitError(Finding("module-not-built", message, fix), *error.findings)


def ensure(host: Host, driver: PlannedDriver) -> None:
    with session.manager_for(host, refresh=False) as manager:
        try:
            session.ensure(host, "driver", *needs(manager, driver))
        except CudafitError as error:
            raise explain(manager, driver, error) from None
        _note_future_headers(manager)
    for name in _DKMS_NAMES:
        owned.write(host, GROUP, HostPath(f"/etc/dkms/{name}.conf"), _COMPILER_OVERRIDE)


def ensure_drm(host: Host, driver: PlannedDriver) -> None:
    """For a module that is built already, and may have been by someone else."""
    releases = [it for it in driver.kernel_releases if _lacks_drm(host, it) and _links_to_drm(host, it)]
    if releases:
        with session.manager_for(host, refresh=False) as manager:
            session.ensure(host, "driver", [manager.kernel_package(host.platform.family.drm, it) for it in releases])


def follow_kernel_updates(host: Host, stem: str) -> None:
    """Ubuntu's signed modules come with each kernel, through one package per kernel flavour."""
    with session.manager_for(host) as manager:
        installed, index = manager.installed(), manager.index("distribution")
        for name in _per_flavour(installed, f"{stem}-"):
            # The newest may be for a kernel that needs a later driver.
            requests = (Request({name: it.version}) for it in reversed(index.get(name, [])) if name not in installed)
            if request := next((it for it in requests if session.is_possible(manager, it)), None):
                session.commit(manager, "driver", request, session.prepare(manager, "driver", request))


def _note_future_headers(manager: Manager) -> None:
    """Debian 13's depend on the newest kernel, so they are left out until the host has that."""
    host, prefix = manager.host, manager.host.platform.family.future_headers
    if not prefix or host.check_mode:
        return
    installed = manager.installed()
    for name in (name for name in _per_flavour(installed, prefix) if name not in installed):
        note = (
            f"{name} is left out: it needs a newer kernel, or is not on offer. "
            "Install it with the next kernel update, or that kernel gets no NVIDIA module."
        )
        host.notes += [note] * (note not in host.notes)


def _lacks_drm(host: Host, release: str) -> bool:
    """Cloud kernels leave drm to a package of its own, and the driver's module does not load without it."""
    is_module = "CONFIG_DRM=m" in host.text(HostPath(f"/boot/config-{release}")).splitlines()
    return is_module and not host.ask(["modinfo", "-k", release, "-F", "filename", "drm"], may_fail=True).ok


def _links_to_drm(host: Host, release: str) -> bool:
    output = host.ask(["modinfo", "-k", release, "-F", "depends", "nvidia"], may_fail=True)
    return output.ok and "drm" in output.text.strip().split(",")


def _bare(host: Host, driver: PlannedDriver) -> list[str]:
    return [it for it in driver.kernel_releases if not host.exists(HostPath("/lib/modules", it, "build/Makefile"))]


def _kernel_parts(manager: Manager, driver: PlannedDriver) -> list[str]:
    host, family = manager.host, manager.host.platform.family
    headers = [manager.kernel_package(family.headers, release) for release in _bare(host, driver)]
    return [
        *headers,
        *(manager.kernel_package(family.drm, it) for it in driver.kernel_releases if _lacks_drm(host, it)),
    ]


def _per_flavour(installed: Mapping[str, str], prefix: str) -> list[str]:
    """The companions of the packages that bring new kernels, such as linux-image-aws."""
    flavours = (re.fullmatch(r"linux-image-(?!\d|unsigned)(.+)", name) for name in sorted(installed))
    return [prefix + found[1] for found in flavours if found]
