"""Faults in apt's entries for NVIDIA's repositories that stop `apt-get update`."""

from __future__ import annotations

import re
from contextlib import suppress
from typing import Any

from ..catalog import lookup
from ..catalog.platforms import REFUSED_REPOSITORIES
from ..formats.apt_sources import Source, sources
from ..formats.openpgp import dearmor
from ..host.machine import Machine
from .system import operating_system

# A key's signatures on itself carry its id, in every format of keyring.
RETIRED_KEY = bytes.fromhex("F60F4B3D7FA2AF80")
_CURRENT_KEY = bytes.fromhex("A4B469963BF863CC")


def read_apt(machine: Machine) -> dict[str, Any] | None:
    if not machine.exists("/etc/apt"):
        return None
    entries: dict[tuple[str, str], list[tuple[str, Source]]] = {}
    for path in machine.find("/etc/apt", "sources.list", "sources.list.d/*.list", "sources.list.d/*.sources"):
        for source in sources(path, machine.text(path)):
            if re.search(r"/compute/cuda/repos/|nvidia", source.uri):
                # apt takes http and https for the same source.
                address = re.sub(r"^\w+:/+([^/]*@)?", "", source.uri).rstrip("/")
                entries.setdefault((address, source.suite), []).append((path, source))
    problems, refused = [], _refused_repositories(machine)
    for (address, _), found in entries.items():
        problem = {"uri": _public(address), "files": sorted({path for path, _ in found})}
        if len({source.signed_by for _, source in found}) > 1:
            problems.append({"kind": "signed-by-conflict", **problem})
        if any(f"/compute/cuda/repos/{name}/" in address for name in refused):
            problems.append({"kind": "earlier-release", **problem})
        elif "/compute/cuda/repos/" in address and all(_only_retired_key(machine, source) for _, source in found):
            problems.append({"kind": "retired-key", **problem})
    return {"problems": problems}


def _refused_repositories(machine: Machine) -> tuple[str, ...]:
    system = operating_system(machine)
    platform = lookup.platform(system.get("id"), system.get("version"))
    return REFUSED_REPOSITORIES.get(platform.id, ()) if platform else ()


def _only_retired_key(machine: Machine, source: Source) -> bool:
    paths = (
        source.signed_by.split(",") if source.signed_by else machine.find("/etc/apt", "trusted.gpg", "trusted.gpg.d/*")
    )
    keys = b""
    for path in paths:
        with suppress(ValueError):
            keys += dearmor(machine.data(path))
    return RETIRED_KEY in keys and _CURRENT_KEY not in keys


def _public(address: str) -> str:
    """A mirror's address may hold a host name or a token, so only the part that is NVIDIA's is kept."""
    host = address.partition("/")[0]
    if re.fullmatch(r"[\w.]+\.nvidia\.(com|cn)|nvidia\.github\.io", host):
        return f"https://{address.partition('?')[0]}"
    repository = re.search(r"/compute/cuda/repos/[\w-]+/\w+", address)
    return f"<mirror>{repository[0] if repository else ''}"
