"""The sources and keys that apt needs for cudafit: first in a private view, then on the host."""

from __future__ import annotations

import os
import re
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from ..install import files
from ..install.step import Step
from ..probe.apt import RETIRED_KEY, read_apt
from ..host.machine import Machine
from ..formats import apt_sources, openpgp
from ..formats.apt_sources import Source
from .repository import Repository, signing_key

ETC = Path("/etc/apt")
GROUP = "repository"
_COMPONENTS_LIST = "cudafit-components.list"
_NEEDED_COMPONENTS = {"Debian": ("contrib", "non-free", "non-free-firmware"), "Ubuntu": ("restricted", "universe")}
_CUDA_REPOSITORIES = "/compute/cuda/repos/"
_RETIRED_REPOSITORY = "/compute/machine-learning/repos/"
# Below the distribution's 500, so that adding the repository upgrades nothing, such as dkms, that came from there.
_PRIORITY = "Package: *\nPin: release l=NVIDIA CUDA\nPin-Priority: 100\n"


class View:
    def __init__(self, step: Step, repository: Repository | None, folder: Path) -> None:
        self.step = step
        self.repository = repository if step.settings.add_repositories else None
        self.folder = folder
        self.key = b""
        problems = (read_apt(Machine()) or {}).get("problems", [])
        found = (re.search(f"{_CUDA_REPOSITORIES}.*", problem["uri"]) for problem in problems)
        self.faulty = tuple(path.group() for path in found if path and self.repository)
        self.components = ""
        self.host_lists = {
            path: path.read_text("utf-8", "surrogateescape")
            for path in (ETC / "sources.list", *sorted((ETC / "sources.list.d").glob("*")))
            if path.suffix in (".list", ".sources") and path.is_file()
        }

    def build(self) -> list[str]:
        """Write the view, and return the options that make apt use it."""
        sources, preferences = self.folder / "sources", self.folder / "preferences"
        sources.mkdir()
        for number, (path, text) in enumerate(self.host_lists.items()):
            if self.step.settings.add_repositories:
                # A release's packages come from one NVIDIA repository, never from another distribution's as well.
                text = apt_sources.without(path.name, text, lambda s: _CUDA_REPOSITORIES in s.uri or self._clashes(s))
            _write_private(sources / f"{number:03}{path.suffix}", text)
        if self.repository:
            self.key = signing_key(self.step, self.repository, _keyring(self.repository))
            (self.folder / "key.gpg").write_bytes(self.key)
            (sources / "nvidia.list").write_text(Source(self.repository.url, "/", f"{self.folder}/key.gpg").line())
        self._backdate()
        preferences.write_text(_PRIORITY)
        _write_private(self.folder / "auth.conf", self._login() + _text(ETC / "auth.conf"))
        settings = {"sourcelist": os.devnull, "sourceparts": sources, "netrc": self.folder / "auth.conf"}
        options = [f"-oDir::Etc::{key}={value}" for key, value in settings.items()]
        return options if (ETC / "preferences").exists() else [*options, f"-oDir::Etc::preferences={preferences}"]

    def add_components(self, targets: Iterable[tuple[str, str, str, str]]) -> bool:
        """Enable the parts of the distribution's own archive that hold drivers, wherever that archive is."""
        if not self.step.settings.add_repositories:
            return False
        enabled: dict[tuple[str, str, str], set[str]] = {}
        for origin, uri, suite, component in targets:
            if origin in _NEEDED_COMPONENTS and not suite.endswith(("-backports", "-proposed")):
                enabled.setdefault((origin, uri.rstrip("/"), suite), set()).add(component)
        known = {
            (source.uri.rstrip("/"), source.suite): source
            for path, text in self.host_lists.items()
            for source in apt_sources.sources(path.name, text)
        }
        for (origin, uri, suite), components in sorted(enabled.items()):
            missing = [name for name in _NEEDED_COMPONENTS[origin] if name not in components]
            if missing and (uri, suite) in known:
                self.components += known[uri, suite].line(*missing)
        (self.folder / "sources" / _COMPONENTS_LIST).write_text(self.components)
        self._backdate()
        return bool(self.components)

    def _backdate(self) -> None:
        """apt drops a cache that is older than a source list, before it even compares the indexes."""
        for path in (self.folder / "sources").iterdir():
            os.utime(path, (0, 0))

    def copy_to_host(self) -> None:
        step, repository = self.step, self.repository
        if self.components:
            path = ETC / "sources.list.d" / _COMPONENTS_LIST
            files.write(step, GROUP, path, _text(path) + self.components)
        if not repository or repository.borrowed:
            return
        ours = ETC / "sources.list.d" / f"{repository.list_name}.list"
        for path, text in self.host_lists.items():
            if path != ours:
                repaired = apt_sources.without(path.name, text, self._clashes)
                if repaired != text:
                    files.write(step, GROUP, path, repaired, path.stat().st_mode & 0o777)
        self._drop_retired_key()
        files.write(step, GROUP, _keyring(repository), self.key)
        files.write(step, GROUP, ours, Source(repository.url, "/", str(_keyring(repository))).line())
        files.write(step, GROUP, ETC / "preferences.d/zz-cudafit-nvidia.pref", _PRIORITY)
        if self._login():
            files.write(step, GROUP, ETC / "auth.conf.d/cudafit.conf", self._login(), 0o600)

    def _clashes(self, source: Source) -> bool:
        ours = self.repository is not None and self.repository.named_by(source.uri)
        return ours or _RETIRED_REPOSITORY in source.uri or source.uri.rstrip("/").endswith(self.faulty)

    def _drop_retired_key(self) -> None:
        """apt trusts these keyrings for every source. NVIDIA's old local repositories still need the key."""
        if any("/var/cuda-repo" in text or "-local-repo-" in text for text in self.host_lists.values()):
            return
        for path in (ETC / "trusted.gpg", *sorted(ETC.glob("trusted.gpg.d/*"))):
            with suppress(FileNotFoundError, IsADirectoryError, ValueError):
                keys = list(openpgp.keys(path.read_bytes()).values())
                rest = b"".join(key for key in keys if RETIRED_KEY not in key)
                if keys and not rest:
                    files.remove(self.step, GROUP, path)
                elif len(rest) < sum(map(len, keys)):
                    files.write(self.step, GROUP, path, openpgp.armor(rest) if path.suffix == ".asc" else rest)

    def _login(self) -> str:
        settings = self.step.settings
        if not settings.mirror_login:
            return ""
        user, password = settings.mirror_login
        return f"machine {settings.mirror} login {user} password {password}\n"


def _keyring(repository: Repository) -> Path:
    return Path(f"/usr/share/keyrings/{repository.keyring_name}.gpg")


def _text(path: Path) -> str:
    return path.read_text() if os.access(path, os.R_OK) else ""


def _write_private(path: Path, text: str) -> None:
    path.touch(0o600)
    path.write_text(text, "utf-8", "surrogateescape")
