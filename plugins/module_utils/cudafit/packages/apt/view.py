"""The sources and keys that apt needs for cudafit: first in a private view, then on the host."""

from __future__ import annotations

import re
from collections.abc import Iterable
from contextlib import suppress

from ...base.paths import APT_LOGIN, APT_PRIORITY, HostPath
from ...formats import apt_sources, openpgp
from ...formats.apt_sources import Source
from ...host import download, owned, records
from ...host.changes import Host
from ...probe.apt import RETIRED_KEY, read_apt
from ..repository import GROUP, Repository, container_repository, signing_key
from .components import Components

ETC = HostPath("/etc/apt")
_CUDA_REPOSITORIES = "/compute/cuda/repos/"
_RETIRED_REPOSITORY = "/compute/machine-learning/repos/"
# Below the distribution's 500, so that adding the repository upgrades nothing, such as dkms, that came from there.
PRIORITY = "Package: *\nPin: release l=NVIDIA CUDA\nPin-Priority: 100\n"


class View:
    def __init__(self, host: Host, repository: Repository | None, folder: HostPath) -> None:
        self.host = host
        self.repository = repository if host.settings.add_repositories else None
        self.folder = folder
        self.key = b""
        problems = (read_apt(host.machine) or {}).get("problems", [])
        found = (re.search(f"{_CUDA_REPOSITORIES}.*", problem["uri"]) for problem in problems)
        self._faulty_paths = tuple(path.group() for path in found if path and self.repository)
        self.host_lists = {
            path: host.text(path)
            for path in (ETC / "sources.list", *host.children(ETC / "sources.list.d"))
            if path.suffix in (".list", ".sources") and host.is_file(path)
        }
        self.components = Components(host, self.host_lists)
        self._outdated = self._behind_the_mirror()

    @property
    def faulty(self) -> bool:
        """Whether the host's entries need `copy_to_host`, even if nothing is to be installed."""
        return bool(self._faulty_paths or self._outdated)

    def build(self) -> list[str]:
        """Write the view, and return the options that make apt use it."""
        sources, preferences = self.folder / "sources", self.folder / "preferences"
        self.host.make_folder(sources)
        for number, (path, text) in enumerate(self.host_lists.items()):
            if self.host.settings.add_repositories:
                # A release's packages come from one NVIDIA repository, never from another distribution's as well.
                text = apt_sources.without(path.name, text, lambda s: _CUDA_REPOSITORIES in s.uri or self._clashes(s))
            self.host.write(sources / f"{number:03}{path.suffix}", text, 0o600)
        for repository in self._outdated:
            # A mistyped password must not replace one that works.
            download.read(self.host, repository.key_url)
        if self.repository:
            self.key = signing_key(self.host, self.repository, _keyring(self.repository))
            self.host.write(self.folder / "key.gpg", self.key)
            self.host.write(sources / "nvidia.list", Source(self.repository.url, "/", f"{self.folder}/key.gpg").line())
        self._backdate()
        self.host.write(preferences, PRIORITY)
        logins = self.host.text(ETC / "auth.conf") if self.host.is_readable(ETC / "auth.conf") else ""
        self.host.write(self.folder / "auth.conf", self._login() + logins, 0o600)
        settings = {"sourcelist": "/dev/null", "sourceparts": sources, "netrc": self.folder / "auth.conf"}
        options = [f"-oDir::Etc::{key}={value}" for key, value in settings.items()]
        return (
            options if self.host.exists(ETC / "preferences") else [*options, f"-oDir::Etc::preferences={preferences}"]
        )

    def add_components(self, targets: Iterable[tuple[str, str, str, str]]) -> bool:
        """Enable the parts of the distribution's own archive that hold drivers, wherever that archive is."""
        if not self.host.settings.add_repositories:
            return False
        added = self.components.add(targets, self.folder / "sources")
        self._backdate()
        return added

    def _backdate(self) -> None:
        """apt drops a cache that is older than a source list, before it even compares the indexes."""
        for path in self.host.children(self.folder / "sources"):
            self.host.set_time(path, 0)

    def copy_to_host(self) -> None:
        host, repository = self.host, self.repository
        self.components.copy_to_host()
        if not repository or repository.borrowed:
            return
        ours = _list(repository)
        for path, text in self.host_lists.items():
            if path != ours:
                repaired = apt_sources.without(path.name, text, self._clashes)
                if repaired != text:
                    owned.write(host, GROUP, path, repaired, host.mode(path))
        self._drop_retired_key()
        owned.write(host, GROUP, _keyring(repository), self.key)
        for one in dict.fromkeys([repository, *self._outdated]):
            owned.write(host, GROUP, _list(one), Source(one.url, "/", str(_keyring(one))).line())
        owned.write(host, GROUP, APT_PRIORITY, PRIORITY)
        if self._login():
            owned.write(host, GROUP, APT_LOGIN, self._login(), 0o600)
        elif host.settings.mirror and host.exists(APT_LOGIN):
            owned.remove(host, GROUP, APT_LOGIN)

    def _behind_the_mirror(self) -> list[Repository]:
        """cudafit's entries that name another mirror or login than this run's. A run with no mirror leaves them."""
        host = self.host
        if not host.settings.mirror or not self.repository or self.repository.borrowed:
            return []
        ours = records.load(host).files.get(GROUP, {})
        readable = host.is_readable(APT_LOGIN) or not host.exists(APT_LOGIN)
        new_login = readable and host.text(APT_LOGIN) != self._login()
        entries = {it: _list(it) for it in (self.repository, container_repository(host)) if str(_list(it)) in ours}
        return [
            repository
            for repository, path in entries.items()
            for source in apt_sources.sources(path.name, host.text(path))[:1]
            if new_login or source.uri != repository.url
        ]

    def _clashes(self, source: Source) -> bool:
        ours = self.repository is not None and self.repository.named_by(source.uri)
        return ours or _RETIRED_REPOSITORY in source.uri or source.uri.rstrip("/").endswith(self._faulty_paths)

    def _drop_retired_key(self) -> None:
        """apt trusts these keyrings for every source. NVIDIA's old local repositories still need the key."""
        if any("/var/cuda-repo" in text or "-local-repo-" in text for text in self.host_lists.values()):
            return
        for path in (ETC / "trusted.gpg", *self.host.children(ETC / "trusted.gpg.d")):
            with suppress(IsADirectoryError, ValueError):
                keys = list(openpgp.keys(self.host.data(path)).values())
                rest = b"".join(key for key in keys if RETIRED_KEY not in key)
                if keys and not rest:
                    owned.remove(self.host, GROUP, path)
                elif len(rest) < sum(map(len, keys)):
                    owned.write(self.host, GROUP, path, openpgp.armor(rest) if path.suffix == ".asc" else rest)

    def _login(self) -> str:
        settings = self.host.settings
        if not settings.mirror_login:
            return ""
        user, password = settings.mirror_login
        return f"machine {settings.mirror} login {user} password {password}\n"


def _list(repository: Repository) -> HostPath:
    return ETC / "sources.list.d" / f"{repository.list_name}.list"


def _keyring(repository: Repository) -> HostPath:
    return HostPath(f"/usr/share/keyrings/{repository.keyring_name}.gpg")
