"""NVIDIA's kernel module: the one that is loaded, those on disk, and what the kernel said about them."""

from __future__ import annotations

import os
import re
from collections.abc import Collection
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from ..formats.make_log import parse_make_log
from ..host.machine import Machine, known
from . import binaries

# Debian renames the module after its package.
_FILE = re.compile(r"nvidia(?P<variant>-current(?:-open)?|-open|-tesla(?:-\d+)?|-legacy-\d+xx)?\.ko(?:\.\w+)?")
_FOLDERS = (
    "updates/dkms",
    "updates",
    "extra",
    "extra/nvidia*",
    "kernel/nvidia*",
    "kernel/drivers/video",
    "extramodules",
)
_SIGNED = b"~Module signature appended~\n"
_DISTRIBUTION_SIGNERS = ("Canonical Ltd.", "Debian Secure Boot", "AlmaLinux", "Red Hat")
_ENROLLED_KEYS = ("mok-variables/MokListRT", "efivars/MokListRT-*")
_MESSAGES = 12
# The kernel itself writes these, so they lack the driver's prefix.
_ABOUT_THE_MODULES = (
    r"\bnvidia(?:_uvm|_current|_\d+)?: (?:Unknown symbol|disagrees about version|version magic|.* invalid for param).*"
    r"|Direct firmware load for nvidia/\d\S+ failed.*|Module nvidia(?:_uvm)? is blacklisted"
)
_SYMBOL_FAMILY = re.compile(r"\w+: (?:Unknown symbol|disagrees about version of symbol) _*[a-zA-Z0-9]+")
_IDENTIFYING = re.compile(r"serial|uuid|GPU-[0-9a-f]{8}|\w@|\bpid\b|name=|client '", re.IGNORECASE)


@dataclass(frozen=True)
class Module:
    version: str | None
    flavor: str | None = None
    path: str = ""


def parse_proc_version(text: str) -> Module | None:
    found = re.search(r"NVRM version:.*?\s(\d{3,}\.\d+(?:\.\d+)?)\s", f"{text}\n")
    return Module(found[1], "open" if "Open Kernel Module" in found[0] else "proprietary") if found else None


def loaded_module(machine: Machine) -> Module | None:
    module = parse_proc_version(machine.text("/proc/driver/nvidia/version"))
    version = machine.text("/sys/module/nvidia/version")
    return module or (Module(version) if re.fullmatch(r"\d+(\.\d+)+", version) else None)


def built_modules(machine: Machine) -> dict[str, list[Module]]:
    """By kernel release. The files count, because DKMS and the package manager both succeed without one."""
    return {
        release: [_examine(machine, release, path) for path in _files(machine, f"/lib/modules/{release}")]
        for release in machine.names("/lib/modules")
    }


def _files(machine: Machine, folder: str) -> list[str]:
    paths = machine.find(folder, *(f"{place}/nvidia*.ko*" for place in _FOLDERS))
    for name in re.findall(r"/nvidia[^/\s:]*:", index := machine.text(f"{folder}/modules.dep")):
        line_start = index.rfind("\n", 0, index.find(name)) + 1
        paths.append(os.path.join(folder, index[line_start : index.find(":", line_start)]))
    return [path for path in dict.fromkeys(paths) if _FILE.fullmatch(os.path.basename(path)) and machine.size(path)]


def _examine(machine: Machine, release: str, path: str) -> Module:
    fields = dict(re.findall(r"(\w+)=([^\0]*)", binaries.section(machine, path, ".modinfo").decode(errors="replace")))
    if not fields:
        # Unpacking the main module takes a second. Its small companion has the same version and licence.
        companion = path.replace(".ko", "-modeset.ko")
        fields = _modinfo(machine, companion if machine.is_file(companion) else path)
    licence = fields.get("license")
    flavor = ("proprietary" if licence == "NVIDIA" else "open") if licence else None
    return Module(fields.get("version") or _version_in_dkms(machine, release), flavor, path)


