"""Fingerprints of OpenPGP public keys (RFC 4880). Minimal hosts have no gpg, and check mode cannot install it."""

from __future__ import annotations

import base64
import hashlib
import re
from collections.abc import Iterator

_PRIMARY_KEY = 6
_BLOCK = re.compile(rb"-----BEGIN PGP PUBLIC KEY BLOCK-----(.*?)-----END PGP PUBLIC KEY BLOCK-----", re.DOTALL)


def dearmor(data: bytes) -> bytes:
    blocks = _BLOCK.findall(data)
    if not blocks:
        return data
    return b"".join(
        base64.b64decode(b"".join(line for line in block.splitlines() if b":" not in line and line[:1] != b"="))
        for block in blocks
    )


def armor(packets: bytes) -> str:
    crc = 0xB704CE
    for byte in packets:
        crc ^= byte << 16
        for _ in range(8):
            crc = (crc << 1) ^ (0x1864CFB if crc & 0x800000 else 0)
    body = "\n".join(re.findall(".{1,64}", base64.b64encode(packets).decode()))
    check = base64.b64encode(crc.to_bytes(3, "big")).decode()
    return f"-----BEGIN PGP PUBLIC KEY BLOCK-----\n\n{body}\n={check}\n-----END PGP PUBLIC KEY BLOCK-----\n"


def keys(data: bytes) -> dict[str, bytes]:
    """Each primary key's packets by its fingerprint. Raises ValueError for anything but a list of keys."""
    found: dict[str, bytes] = {}
    fingerprint = ""
    for tag, body, packet in _packets(dearmor(data)):
        if tag == _PRIMARY_KEY:
            fingerprint = hashlib.sha1(b"\x99" + len(body).to_bytes(2, "big") + body).hexdigest().upper()
        if not fingerprint:
            raise ValueError("it does not start with a public key")
        found[fingerprint] = found.get(fingerprint, b"") + packet
    return found


def _packets(data: bytes) -> Iterator[tuple[int, bytes, bytes]]:
    while data:
        if len(data) < 3 or not data[0] & 0x80:
            raise ValueError("it is not an OpenPGP key")
        if not data[0] & 0x40:
            tag, start = data[0] >> 2 & 15, 1 + (1 << (data[0] & 3))
            length = int.from_bytes(data[1:start], "big")
        elif data[1] < 192:
            tag, start, length = data[0] & 63, 2, data[1]
        elif data[1] < 224:
            tag, start, length = data[0] & 63, 3, ((data[1] - 192) << 8) + data[2] + 192
        else:
            tag, start, length = data[0] & 63, 6, int.from_bytes(data[2:6], "big")
        end = start + length
        if end > len(data) or length > 0xFFFF:
            raise ValueError("it is cut off")
        yield tag, data[start:end], data[:end]
        data = data[end:]
