"""The environment that the login user gets, and the start-up file behind each part of it."""

from __future__ import annotations

import os
import pwd
import re
from collections.abc import Mapping
from dataclasses import dataclass

from ..base.findings import CudafitError, Finding
from ..host.machine import SYSTEM_PATH, Machine, User
from .system import assignments

_EXPORTED = ("XLA_TARGET",)
# Only these are kept: the others may hold credentials.
_VARIABLES = (
    *("PATH", "LD_LIBRARY_PATH", "CUDA_HOME", "CUDA_PATH", "NVCC_CCBIN", "VIRTUAL_ENV", "CONDA_PREFIX"),
    *_EXPORTED,
)
_MARK = "cudafit-environment"
_SHELL_SECONDS = 4.0
# In the order in which shells read them.
_SYSTEM_FILES = ("environment", "profile", "bash.bashrc", "bashrc", "profile.d/*.sh", "zsh/z*", "zshrc")
_USER_FILES = (".profile", ".bash_profile", ".bash_login", ".bashrc")
_OTHER_SHELLS_FILES = {"zsh": (".zshenv", ".zprofile", ".zshrc"), "fish": (".config/fish/config.fish",)}


@dataclass(frozen=True)
class Login:
    user: User
    variables: Mapping[str, str]

    def folders(self, variable: str) -> list[str]:
        return [os.path.normpath(entry) for entry in self.variables.get(variable, "").split(":") if entry[:1] == "/"]


def find_user(name: str | None) -> User:
    """The named account; by default whoever ran sudo, or else this process's."""
    uid = os.geteuid()
    try:
        sudo_uid = os.environ.get("SUDO_UID", "") if uid == 0 else ""
        entry = pwd.getpwnam(name) if name else pwd.getpwuid(int(sudo_uid) if sudo_uid.isdecimal() else uid)
    except (KeyError, ValueError) as error:
        if not name:
            # Containers often run under a number that has no account.
            return User(str(uid), uid, os.getegid(), os.environ.get("HOME", "/"), "/bin/sh")
        message = f"This host has no user {name!r}."
        raise CudafitError(Finding("bad-setting", message, "name the account that runs the GPU jobs.")) from error
    if uid not in (0, entry.pw_uid):
        message = f"Only root can look at the environment of {name!r}."
        raise CudafitError(Finding("bad-setting", message, "connect as that user, or add --become."))
    return User(entry.pw_name, entry.pw_uid, entry.pw_gid, entry.pw_dir, entry.pw_shell)


def log_in(machine: Machine, user: User, *, container: bool) -> Login:
    start = {"PATH": SYSTEM_PATH, **assignments(machine.text("/etc/environment"))}
    if container or user.uid == os.geteuid():
        # An image's ENV, and what the user exported before calling us, are in no start-up file.
        start.update((name, machine.environment[name]) for name in _VARIABLES if name in machine.environment)
    start.update(HOME=user.home, USER=user.name, LOGNAME=user.name, SHELL=user.shell, TERM="dumb")
    shell = user.shell if re.search(r"/(ba|z|k|da|fi)?sh$", user.shell) else machine.which("bash") or "/bin/sh"
    # Most people export in ~/.bashrc, which only an interactive shell reads. That one may also wait for input or
    # replace itself with tmux, so a plain login shell is the second choice.
    for options in (["-l", "-i"], ["-l"]):
        command = [shell, *options, "-c", f"echo {_MARK}; /usr/bin/env -0"]
        output = machine.run(command, user=user, environment=start, seconds=_SHELL_SECONDS)
        listing = output.text.rpartition(f"{_MARK}\n")[2]
        if "\0" in listing:
            return Login(user, _relevant(dict(entry.partition("=")[::2] for entry in listing.split("\0"))))
        machine.unreadable.append(
            f"the environment of the user's {'interactive' if '-i' in options else 'login'} shell"
        )
    return Login(user, _relevant(start))


def _relevant(variables: Mapping[str, str]) -> dict[str, str]:
    return {name: variables[name] for name in _VARIABLES if name in variables}


def exported(machine: Machine, login: Login) -> dict[str, str]:
    """The settings that a framework was last built with."""
    values = {**assignments(machine.text("/etc/cudafit/environment")), **login.variables}
    return {name: values[name] for name in _EXPORTED if values.get(name)}


def file_that_names(machine: Machine, login: Login, *folders: str) -> str | None:
    """The last start-up file that spells out the first of `folders` that any does."""
    home = login.user.home
    own = _OTHER_SHELLS_FILES.get(os.path.basename(login.user.shell), _USER_FILES)
    texts: dict[str, str] = {}

    def read(path: str) -> None:
        if path not in texts:
            code = re.sub(r"(?m)(^|\s)#.*", "", machine.text(path))
            texts[path] = re.sub(r"\$HOME\b|\$\{HOME\}|~(?=/)", lambda _: home, code.replace('"', ""))
            for included in re.findall(r"(?:^|\s)(?:source|\.) +(/[^\s;]+)", texts[path]):
                read(os.path.normpath(included))

    for path in machine.find("/etc", *_SYSTEM_FILES) + machine.find(home, *own):
        read(path)
    for folder in folders:
        for path in reversed(texts):
            if re.search(rf"{re.escape(folder)}(?![\w.-])", texts[path]):
                return path
    return None
