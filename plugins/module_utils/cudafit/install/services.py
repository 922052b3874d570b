"""The systemd units that go with the driver. A host without a running systemd only has them enabled."""

from __future__ import annotations

from pathlib import Path

from .step import Step

PERSISTENCE = "cudafit-persistence.service"
FABRIC_MANAGER = "nvidia-fabricmanager.service"
_IN_START_ORDER = ("nvidia-persistenced.service", FABRIC_MANAGER, PERSISTENCE)
_WANTED = Path("/etc/systemd/system/multi-user.target.wants")


def stop(step: Step) -> None:
    if _booted():
        for unit in reversed(_IN_START_ORDER):
            step.attempt(["systemctl", "stop", unit])


def restart(step: Step) -> None:
    """The pairing check reports a unit that matters and did not come up."""
    if _booted():
        step.attempt(["systemctl", "daemon-reload"])
        for unit in _IN_START_ORDER:
            if not step.attempt(["systemctl", "is-enabled", unit])[0]:
                step.attempt(["systemctl", "restart", unit])


def ensure(step: Step, unit: str, *, start: bool) -> None:
    if not (_WANTED / unit).is_symlink():
        step.record(unit, "disabled\n", "enabled\n")
        if not step.check_mode:
            step.run(["systemctl", "enable", unit])
    if start and _booted() and step.attempt(["systemctl", "is-active", unit])[0]:
        step.record(unit, "stopped\n", "running\n")
        if not step.check_mode:
            step.run(["systemctl", "daemon-reload"])
            step.attempt(["systemctl", "start", unit])


def _booted() -> bool:
    return Path("/run/systemd/system").is_dir()
