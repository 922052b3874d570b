"""The processes that would lose their GPU if its driver went away."""

from __future__ import annotations

import os
import re
from contextlib import suppress
from pathlib import Path

from ..base.findings import CudafitError, Finding

# These belong to the driver, and are stopped and started with it. The kernel cuts names at 15 characters.
_OWN = ("nvidia-persiste", "nv-fabricmanage")
_NODE = re.compile(r"/dev/nvidia(\d+|ctl|-uvm|-modeset)$")


def find(*, nouveau: bool = False) -> list[str]:
    """Each as `name (pid)`. With `nouveau`, also those that use an NVIDIA GPU through it."""
    screens = {f"/dev/dri/{node.name}" for node in Path("/sys/bus/pci/drivers/nouveau").glob("*/drm/*") if nouveau}
    found = []
    for process in sorted(Path("/proc").glob("[0-9]*"), key=lambda path: int(path.name)):
        with suppress(OSError):
            name = (process / "comm").read_text(errors="replace").strip()
            if name not in _OWN and any(_NODE.match(path) or path in screens for path in _open_files(process)):
                found.append(f"{name} ({process.name})")
    return found


def require_none(what: str) -> None:
    if users := find():
        message = f"{what} would take the GPU from {', '.join(users)}. The driver was not touched."
        fix = "stop them and run again. For a desktop, log in over SSH and run `systemctl isolate multi-user.target`."
        raise CudafitError(Finding("gpu-in-use", message, fix))


def _open_files(process: Path) -> list[str]:
    paths = []
    for descriptor in (process / "fd").iterdir():
        with suppress(OSError):
            paths.append(os.readlink(descriptor))
    return paths
