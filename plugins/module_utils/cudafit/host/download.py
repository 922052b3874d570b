"""Downloads that are retried, resumed, and only ever seen whole and checked."""

from __future__ import annotations

import time
from collections.abc import Callable
from errno import ENOSPC
from http.client import HTTPException
from pathlib import Path
from typing import Any, TypeVar
from urllib.error import HTTPError, URLError
from urllib.parse import unquote, urlsplit

from ansible.module_utils.urls import ConnectionError as UrlConnectionError
from ansible.module_utils.urls import open_url

from ..base.findings import CudafitError, Finding
from ..base.paths import HostPath
from ..model.kit import incomplete
from . import kits
from .changes import Host
from .reader import file_digest

PAUSES = (1, 3, 8)
_T = TypeVar("_T")


def read(host: Host, url: str) -> bytes:
    """A small file that the caller checks in another way."""
    if host.settings.bundle:
        if (name := kits.vendor_path(url)) not in kits.load(host).files:
            raise incomplete(f"The bundle lacks {url}.")
        return host.data(host.settings.kit / name)
    host.progress(f"reading {url}")

    def once() -> bytes:
        with _open(host, url, {}) as response:
            return bytes(response.read(1 << 20))

    return _retried(host, url, once)


def fetch(host: Host, url: str, sha256: str) -> HostPath:
    """The file in the cache, where check mode leaves it missing. It gets its name only after its digest was right."""
    name = unquote(urlsplit(url).path).rsplit("/", 1)[-1]
    wanted = host.settings.checksums.get(name, sha256)
    path = host.settings.cache / wanted[:16] / name
    cached = host.locate(path)
    if not host.admit(None):
        return path
    # What a bundle never holds, such as Erlang, still comes from the network.
    if host.settings.bundle and (bundled := kits.load(host).path_of(wanted)):
        return host.settings.kit / bundled
    host.make_folder(path.parent)
    host.require_trusted(path, "use")
    if cached.exists() and file_digest(cached) == wanted:
        return path
    host.progress(f"downloading {name}")
    partial = cached.with_name(f"{name}.part")
    # The second round starts from nothing, in case a resumed part or the line was at fault.
    for _ in range(2):
        _retried(host, url, lambda: _continue(host, url, partial))
        found = file_digest(partial)
        if found == wanted:
            partial.replace(cached)
            return path
        partial.unlink()
    raise CudafitError(
        Finding(
            "checksum",
            f"{name} from {url} has SHA-256 {found}, not {wanted}. It was deleted, and never run or unpacked.",
            f"check the mirror or proxy. If you repacked the file yourself, list it in cudafit_checksums as {name}.",
        )
    )


def _continue(host: Host, url: str, partial: Path) -> None:
    have = partial.stat().st_size if partial.exists() else 0
    try:
        response = _open(host, url, {"Range": f"bytes={have}-"} if have else {})
    except HTTPError as error:
        if error.code == 416:
            return
        raise
    if response.status != 206:
        have = 0
    length = response.headers.get("Content-Length")
    total = have + int(length) if length else None
    with response, open(partial, "ab" if have else "wb") as handle:
        while chunk := response.read(1 << 20):
            have += handle.write(chunk)
            host.progress(f"downloading {partial.stem}: {have >> 20}{f' of {total >> 20}' if total else ''} MiB")
    if total and have < total:
        raise ConnectionError(f"the connection closed after {have} of {total} bytes")


def _open(host: Host, url: str, headers: dict[str, str]) -> Any:
    login: dict[str, Any] = {}
    settings = host.settings
    if settings.mirror_login and url.startswith(f"{settings.mirror}/"):
        user, password = settings.mirror_login
        login = {"url_username": user, "url_password": password, "force_basic_auth": True}
    return open_url(url, headers=headers, timeout=60, decompress=False, unredirected_headers=["Authorization"], **login)


def _retried(host: Host, url: str, once: Callable[[], _T]) -> _T:
    pauses = list(PAUSES)
    while True:
        try:
            return once()
        except (OSError, HTTPException, UrlConnectionError) as error:
            # An error that names a file, or that a write gave, is the disk's and not the network's.
            if (
                isinstance(error, OSError)
                and not isinstance(error, URLError)
                and (error.filename or error.errno == ENOSPC)
            ):
                raise
            final = isinstance(error, HTTPError) and error.code < 500 and error.code not in (408, 429)
            if final or not pauses:
                fix = "check the host's network, cudafit_proxy and cudafit_mirror, then run again; downloads resume."
                raise CudafitError(Finding("download-failed", f"Could not download {url}: {error}.", fix)) from error
            host.progress(f"retrying {url}: {error}")
            time.sleep(pauses.pop(0))
