"""NVIDIA's package repositories, and the one key that may sign each."""

from __future__ import annotations

import hashlib
import re
from contextlib import suppress
from dataclasses import dataclass

from ..base.findings import CudafitError, Finding
from ..base.paths import HostPath
from ..catalog.repository_keys import key_of
from ..formats import openpgp
from ..host import download
from ..host.changes import Host
from ..model.plan import lacking

# Of the files that add repositories to a host.
GROUP = "repository"
_CONTAINER_KEY = "C95B321B61E88C1809C4F759DDCAE044F796ECB0"


@dataclass(frozen=True)
class Repository:
    name: str  # as cudafit_signing_keys spells it
    url: str
    key_url: str
    fingerprint: str
    # The list and keyring have the names that NVIDIA's own instructions give them. Otherwise following those
    # instructions later would add a second entry with another key, which stops all of apt.
    list_name: str
    keyring_name: str
    path: str  # how every entry for this repository ends, whichever host or mirror it names
    signs_index: bool = False  # to dnf: the index is signed, and the packages are not
    borrowed: bool = False  # another platform's, which never becomes one of the host's sources
    key_digest: str = ""  # of the key's file, where `fingerprint` is empty
    streams: bool = True  # to dnf: it may hide packages in module streams

    def named_by(self, uri: str) -> bool:
        # NVIDIA's own entries leave the architecture to the package manager.
        folder, arch = self.path.rsplit("/", 1)
        return uri.rstrip("/").endswith(tuple(f"{folder}/{last}" for last in (arch, "$(ARCH)", "$basearch")))


def cuda_repository(host: Host, name: str | None = None) -> Repository:
    platform, family = host.platform, host.platform.family
    name = name or platform.repository or lacking("repository of NVIDIA's")
    path = f"/compute/cuda/repos/{name}/{platform.arch}"
    url = host.settings.mirrored(f"https://developer.download.nvidia.com{path}/")
    list_name = f"cuda-{name}-{platform.arch}" if family.manager == "apt" else f"cuda-{name}"
    key = key_of(name, family)
    fingerprint = host.settings.signing_keys.get(name, key.fingerprint).upper()
    # On WSL2, the usual keyring may hold the other key of the Ubuntu release's own repository.
    keyring = "cuda-archive-keyring" if key == key_of(platform.id, family) else f"cuda-{name}-keyring"
    borrowed = name != platform.repository
    return Repository(
        name, url, url + key.file, fingerprint, list_name, keyring, path, borrowed=borrowed, key_digest=key.file_digest
    )


def container_repository(host: Host) -> Repository:
    platform, name = host.platform, "libnvidia-container"
    deb, rpm = ("amd64", "x86_64") if platform.arch == "x86_64" else ("arm64", "aarch64")
    path = f"/{name}/stable/deb/{deb}" if platform.manager == "apt" else f"/{name}/stable/rpm/{rpm}"
    site = host.settings.mirrored("https://nvidia.github.io")
    fingerprint = host.settings.signing_keys.get(name, _CONTAINER_KEY).upper()
    title = "nvidia-container-toolkit"
    key_url = f"{site}/{name}/gpgkey"
    return Repository(name, f"{site}{path}/", key_url, fingerprint, title, f"{title}-keyring", path, signs_index=True)


def signing_key(host: Host, repository: Repository, stored: HostPath) -> bytes:
    """The expected key alone, whatever else the file holds. A good copy at `stored` saves the download."""
    with suppress(OSError, ValueError, KeyError):
        return openpgp.keys(host.data(stored))[repository.fingerprint]
    try:
        found = openpgp.keys(download.read(host, repository.key_url))
        problem = f"holds {', '.join(found) or 'no key'}"
    except ValueError as error:
        found, problem = {}, f"cannot be read ({error})"
    if repository.fingerprint in found:
        return found[repository.fingerprint]
    raise _wrong_key(repository, f"{problem}, but the repository's key is {repository.fingerprint}")


def armored_key(host: Host, repository: Repository, stored: HostPath) -> bytes:
    """For rpm. A file that is known by its digest stays as it is, so that the copy at `stored` can be checked too."""
    if repository.fingerprint:
        return openpgp.armor(signing_key(host, repository, stored)).encode()
    with suppress(OSError):
        if hashlib.sha256(copy := host.data(stored)).hexdigest() == repository.key_digest:
            return copy
    data = re.sub(rb"(?m)^Version.*\n", b"", download.read(host, repository.key_url))
    if (found := hashlib.sha256(data).hexdigest()) != repository.key_digest:
        raise _wrong_key(repository, f"has SHA-256 {found}, but the repository's key has {repository.key_digest}")
    return data


def _wrong_key(repository: Repository, problem: str) -> CudafitError:
    return CudafitError(
        Finding(
            "signing-key",
            f"{repository.key_url} {problem}.",
            "check the mirror or proxy. If you re-signed the repository yourself, give your key's full fingerprint "
            f"in cudafit_signing_keys as {repository.name}.",
        )
    )
