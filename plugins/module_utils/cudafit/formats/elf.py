"""Just enough ELF to read one section of a large file without loading or running it."""

from __future__ import annotations

import struct
from contextlib import suppress
from typing import BinaryIO

_ELF_32 = b"\x7fELF\x01"
_ELF_64 = b"\x7fELF\x02\x01"
_MOST_BYTES = 16 << 20


def is_32_bit(handle: BinaryIO) -> bool:
    return handle.read(len(_ELF_32)) == _ELF_32


def section(handle: BinaryIO, name: str) -> bytes:
    """Empty if the file has no such section, or is no 64-bit ELF file."""

    def read(offset: int, size: int) -> bytes:
        handle.seek(offset)
        return handle.read(min(size, _MOST_BYTES))

    with suppress(ValueError, OverflowError, IndexError, struct.error):
        header = read(0, 64)
        if header.startswith(_ELF_64):
            table, count, names_index = struct.unpack("<40xQ12xHH", header)
            sections = list(struct.iter_unpack("<I20xQQ24x", read(table, count * 64)))
            names = read(*sections[names_index][1:])
            for name_offset, offset, size in sections:
                if names.startswith(f"{name}\0".encode(), name_offset):
                    return read(offset, size)
    return b""
