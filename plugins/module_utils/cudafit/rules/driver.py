"""Does the driver fit the GPUs and the kernel, and does the loader pick its libcuda?"""

from __future__ import annotations

from collections.abc import Iterator

from ..base.findings import Finding, Severity
from ..catalog import lookup
from ..catalog.drivers import BRANCHES, OPEN, first_broken_kernel
from ..catalog.ec2 import FRACTIONAL_GPUS, LAST_FRACTIONAL_BRANCH
from ..catalog.gpus import GRACE_HOPPER
from ..catalog.platforms import WSL_FIRST_BRANCH
from ..model.snapshot import Gpu, Snapshot
from . import cuda_start, gpu_reach
from .driver_cuda import compat_fault, upgrade_advice

_INSTALL_GRID = (
    "set nvidia_driver_download to the GRID driver in AWS's folder grid-19.5/, and not latest/, as docs/ec2.md shows"
)


def flavors(gpu: Gpu) -> tuple[str, ...] | None:
    if gpu.device in GRACE_HOPPER or "gh200" in gpu.name.lower():
        return OPEN
    return lookup.capability(gpu.cc).flavors if gpu.cc else None


def is_fractional(host: Snapshot) -> bool:
    instance = lookup.instance(host.ec2_type)
    slices = any((gpu.device, gpu.subsystem) in FRACTIONAL_GPUS for gpu in host.gpus or ())
    return slices or bool(instance and instance.fractional)


def presence(host: Snapshot) -> Iterator[Finding]:
    driver = host.driver
    if is_fractional(host) and (driver.missing or driver.grid is False):
        message = "This is a fractional L4, which only AWS's GRID driver drives, and that is not installed."
        yield Finding("driver-missing", message, f"{_INSTALL_GRID}, then run again.")
    elif host.wsl and driver.missing:
        fix = "install NVIDIA's driver in Windows, never inside WSL2, then run `wsl --shutdown`."
        yield Finding("driver-missing", "Windows offers no NVIDIA driver to WSL2.", fix)
    elif host.borrows_driver and driver.missing:
        fix = "install the driver and the NVIDIA Container Toolkit on its host, and start it with `--gpus all`."
        yield Finding("driver-missing", "This container was given no NVIDIA driver.", fix)
    elif driver.missing:
        left = f" Only its kernel module {driver.loaded} is still loaded." if driver.loaded else ""
        fix = "run site.yml, with nvidia_driver_source other than host."
        yield Finding("driver-missing", f"No NVIDIA driver is installed.{left}", fix)
    elif driver.libcuda_missing:
        fix = "run site.yml to install the driver's libraries again."
        if host.wsl:
            fix = "list /usr/lib/wsl/lib in /etc/ld.so.conf.d/ld.wsl.conf, and run `sudo ldconfig`."
        elif host.borrows_driver:
            fix = "start the container with NVIDIA_DRIVER_CAPABILITIES=compute,utility."
        yield Finding("driver-missing", "The loader finds no libcuda.so.1, which is the driver's CUDA library.", fix)


def grid(host: Snapshot) -> Iterator[Finding]:
    driver = host.driver
    if not is_fractional(host) or not driver.grid:
        return
    if driver.grid_licensed is False and not host.image_build:
        message = "The GRID driver has no licence, or nvidia-gridd is not running, so the GPU slows down within a day."
        fix = "run `sudo systemctl enable --now nvidia-gridd`, and look at License Status in `nvidia-smi -q`."
        yield Finding("grid-driver", message, fix)
    if driver.release and driver.release.major > LAST_FRACTIONAL_BRANCH:
        message = f"AWS supports fractional GPUs up to branch {LAST_FRACTIONAL_BRANCH}, and this is {driver.release}."
        yield Finding("grid-driver", message, f"if programs fail, {_INSTALL_GRID}.", Severity.WARNING)


