"""What kind of host this is: distribution, WSL, EC2, disks, and what cudafit has installed."""

from __future__ import annotations

import json
import os
import re
from collections.abc import Iterable
from contextlib import suppress
from typing import Any

from ..base.paths import RECORD
from ..base.stored_formats import RECORD_FORMAT
from ..formats.assignments import assignments
from ..host.machine import Machine, known

_WSL2_MARKERS = ("/dev/dxg", "/run/WSL")
_STATE = str(RECORD)


def operating_system(machine: Machine) -> dict[str, Any]:
    release = assignments(machine.text("/etc/os-release") or machine.text("/usr/lib/os-release"))
    return known(
        id=release.get("ID"),
        version=release.get("VERSION_ID"),
        like=release.get("ID_LIKE", "").split(),
        arch=machine.arch,
        glibc=_glibc(),
    )


def _glibc() -> str | None:
    with suppress(OSError, ValueError):
        return (os.confstr("CS_GNU_LIBC_VERSION") or "").partition(" ")[2] or None
    return None


def wsl(machine: Machine) -> int:
    if re.match(r"4\.4\.0-\d+-Microsoft", machine.kernel):
        return 1
    # A custom WSL2 kernel can have any name.
    return 2 if "microsoft" in machine.kernel.lower() or any(map(machine.exists, _WSL2_MARKERS)) else 0


def ec2(machine: Machine) -> dict[str, str | None] | None:
    def dmi(name: str) -> str:
        return machine.text(f"/sys/class/dmi/id/{name}")

    if dmi("sys_vendor") == "Amazon EC2":
        return {"type": dmi("product_name") if re.fullmatch(r"[\w-]+\.[\w-]+", dmi("product_name")) else None}
    on_xen = "amazon" in dmi("bios_version") + dmi("product_version")
    return {"type": None} if on_xen else None


def disks(machine: Machine, paths: Iterable[str]) -> dict[str, dict[str, int]]:
    found = {}
    for path in ("/", "/usr/local", "/opt", *paths):
        existing = os.path.abspath(path)
        while existing != "/" and not machine.exists(existing):
            existing = os.path.dirname(existing)
        with suppress(OSError):
            usage, device = os.statvfs(machine.locate(existing)), os.stat(machine.locate(existing)).st_dev
            free, total = usage.f_bavail * usage.f_frsize, usage.f_blocks * usage.f_frsize
            found[path] = {"free": free, "total": total, "device": device}
    return found


def managed_layers(machine: Machine) -> dict[str, dict[str, Any]]:
    if not machine.exists(_STATE):
        return {}
    with suppress(ValueError, KeyError, TypeError, AttributeError):
        state = json.loads(machine.text(_STATE))
        if state["format"] <= RECORD_FORMAT:
            return {name: layer for name, layer in state["layers"].items() if isinstance(layer["version"], str)}
    machine.unreadable.append(_STATE)
    return {}
