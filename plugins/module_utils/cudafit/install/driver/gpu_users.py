"""The processes that would lose their GPU if its driver went away."""

from __future__ import annotations

import re
from contextlib import suppress

from ...base.findings import CudafitError, Finding
from ...base.paths import HostPath
from ...host.changes import Host

# These belong to the driver, and are stopped and started with it. The kernel cuts names at 15 characters.
_OWN = ("nvidia-persiste", "nv-fabricmanage", "nvidia-gridd")
# These do no work on a GPU and never end, so nobody waits for them. site.yml stops those that are systemd's.
_MONITORS = ("nv-hostengine", "dcgm-exporter", "nvidia-imex", "nvidia-powerd", "nvidia-device-p", "gpu-feature-dis")
_NODE = re.compile(r"/dev/nvidia(\d+|ctl|-uvm|-modeset)$")
_NOUVEAU = HostPath("/sys/bus/pci/drivers/nouveau")


def find(host: Host, *, nouveau: bool = False, monitors: bool = True) -> list[str]:
    """Each as `name (pid)`. With `nouveau`, also those that use an NVIDIA GPU through it."""
    passed_over = _OWN if monitors else (*_OWN, *_MONITORS)
    screens = {f"/dev/dri/{node.name}" for node in host.glob(_NOUVEAU, "*/drm/*") if nouveau}
    processes = (path for path in host.children(HostPath("/proc")) if path.name.isdecimal())
    found = []
    for process in sorted(processes, key=lambda path: int(path.name)):
        with suppress(OSError):
            name = host.data(process / "comm").decode(errors="replace").strip()
            opened = filter(None, map(host.link_target, host.children(process / "fd")))
            if name not in passed_over and any(_NODE.match(path) or path in screens for path in opened):
                found.append(f"{name} ({process.name})")
    return found


def require_none(host: Host, what: str, *, monitors: bool = True) -> None:
    if users := find(host, monitors=monitors):
        message = f"{what} would take the GPU from {', '.join(users)}. The driver was not touched."
        fix = (
            "stop them and run again, or set cudafit_drain to wait for them. "
            "For a desktop, log in over SSH and run `systemctl isolate multi-user.target`."
        )
        raise CudafitError(Finding("gpu-in-use", message, fix))
