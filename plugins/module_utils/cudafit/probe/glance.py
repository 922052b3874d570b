"""The part of a snapshot that files alone tell. No login shell runs, and CUDA is not started."""

from __future__ import annotations

from typing import Any

from ..base.stored_formats import SNAPSHOT_SCHEMA
from ..host.login import find_user
from ..host.machine import SYSTEM_PATH, Machine, known
from . import gpus, system
from .container import in_container
from .context import Context
from .driver import read_driver
from .driver_libraries import read_libraries
from .installed_packages import InstalledPackages
from .kernel import read_kernel
from .libraries import read_cudnn
from .loader import Loader
from .login import Login
from .toolkits import read_toolkits
from .vendor import Vendor

_ANSWER_SECONDS = 30


class _Unasked(Vendor):
    """Starting CUDA takes seconds on a busy GPU, and loads the kernel module where it is not loaded."""

    def ask(self, **libraries: str | None) -> dict[str, Any]:
        return {}


class _OnlyNvml(Vendor):
    """Where the driver is Windows' or the outer host's, no file names the GPUs."""

    def ask(self, **libraries: str | None) -> dict[str, Any]:
        return super().ask(nvml=libraries.get("nvml"))


def glance(machine: Machine) -> dict[str, Any]:
    operating_system, wsl, container = system.operating_system(machine), system.wsl(machine), in_container(machine)
    managed, user = system.managed_layers(machine), find_user(None)
    login = Login(user, {"PATH": SYSTEM_PATH} if container else {})
    vendor = (_OnlyNvml if wsl or container else _Unasked)(machine, user, _ANSWER_SECONDS)
    packages = InstalledPackages(machine, operating_system)
    context = Context(machine, login, Loader(machine, login), vendor, packages, managed, wsl, container)
    libraries, toolkits = read_libraries(context), read_toolkits(context)
    reachable = wsl != 1 and (not container or gpus.given_to_container(machine, libraries.answers))
    pci, _ = gpus.pci_devices(machine, driver_hangs=True) if reachable else ([], 0)
    return {
        "schema": SNAPSHOT_SCHEMA,
        "os": operating_system,
        "wsl": wsl,
        "container": container,
        "kernel": read_kernel(machine, wsl=wsl, container=container),
        **known(gpus=gpus.list_gpus(pci, libraries.answers, wsl=wsl, container=container)),
        "driver": read_driver(context, libraries, has_gpu=reachable, secure_boot=False),
        "toolkits": toolkits,
        "cudnn": read_cudnn(context, toolkits),
        "managed": managed,
        "unreadable": sorted(machine.unreadable),
    }
