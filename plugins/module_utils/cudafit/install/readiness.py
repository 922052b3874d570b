"""Waits for a host that has just booted, then reads what its repositories offer and what can be installed."""

from __future__ import annotations

from collections.abc import Mapping
from contextlib import ExitStack
from dataclasses import replace
from typing import Any

from ..base.findings import CudafitError
from ..host import kits, locks, proofs
from ..model.plan import PlannedDriver
from ..packages import requests, session
from ..packages.repository import cuda_repository
from ..packages.survey import Survey
from . import first_boot
from .context import InstallContext
from .layers import LAYERS
from .offline import coverage
from .resolution import Resolution

Data = Mapping[str, Any]


def prepare(context: InstallContext, snapshot: Data | None = None, wishes: Data | None = None) -> dict[str, Any]:
    host = context.host
    first_boot.wait(host)
    with session.manager_for(host, refresh=False) as manager:
        manager.wait()
    claim = locks.claim(host)
    if snapshot is not None and wishes is not None:
        wishes = {**wishes, "fallback": proofs.fallback(host)} if wishes.get("go_back") else wishes
        return {"claim": claim, "available": _resolved(context, snapshot, wishes).available}
    return {"claim": claim, "available": _offers(context) if context.plan.provisional else None}


def _resolved(context: InstallContext, snapshot: Data, wishes: Data) -> Resolution:
    """A distribution's driver alone needs nothing from NVIDIA, whose repository may be out of reach."""

    def resolve(*, with_nvidia: bool) -> Resolution:
        with ExitStack() as views:
            survey = Survey(context.host, cuda_repository(context.host) if with_nvidia else None, views)
            offers = _bundled(context) if context.host.settings.bundle else listed(context, survey)
            resolution = Resolution(context, survey, snapshot, wishes, offers).settle()
            if context.host.settings.bundle and resolution.plan:
                coverage.require(replace(context, plan=resolution.plan), survey)
            return resolution

    if not context.plan.platform.repository:
        return resolve(with_nvidia=False)
    if _needs_nvidia(context) or context.host.settings.bundle:
        return resolve(with_nvidia=True)
    alone = resolve(with_nvidia=False)
    if _is_as_forecast(alone):
        return alone
    try:
        return resolve(with_nvidia=True)
    except CudafitError:
        found = alone.plan.driver if alone.plan else None
        if context.host.settings.add_repositories and not (found and found.source == "distribution"):
            raise
        return alone


def _needs_nvidia(context: InstallContext) -> bool:
    missing = [name for name, layer in LAYERS.items() if layer.from_nvidia and layer.is_missing(context.plan)]
    return any(name != "driver" or context.driver.source == "nvidia" for name in (*missing, *context.plan.updates))


def _is_as_forecast(resolution: Resolution) -> bool:
    forecast, found = resolution.context.driver, resolution.plan.driver if resolution.plan else None
    if not found or resolution.unusable:
        return False
    if resolution.context.plan.updates:
        # The distribution may be behind NVIDIA, and a driver that it no longer has gets its update from there.
        return found.source == "distribution" and not found.kept and found.branch == forecast.branch
    if found.source == "runfile":
        return found.kept or (resolution.wishes.get("driver_source") == "runfile" and forecast.source == "runfile")
    return (found.source, found.branch, found.flavor) == (forecast.source, forecast.branch, forecast.flavor)


def _offers(context: InstallContext) -> dict[str, Any]:
    with_nvidia = context.plan.platform.repository and (_needs_nvidia(context) or context.driver.source == "runfile")
    with ExitStack() as views:
        survey = Survey(context.host, cuda_repository(context.host) if with_nvidia else None, views)
        return _listed(context.driver, survey)


def _bundled(context: InstallContext) -> dict[str, Any]:
    return kits.load(context.host).available(has_index=bool(context.host.settings.pip_index))


def listed(context: InstallContext, survey: Survey) -> dict[str, Any]:
    # The resolution finds out which drivers have signed modules, and says so.
    return _listed(replace(context.driver, signed=False), survey)


def _listed(driver: PlannedDriver, survey: Survey) -> dict[str, Any]:
    return requests.available(driver, survey.index("nvidia"), survey.index("distribution"))
