"""The driver's part of Debian's archive. apt would take minutes to read the whole index under emulation."""

import os
import re

from .. import fetch
from ..mirror import debs, keys
from . import image

_COMPONENTS = ("main", "contrib", "non-free", "non-free-firmware")
_RELEASE = {"Origin": "Debian", "Label": "Debian", "Suite": "bookworm", "Codename": "bookworm"}


def section():
    """A section of the mirror with Debian's own package files, under an index that the testbed signs."""
    packages = image.driver() / "packages"
    key = (packages, keys.folder(), fetch.source_digest("vm/archive.py"))
    return fetch.cached("vm", key, lambda root: _write(root / "debian", packages))


def _write(archive, packages):
    for component in _COMPONENTS:
        (archive / "pool" / component).mkdir(parents=True)
    for package in packages.glob("*.deb"):
        component = fetch.run("dpkg-deb", "--field", package, "Section").rpartition("/")[0] or "main"
        # In the name of a download, apt writes an epoch as the archive does not.
        os.link(package, archive / "pool" / component / re.sub(r"_\d+%3a", "_", package.name))
    indexes = {f"{component}/binary-amd64/Packages": _index(archive, component).encode() for component in _COMPONENTS}
    fields = {**_RELEASE, "Architectures": "amd64", "Components": " ".join(_COMPONENTS)}
    debs.release(archive / "dists/bookworm", indexes, "distribution", fields)


def _index(archive, component):
    only_sha256 = ("--no-md5", "--no-sha1", "--no-sha512")
    return fetch.run("apt-ftparchive", *only_sha256, "packages", f"pool/{component}", cwd=archive)
