"""What every run does for the driver, so that a kernel update or a changed file is repaired."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from . import driver, files, gpu_users, kernel_module, packaged, services, state
from .step import Step

_BOOT_ID = Path("/proc/sys/kernel/random/boot_id")


def converge(step: Step, wanted_files: Sequence[Mapping[str, str]], controller_boot_id: str | None) -> dict[str, Any]:
    wanted = step.plan["driver"]
    if step.plan["platform"]["wsl"]:
        driver.remove_from_wsl(step)
        files.provide(step, "driver", wanted_files)
        return {"reboot_required": False}
    # In check mode, a driver that is only planned has nothing to look at.
    present = wanted["action"] == "keep" or not step.check_mode
    if present:
        if not packaged.hold(step, "driver") or (wanted.get("signed") and _lacks_signed_module(step)):
            driver.from_packages(step)
        kernel_module.ensure_built(step)
        if wanted.get("fabric_manager"):
            driver.ensure_fabric_manager(step)
    changed = files.provide(step, "driver", wanted_files)
    kernel_module.note_configuration(step, changed)
    reason = kernel_module.load(step) if present and not step.plan["image_build"] else None
    running = present and not reason and not step.plan["image_build"]
    if present and wanted.get("fabric_manager"):
        services.ensure(step, services.FABRIC_MANAGER, start=running)
    if running and not step.check_mode and any(path.name == services.PERSISTENCE for path in changed):
        on = any(Path(entry["path"]).name == services.PERSISTENCE for entry in wanted_files)
        step.attempt(["nvidia-smi", "-pm", str(int(on))])
    if not reason:
        return {"reboot_required": False}
    obstacle = reboot_obstacle(gpu_users.find(nouveau=True), _BOOT_ID.read_text(), controller_boot_id)
    return {"reboot_required": True, "reboot_reason": reason, "reboot_obstacle": obstacle}


def reboot_obstacle(users: Sequence[str], boot_id: str, controller_boot_id: str | None) -> str:
    """Why cudafit must not reboot this host, even with consent. Empty if it may."""
    if boot_id.strip() == (controller_boot_id or "").strip():
        return "Ansible itself runs on this machine."
    return f"A reboot would end {', '.join(users)}." if users else ""


def _lacks_signed_module(step: Step) -> bool:
    return state.manages(step, "driver") and bool(kernel_module.unbuilt(step))
