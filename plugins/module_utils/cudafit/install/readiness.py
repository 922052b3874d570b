"""Waits for a host that has just booted, then reads what its repositories offer."""

from __future__ import annotations

from pathlib import Path
from typing import Any

from ..packages import requests, session
from ..packages.repository import cuda_repository
from . import locks
from .step import Step

_CLOUD_INIT = Path("/run/cloud-init")


def prepare(step: Step) -> dict[str, Any]:
    locks.wait_until(step, _cloud_init_is_done, "cloud-init")
    with session.manager_for(step, refresh=False) as manager:
        manager.wait()
    return {"claim": locks.claim(step), "available": _available(step) if step.plan["provisional"] else None}


def _available(step: Step) -> dict[str, Any]:
    plan = step.plan
    layers = [plan[layer] for layer in ("toolkit", "cudnn") if plan[layer]]
    # A distribution's driver alone needs nothing from NVIDIA, whose repository may be out of reach.
    needed = any(layer["action"] != "keep" for layer in layers) or plan["driver"]["source"] != "distribution"
    repository = cuda_repository(step) if plan["platform"]["repository"] and needed else None
    with session.manager_for(step, repository) as manager:
        return requests.available(plan["driver"], manager.index("nvidia"), manager.index("distribution"))


def _cloud_init_is_done() -> bool:
    # Started from user data, this run is what cloud-init is waiting for.
    if "cloud-final" in Path("/proc/self/cgroup").read_text():
        return True
    return not (_CLOUD_INIT / "status.json").exists() or (_CLOUD_INIT / "result.json").exists()
