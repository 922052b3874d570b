"""The systemd units that go with the driver. A host without a running systemd only has them enabled."""

from __future__ import annotations

from ...base.paths import PERSISTENCE_UNIT, HostPath
from ...host.changes import Host

PERSISTENCE = PERSISTENCE_UNIT.name
FABRIC_MANAGER = "nvidia-fabricmanager.service"
GRID = "nvidia-gridd.service"
WANTED = HostPath("/etc/systemd/system/multi-user.target.wants")
_IN_START_ORDER = ("nvidia-persistenced.service", GRID, FABRIC_MANAGER, PERSISTENCE)


def stop(host: Host) -> None:
    if is_booted(host):
        for unit in reversed(_IN_START_ORDER):
            host.run(["systemctl", "stop", unit], may_fail=True)


def restart(host: Host) -> None:
    """The pairing check reports a unit that matters and did not come up."""
    if is_booted(host):
        host.run(["systemctl", "daemon-reload"], may_fail=True)
        for unit in _IN_START_ORDER:
            if host.ask(["systemctl", "is-enabled", unit], may_fail=True).ok:
                host.run(["systemctl", "restart", unit], may_fail=True)


def ensure(host: Host, unit: str, *, start: bool) -> None:
    if not host.link_target(WANTED / unit):
        with host.change(unit, "disabled\n", "enabled\n"):
            host.run(["systemctl", "enable", unit])
    if start and is_booted(host) and not host.ask(["systemctl", "is-active", unit], may_fail=True).ok:
        with host.change(unit, "stopped\n", "running\n"):
            host.run(["systemctl", "daemon-reload"])
            host.run(["systemctl", "start", unit], may_fail=True)


def is_booted(host: Host) -> bool:
    return host.is_folder(HostPath("/run/systemd/system"))