def fit(host: Snapshot) -> Iterator[Finding]:
    version = host.driver.release
    if not version:
        return
    branch = lookup.branch_number(version)
    if host.wsl == 2 and branch < WSL_FIRST_BRANCH:
        message = f"The Windows driver is {version}, which is older than CUDA on WSL2."
        yield Finding("driver-too-old", message, f"{upgrade_advice(host, branch=495)}.")
    for gpu in host.gpus or ():
        if not gpu.cc:
            continue
        row = lookup.capability(gpu.cc)
        if row.last_branch and branch > row.last_branch:
            fix = f'set nvidia_driver_version: "{row.last_branch}", or leave it on auto.'
            if host.borrows_driver:
                fix = f"install a driver of branch {row.last_branch} in {'Windows' if host.wsl else 'the outer host'}."
            last = f"Branch {row.last_branch} is the last for {row.architecture}."
            yield Finding("driver-dropped-gpu", f"Driver {version} does not drive the {gpu.name}. {last}", fix)
        if branch < row.first_branch:
            message = f"Driver {version} is older than the {gpu.name}, which needs branch {row.first_branch}."
            yield Finding("driver-too-old", message, f"{upgrade_advice(host, branch=row.first_branch)}.")
    if lookup.driver_is_newer_than_catalog(version):
        message = f"Driver {version} is newer than cudafit's catalog; the rules for {BRANCHES[-1].number} are used."
        yield Finding("newer-than-catalog", message, "update cudafit.", Severity.NOTE)


def module_flavor(host: Snapshot) -> Iterator[Finding]:
    flavor = host.driver.flavor
    for gpu in host.gpus or ():
        allowed = flavors(gpu)
        if flavor and allowed and flavor not in allowed and not host.wsl:
            yield Finding(
                "module-flavor",
                f"The {flavor} kernel module does not drive the {gpu.name}.",
                f"set nvidia_driver_flavor: {allowed[0]}, or leave it on auto.",
            )


def kernel(host: Snapshot) -> Iterator[Finding]:
    """A module that is loaded has proved that it fits."""
    version, running = host.driver.release, host.kernel.version
    row = lookup.branch(version) if version else None
    if not version or not row or not running or host.borrows_driver or host.driver.loaded == version:
        return
    if running < row.min_kernel:
        newest = [branch.number for branch in BRANCHES if branch.min_kernel <= running]
        older = f', or set nvidia_driver_version: "{newest[-1]}"' if newest else ""
        message = f"Driver {version} needs kernel {row.min_kernel}, and this host has {host.kernel.release}."
        yield Finding("kernel-unsupported", message, f"boot a newer kernel{older}.")
    limit = first_broken_kernel(version, with_display=host.driver.source in ("nvidia", "distribution"))
    if limit and running >= limit and host.kernel.release not in (host.driver.built_for or ()):
        message = f"Driver {version} is older than kernel {host.kernel.release}, and its module may not build."
        yield Finding("kernel-unsupported", message, f"if it does not, boot a kernel before {limit}.", Severity.WARNING)


def libcuda(host: Snapshot) -> Iterator[Finding]:
    library = host.driver.libcuda
    if not library:
        return
    folder = library.path.rpartition("/")[0]
    unlist = f"take {folder} out of LD_LIBRARY_PATH and /etc/ld.so.conf.d, then run `sudo ldconfig`."
    if library.kind == "stub":
        message = f"The loader picks {library.path}, a stub that is only for linking (error 34)."
        yield Finding("libcuda-stub", message, unlist)
    elif host.wsl == 2 and library.kind != "windows" and (library.version or not host.container):
        yield Finding(
            "wsl-linux-driver",
            f"The Linux library {library.path} hides the one from Windows, so CUDA fails while nvidia-smi works.",
            unlist
            if library.kind == "compat"
            else "run site.yml, or purge the package that `dpkg -S libcuda.so.1` names.",
        )
    elif fault := compat_fault(host):
        message = f"The loader picks the forward-compatibility library {library.path}. {fault}"
        yield Finding("libcuda-compat", message, f"remove the cuda-compat package, or {unlist}")


def unexplained(host: Snapshot) -> Iterator[Finding]:
    """What keeps programs from the GPUs of a driver whose parts all fit. It is for when no other rule says why."""
    if not host.image_build:
        proprietary_fits = all("proprietary" in (flavors(gpu) or ()) for gpu in host.gpus or ())
        yield from cuda_start.failure(host, proprietary_fits=proprietary_fits)
        yield from gpu_reach.visible_devices(host)
        yield from gpu_reach.docker_links(host)
