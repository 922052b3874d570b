"""A driver from NVIDIA's runfile.

cudafit gives the module's source to DKMS itself, and the installer only copies the libraries and tools. So the
build comes before the old driver goes, works for kernels that are not running, and cannot fail unnoticed.
"""

from __future__ import annotations

from collections.abc import Callable

from ...base.findings import CudafitError, Finding
from ...base.paths import HostPath
from ...host import file_check, manifests, records, vendor_files
from ...host.changes import Command, Host
from ...host.failures import failure
from ...host.vendor_files import DRIVER_LOG
from ...model.plan import PlannedDriver
from .. import cache, trees
from . import dkms, grid

_UNINSTALLER = HostPath("/usr/bin/nvidia-uninstall")
_INSTALLER = "/usr/bin/nvidia-installer"
_MODULES = ("nvidia", "nvidia-uvm", "nvidia-modeset")
_LIBRARIES_ONLY = (
    "--silent",
    "--no-kernel-module",
    "--no-kernel-module-source",
    "--no-opengl-files",
    "--no-nouveau-check",
    "--no-x-check",
    "--no-drm",
)
# The quotes keep DKMS from adding KERNELRELEASE, which NVIDIA's makefile takes to mean that Kbuild is calling it.
MAKE = (
    "'make' -j$(nproc) NV_EXCLUDE_KERNEL_MODULES='nvidia-drm nvidia-peermem' KERNEL_UNAME=${kernelver} "
    "IGNORE_CC_MISMATCH=1 modules"
)


def install(host: Host, driver: PlannedDriver, runfile: HostPath, remove_old: Callable[[], None]) -> None:
    module, releases = dkms.Module("nvidia", str(driver.release)), driver.kernel_releases
    work = cache.work_folder(host, "driver-runfile")
    host.progress(f"unpacking {runfile.name}")
    host.stage(["sh", runfile, "--extract-only", "--target", work / "files"], environment={"TMPDIR": str(work)})
    if driver.grid:
        grid.check_runfile(host, work / "files", runfile.name)
    command = _installer_command(host, work)
    staged = _stage(host, work, module, driver.flavor)
    _drop_damaged_uninstaller(host)

    if any(known.version == module.version for known in dkms.registered(host)):
        # The old driver holds this version's place in DKMS until it is removed.
        dkms.rehearse(host, staged.parent, releases)
        remove_old()
        dkms.remove(host, module)
        _build(host, module, staged, releases)
    else:
        _build(host, module, staged, releases)
        remove_old()
    host.progress("installing the driver's libraries")
    output = host.run(command, cwd=work / "files", may_fail=True)
    if not output.ok:
        fix = "correct the cause above, then run again. The whole log is /var/log/nvidia-installer.log."
        raise failure("NVIDIA's installer failed", output.text, fix=fix)
    if driver.grid:
        grid.add_unit(host, work / "files")
    trees.enlist(host, "driver", HostPath(DRIVER_LOG))
    for release in releases:
        dkms.install(host, module, release)
    host.remove(work)


def remove(host: Host, spare: str | None = None) -> None:
    """Remove a runfile's driver, whoever installed it, but for the module's source of version `spare`."""
    if host.exists(_UNINSTALLER):
        with host.change("driver from a runfile", "installed\n", ""):
            host.progress("removing the old driver")
            host.run([_UNINSTALLER, "--silent"])
    for source in records.trees(host, "driver"):
        if source.name != f"nvidia-{spare}":
            dkms.remove(host, dkms.Module(*source.name.rsplit("-", 1)))
            trees.remove(host, "driver", source)


def _drop_damaged_uninstaller(host: Host) -> None:
    """The new installer can take the old driver away by itself."""
    part = manifests.load(host.machine, "driver").get(DRIVER_LOG)
    if part and part.version == vendor_files.release(host.machine, DRIVER_LOG):
        programs = {path: entry for path, entry in part.files.items() if path in (str(_UNINSTALLER), _INSTALLER)}
        if file_check.check(host.machine, programs).problems:
            host.remove(_UNINSTALLER)


def _installer_command(host: Host, work: HostPath) -> Command:
    """One that the installer is known to take, because it only runs once the old driver is gone."""
    # Other architectures' installers do not know this option.
    no_32_bit = ["--no-install-compat32-libs"] if host.platform.arch == "x86_64" else []
    command: Command = [work / "files/nvidia-installer", *_LIBRARIES_ONLY, *no_32_bit, f"--tmpdir={work}"]
    # The installer reads its options in order, and ends at this one.
    output = host.stage([*command, "--version"], cwd=work / "files", may_fail=True)
    if not output.ok:
        fix = "choose another driver version, or another nvidia_driver_source. The driver was not touched."
        raise failure("NVIDIA's installer does not run with cudafit's options", output.text, fix=fix)
    return command


def _stage(host: Host, work: HostPath, module: dkms.Module, flavor: str | None) -> HostPath:
    source = work / "files" / ("kernel-open" if flavor == "open" else "kernel")
    if not host.is_folder(source):
        message = f"The runfile of driver {module.version} has no {flavor} kernel module."
        raise CudafitError(Finding("module-flavor", message, "set nvidia_driver_flavor to the other flavor."))
    staged = work / "sources" / f"{module.name}-{module.version}"
    host.copy(source, staged)
    lines = [
        f'PACKAGE_NAME="{module.name}"',
        f'PACKAGE_VERSION="{module.version}"',
        'AUTOINSTALL="yes"',
        f'MAKE[0]="{MAKE}"',
    ]
    for number, name in enumerate(_MODULES):
        lines += [f'BUILT_MODULE_NAME[{number}]="{name}"', f'DEST_MODULE_LOCATION[{number}]="/kernel/drivers/video"']
    host.write(staged / "dkms.conf", "\n".join(lines) + "\n")
    return staged


def _build(host: Host, module: dkms.Module, staged: HostPath, releases: list[str]) -> None:
    source = dkms.SOURCES / staged.name
    draft = source.with_name(f".{source.name}.cudafit-new")
    host.remove(draft)
    host.copy(staged, draft)
    trees.lay(host, "driver", draft, source)
    try:
        for release in releases:
            dkms.build(host, module, release)
    except CudafitError:
        # Left in place, it would be built again at each kernel update, beside the driver that works.
        dkms.remove(host, module)
        trees.remove(host, "driver", source)
        raise
