"""A host that is being changed. Every command and write passes one gate, which obeys check mode and keeps the diff."""

from __future__ import annotations

import errno
import os
import shlex
import shutil
import tempfile
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace
from typing import IO, Any, NamedTuple, Union

from ..base import paths
from ..base.paths import HostPath
from ..base.redaction import redact
from ..model.plan import PlannedPlatform
from ..model.settings import Settings
from . import scratch
from .failures import failure
from .machine import Machine
from .process import Output
from .reader import Reader, encoded

Command = Sequence[Union[str, HostPath]]

_ENVIRONMENT = {
    "LC_ALL": "C",
    "DEBIAN_FRONTEND": "noninteractive",
    # Ubuntu's needrestart would otherwise restart the user's services after every transaction.
    "NEEDRESTART_SUSPEND": "1",
    # NVIDIA's installers unpack with tar, which would give the files to whoever has their packer's number here.
    "TAR_OPTIONS": "--no-same-owner",
}


class Change(NamedTuple):
    subject: str
    before: str
    after: str

    def as_diff(self) -> dict[str, str]:
        subject, before, after = map(redact, self)
        return {"before_header": subject, "after_header": subject, "before": before, "after": after}


class Host(Reader):
    def __init__(
        self,
        machine: Machine,
        settings: Settings | None = None,
        platform: PlannedPlatform | None = None,
        *,
        check_mode: bool = False,
    ) -> None:
        super().__init__(machine)
        self.settings = settings or Settings()
        self.platform = platform or PlannedPlatform()
        self.check_mode = check_mode
        self.changes: list[Change] = []
        self.notes: list[str] = []
        self.on_progress: Callable[[str], None] | None = None
        self._described = False
        self._scratch_folders: list[HostPath] = []

    def apart(self, **settings: Any) -> Host:
        """The same host, with these settings changed and with a list of changes of its own."""
        other = Host(self.machine, replace(self.settings, **settings), self.platform, check_mode=self.check_mode)
        other.on_progress = self.on_progress
        return other

    def admit(self, change: Change | None) -> bool:
        """The gate: notes the change, and says whether to make it. None stands for cudafit's own bookkeeping."""
        if change and not self._described:
            self.changes.append(change)
        return not self.check_mode

    def progress(self, text: str) -> None:
        """Say what is taking time. Only real work does so, never a look at the host."""
        if self.on_progress:
            self.on_progress(redact(text))

    def result(self) -> dict[str, Any]:
        """What a module returns about its changes."""
        return {"changed": bool(self.changes), "diff": [change.as_diff() for change in self.changes]}

    def announce(self, subject: str | HostPath, before: str, after: str) -> None:
        """Show a change whose single steps cannot be foreseen in check mode, such as a vendor's installer."""
        self.admit(Change(str(subject), before, after))

    @contextmanager
    def change(self, subject: str | HostPath, before: str, after: str) -> Iterator[None]:
        """Show all that the block does as this one change."""
        self.announce(subject, before, after)
        outer, self._described = self._described, True
        try:
            yield
        finally:
            self._described = outer

    @contextmanager
    def scratch(self) -> Iterator[HostPath]:
        """A temporary folder. It is no part of the host, so check mode writes there too."""
        parent = HostPath(tempfile.gettempdir())
        if self._trust.weakness(str(parent / "cudafit-"), to_be_made=True):
            # sudo can pass on a user's own TMPDIR, and some hosts have lost the sticky bit of /tmp.
            parent = HostPath("/var/tmp")
            self.require_trusted(parent / "cudafit-", "work in", to_be_made=True)
        # apt downloads as its own user. dnf does not, and its logs there hold the addresses of the host's sources.
        mode = 0o755 if self.exists(HostPath("/etc/apt")) else 0o700
        with scratch.folder_in(self.locate(parent), mode) as name:
            self._scratch_folders.append(parent / name)
            yield self._scratch_folders[-1]

    def check_cache(self, cache: HostPath | None = None) -> None:
        alternative = "point cudafit_cache_dir at a folder of root's"
        self.require_trusted(cache or self.settings.cache, "download into", alternative, to_be_made=True)

    def ask(
        self,
        command: Command,
        *,
        may_fail: bool = False,
        environment: Mapping[str, str] | None = None,
        cwd: HostPath | str = "/",
        **options: Any,
    ) -> Output:
        """Run a command that changes nothing outside a scratch folder. `options` are those of process.run."""
        words = [str(word) for word in command]
        variables = {**self.machine.environment, **_ENVIRONMENT, **(environment or {})}
        search_path = variables.get("PATH", "")
        if program := words[0] if "/" in words[0] else self.machine.which(words[0], search_path.split(":")):
            self.require_trusted(HostPath(cwd, program), "run")
        # For the programs that this one starts.
        variables["PATH"] = ":".join(self._trust.folders(search_path))
        output = self.machine.run(words, environment=variables, seconds=None, cwd=str(cwd), **options)
        if output.start_error:
            output = replace(output, text=output.start_error, status=127)
        if not output.ok and not may_fail:
            raise failure(f"`{shlex.join(words)}` exited {output.status}", output.text)
        return output

    def stage(self, command: Command, **options: Any) -> Output:
        """Run a command that writes only to the download cache."""
        return self.ask(command, **options) if self.admit(None) else Output(status=0)

    def run(self, command: Command, **options: Any) -> Output:
        """Run a command that changes the host."""
        change = Change("command", "", f"{shlex.join(map(str, command))}\n")
        return self.ask(command, **options) if self.admit(change) else Output(status=0)

    def write(self, path: HostPath, content: str | bytes, mode: int = 0o644) -> bool:
        """Readers see the old content or the new, even after a power cut. Gives whether the file differed."""
        if self.holds(path, content, mode):
            return False
        data = encoded(content)
        public = isinstance(content, str) and mode & 0o004
        shown = data.decode("utf-8", "replace") if public else f"({len(data)} bytes, not shown)\n"
        if self._admit_write(path, shown, hide_before=not public):
            with (
                self._draft(path) as draft,
                open(os.open(draft, os.O_WRONLY | os.O_CREAT | os.O_EXCL, mode), "wb") as f,
            ):
                os.fchmod(f.fileno(), mode)
                f.write(data)
                f.flush()
                if not self._is_scratch(path):
                    os.fsync(f.fileno())
        return True

    def write_stream(self, path: HostPath, stream: IO[bytes]) -> None:
        if self._admit_write(path, "(not shown)\n"):
            with self._draft(path) as draft, open(draft, "xb") as handle:
                shutil.copyfileobj(stream, handle, 1 << 20)

    def link(self, path: HostPath, target: HostPath | str) -> bool:
        """A path as `target` has to be trusted. Text is what a link said before, and is put back as it was."""
        if isinstance(target, HostPath) and not self._is_scratch(path):
            self.require_trusted(path.parent / target, "link to")
        if self.link_target(path) == str(target):
            return False
        if self._admit_write(path, f"link to {target}\n"):
            with self._draft(path) as draft:
                os.symlink(target, draft)
        return True

    def copy(self, source: HostPath, path: HostPath) -> None:
        """Links stay links. A file replaces what was at `path`; a folder needs it to be free."""
        if not self._admit_write(path, f"a copy of {source}\n"):
            return
        if self._is_tree(source):
            shutil.copytree(self._entry(source), self._entry(path), symlinks=True)
        else:
            with self._draft(path) as draft:
                shutil.copy2(self._entry(source), draft, follow_symlinks=False)

    def move(self, source: HostPath, path: HostPath) -> None:
        """What appears at `path` is whole."""
        if not self._admit_write(path, f"moved from {source}\n"):
            return
        try:
            self._entry(source).rename(self._entry(path))
        except OSError as error:
            # A container cannot rename a folder that came with its image.
            if error.errno != errno.EXDEV:
                raise
            with self._draft(path) as draft:
                self.ask(["cp", "--archive", source, path.with_name(os.path.basename(draft))])
            self._delete(source)

    def make_folder(self, path: HostPath, mode: int = 0o755) -> None:
        self._guard_cache(path)
        if not self.is_folder(path) and self._admit_write(path, "a folder\n"):
            self._entry(path).mkdir(mode, parents=True, exist_ok=True)

    def set_time(self, path: HostPath, seconds: float) -> None:
        if self._admit_write(path, "another time of change\n"):
            os.utime(self.locate(path), (seconds, seconds))

    def remove(self, path: HostPath) -> None:
        """A file, a link, or a folder with all that is in it."""
        if self.is_taken(path) and self._admit_write(path, ""):
            self._delete(path)

    def remove_if_empty(self, folder: HostPath) -> None:
        if self._is_tree(folder) and not self.children(folder) and self._admit_write(folder, ""):
            # A mount point stays.
            with suppress(OSError):
                self._entry(folder).rmdir()

    def _admit_write(self, path: HostPath, after: str, *, hide_before: bool = False) -> bool:
        if self._is_scratch(path):
            return True
        self._guard_cache(path)
        if any(path.is_relative_to(folder) for folder in (*self._caches, paths.STATE, paths.RUN)):
            return self.admit(None)
        return self.admit(Change(str(path), "" if hide_before else self.shown(path), after))

    def _guard_cache(self, path: HostPath) -> None:
        """Whoever can write to the cache can swap an installer between its check and its run."""
        for cache in filter(path.is_relative_to, self._caches):
            self.check_cache(cache)
            if not self.check_mode and not self.is_taken(cache):
                self._entry(cache).mkdir(0o755, parents=True, exist_ok=True)
                self.check_cache(cache)

    @property
    def _caches(self) -> tuple[HostPath, ...]:
        return self.settings.cache, self.settings.kit

    def _is_scratch(self, path: HostPath) -> bool:
        return any(path.is_relative_to(folder) for folder in self._scratch_folders)

    def _is_tree(self, path: HostPath) -> bool:
        return self.is_folder(path) and not self.link_target(path)

    def _delete(self, path: HostPath) -> None:
        if self._is_tree(path):
            shutil.rmtree(self._entry(path))
        else:
            self._entry(path).unlink(missing_ok=True)

    @contextmanager
    def _draft(self, path: HostPath) -> Iterator[str]:
        # apt and modprobe ignore names that end in a tilde.
        draft = path.with_name(f".{path.name}~")
        self.locate(path.parent).mkdir(parents=True, exist_ok=True)
        self._delete(draft)
        yield str(self._entry(draft))
        self._entry(draft).replace(self._entry(path))
