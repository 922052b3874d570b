"""Gets the installed driver's module built and running, without a reboot where that can be done."""

from __future__ import annotations

import os
import shutil
from collections.abc import Collection
from pathlib import Path

from ..base.findings import CudafitError, Finding
from ..base.version import Version
from . import build_tools, dkms, gpu_users, locks, services
from .step import Step, failure

_LOADED = Path("/sys/module")
# Says that the running module is not the one on disk. A reboot clears /run, and settles the matter too.
_STALE = locks.RUN / "module-stale"
_UNLOAD_ORDER = ("nvidia_peermem", "nvidia_fs", "nvidia_drm", "nvidia_modeset", "nvidia_uvm", "nvidia")


def mark_stale(step: Step) -> None:
    if not step.check_mode and (_LOADED / "nvidia").exists():
        _STALE.touch()


def unbuilt(step: Step) -> list[str]:
    version = step.plan["driver"]["version"]
    return [release for release in build_tools.releases(step) if not _is_built(step, release, version)]


def ensure_built(step: Step) -> None:
    """An installer's exit status does not prove that there is a module, and a kernel update can leave none."""
    version = step.plan["driver"]["version"]
    lacking = unbuilt(step)
    if not lacking:
        return
    known = [*dkms.registered(), *dkms.sources(Path("/usr/src"))]
    module = next((module for module in known if Version.leading(module.version) == Version(version)), None)
    if module is None and not step.check_mode:
        if os.uname().release not in lacking and not step.plan["image_build"]:
            return  # The pairing check warns about the next boot.
        message = f"Driver {version} has no module for kernel {', '.join(lacking)}, and DKMS has no source for one."
        fix = "set nvidia_driver_source to another source, so that cudafit replaces this driver."
        raise CudafitError(Finding("module-not-built", message, fix))
    build_tools.ensure(step)
    for release in lacking:
        step.record(f"module for {release}", "absent\n", f"{version}\n")
        if module and not step.check_mode:
            dkms.install(step, module, release)


def note_configuration(step: Step, changed: Collection[Path]) -> None:
    """Modules read their options when they load, and the initramfs has its own copy of them."""
    if step.check_mode or not any(path.parent.name == "modprobe.d" for path in changed):
        return
    mark_stale(step)
    if (_LOADED / "nouveau").exists() or step.plan["image_build"]:
        for release in build_tools.releases(step):
            step.progress(f"rebuilding the initramfs of {release}")
            if shutil.which("update-initramfs") and Path(f"/boot/initrd.img-{release}").exists():
                step.run(["update-initramfs", "-u", "-k", release])
            elif shutil.which("dracut") and Path(f"/boot/initramfs-{release}.img").exists():
                step.run(["dracut", "--force", f"/boot/initramfs-{release}.img", release])


def load(step: Step) -> str | None:
    """Gives the reason why only a reboot can finish this."""
    version = step.plan["driver"]["version"]
    running = _running_version()
    if running == Version(version) and not _STALE.exists():
        return None
    if users := gpu_users.find(nouveau=True):
        return f"The GPU is in use by {', '.join(users)}, so its kernel module cannot be changed now."
    step.record("loaded module", f"{running or 'none'}\n", f"{version}\n")
    if step.check_mode:
        return None
    if not unload(step):
        return f"The running module {running} cannot be unloaded."
    if (_LOADED / "nouveau").exists() and step.attempt(["modprobe", "-r", "nouveau"])[0]:
        return "nouveau drives the console, and cannot be unloaded."
    for name in ("nvidia", "nvidia-uvm"):
        status, output = step.attempt(["modprobe", name])
        if status:
            raise _load_failure(step, output)
    _STALE.unlink(missing_ok=True)
    # As root, this makes the device files that other users need.
    step.attempt(["nvidia-modprobe", "-u", "-c=0"])
    services.restart(step)
    return None


def unload(step: Step) -> bool:
    if (_LOADED / "nvidia").exists():
        services.stop(step)
    for name in _UNLOAD_ORDER:
        if (_LOADED / name).exists() and step.attempt(["rmmod", name])[0]:
            services.restart(step)
            return False
    return True


def _running_version() -> Version | None:
    path = _LOADED / "nvidia/version"
    return Version.leading(path.read_text()) if path.exists() else None


def _is_built(step: Step, release: str, version: str) -> bool:
    # Debian names the file after its packaging: nvidia-current.ko, nvidia-tesla-470.ko.
    for name in dict.fromkeys(["nvidia", *(module.name for module in dkms.registered())]):
        status, output = step.attempt(["modinfo", "-k", release, "-F", "version", name])
        if not status and Version.leading(output) == Version(version):
            return True
    return False


def _load_failure(step: Step, output: str) -> CudafitError:
    if "Key was rejected" in output or "Required key not available" in output:
        fix = "enrol the key that signed it with mokutil, set nvidia_driver_signing_key, or turn Secure Boot off."
        return failure("Secure Boot does not trust the module", output, "secure-boot", fix)
    log = [line for line in step.attempt(["dmesg"])[1].splitlines() if "NVRM" in line][-8:]
    fix = "correct the cause above, or reboot, then run again."
    return failure("The module does not load", "\n".join([output, *log]), "module-not-loaded", fix)
