"""The part of a snapshot that files alone tell. No login shell runs, and no library of NVIDIA's is loaded."""

from __future__ import annotations

from typing import Any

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

SCHEMA = 1
_NVIDIA_SMI_SECONDS = 30


class _Unasked(Vendor):
    """Starting CUDA takes seconds on a busy GPU, and loads the kernel module where it is not loaded."""

    def ask(self, **libraries: str | None) -> dict[str, Any]:
        return {}


def glance(machine: Machine) -> dict[str, Any]:
    operating_system, wsl, container = system.operating_system(machine), system.wsl(machine), in_container(machine)
    managed, user = system.managed_layers(machine), find_user(None)
    # Where the driver is Windows' or the outer host's, only nvidia-smi knows the GPUs.
    login = Login(user, {"PATH": SYSTEM_PATH} if container else {})
    vendor, packages = _Unasked(machine, user, _NVIDIA_SMI_SECONDS), InstalledPackages(machine, operating_system)
    context = Context(machine, login, Loader(machine, login), vendor, packages, managed, wsl, container)
    libraries, toolkits = read_libraries(context), read_toolkits(context)
    reachable = wsl != 1 and (not container or gpus.given_to_container(machine, libraries.answers))
    pci, _ = gpus.pci_devices(machine, driver_hangs=True) if reachable else ([], 0)
    return {
        "schema": SCHEMA,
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
