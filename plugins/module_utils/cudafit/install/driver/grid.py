"""What AWS's GRID driver has beyond another runfile: the service nvidia-gridd, which holds its licence."""

from __future__ import annotations

import time

from ...base.findings import CudafitError, Finding
from ...base.paths import HostPath
from ...host import owned, records
from ...host.changes import Host
from . import services

GROUP = "driver-grid"
_SETTINGS = HostPath("/etc/nvidia/gridd.conf")
_UNIT_FOLDERS = tuple(HostPath(it, "systemd/system") for it in ("/etc", "/usr/lib", "/lib"))
_UNIT_IN_RUNFILE = f"init-scripts/systemd/{services.GRID}"
_LICENCE_SECONDS = 60


def check_runfile(host: Host, unpacked: HostPath, name: str) -> None:
    """The data-centre driver of the same version would install, and then not drive the GPU."""
    if not host.exists(unpacked / "nvidia-gridd"):
        message = f"{name} has no nvidia-gridd, so it is no GRID driver. The driver was not touched."
        fix = "set nvidia_driver_download to AWS's file whose name ends in -grid-aws.run."
        raise CudafitError(Finding("grid-driver", message, fix))


def add_unit(host: Host, unpacked: HostPath) -> None:
    """For an installer that has not done so itself."""
    if not any(host.exists(folder / services.GRID) for folder in _UNIT_FOLDERS):
        owned.write(host, GROUP, _UNIT_FOLDERS[0] / services.GRID, host.text(unpacked / _UNIT_IN_RUNFILE))


def activate(host: Host, *, running: bool) -> None:
    """Without the licence the GPU works at first, so the proof asks for it too."""
    if not host.exists(_SETTINGS):
        owned.write(host, GROUP, _SETTINGS, "# Written by cudafit.\nEnableUI=FALSE\n")
    services.ensure(host, services.GRID, start=running)
    deadline = time.monotonic() + _LICENCE_SECONDS
    while running and host.changes and not host.check_mode and _is_unlicensed(host) and time.monotonic() < deadline:
        host.progress("waiting for the GRID licence")
        time.sleep(1)


def remove(host: Host) -> None:
    if GROUP in records.load(host).files:
        host.run(["systemctl", "disable", services.GRID], may_fail=True)


def _is_unlicensed(host: Host) -> bool:
    return "Unlicensed" in host.ask(["nvidia-smi", "-q"], may_fail=True).text
