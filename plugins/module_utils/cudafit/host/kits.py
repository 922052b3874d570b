"""The host's part of a bundle, which lies in a folder of root's while a run needs it."""

from __future__ import annotations

import json
import posixpath
from collections.abc import Mapping
from urllib.parse import unquote, urlsplit

from ..base.paths import HostPath
from ..model.kit import Kit, KitFile, damaged, incomplete, read_kit
from .changes import Host
from .reader import file_digest

_MANIFEST = "kit.json"
WHEELS = "wheels"


def load(host: Host) -> Kit:
    """It is written last, so that it vouches for every file."""
    path = host.settings.kit / _MANIFEST
    host.check_cache(host.settings.kit)
    if not host.exists(path):
        raise incomplete("This step needs the bundle, and the plan did not foresee that.")
    return read_kit(host.text(path), str(path))


def save(host: Host, kit: Kit) -> None:
    host.write(host.settings.kit / _MANIFEST, json.dumps(kit.as_dict()))


def vendor_path(url: str) -> str:
    return f"vendor/{unquote(urlsplit(url).path).rpartition('/')[2]}"


def path_in_kit(host: Host, url: str) -> str | None:
    """Of a file: address. Amazon Linux's indexes have .. in theirs."""
    path = HostPath(posixpath.normpath(unquote(url.removeprefix("file:").removeprefix("//"))))
    return str(path.relative_to(host.settings.kit)) if path.is_relative_to(host.settings.kit) else None


def move_in(host: Host, source: HostPath, name: str) -> None:
    host.make_folder((host.settings.kit / name).parent)
    host.move(source, host.settings.kit / name)


def describe(host: Host, path: HostPath) -> KitFile:
    file = host.locate(path)
    return KitFile(file_digest(file), file.stat().st_size)


def contents(host: Host) -> dict[str, HostPath]:
    folder = host.settings.kit
    found = {str(path.relative_to(folder)): path for path in host.glob(folder, "**/*") if not host.is_folder(path)}
    return {name: path for name, path in found.items() if name != _MANIFEST}


def lacking(host: Host, kit: Kit) -> list[str]:
    """The files that have yet to be brought. What an earlier run left is kept only if it is right."""
    host.remove(host.settings.kit / _MANIFEST)
    there = contents(host)
    for name in [name for name, path in there.items() if describe(host, path) != kit.files.get(name)]:
        host.remove(there.pop(name))
    if missing := [name for name in kit.files if name not in there]:
        # They may be those of another kit, at the same addresses.
        host.remove(host.settings.cache / "indexes")
    else:
        save(host, kit)
    return missing


def take(host: Host, kit: Kit, arrived: Mapping[str, str]) -> None:
    """The login user can write to what has `arrived`, so it is the copy that is checked."""
    for name, source in arrived.items():
        path = host.settings.kit / name
        with host.open(HostPath(source)) as stream:
            host.write_stream(path, stream)
        if describe(host, path) != kit.files[name]:
            host.remove(path)
            raise damaged(f"{kit.files[name].stored_as(name)} in the bundle does not have the SHA-256 that it had.")
    if contents(host).keys() == kit.files.keys():
        save(host, kit)


def discard(host: Host) -> None:
    host.remove(host.settings.kit)
