"""apt with a kit. It checks each index's signature and each package's digest, just as it does on the network."""

from __future__ import annotations

import re
from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import replace
from functools import cached_property

from ...base.paths import HostPath
from ...formats import apt_sources, openpgp
from ...formats.apt_sources import Source
from ...model.kit import KitRepository, damaged, digest_of
from ..apt.manager import Apt
from ..apt.view import ETC, PRIORITY, View
from ..repository import signing_key
from ..transaction import Outcome, Request
from .manager import ForKit, FromKit, Packages

_SIGNED_LISTS = ("InRelease", "Release", "Release.gpg")
# Debian's list of security updates expires after a week, and a bundle has to outlast that.
_OPTIONS = ("target=Packages", "by-hash=no", "check-valid-until=no")
_ARCHIVE_KEYRINGS = ("debian-archive-keyring.*", "ubuntu-archive-keyring.gpg", "ubuntu-pro-esm-*.gpg")


class _KitView(View):
    def __init__(self, manager: AptFromKit) -> None:
        super().__init__(manager.host, None, manager.view)
        self._manager = manager

    def build(self) -> list[str]:
        host, lines = self.host, "".join(map(self._line, self._manager.visible))
        host.write(self.folder / "sources/kit.list", lines)
        self._backdate()
        host.write(self.folder / "preferences", PRIORITY)
        options = ["-oDir::Etc::sourcelist=/dev/null", f"-oDir::Etc::sourceparts={self.folder}/sources"]
        options += [] if host.exists(ETC / "preferences") else [f"-oDir::Etc::preferences={self.folder}/preferences"]
        return [*options, "-oAcquire::IndexTargets::deb::Packages::CompressionTypes=uncompressed"]

    def add_components(self, targets: Iterable[tuple[str, str, str, str]]) -> bool:
        return False

    def copy_to_host(self) -> None:
        return

    def _line(self, copy: KitRepository) -> str:
        keyring, repository = self.folder / ("key.gpg" if copy.own_key else "trusted.gpg"), self._manager.repository
        key = signing_key(self.host, repository, keyring) if repository and copy.own_key else self._trusted
        self.host.write(keyring, key)
        options = (*_OPTIONS, f"arch={self._manager.architecture}")
        source = Source(f"file:{self.host.settings.kit / copy.folder}", copy.name, str(keyring), options)
        return source.line(*copy.components)

    @cached_property
    def _trusted(self) -> bytes:
        """The keys that this host trusts for a source of its own. None comes from the bundle."""
        host = self.host
        entries = (it for path, text in self.host_lists.items() for it in apt_sources.sources(path.name, text))
        named = (HostPath(word) for it in entries for word in it.signed_by.split(",") if word.startswith("/"))
        usual = (path for name in _ARCHIVE_KEYRINGS for path in host.glob(HostPath("/usr/share/keyrings"), name))
        keys: dict[str, bytes] = {}
        for path in filter(host.is_file, (*named, *usual, ETC / "trusted.gpg", *host.children(ETC / "trusted.gpg.d"))):
            with suppress(ValueError):
                keys |= openpgp.keys(host.data(path))
        return b"".join(keys.values())


class AptFromKit(FromKit, Apt):
    @cached_property
    def _view(self) -> View:
        return _KitView(self)

    @property
    def architecture(self) -> str:
        return self._architecture

    def simulate(self, request: Request) -> Outcome:
        return self.whole(super().simulate(request))

    def unpack(self, folder: HostPath, packages: Mapping[str, str], target: HostPath) -> None:
        for name, version in packages.items():
            archive = self.host.settings.kit / self.kit.packages[f"{name} {version}"]
            self.host.stage(["dpkg-deb", "--extract", archive, target])

    def addresses(self, packages: Packages) -> list[str]:
        command = [*self._offstage(), "download", "--print-uris", *map("=".join, packages)]
        found = re.findall(r"(?m)^'(file:\S+)' ([^_\s]+_[^_\s]+)_", self.host.ask(command, cwd=self.view).text)
        by_stem = {stem.replace("%3a", ":"): address for address, stem in found}
        return [by_stem.get(f"{name.partition(':')[0]}_{version}", "") for name, version in packages]

    def _require_indexes(self, output: str) -> None:
        """Every one of them, since nothing can be out of reach here."""
        read = {(it.uri.removeprefix("file:").rstrip("/"), it.suite or "/") for it in self._targets()}
        for copy in self.visible:
            if (str(self.host.settings.kit / copy.folder), copy.name) not in read:
                said = " ".join(re.findall(r"(?m)^[EW]: .*", output)[:2])
                raise damaged(f"apt does not accept the bundle's index of {copy.serves_as or copy.name}. {said}")


class AptForKit(ForKit, Apt):
    def _read_indexes(self) -> None:
        # Only the plain index is sure to be in the signed list, and images for Docker keep theirs packed.
        self._options = [*self._options, "-oAcquire::GzipIndexes=false"]
        super()._read_indexes()

    def archives(self, folder: HostPath, name: str, version: str) -> list[HostPath]:
        return self._archives(folder, name.partition(":")[0], version)

    def copy_indexes(self, packages: Packages) -> list[KitRepository]:
        components: dict[KitRepository, list[str]] = {}
        for target in filter(self._source_of, self._targets()):
            found = re.fullmatch(r"(.*?_)(?:[^_]+_binary-([^_]+)_)?Packages", HostPath(target.file).name)
            if not found or found[2] not in (None, "all", self._architecture):
                continue
            copy = self._copy_of(target.uri, target.suite if found[2] else "/", self._source_of(target) == "nvidia")
            folder = self.host.settings.kit / copy.folder / (f"dists/{copy.name}" if found[2] else "")
            for name in (name for name in _SIGNED_LISTS if self.host.exists(self.indexes / f"{found[1]}{name}")):
                self.host.copy(self.host.resolve(self.indexes / f"{found[1]}{name}"), folder / name)
            part = f"{target.component}/binary-{found[2]}" if found[2] else ""
            self.host.copy(self.host.resolve(HostPath(target.file)), folder / part / "Packages")
            components.setdefault(copy, []).extend([target.component] if found[2] else [])
        return [replace(copy, components=tuple(dict.fromkeys(names))) for copy, names in components.items()]

    def _copy_of(self, uri: str, suite: str, is_nvidias: bool) -> KitRepository:
        """An address may hold a token, so only its digest names the folder."""
        if not is_nvidias or not self.repository:
            return KitRepository(f"repositories/{digest_of(uri.rstrip('/'))}", suite)
        folder, own_key = f"repositories{self.repository.path}", self.host.settings.add_repositories
        return KitRepository(folder, suite, (), self.repository.name, own_key)
