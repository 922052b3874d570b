"""Reading a host's files by the paths that they have on it.

Unlike the probe, a step that is about to change a file must not take "cannot be read" for "is not there".
"""

from __future__ import annotations

import hashlib
import os
import time
from contextlib import suppress
from pathlib import Path
from typing import BinaryIO

from ..base.paths import HostPath
from . import trust
from .machine import Machine


class Reader:
    def __init__(self, machine: Machine) -> None:
        self.machine = machine

    def locate(self, path: HostPath) -> Path:
        """The name under which this process opens what `path` leads to. Only this package may use it."""
        return Path(self.machine.locate(str(path)))

    def _entry(self, path: HostPath) -> Path:
        """The same for a link itself."""
        return self.locate(path.parent) / path.name

    def exists(self, path: HostPath) -> bool:
        return self.locate(path).exists()

    def is_taken(self, path: HostPath) -> bool:
        """Like `exists`, but a link that leads nowhere counts too."""
        return os.path.lexists(self._entry(path))

    def is_file(self, path: HostPath) -> bool:
        return self.locate(path).is_file()

    def is_folder(self, path: HostPath) -> bool:
        return self.locate(path).is_dir()

    def is_readable(self, path: HostPath) -> bool:
        return os.access(self.locate(path), os.R_OK)

    def link_target(self, path: HostPath) -> str | None:
        with suppress(OSError):
            return os.readlink(self._entry(path))
        return None

    def resolve(self, path: HostPath) -> HostPath:
        return HostPath(self.machine.real(str(path)))

    def children(self, folder: HostPath) -> list[HostPath]:
        return [folder / name for name in self.machine.names(str(folder))]

    def glob(self, folder: HostPath, pattern: str) -> list[HostPath]:
        located = self.locate(folder)
        return sorted(folder / path.relative_to(located) for path in located.glob(pattern))

    def open(self, path: HostPath) -> BinaryIO:
        return self.locate(path).open("rb")

    def data(self, path: HostPath) -> bytes:
        """Empty if there is no such file."""
        with suppress(FileNotFoundError):
            return self.locate(path).read_bytes()
        return b""

    def text(self, path: HostPath) -> str:
        """Bytes that are not UTF-8 come back unchanged when the text is written."""
        return self.data(path).decode("utf-8", "surrogateescape")

    def mode(self, path: HostPath) -> int:
        return self.locate(path).stat().st_mode & 0o777

    def age_seconds(self, path: HostPath) -> float:
        return time.time() - self.locate(path).stat().st_mtime

    def has_program(self, name: str) -> bool:
        path = self.machine.which(name, self._trust.folders(self.machine.environment.get("PATH", "")))
        return bool(path and not self._trust.weakness(path))

    def require_trusted(self, path: HostPath, use: str, alternative: str = "", *, to_be_made: bool = False) -> None:
        """Refuse to `use` the path, as in "link to", if someone other than root can change what it leads to."""
        if weakness := self._trust.weakness(str(path), to_be_made=to_be_made):
            raise trust.refusal(f"{use} {path}", weakness, alternative)

    @property
    def _trust(self) -> trust.Trust:
        """A dry run needs no root, and then uses its own user's files."""
        return self.machine.trust(os.geteuid())

    def holds(self, path: HostPath, content: str | bytes, mode: int) -> bool:
        """Whether `path` is a plain file with just this content and mode."""
        plain = self.is_file(path) and not self.link_target(path)
        return plain and self.mode(path) == mode and self.data(path) == encoded(content)

    def shown(self, path: HostPath) -> str:
        """What a diff may show of the path. A file that not everybody can read stays out of it."""
        if target := self.link_target(path):
            return f"link to {target}\n"
        if not self.is_file(path):
            return "a folder\n" if self.exists(path) else ""
        public = self.locate(path).stat().st_size < 100_000 and self.mode(path) & 0o004
        data = self.data(path) if public else b"\0"
        return "(not shown)\n" if b"\0" in data else data.decode("utf-8", "replace")


def encoded(content: str | bytes) -> bytes:
    return content.encode("utf-8", "surrogateescape") if isinstance(content, str) else content


def file_digest(path: Path) -> str:
    digest = hashlib.sha256()
    with open(path, "rb") as handle:
        while chunk := handle.read(1 << 20):
            digest.update(chunk)
    return digest.hexdigest()
