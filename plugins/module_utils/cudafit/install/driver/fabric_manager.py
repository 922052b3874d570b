"""Fabric Manager, without which GPUs behind NVSwitches do not start. Its version must be the driver's."""

from __future__ import annotations

from ...base.version import Version
from ...host.changes import Host
from ...packages import requests, session
from ...packages.repository import cuda_repository

PIN_GROUP = "fabric-manager"


def ensure(host: Host, version: Version) -> None:
    present = [held for name, held in session.installed(host).items() if name.startswith("nvidia-fabric")]
    # One that came from no package is left to the pairing check.
    if version in map(Version.leading, present) or (not present and host.has_program("nv-fabricmanager")):
        return
    with session.manager_for(host, cuda_repository(host) if host.platform.repository else None) as manager:
        manager.finish_interrupted_transaction()
        request = requests.fabric_manager(version, map(manager.index, ("distribution", "nvidia")))
        session.commit(manager, "driver", request, session.prepare(manager, "driver", request), PIN_GROUP)
