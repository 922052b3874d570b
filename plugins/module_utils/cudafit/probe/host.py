"""From a host to its snapshot. docs/doctor.md has the format."""

from __future__ import annotations

from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from typing import Any

from ..base.stored_formats import SNAPSHOT_SCHEMA
from ..host.login import find_user
from ..host.machine import Machine, known
from ..host.process import User
from . import compilers, gpus, system
from .apt import read_apt
from .container import in_container
from .context import Context
from .damage import read_damage
from .driver import read_driver
from .driver_libraries import read_libraries
from .installed_packages import InstalledPackages
from .kernel import read_kernel, secure_boot
from .libraries import read_cudnn, read_other_libraries
from .loader import Loader
from .login import Login, exported, log_in
from .pythons import read_environments, read_mix_builds
from .toolkits import read_override, read_toolkits
from .vendor import Vendor

# Without persistence mode, the driver takes seconds to start each GPU.
DRIVER_SECONDS = 30


def probe(
    *,
    user: str | None = None,
    python_paths: Iterable[str] = (),
    disk_paths: Iterable[str] = (),
    timeout: float = DRIVER_SECONDS,
    binaries: bool = True,
) -> dict[str, Any]:
    """Without `binaries`, only the names and versions of the packages in each environment are read."""
    return read_host(
        Machine(), find_user(user), python_paths=python_paths, disk_paths=disk_paths, timeout=timeout, binaries=binaries
    )


def read_host(
    machine: Machine,
    user: User,
    *,
    login: Login | None = None,
    python_paths: Iterable[str] = (),
    disk_paths: Iterable[str] = (),
    timeout: float = DRIVER_SECONDS,
    binaries: bool = True,
) -> dict[str, Any]:
    operating_system, wsl, container = system.operating_system(machine), system.wsl(machine), in_container(machine)
    managed = system.managed_layers(machine)
    with ThreadPoolExecutor(1) as background:
        packages = background.submit(InstalledPackages, machine, operating_system)
        login = login or log_in(machine, user, container=container)
        loader, vendor = Loader(machine, login), Vendor(machine, user, timeout)
        context = Context(machine, login, loader, vendor, packages.result(), managed, wsl, container)
        kernel = read_kernel(machine, wsl=wsl, container=container)
        kernel.update({} if wsl or container else known(secure_boot=secure_boot(machine)))
        hardware = background.submit(_gpus_and_driver, context, secure_boot=kernel.get("secure_boot", False))
        toolkits = read_toolkits(context)
        software = {
            **compilers.default_compiler(machine),
            "host_compilers": compilers.host_compilers(machine),
            "toolkits": toolkits,
            "toolkit_override": read_override(context, toolkits),
            "cudnn": read_cudnn(context, toolkits),
            "libraries": read_other_libraries(context),
            "python_environments": read_environments(context, python_paths, binaries=binaries),
            **known(mix_builds=(binaries and list(read_mix_builds(context))) or None),
            "exported": exported(machine, login),
            **known(apt=read_apt(machine)),
        }
    return {
        "schema": SNAPSHOT_SCHEMA,
        "os": operating_system,
        "wsl": wsl,
        "container": container,
        "ec2": system.ec2(machine),
        "kernel": kernel,
        **hardware.result(),
        **software,
        "disk": system.disks(machine, disk_paths),
        "managed": managed,
        **known(damage=read_damage(machine)),
        "unreadable": sorted(machine.unreadable),
    }


def _gpus_and_driver(context: Context, *, secure_boot: bool) -> dict[str, Any]:
    machine = context.machine
    # The libraries go first: like any CUDA program, they have the module loaded where that happens on demand.
    libraries = read_libraries(context)
    reachable = context.wsl != 1 and (not context.container or gpus.given_to_container(machine, libraries.answers))
    pci, switches = gpus.pci_devices(machine, driver_hangs="timeout" in libraries.answers) if reachable else ([], 0)
    found = gpus.list_gpus(pci, libraries.answers, wsl=context.wsl, container=context.container) if reachable else []
    driver = read_driver(context, libraries, has_gpu=reachable, secure_boot=secure_boot)
    return {**known(gpus=found), "nvswitches": switches, "driver": driver}
