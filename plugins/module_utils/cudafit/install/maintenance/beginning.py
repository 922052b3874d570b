"""Taking a host out of service."""

from __future__ import annotations

from collections.abc import Collection, Mapping, Sequence
from typing import Any

from ...base.findings import CudafitError, Finding
from ...host import history, maintenance, proofs
from ...host.changes import Host
from ...host.maintenance import Maintenance
from ...host.patience import Patience
from .. import library_users
from ..context import InstallContext
from ..driver import gpu_users
from ..layers import STACK_LAYERS
from . import gpu_services

_SECONDS_BETWEEN_LOOKS = 1


def announce(host: Host, scheduler: str, *, tasks: bool) -> None:
    """Comes before the drain itself."""
    note = maintenance.load(host) or Maintenance()
    if not note.is_drained and (scheduler or tasks):
        history.add(host, "draining", " and ".join(filter(None, [scheduler, "your tasks" * tasks])))
    note.scheduler, note.tasks = scheduler or note.scheduler, tasks or note.tasks
    maintenance.save(host, note)


def quieten(
    context: InstallContext,
    layers: Collection[str],
    before: Mapping[str, Any],
    services: Sequence[str],
    patience: Patience | None,
) -> dict[str, Any]:
    """The last thing before the first change. With no `patience`, each step deals with the GPU's users by itself."""
    host = context.host
    note = maintenance.load(host) or Maintenance()
    gpu_services.stop(host, note, services)
    if patience and (users := patience.outlasts(lambda: _users(context, layers), _SECONDS_BETWEEN_LOOKS)):
        return patience.go_on(users, "using the GPU")
    # DCGM loads no library of the toolkit's or cuDNN's. Beside a job, stopping it would free nothing.
    if "driver" in layers and not gpu_users.find(host, monitors=False):
        gpu_services.stop(host, note, gpu_services.KNOWN)
    if "driver" in layers and patience and (left := gpu_users.find(host)):
        message = f"The GPU is still held by {', '.join(left)}, which no drain ends. The driver was not touched."
        fix = "list its unit in cudafit_gpu_services. For a DaemonSet, use cudafit_drain_tasks, as in docs/draining.md."
        raise CudafitError(Finding("gpu-in-use", message, fix))
    if not note.disturbed:
        proofs.keep_unproved(host, before)
    note.disturbed, note.failure, note.stack_failed = True, "", False
    maintenance.save(host, note)
    return {}


def _users(context: InstallContext, layers: Collection[str]) -> list[str]:
    replaced = (layer.replaced_libraries(context) for layer in STACK_LAYERS if layer.name in layers)
    loaded = (user for files in replaced if files for user in library_users.find(context.host, files))
    return list(dict.fromkeys([*gpu_users.find(context.host, monitors=False), *loaded]))
