"""What every step that changes a host shares: its settings, its record of changes and its way to run commands."""

from __future__ import annotations

import os
import shlex
import subprocess
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from ..base.findings import CudafitError, Finding
from ..model.settings import Settings

DISK_FULL = Finding(
    "disk-space",
    "The disk filled up during the installation.",
    "free some space, grow the volume or point cudafit_cache_dir at a larger disk, then run again.",
)


@dataclass
class Step:
    plan: Mapping[str, Any]
    settings: Settings = field(default_factory=Settings)
    check_mode: bool = False
    progress: Callable[[str], None] = lambda text: None
    diff: list[dict[str, str]] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)

    def record(self, subject: str, before: str, after: str) -> None:
        """Note a change, made or foreseen, in the form that --diff shows."""
        self.diff.append({"before_header": subject, "after_header": subject, "before": before, "after": after})

    def attempt(
        self,
        command: Sequence[str | Path],
        *,
        on_line: Callable[[str], None] | None = None,
        cwd: str | Path = "/",
        descriptor_option: str = "",
        **env: str,
    ) -> tuple[int, str]:
        """The exit status and the output, with standard error mixed in. No shell is involved.

        `descriptor_option` is added to the command with the number of one more descriptor that leads to the output.
        """
        reading, writing = os.pipe()
        with open(reading, encoding="utf-8", errors="replace") as output:
            try:
                process = subprocess.Popen(
                    [*command, f"{descriptor_option}{writing}"] if descriptor_option else command,
                    stdin=subprocess.DEVNULL,
                    stdout=writing,
                    stderr=writing,
                    pass_fds=[writing] if descriptor_option else [],
                    cwd=cwd,
                    env={**os.environ, **env},
                )
            except FileNotFoundError:
                return 127, f"{command[0]}: command not found"
            finally:
                os.close(writing)
            lines = []
            for line in output:
                lines.append(line)
                if on_line:
                    on_line(line)
        return process.wait(), "".join(lines)

    def run(self, command: Sequence[str | Path], **env: str) -> str:
        status, output = self.attempt(command, on_line=None, cwd="/", descriptor_option="", **env)
        if status:
            raise failure(f"`{shlex.join(map(str, command))}` exited {status}", output)
        return output


def failure(
    what: str, output: str, code: str = "install-failed", fix: str = "correct the cause above, then run again."
) -> CudafitError:
    if "No space left on device" in output or "enough free space" in output:
        return CudafitError(DISK_FULL)
    lines = [line for line in output.splitlines() if line.strip()][-20:]
    return CudafitError(Finding(code, "\n          ".join([f"{what}:", *lines]), fix))
