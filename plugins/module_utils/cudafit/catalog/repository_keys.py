"""The key that signs each of NVIDIA's CUDA repositories.

NVIDIA does not change the key of an existing repository, and gives a new distribution a new one.
"""

from __future__ import annotations

from typing import NamedTuple

from .families import Family


class Key(NamedTuple):
    file: str
    fingerprint: str
    # Where the fingerprint is not published: the file's SHA-256, without its line that starts with "Version".
    file_digest: str = ""


_OWN_KEYS = {
    "ubuntu2604": Key("60DF8A40.pub", "14BAFBC7562AD710CA04E69905FBB6DA60DF8A40"),
    "debian13": Key("8793F200.pub", "02182E60104FCDC26EAE1B8597A5D4CB8793F200"),
    # As the recipes of NVIDIA's containers check it.
    "rhel10": Key("CDF6BA43.pub", "", "afbea87d3b979b3788ef34223aeeb323ade481128e2c133723ae99b8a51368bb"),
}


def key_of(repository: str | None, family: Family) -> Key:
    return _OWN_KEYS.get(repository or "", Key(family.key_file, family.key_fingerprint))