def _modinfo(machine: Machine, path: str) -> dict[str, str]:
    return dict(re.findall(r"(?m)^(\w+):[ \t]+(.*)$", machine.tool("modinfo", path).text))


def _version_in_dkms(machine: Machine, release: str) -> str | None:
    """DKMS links kernel-<release>-<arch> to <version>/<release>/<arch>. `dkms status` says the same, slowly."""
    links = machine.find("/var/lib/dkms", f"nvidia*/kernel-{release}-{machine.arch}")
    versions = (re.search(r"/(\d{3,}(?:\.\d+)+)/", machine.real(link)) for link in links)
    return next((found[1] for found in versions if found), None)


def signature_is_trusted(machine: Machine, module: Module, log: str) -> bool | None:
    """For a module that is not loaded, under Secure Boot."""
    if module.path.endswith(".ko") and not _is_signed(machine, module.path):
        return False
    fields = _modinfo(machine, module.path)
    signer = fields.get("signer", "")
    if fields and not signer and not module.path.endswith(".ko"):
        return False
    if signer.startswith(_DISTRIBUTION_SIGNERS):
        return True
    enrolled = enrolled_keys(machine)
    listing = machine.tool("mokutil", "--list-enrolled")
    if signer and (enrolled or listing.status == 0):
        return signer.encode() in enrolled or signer in listing.text or signer in machine.text("/proc/keys")
    return False if re.search(r"module with unavailable key is rejected|unsigned module loading", log) else None


def enrolled_keys(machine: Machine) -> bytes:
    """The firmware's lists of trusted certificates, which hold each in DER. Empty if they cannot be read."""
    return b"".join(map(machine.data, machine.find("/sys/firmware/efi", *_ENROLLED_KEYS)))


def _is_signed(machine: Machine, path: str) -> bool:
    with suppress(OSError), machine.open(path) as handle:
        handle.seek(-len(_SIGNED), os.SEEK_END)
        return handle.read() == _SIGNED
    return False


def kernel_log(machine: Machine) -> str:
    output = machine.tool("dmesg")
    if output.status == 0:
        return output.text
    # Where dmesg is for root alone, the groups adm and wheel may still read the journal.
    output = machine.tool("journalctl", "--dmesg", "--quiet", "--no-pager", "--output=short-monotonic")
    if output.status == 0 and "kernel:" in output.text:
        return output.text
    machine.unreadable.append("the kernel log")
    return ""


def driver_messages(log: str) -> list[str]:
    """The last messages of and about the driver, less those that identify a card, a process or a build host."""
    messages: list[str] = []
    for prefix, words, kernels_own in re.findall(rf"(?m)^(.*?)(?:NVRM:(.*)|({_ABOUT_THE_MODULES}))", log):
        continues = words and messages and not prefix.strip() and (prefix or not messages[-1].endswith("."))
        messages.append(" ".join(f"{messages.pop() if continues else ''} {words or kernels_own}".split()))
    latest: dict[str, str] = {}
    for message in reversed(messages):
        if message and not _IDENTIFYING.search(message):
            # A missing module costs dozens of symbols, which would push all else out.
            family = _SYMBOL_FAMILY.match(message)
            latest.setdefault(family[0] if family else message, message)
    return list(latest.values())[:_MESSAGES][::-1]


def failed_builds(machine: Machine, version: str, built_for: Collection[str]) -> list[dict[str, Any]]:
    """DKMS leaves the log in the build folder only after a failure. Paths lose their folders, which can name people."""
    builds = []
    for path in machine.find("/var/lib/dkms", f"nvidia*/{version}/build/make.log"):
        kernel, errors = parse_make_log(machine.text(path))
        errors = [re.sub(r"[^\s'\"`\u2018\[=]*/", "", line) for line in errors if not re.search(r"\w@\w", line)]
        if errors and kernel not in built_for:
            builds.append(known(log=path, kernel=kernel, errors=errors))
    return builds
