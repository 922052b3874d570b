"""The NVIDIA packages that dpkg or rpm has installed."""

from __future__ import annotations

import re
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from ..base.version import Version
from ..host.machine import Machine

_WORDS = ("nvidia", "cuda", "cudnn", "nccl", "nvshmem")
_FILES_PRESENT = re.compile(r" (installed|unpacked|half-configured|triggers-\w+)$")


@dataclass(frozen=True)
class Package:
    name: str
    version: str
    maker: str

    @property
    def upstream(self) -> str:
        return str(Version.leading(self.version) or "")


class InstalledPackages:
    def __init__(self, machine: Machine, system: Mapping[str, Any]) -> None:
        self._packages = parse_dpkg_status(machine.text("/var/lib/dpkg/status"))
        if not {system.get("id"), *system["like"]} & {"debian", "ubuntu"}:
            self._packages += _ask_rpm(machine)

    def named(self, pattern: str) -> list[Package]:
        return [package for package in self._packages if re.fullmatch(pattern, package.name)]


def parse_dpkg_status(text: str) -> list[Package]:
    packages = []
    wanted = re.compile(rf"Package: \S*({'|'.join(_WORDS)})")
    for stanza in filter(wanted.match, text.split("\n\n")):
        fields = dict(re.findall(r"(?m)^(\w+): (.*)$", stanza))
        # A transitional package keeps the old version, and holds nothing.
        if _FILES_PRESENT.search(fields.get("Status", "")) and "ransitional" not in fields.get("Description", ""):
            packages.append(Package(fields["Package"], fields.get("Version", ""), fields.get("Maintainer", "")))
    return packages


def _ask_rpm(machine: Machine) -> list[Package]:
    query = ["-qa", "--nodigest", "--nosignature", "--queryformat", r"%{NAME}\t%{VERSION}-%{RELEASE}\t%{VENDOR}\n"]
    output = machine.tool("rpm", *query, *(f"*{word}*" for word in _WORDS))
    if output.timed_out:
        machine.unreadable.append("the rpm database")
    return [Package(*fields) for fields in re.findall(r"(?m)^(\S+)\t(\S+)\t(.*)$", output.text)]
