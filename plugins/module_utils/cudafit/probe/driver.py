"""The snapshot's `driver`: libraries, kernel module, origin and Fabric Manager, put together."""

from __future__ import annotations

import re
from typing import Any

from ..catalog.enterprise import PREBUILT_KMOD
from ..host.machine import known
from . import device_files, kernel_module
from .context import Context
from .driver_libraries import Libraries
from .installed_packages import Package
from .kernel_module import Module
from .loader import file_version
from .visible_devices import read_visible_devices

_DRIVER_PACKAGES = (
    r"(lib|kmod-|akmod-|xorg-x11-drv-)?nvidia(?!-(container|settings|modprobe)).*|libcuda1|cuda-drivers.*"
)
_ONLY_FROM_NVIDIA = r"cuda-drivers.*|nvidia-open(-\d+)?|nvidia-driver-(cuda|latest|branch).*|kmod-nvidia-\w+-dkms"
_GRID_DAEMON = "nvidia-gridd"
_FABRIC_MANAGER = "nv-fabricmanager"
_SUBNET_MANAGER = "/opt/nvidia/nvlsm/sbin/nvlsm"


def read_driver(context: Context, libraries: Libraries, *, has_gpu: bool, secure_boot: bool) -> dict[str, Any] | None:
    answers = libraries.answers
    errors = known(
        cuda=answers.get("cuda_status") or None,
        nvml=answers.get("nvml_status") or None,
        timeout=answers.get("timeout"),
        crashed=answers.get("crashed"),
    )
    common = {"libcuda": libraries.picked, **known(cuda=answers.get("cuda"), errors=errors or None)}
    common.update(known(visible_devices=read_visible_devices(context, answers)))
    if context.wsl:
        if libraries.own or "version" in answers:
            return {**known(version=answers.get("version")), "source": "windows", **common}
        return {"version": None, **common} if libraries.picked else None
    # In a container that was given no GPU, the loaded module is none of its business.
    loaded = kernel_module.loaded_module(context.machine) if has_gpu or not context.container else None
    loaded = loaded or (Module(answers["version"]) if "version" in answers else None)
    if not (loaded or libraries.picked or libraries.own or libraries.nvml or errors):
        return None
    version = _version(context, libraries)
    driver = {"version": version, "loaded": loaded and loaded.version, **common}
    if not version and (libraries.own or libraries.nvml or "timeout" in errors):
        del driver["version"]
    if (
        libraries.picked
        and libraries.picked["kind"] == "driver"
        and libraries.picked.get("version", version) != version
    ):
        driver.pop("cuda", None)
    packages = [package for package in context.packages.named(_DRIVER_PACKAGES) if package.upstream == version]
    if loaded and errors:
        driver.update(device_files.read_state(context.machine, context.login.user))
    if context.container and has_gpu:
        driver.update(known(source="host", flavor=loaded and loaded.flavor))
        return {key: value for key, value in driver.items() if key != "loaded" or loaded}
    driver.update(_module(context, version, loaded, packages, secure_boot=secure_boot, failing=bool(errors)))
    if loaded and device_files.docker_lacks_links(context.machine):
        driver["docker_lacks_links"] = True
    driver["grid"] = bool(context.machine.which(_GRID_DAEMON))
    driver.update({"grid_licensed": _is_licensed(context)} if driver["grid"] else {})
    return {**driver, "source": _source(context, version, packages), "fabric_manager": _fabric_manager(context)}


def _version(context: Context, libraries: Libraries) -> str | None:
    """NVML's goes first, because a stray libcuda is the more common, and `libcuda` tells of that."""
    versions = [file_version(context.machine, path) for path in (libraries.nvml, libraries.own) if path]
    return next(filter(None, (*versions, libraries.answers.get("version"))), None)


