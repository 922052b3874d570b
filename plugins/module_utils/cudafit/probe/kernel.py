"""The running kernel, the installed ones, the one that boots next, and Secure Boot."""

from __future__ import annotations

import re
from typing import Any

from ..formats.assignments import assignments
from ..host.machine import Machine, known
from .compilers import gcc_version

_EFI = "/sys/firmware/efi"
_SECURE_BOOT = f"{_EFI}/efivars/SecureBoot-8be4df61-93ca-11d2-aa0d-00e098032b8c"
_SHIM_VALIDATION_OFF = f"{_EFI}/efivars/MokSBStateRT-605dab50-e046-4300-abb6-3dd810dd8b23"


def read_kernel(machine: Machine, *, wsl: int, container: bool) -> dict[str, Any]:
    running = _describe(machine, machine.kernel)
    if wsl and not container:
        return running
    releases = sorted(machine.names("/lib/modules"), key=_natural)
    # Headers alone make such a folder too, and a removed kernel leaves its own behind.
    installed = [name for name in releases if _image(machine, name) or machine.find(_folder(name), "kernel/fs")]
    running["installed"] = [_describe(machine, release) for release in installed]
    if container:
        return running
    bootable = [release for release in installed if _image(machine, release)]
    return {**running, "next": _next_boot(machine, bootable)}


def _folder(release: str) -> str:
    return f"/lib/modules/{release}"


def _image(machine: Machine, release: str) -> bool:
    return machine.exists(f"/boot/vmlinuz-{release}") or machine.exists(f"{_folder(release)}/vmlinuz")


def _natural(release: str) -> list[tuple[int, str]]:
    return [(int(number), rest) for number, rest in re.findall(r"(\d+)(\D*)", release)]


def _describe(machine: Machine, release: str) -> dict[str, Any]:
    headers = bool(machine.names(f"{_folder(release)}/build"))
    return known(release=release, compiler=_compiler(machine, release), headers=headers)


def _compiler(machine: Machine, release: str) -> str | None:
    banner = machine.text("/proc/version")
    if banner.startswith(f"Linux version {release} "):
        return gcc_version(banner)
    build = f"{_folder(release)}/build"
    for path in (f"{build}/include/generated/compile.h", f"{build}/.config", f"/boot/config-{release}"):
        version = gcc_version(machine.text(path)[:4096])
        if version:
            return version
    return None


def _next_boot(machine: Machine, bootable: list[str]) -> str:
    default = ""
    for path in machine.find("/etc/default", "grub", "grub.d/*.cfg"):
        default = assignments(machine.text(path)).get("GRUB_DEFAULT", default)
    if default == "saved":
        saved = "\n".join(map(machine.text, machine.find("/boot", "grub*/grubenv")))
        default = assignments(saved).get("saved_entry", "")
    menu = "\n".join(map(machine.text, machine.find("/boot", "grub*/grub.cfg")))
    listed = [name for name in re.findall(r"(?m)^\s*linux\w*\s+\S*/vmlinuz-(\S+)", menu) if name in bootable]
    named = sorted((release for release in bootable if release in default), key=len, reverse=True)
    return next(iter([*named, *listed, *reversed(bootable)]), machine.kernel)


def secure_boot(machine: Machine) -> bool | None:
    variable = machine.data(_SECURE_BOOT)
    if variable:
        return variable[-1] == 1 and machine.data(_SHIM_VALIDATION_OFF)[-1:] != b"\x01"
    state = parse_mokutil(machine.tool("mokutil", "--sb-state").text)
    if state is None and (not machine.exists(_EFI) or machine.names(f"{_EFI}/efivars")):
        return None if machine.exists(_SECURE_BOOT) else False
    return state


def parse_mokutil(text: str) -> bool | None:
    if re.search(r"disabled|Setup Mode|doesn't support|not supported", text):
        return False
    return True if "SecureBoot enabled" in text else None
