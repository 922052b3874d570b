"""A driver from NVIDIA's runfile.

cudafit gives the module's source to DKMS itself, and the installer only copies the libraries and tools. So the
build comes before the old driver goes, works for kernels that are not running, and cannot fail unnoticed.
"""

from __future__ import annotations

import shutil
from collections.abc import Callable
from pathlib import Path

from ..base.findings import CudafitError, Finding
from . import build_tools, dkms, state
from .step import Step, failure

_UNINSTALLER = Path("/usr/bin/nvidia-uninstall")
_SOURCES = Path("/usr/src")
_MODULES = ("nvidia", "nvidia-uvm", "nvidia-modeset")
_LIBRARIES_ONLY = (
    "--silent",
    "--no-kernel-module",
    "--no-kernel-module-source",
    "--no-opengl-files",
    "--no-nouveau-check",
    "--no-x-check",
    "--no-drm",
    "--no-install-compat32-libs",
)


def install(step: Step, runfile: Path, remove_old: Callable[[], None]) -> None:
    module = dkms.Module("nvidia", step.plan["driver"]["version"])
    work = step.settings.cache / "driver-runfile"
    shutil.rmtree(work, ignore_errors=True)
    work.mkdir()
    step.progress(f"unpacking {runfile.name}")
    step.run(["sh", runfile, "--extract-only", "--target", work / "files"], TMPDIR=str(work))
    staged = _stage(step, work, module)

    if any(known.version == module.version for known in dkms.registered()):
        # The old driver holds this version's place in DKMS until it is removed.
        dkms.rehearse(step, staged.parent, build_tools.releases(step))
        remove_old()
        dkms.remove(step, module)
        _build(step, module, staged)
    else:
        _build(step, module, staged)
        remove_old()
    step.progress("installing the driver's libraries")
    status, output = step.attempt(
        [work / "files/nvidia-installer", *_LIBRARIES_ONLY, f"--tmpdir={work}"], cwd=work / "files"
    )
    if status:
        fix = "correct the cause above, then run again. The whole log is /var/log/nvidia-installer.log."
        raise failure("NVIDIA's installer failed", output, fix=fix)
    for release in build_tools.releases(step):
        dkms.install(step, module, release)
    shutil.rmtree(work)


def remove(step: Step, spare: str | None = None) -> None:
    """Remove a runfile's driver, whoever installed it, but for the module's source of version `spare`."""
    if _UNINSTALLER.exists():
        step.record("driver from a runfile", "installed\n", "")
        if not step.check_mode:
            step.progress("removing the old driver")
            step.run([_UNINSTALLER, "--silent"])
    ours = [Path(name) for name in state.load()["trees"].get("driver", [])]
    for source in (path for path in ours if path.name != f"nvidia-{spare}"):
        if not step.check_mode:
            dkms.remove(step, dkms.Module(*source.name.rsplit("-", 1)))
        state.remove_tree(step, "driver", source)


def _stage(step: Step, work: Path, module: dkms.Module) -> Path:
    flavor = step.plan["driver"]["flavor"]
    source = work / "files" / ("kernel-open" if flavor == "open" else "kernel")
    if not source.is_dir():
        message = f"The runfile of driver {module.version} has no {flavor} kernel module."
        raise CudafitError(Finding("module-flavor", message, "set nvidia_driver_flavor to the other flavor."))
    staged = work / "sources" / f"{module.name}-{module.version}"
    shutil.copytree(source, staged, symlinks=True)
    # The quotes keep DKMS from adding KERNELRELEASE, which NVIDIA's makefile takes to mean that Kbuild is calling it.
    make = "'make' -j$(nproc) NV_EXCLUDE_BUILD_MODULES='nvidia-drm nvidia-peermem' KERNEL_UNAME=${kernelver}"
    lines = [
        f'PACKAGE_NAME="{module.name}"',
        f'PACKAGE_VERSION="{module.version}"',
        'AUTOINSTALL="yes"',
        f'MAKE[0]="{make} IGNORE_CC_MISMATCH=1 modules"',
    ]
    for number, name in enumerate(_MODULES):
        lines += [f'BUILT_MODULE_NAME[{number}]="{name}"', f'DEST_MODULE_LOCATION[{number}]="/kernel/drivers/video"']
    (staged / "dkms.conf").write_text("\n".join(lines) + "\n")
    return staged


def _build(step: Step, module: dkms.Module, staged: Path) -> None:
    source = _SOURCES / staged.name
    state.remember(step, "trees", "driver", [str(source)])
    shutil.rmtree(source, ignore_errors=True)
    shutil.copytree(staged, source, symlinks=True)
    try:
        for release in build_tools.releases(step):
            dkms.build(step, module, release)
    except CudafitError:
        # Left in place, it would be built again at each kernel update, beside the driver that works.
        dkms.remove(step, module)
        state.remove_tree(step, "driver", source)
        raise
