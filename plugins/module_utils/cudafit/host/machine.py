"""The probe's only way to the host: files and commands. A failure to read gives no answer, never an exception."""

from __future__ import annotations

import fnmatch
import os
import select
import signal
import subprocess
import time
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, BinaryIO

SYSTEM_PATH = "/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin"
_COMMAND_SECONDS = 5.0
_MOST_BYTES = 32 << 20


@dataclass(frozen=True)
class User:
    name: str
    uid: int
    gid: int
    home: str
    shell: str


@dataclass(frozen=True)
class Output:
    text: str = ""  # both streams
    status: int | None = None  # None: it did not start, or did not end
    timed_out: bool = False


class Machine:
    def __init__(self) -> None:
        self.kernel = os.uname().release
        self.arch = os.uname().machine
        self.environment: Mapping[str, str] = os.environ
        self.unreadable: list[str] = []

    def locate(self, path: str) -> str:
        """The name under which this process opens the host's `path`."""
        return path

    def real(self, path: str) -> str:
        return os.path.realpath(path)

    def exists(self, path: str) -> bool:
        return os.path.exists(self.locate(path))

    def is_file(self, path: str) -> bool:
        return os.path.isfile(self.locate(path))

    def size(self, path: str) -> int | None:
        return os.path.getsize(self.locate(path)) if self.is_file(path) else None

    def open(self, path: str) -> BinaryIO:
        if not self.is_file(path):
            # Opening a pipe would wait for ever.
            raise FileNotFoundError(path)
        return open(self.locate(path), "rb")

    def data(self, path: str) -> bytes:
        with suppress(OSError), self.open(path) as handle:
            return handle.read(_MOST_BYTES) or b""
        return b""

    def text(self, path: str) -> str:
        return self.data(path).decode(errors="replace").strip()

    def names(self, folder: str) -> list[str]:
        with suppress(OSError, ValueError):
            return sorted(os.listdir(self.locate(folder)))
        return []

    def find(self, folder: str, *patterns: str) -> list[str]:
        """Like glob, but `folder` is never a pattern, and `*` also matches hidden names."""
        found = []
        for pattern in patterns:
            paths = [folder.rstrip("/")]
            for part in pattern.split("/"):
                paths = [f"{path}/{name}" for path in paths for name in self._matches(path or "/", part)]
            found += [path for path in paths if self.exists(path)]
        return found

    def _matches(self, folder: str, pattern: str) -> list[str]:
        return fnmatch.filter(self.names(folder), pattern) if set(pattern) & set("*?[") else [pattern]

    def which(self, name: str, folders: Iterable[str] | None = None) -> str | None:
        paths = (f"{folder.rstrip('/')}/{name}" for folder in (SYSTEM_PATH.split(":") if folders is None else folders))
        return next((path for path in paths if self.is_file(path) and os.access(self.locate(path), os.X_OK)), None)

    def tool(self, name: str, *arguments: str) -> Output:
        """Run one of the system's own programs, if it is there."""
        path = self.which(name)
        return self.run([path, *arguments]) if path else Output()

    def run(
        self,
        command: Sequence[str],
        *,
        user: User | None = None,
        environment: Mapping[str, str] | None = None,
        seconds: float = _COMMAND_SECONDS,
    ) -> Output:
        """Whatever the login user could have put in place must be run with `user`, never as root."""
        identity: dict[str, Any] = {}
        if user and user.uid != os.geteuid():
            identity = {"user": user.uid, "group": user.gid, "extra_groups": os.getgrouplist(user.name, user.gid)}
        try:
            process = subprocess.Popen(
                command,
                stdin=subprocess.DEVNULL,
                stdout=subprocess.PIPE,
                stderr=subprocess.STDOUT,
                env={"PATH": SYSTEM_PATH, "LC_ALL": "C"} if environment is None else environment,
                cwd="/",
                start_new_session=True,
                **identity,
            )
        except (OSError, ValueError):
            return Output()
        return _collect(process, time.monotonic() + seconds)


def _collect(process: subprocess.Popen[bytes], deadline: float) -> Output:
    """Read until the process ends, not until its pipe closes: a daemon that it started may keep that open."""
    assert process.stdout
    received = bytearray()
    with process.stdout as pipe:
        while time.monotonic() < deadline and len(received) < _MOST_BYTES:
            ended = process.poll() is not None
            if select.select([pipe], [], [], 0 if ended else 0.02)[0]:
                chunk = os.read(pipe.fileno(), 1 << 16)
                received += chunk
                if chunk:
                    continue
                time.sleep(0.001)
            if ended:
                break
    text = received.decode(errors="replace")
    if process.poll() is not None:
        return Output(text, process.returncode)
    with suppress(OSError):
        os.killpg(process.pid, signal.SIGKILL)
    # A process that is stuck inside the driver outlives SIGKILL.
    with suppress(subprocess.TimeoutExpired):
        process.wait(0.2)
    return Output(text, timed_out=True)


def inside(path: str, folder: str) -> bool:
    return f"{path}/".startswith(f"{folder.rstrip('/')}/")


def known(**values: Any) -> dict[str, Any]:
    """In a snapshot, what is not known is left out; null means that it is known to be absent."""
    return {key: value for key, value in values.items() if value is not None}
