"""Services that hold the GPUs open, such as DCGM. They are stopped for a change, and started again after it."""

from __future__ import annotations

from collections.abc import Sequence

from ...host import maintenance
from ...host.changes import Host
from ...host.maintenance import Maintenance
from ..driver.services import is_booted

# In the order in which they are stopped: an exporter before the engine that it reads.
KNOWN = (
    *("dcgm-exporter.service", "dcgm_exporter.service", "nvidia-dcgm-exporter.service"),
    *("snap.dcgm.dcgm-exporter.service", "nvidia_gpu_exporter.service"),
    *("nvidia-dcgm.service", "dcgm.service", "snap.dcgm.nv-hostengine.service"),
    *("nvidia-imex.service", "nvidia-powerd.service"),
)


def stop(host: Host, note: Maintenance, units: Sequence[str]) -> None:
    """Each is on the note before it stops."""
    running = _running(host, units)
    note.services = list(dict.fromkeys([*note.services, *running]))
    maintenance.save(host, note)
    for unit in running:
        with host.change(unit, "running\n", "stopped\n"):
            host.run(["systemctl", "stop", unit])


def restart(host: Host, note: Maintenance) -> list[str]:
    """Gives those that did not start. They stay on the note."""
    running, failed = _running(host, note.services), []
    for unit in (unit for unit in reversed(note.services) if unit not in running):
        with host.change(unit, "stopped\n", "running\n"):
            failed += [] if host.run(["systemctl", "start", unit], may_fail=True).ok else [unit]
    note.services = failed[::-1]
    return failed


def _running(host: Host, units: Sequence[str]) -> list[str]:
    if not units or not is_booted(host):
        return []
    states = host.ask(["systemctl", "is-active", *units], may_fail=True).text.split()[-len(units) :]
    return [unit for unit, state in zip(units, states) if state in ("active", "activating", "reloading")]
