"""NVIDIA's package repositories, and the one key that may sign each."""

from __future__ import annotations

from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from ..base.findings import CudafitError, Finding
from ..install import download
from ..install.step import Step
from ..formats import openpgp

_DEB_KEY = ("3bf863cc.pub", "EB693B3035CD5710E231E123A4B469963BF863CC")
_RPM_KEY = ("D42D0685.pub", "610C7B14E068A878070DA4E99CD0A493D42D0685")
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

    def named_by(self, uri: str) -> bool:
        # NVIDIA's own entries leave the architecture to the package manager.
        folder, arch = self.path.rsplit("/", 1)
        return uri.rstrip("/").endswith(tuple(f"{folder}/{last}" for last in (arch, "$(ARCH)", "$basearch")))


def cuda_repository(step: Step, name: str | None = None) -> Repository:
    platform = step.plan["platform"]
    name, arch = name or platform["repository"], platform["arch"]
    key_file, fingerprint = _DEB_KEY if platform["manager"] == "apt" else _RPM_KEY
    path = f"/compute/cuda/repos/{name}/{arch}"
    url = step.settings.mirrored(f"https://developer.download.nvidia.com{path}/")
    list_name = f"cuda-{name}-{arch}" if platform["manager"] == "apt" else f"cuda-{name}"
    fingerprint = step.settings.signing_keys.get(name, fingerprint).upper()
    borrowed = name != platform["repository"]
    return Repository(
        name, url, url + key_file, fingerprint, list_name, "cuda-archive-keyring", path, borrowed=borrowed
    )


def container_repository(step: Step) -> Repository:
    platform, name = step.plan["platform"], "libnvidia-container"
    deb, rpm = ("amd64", "x86_64") if platform["arch"] == "x86_64" else ("arm64", "aarch64")
    path = f"/{name}/stable/deb/{deb}" if platform["manager"] == "apt" else f"/{name}/stable/rpm/{rpm}"
    site = step.settings.mirrored("https://nvidia.github.io")
    fingerprint = step.settings.signing_keys.get(name, _CONTAINER_KEY).upper()
    title = "nvidia-container-toolkit"
    key_url = f"{site}/{name}/gpgkey"
    return Repository(name, f"{site}{path}/", key_url, fingerprint, title, f"{title}-keyring", path, signs_index=True)


def signing_key(step: Step, repository: Repository, stored: Path) -> bytes:
    """The expected key alone, whatever else the file holds. A good copy at `stored` saves the download."""
    with suppress(OSError, ValueError, KeyError):
        return openpgp.keys(stored.read_bytes())[repository.fingerprint]
    try:
        found = openpgp.keys(download.read(step, repository.key_url))
        problem = f"holds {', '.join(found) or 'no key'}"
    except ValueError as error:
        found, problem = {}, f"cannot be read ({error})"
    if repository.fingerprint in found:
        return found[repository.fingerprint]
    raise CudafitError(
        Finding(
            "signing-key",
            f"{repository.key_url} {problem}, but the repository's key is {repository.fingerprint}.",
            "check the mirror or proxy. If you re-signed the repository yourself, give your key's full fingerprint "
            f"in cudafit_signing_keys as {repository.name}.",
        )
    )
