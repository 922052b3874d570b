"""The host's .repo files, and which of their repositories stand for one of NVIDIA's."""

from __future__ import annotations

import configparser
import re
from typing import NamedTuple

from ...base.findings import CudafitError
from ...base.paths import CLAIM, HostPath
from ...host import download, owned
from ...host.changes import Host
from ..repository import GROUP, Repository

FOLDER = HostPath("/etc/yum.repos.d")
KEYS = HostPath("/etc/pki/rpm-gpg")
# AWS's copy of NVIDIA's packages, under the same names. The package nvidia-release enables it.
AMAZONS = "amazonlinux-nvidia"
_NO_DRIVER = "excludepkgs=nvidia-*,libnvidia-*,kmod-nvidia*,cuda-drivers*,dnf-plugin-nvidia,xorg-x11-nvidia\n"


class Entry(NamedTuple):
    name: str
    urls: list[str]
    enabled: bool
    keys: str


def entries(text: str) -> list[Entry]:
    parser = configparser.ConfigParser(interpolation=None, strict=False, allow_no_value=True)
    try:
        parser.read_string(text)
    except configparser.Error:
        return []  # The package manager words what is wrong with the file.
    found = []
    for name in parser.sections():
        urls, enabled = parser[name].get("baseurl") or "", parser[name].get("enabled") or "1"
        is_on, keys = enabled.lower() not in ("0", "no", "false", "off"), (parser[name].get("gpgkey") or "").split()
        found.append(Entry(name, urls.replace(",", " ").split(), is_on, " ".join(keys)))
    return found


def of_host(host: Host) -> list[Entry]:
    return [entry for path in host.glob(FOLDER, "*.repo") for entry in entries(host.text(path))]


def has_cuda_repository(text: str) -> bool:
    """AWS's own repository names NVIDIA's server too, but only for the key."""
    return any("/compute/cuda/repos/" in url for entry in entries(text) for url in entry.urls)


def standing_for(host: Host, repository: Repository) -> list[str]:
    """The host's enabled repositories that hold the packages of this one."""
    return [
        entry.name
        for entry in of_host(host)
        if entry.enabled
        if entry.name == AMAZONS
        or entry.name.startswith(repository.list_name)
        or any(map(repository.named_by, entry.urls))
    ]


def amazons_must_serve(host: Host, repository: Repository, indexes: HostPath) -> bool:
    """Whether the host has AWS's repository, and cannot reach this one."""
    if AMAZONS not in standing_for(host, repository):
        return False
    # Finding out can take minutes, and all steps of a run have to read the index that it was planned with.
    verdict, run = indexes / f"{repository.list_name}.unreachable", host.text(CLAIM)
    if run and host.text(verdict) == run:
        return True
    try:
        download.read(host, f"{repository.url}repodata/repomd.xml")
    except CudafitError:
        host.write(verdict, run)
        return True
    return False


def following_the_mirror(host: Host, repository: Repository, text: str) -> str:
    """cudafit's entry with this run's address and login, and with whatever else the user has changed in it."""

    def edited(section: re.Match[str]) -> str:
        rest = re.sub(r"(?m)^(username|password) *=.*\n?", "", section[0])
        rest = re.sub(r"(?m)^baseurl *=.*", lambda _: f"baseurl={repository.url}", rest)
        same = f"\nbaseurl={repository.url}\n" in section[0] and ("\nusername=" in section[0]) == bool(login(host))
        return section[0] if same and login(host) in section[0] else f"{rest.rstrip()}\n{login(host)}"

    return re.sub(rf"(?ms)^\[{re.escape(repository.list_name)}\].*?(?=^\[|\Z)", edited, text)


def login(host: Host) -> str:
    user, password = host.settings.mirror_login or ("", "")
    return f"username={user}\npassword={password}\n" if user else ""


def key_path(repository: Repository) -> HostPath:
    return KEYS / f"{repository.keyring_name}.asc"


def add(host: Host, repository: Repository, key: bytes, *, without_driver: bool = False) -> None:
    owned.write(host, GROUP, key_path(repository), key)
    text = definition(host, repository, key_path(repository)) + _NO_DRIVER * without_driver
    owned.write(host, GROUP, FOLDER / f"{repository.list_name}.repo", text, 0o600 if login(host) else 0o644)


def definition(host: Host, repository: Repository, key: HostPath) -> str:
    checks = "gpgcheck=0\nrepo_gpgcheck=1" if repository.signs_index else "gpgcheck=1"
    # Without module_hotfixes, every driver outside the default stream is hidden. The locks hold the branch.
    hotfixes = "module_hotfixes=1\n" * repository.streams
    return (
        f"[{repository.list_name}]\nname={repository.list_name}\nbaseurl={repository.url}\nenabled=1\n{checks}\n"
        f"gpgkey=file://{key}\n{hotfixes}skip_if_unavailable=0\n{login(host)}"
    )