def _module(
    context: Context,
    version: str | None,
    loaded: Module | None,
    packages: list[Package],
    *,
    secure_boot: bool,
    failing: bool,
) -> dict[str, Any]:
    machine = context.machine
    built = {
        release: module
        for release, modules in kernel_module.built_modules(machine).items()
        for module in reversed(modules)
        if module.version in (version, None)
    }
    current = built.get(machine.kernel)
    flavors = [module.flavor for module in (current, loaded, *built.values()) if module]
    flavors += [_packaged_flavor(packages), context.record("driver", version).get("flavor")]
    log = kernel_module.kernel_log(machine) if (failing or not loaded) and not context.container else ""
    trusted = None
    if secure_boot and current:
        trusted = True if loaded else kernel_module.signature_is_trusted(machine, current, log)
    return known(
        flavor=next(filter(None, flavors), None),
        built_for=sorted(built) if version else None,
        trusted_signature=trusted,
        messages=kernel_module.driver_messages(log) or None,
        failed_builds=(kernel_module.failed_builds(machine, version, built) or None) if version else None,
    )


def _packaged_flavor(packages: list[Package]) -> str | None:
    names = [package.name for package in packages if re.search("dkms|kernel-source|kmod-nvidia", package.name)]
    return ("open" if any("open" in name for name in names) else "proprietary") if names else None


def _source(context: Context, version: str | None, packages: list[Package]) -> str:
    if not packages:
        return "runfile" if context.machine.exists("/usr/bin/nvidia-uninstall") else "host"
    # Each kernel needs another build of such a module, so a lock would cost the host its GPU. It stays the host's.
    if any(re.fullmatch(PREBUILT_KMOD, package.name) for package in packages):
        return "host"
    recorded = context.record("driver", version).get("source")
    if recorded in ("distribution", "nvidia"):
        return str(recorded)
    # Up to 580 NVIDIA's packages for Ubuntu have Ubuntu's names, and some have its maintainer too.
    from_nvidia = (
        re.fullmatch(_ONLY_FROM_NVIDIA, package.name)
        or re.search(r"@nvidia\.com|^NVIDIA", package.maker)
        or (package.version.endswith("-0ubuntu1") and context.machine.find("/etc/apt/sources.list.d", "*cuda*"))
        for package in packages
        if "-server" not in package.name and "fabric" not in package.name
    )
    return "nvidia" if any(from_nvidia) else "distribution"


def _fabric_manager(context: Context) -> dict[str, Any] | None:
    machine = context.machine
    packages = context.packages.named(r"nvidia-fabric-?manager(-\d+|-direct)?")
    if not packages and not machine.which(_FABRIC_MANAGER):
        return None
    # From branch 620, only this library has the driver's version.
    packages = context.packages.named(r"libnvidia-fmdrv1?") or packages
    text = packages[0].upstream if packages else machine.tool(_FABRIC_MANAGER, "--version").text
    version = re.search(r"\d{3,}(\.\d+)+", text)
    running = _runs(context, _FABRIC_MANAGER, "nvidia-fabricmanager")
    return known(version=version and version[0], running=running, lacks=None if running else _subnet_gaps(context))


def _subnet_gaps(context: Context) -> list[str]:
    machine = context.machine
    present = {
        "nvlsm": machine.exists(_SUBNET_MANAGER) or context.packages.named("nvlsm"),
        "infiniband-diags": machine.which("ibstat") or context.packages.named("infiniband-diags"),
        "ib_umad": machine.exists("/sys/module/ib_umad") or machine.exists("/sys/class/infiniband_mad"),
    }
    return [name for name, there in present.items() if not there]


def _is_licensed(context: Context) -> bool:
    """The daemon renews the licence, so one that is held without it will lapse."""
    refused = re.search(r"License Status\s*:\s*Unlicensed", context.machine.tool("nvidia-smi", "-q").text)
    return not refused and _runs(context, _GRID_DAEMON, _GRID_DAEMON)


def _runs(context: Context, program: str, unit: str) -> bool:
    machine = context.machine
    # The kernel keeps 15 characters of a program's name.
    running = any(machine.text(path) == program[:15] for path in machine.find("/proc", "[0-9]*/comm"))
    return running or machine.tool("systemctl", "is-active", "--quiet", unit).status == 0
