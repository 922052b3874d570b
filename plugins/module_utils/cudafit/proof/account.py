"""Running a program as a user, in the environment that the user's login gives."""

from __future__ import annotations

import contextlib
import functools
import os
import pwd
import signal
import subprocess
import tempfile
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Any

from ..base.findings import CudafitError, Finding
from ..host.machine import SYSTEM_PATH
from ..probe.system import assignments

EXPORTED = Path("/etc/cudafit/environment")
_MARK = "CUDAFIT_ENVIRONMENT_FOLLOWS"
_LOGIN_SECONDS = 5
_KEPT_BYTES = 4 << 20


@dataclass(frozen=True)
class Ended:
    status: int | None  # negative for a signal; None when it was stopped at the time limit
    out: str
    err: str

    def tail(self, lines: int = 6) -> str:
        kept = [line.strip()[:300] for line in f"{self.out}\n{self.err}".splitlines() if line.strip()]
        return " | ".join(kept[-lines:]) or "no output"


@dataclass(frozen=True)
class Account:
    name: str
    home: str
    environment: Mapping[str, str]
    switch: Mapping[str, Any]  # Popen's arguments that change the user; empty for this process's own

    def run(
        self,
        argv: Sequence[str],
        seconds: float,
        *,
        env: Mapping[str, str] | None = None,
        cwd: str = "/",
        stdin: str = "",
    ) -> Ended:
        # Files, not pipes: a daemon that the program leaves behind would hold a pipe open.
        with tempfile.TemporaryFile() as given, tempfile.TemporaryFile() as out, tempfile.TemporaryFile() as err:
            given.write(stdin.encode())
            given.seek(0)
            process = subprocess.Popen(
                argv,
                stdin=given,
                stdout=out,
                stderr=err,
                cwd=cwd,
                env=self.environment if env is None else env,
                start_new_session=True,
                **self.switch,
            )
            status = None
            try:
                with contextlib.suppress(subprocess.TimeoutExpired):
                    status = process.wait(seconds)
            finally:
                if status is None or status < 0:
                    _stop(process)
            return Ended(status, _last_of(out), _last_of(err))


@functools.cache
def account(name: str = "") -> Account:
    """With no name, this process's own user and environment."""
    if not name:
        return Account("", os.path.expanduser("~"), {**_read(EXPORTED), **os.environ}, {})
    try:
        entry = pwd.getpwnam(name)
    except (KeyError, ValueError):
        raise CudafitError(Finding("no-user", f"This host has no user {name!r}.", "name a user that exists.")) from None
    if entry.pw_uid == os.geteuid():
        switch: dict[str, Any] = {}
        start = dict(os.environ)
    elif os.geteuid() == 0:
        switch = {"user": entry.pw_uid, "group": entry.pw_gid, "extra_groups": os.getgrouplist(name, entry.pw_gid)}
        # A container's image or the play sets these, and no login file would.
        start = {
            key: value for key, value in os.environ.items() if key.startswith(("CUDA_", "NVIDIA_", "LD_LIB", "LANG"))
        }
    else:
        raise CudafitError(Finding("no-user", f"Only root can run the proof as {name}.", "use become, or sudo."))
    start = {
        "PATH": SYSTEM_PATH,
        **_read(Path("/etc/environment")),
        **start,
        "HOME": entry.pw_dir,
        "USER": name,
        "LOGNAME": name,
    }
    login = _login(Account(name, entry.pw_dir, start, switch), entry.pw_shell)
    return Account(name, entry.pw_dir, {**_read(EXPORTED), **login}, switch)


def _login(bare: Account, shell: str) -> Mapping[str, str]:
    # Interactive first, because many a .bashrc returns early otherwise. Service users have no shell of their own.
    for argv in ([shell or "/bin/sh", "-l", "-i", "-c"], ["/bin/sh", "-l", "-c"]):
        with contextlib.suppress(OSError):
            ended = bare.run([*argv, f"echo {_MARK}; env -0"], _LOGIN_SECONDS)
            entries = ended.out.partition(f"{_MARK}\n")[2].split("\0")[:-1]
            if entries:
                return dict(entry.split("=", 1) for entry in entries if "=" in entry)
    return bare.environment


def _read(path: Path) -> dict[str, str]:
    try:
        return assignments(path.read_text(errors="replace"))
    except OSError:
        return {}


def _stop(process: subprocess.Popen[bytes]) -> None:
    with contextlib.suppress(ProcessLookupError):
        os.killpg(process.pid, signal.SIGKILL)
    # A process that is stuck inside the driver outlives even this signal.
    with contextlib.suppress(subprocess.TimeoutExpired):
        process.wait(5)


def _last_of(file: IO[bytes]) -> str:
    file.seek(max(0, file.seek(0, os.SEEK_END) - _KEPT_BYTES))
    return file.read().decode("utf-8", "replace")
