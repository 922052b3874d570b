"""Gets the installed driver's module built and running, without a reboot where that can be done."""

from __future__ import annotations

from collections.abc import Collection

from ...base.findings import CudafitError, Finding
from ...base.paths import NEW_DRIVER, STALE_MODULE, HostPath
from ...base.version import Version
from ...host.changes import Host
from ...model.plan import PlannedDriver
from ..context import InstallContext
from . import build_tools, dependent_modules, dkms, gpu_users, load_failure, services
from .dependent_modules import LOADED


def mark_stale(host: Host) -> None:
    """Note that the running module is not the one on disk. A reboot clears the mark, and its cause too."""
    if host.exists(LOADED / "nvidia"):
        host.write(STALE_MODULE, "")


def unbuilt(host: Host, driver: PlannedDriver) -> list[str]:
    return [release for release in driver.kernel_releases if not _is_built(host, release, driver.release)]


def ensure_built(context: InstallContext) -> None:
    """An installer's exit status does not prove that there is a module, and a kernel update can leave none."""
    host, driver = context.host, context.driver
    lacking = unbuilt(host, driver)
    if not lacking:
        build_tools.ensure_drm(host, driver)
        return
    known = [*dkms.registered(host), *dkms.sources(host)]
    module = next((module for module in known if Version.leading(module.version) == driver.release), None)
    if module is None and not host.check_mode:
        if host.machine.kernel not in lacking and not context.plan.image_build:
            return  # The pairing check warns about the next boot.
        message = (
            f"Driver {driver.release} has no module for kernel {', '.join(lacking)}, and DKMS has no source for one."
        )
        fix = "set nvidia_driver_source to another source, so that cudafit replaces this driver."
        raise CudafitError(Finding("module-not-built", message, fix))
    build_tools.ensure(host, driver)
    for release in lacking:
        with host.change(f"module for {release}", "absent\n", f"{driver.release}\n"):
            if module:
                dkms.install(host, module, release)


def note_configuration(context: InstallContext, changed: Collection[HostPath]) -> None:
    """Modules read their options when they load, and the initramfs has its own copy of them."""
    host = context.host
    if not any(path.parent.name == "modprobe.d" for path in changed):
        return
    mark_stale(host)
    if host.exists(LOADED / "nouveau") or context.plan.image_build:
        for release in context.driver.kernel_releases:
            host.progress(f"rebuilding the initramfs of {release}")
            dracuts = HostPath(f"/boot/initramfs-{release}.img")
            if host.has_program("update-initramfs") and host.exists(HostPath(f"/boot/initrd.img-{release}")):
                host.run(["update-initramfs", "-u", "-k", release])
            elif host.has_program("dracut") and host.exists(dracuts):
                host.run(["dracut", "--force", dracuts, release])


def runs(host: Host, version: Version) -> bool:
    return Version.leading(host.text(LOADED / "nvidia/version")) == version and not host.exists(STALE_MODULE)


def load(host: Host, version: Version) -> str | None:
    """Gives the reason why only a reboot can finish this."""
    if runs(host, version):
        return None
    running = Version.leading(host.text(LOADED / "nvidia/version"))
    if users := gpu_users.find(host, nouveau=True):
        return f"The GPU is in use by {', '.join(users)}, so its kernel module cannot be changed now."
    with host.change("loaded module", f"{running or 'none'}\n", f"{version}\n"):
        if not unload(host):
            return f"The running module {running} cannot be unloaded."
        if host.exists(LOADED / "nouveau") and not host.run(["modprobe", "-r", "nouveau"], may_fail=True).ok:
            return "nouveau drives the console, and cannot be unloaded."
        for name in ("nvidia", "nvidia-uvm"):
            output = host.run(["modprobe", name], may_fail=True)
            if not output.ok:
                raise load_failure.explain(host, version, name, output.text)
        host.remove(STALE_MODULE)
        host.remove(NEW_DRIVER)
        dependent_modules.reload(host)
        # As root, this makes the device files that other users need.
        host.run(["nvidia-modprobe", "-u", "-c=0"], may_fail=True)
        services.restart(host)
    return None


def unload(host: Host) -> bool:
    if host.exists(LOADED / "nvidia"):
        services.stop(host)
    for name in dependent_modules.unload_order(host):
        if not dependent_modules.unload(host, name):
            dependent_modules.reload(host)
            services.restart(host)
            return False
    return True


def _is_built(host: Host, release: str, version: Version) -> bool:
    # Debian names the file after its packaging: nvidia-current.ko, nvidia-tesla-470.ko.
    for name in dict.fromkeys(["nvidia", *(module.name for module in dkms.registered(host))]):
        output = host.ask(["modinfo", "-k", release, "-F", "version", name], may_fail=True)
        if output.ok and Version.leading(output.text) == version:
            return True
    return False
