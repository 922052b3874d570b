"""The versions of gcc and g++: the system's, and the one that built a kernel."""

from __future__ import annotations

import os
import re

from ..host.machine import Machine
from ..host.process import User


def gcc_version(text: str) -> str | None:
    """From `gcc --version`, /proc/version or a kernel's configuration. None for clang."""
    found = re.search(r"(?:gcc|g\+\+|\bcc|c\+\+)[\w.-]* (?:version |\([^)]*\) )(\d+\.\d+(?:\.\d+)?)", text)
    return found[1] if found else None


def version_of(machine: Machine, path: str, user: User | None = None) -> str | None:
    return gcc_version(machine.run([path, "--version"], user=user).text)


def default_compiler(machine: Machine) -> dict[str, str | None]:
    path = machine.which("cc") or machine.which("gcc")
    version = version_of(machine, path) if path else None
    return {} if path and not version else {"compiler": version}


def host_compilers(machine: Machine) -> dict[str, str]:
    patterns = ("g++", "g++-[0-9]*", "gcc[0-9]*-g++")
    paths = machine.find("/usr/bin", *patterns) + machine.find("/usr/local/bin", *patterns)
    versions = {os.path.basename(path): version_of(machine, path) for path in paths}
    return {name: version for name, version in versions.items() if version}
