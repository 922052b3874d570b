"""The user as whom the proof runs, with the environment that the user's programs get."""

from __future__ import annotations

import functools
import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from ..base import paths
from ..formats.assignments import assignments
from ..host import process
from ..host.login import find_user, login_environment
from ..host.machine import Machine
from ..host.process import Output, User

EXPORTED = str(paths.ENVIRONMENT)
# A container's image or the play sets these, and no login file would.
_PASSED_ON = ("CUDA_", "NVIDIA_", "LD_LIB", "LANG")


@dataclass(frozen=True)
class Account:
    name: str
    home: str
    environment: Mapping[str, str]
    user: User | None = None  # None for this process's own

    def run(
        self,
        command: Sequence[str],
        seconds: float,
        *,
        environment: Mapping[str, str] | None = None,
        cwd: str = "/",
        stdin: str = "",
    ) -> Output:
        variables = self.environment if environment is None else environment
        return process.run(command, environment=variables, user=self.user, seconds=seconds, cwd=cwd, stdin=stdin)


@functools.cache
def account(name: str = "") -> Account:
    """With no name, this process's own user and environment."""
    machine = Machine()
    exported = assignments(machine.text(EXPORTED))
    if not name:
        return Account("", os.path.expanduser("~"), {**exported, **os.environ})
    user = find_user(name, code="no-user")
    own = user.uid == os.geteuid()
    inherited = {key: value for key, value in os.environ.items() if own or key.startswith(_PASSED_ON)}
    return Account(name, user.home, {**exported, **login_environment(machine, user, inherited)}, user)
