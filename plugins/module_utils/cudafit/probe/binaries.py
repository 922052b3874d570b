"""What the host's libraries and modules say about themselves. A file that cannot be read says nothing."""

from __future__ import annotations

from contextlib import suppress

from ..formats import elf
from ..host.machine import Machine


def is_32_bit(machine: Machine, path: str) -> bool:
    with suppress(OSError), machine.open(path) as handle:
        return elf.is_32_bit(handle)
    return False


def section(machine: Machine, path: str, name: str) -> bytes:
    with suppress(OSError), machine.open(path) as handle:
        return elf.section(handle, name)
    return b""
