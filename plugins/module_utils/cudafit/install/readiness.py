"""Waits for a host that has just booted, then reads what its repositories offer."""

from __future__ import annotations

from typing import Any

from ..base.paths import HostPath
from ..host import locks
from ..host.changes import Host
from ..packages import requests, session
from ..packages.repository import cuda_repository
from .context import InstallContext

_CLOUD_INIT = HostPath("/run/cloud-init")


def prepare(context: InstallContext) -> dict[str, Any]:
    host = context.host
    locks.wait_until(host, lambda: _cloud_init_is_done(host), "cloud-init")
    with session.manager_for(host, refresh=False) as manager:
        manager.wait()
    return {"claim": locks.claim(host), "available": _available(context) if context.plan.provisional else None}


def _available(context: InstallContext) -> dict[str, Any]:
    host, plan = context.host, context.plan
    # A distribution's driver alone needs nothing from NVIDIA, whose repository may be out of reach.
    needed = any(it and not it.kept for it in (plan.toolkit, plan.cudnn)) or context.driver.source != "distribution"
    repository = cuda_repository(host) if plan.platform.repository and needed else None
    with session.manager_for(host, repository) as manager:
        return requests.available(context.driver, manager.index("nvidia"), manager.index("distribution"))


def _cloud_init_is_done(host: Host) -> bool:
    # Started from user data, this run is what cloud-init is waiting for.
    if "cloud-final" in host.text(HostPath("/proc/self/cgroup")):
        return True
    return not host.exists(_CLOUD_INIT / "status.json") or host.exists(_CLOUD_INIT / "result.json")
