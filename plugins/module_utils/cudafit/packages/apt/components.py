"""Entries for the parts of the distribution's archive that hold drivers, modelled on the host's own entries."""

from __future__ import annotations

from collections.abc import Iterable, Mapping

from ...base.paths import APT_COMPONENTS, HostPath
from ...formats import apt_sources
from ...formats.apt_sources import Source
from ...host import owned
from ...host.changes import Host
from ..repository import GROUP

_STANZAS = APT_COMPONENTS.with_suffix(".sources")
_SEPARATORS = {APT_COMPONENTS: "\n", _STANZAS: "\n\n"}


class Components:
    def __init__(self, host: Host, host_lists: Mapping[HostPath, str]) -> None:
        self._host = host
        self._host_lists = host_lists
        self._texts = dict.fromkeys(_SEPARATORS, "")
        # An entry from a file that others cannot read may hold a login, or a token in its path.
        self._private: set[HostPath] = set()

    def add(self, targets: Iterable[tuple[str, str, str, str]], view: HostPath) -> bool:
        """Write into `view` what the `targets` lack. Each is an origin, an address, a suite and a component."""
        needed = self._host.platform.family.driver_components
        enabled: dict[tuple[str, str, str], set[str]] = {}
        for origin, uri, suite, component in targets:
            if origin in needed and not suite.endswith(("-backports", "-proposed")):
                enabled.setdefault((origin, uri.rstrip("/"), suite), set()).add(component)
        for (origin, uri, suite), components in sorted(enabled.items()):
            missing = [name for name in needed[origin] if name not in components]
            for model, source in self._entries_for(uri, suite)[:1] if missing else ():
                path = _STANZAS if source.holds_its_key else APT_COMPONENTS
                self._texts[path] += source.as_stanza(*missing) if source.holds_its_key else source.line(*missing)
                if self._is_private(model):
                    self._private.add(path)
        for path, text in self._texts.items():
            self._host.write(view / path.name, text, 0o600)
        return any(self._texts.values())

    def copy_to_host(self) -> None:
        host = self._host
        for path, separator in _SEPARATORS.items():
            if self._texts[path]:
                # Each transaction of a step comes here.
                entries = dict.fromkeys(f"{host.text(path)}{separator}{self._texts[path]}".split(separator))
                text = "".join(f"{entry}{separator}" for entry in entries if entry)
                private = path in self._private or self._is_private(path)
                owned.write(host, GROUP, path, text, 0o600 if private else 0o644)

    def _entries_for(self, uri: str, suite: str) -> list[tuple[HostPath, Source]]:
        """The best model first: not one for source code, or for a foreign architecture alone."""
        found = [
            (path, source)
            for path, text in self._host_lists.items()
            for source in apt_sources.sources(path.name, text)
            if (_as_apt_spells(source.uri), source.suite) == (_as_apt_spells(uri), suite)
        ]
        return sorted(found, key=lambda entry: (not entry[1].binary, self._is_foreign(entry[1])))

    def _is_foreign(self, source: Source) -> bool:
        native = "amd64" if self._host.platform.arch == "x86_64" else "arm64"
        return any(option.startswith("arch=") and native not in option for option in source.options)

    def _is_private(self, path: HostPath) -> bool:
        host = self._host
        return host.exists(path) and not (host.mode(path) & 0o004 and host.mode(path.parent) & 0o001)


def _as_apt_spells(uri: str) -> str:
    """Debian's cloud images have mirror+file:///etc/apt/mirrors/debian.list, which apt gives with one slash."""
    return uri.rstrip("/").replace(":///", ":/")
