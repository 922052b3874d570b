"""Installs or swaps the driver. All that can fail comes before the old one is touched."""

from __future__ import annotations

import shutil
from collections.abc import Callable, Collection, Mapping
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

from ..base.findings import CudafitError
from ..packages import requests, session
from ..packages.manager import Manager
from ..packages.repository import cuda_repository
from ..packages.transaction import Outcome
from ..base.version import Version
from . import build_tools, dkms, downloads, driver_runfile, gpu_users, kernel_module, packaged, state
from .head_start import HeadStart
from .step import Step

_T = TypeVar("_T")


def from_packages(step: Step, signing_key: Mapping[str, str] | None = None, meanwhile: Collection[str] = ()) -> None:
    wanted, later = step.plan["driver"], HeadStart(step, meanwhile)
    preflight(step, signing_key)
    with downloads.lock(step, "driver"), packaged.request_for(step, "driver") as (manager, request):
        manager.settle()
        outcome = session.foresee(manager, request)
        session.allow_pins(manager)
        _gather(step, signing_key, later, lambda: session.fetch(manager, "driver", request, outcome))
        if not wanted.get("signed") and not step.check_mode:
            outcome = session.prepare(manager, "driver", request)
            if wanted["action"] == "replace":
                _rehearse(manager, outcome)
        later.launch()
        _begin_swap(step)
        driver_runfile.remove(step)
        try:
            session.commit(manager, "driver", request, outcome, pin_as="driver")
        except CudafitError as error:
            failed = (dkms.build_failure(module) for module in dkms.registered() if module.version == wanted["version"])
            raise next(filter(None, failed), error) from None
    if wanted.get("signed"):
        suffix = f"-{build_tools.releases(step)[0]}"
        stem = next(name for name in request.exact if name.endswith(suffix)).removesuffix(suffix)
        build_tools.follow_kernel_updates(step, stem)
    _finish(step)


def from_runfile(step: Step, signing_key: Mapping[str, str] | None = None, meanwhile: Collection[str] = ()) -> None:
    wanted, later = step.plan["driver"], HeadStart(step, meanwhile)
    preflight(step, signing_key)
    old_packages = requests.no_driver(session.installed(step))
    if old_packages.remove:
        with session.manager_for(step, refresh=False) as manager:
            session.foresee(manager, old_packages)
    runfile = _gather(
        step, signing_key, later, lambda: None if step.check_mode else downloads.vendor_file(step, "driver")
    )
    session.ensure(step, "driver", build_tools.missing({"tar": "tar", "gzip": "gzip", "xz": _xz(step)}))
    step.record("driver", "", f"{wanted['version']}, {wanted['flavor']}, from {wanted['download']['file']}\n")

    def remove_old() -> None:
        _begin_swap(step)
        # The installer refuses to run beside a loaded module. If it stays, the installer says so.
        kernel_module.unload(step)
        session.remove(step, old_packages)
        driver_runfile.remove(step, spare=wanted["version"])

    later.launch()
    if runfile:
        driver_runfile.install(step, runfile, remove_old)
    _finish(step)


def ensure_fabric_manager(step: Step) -> None:
    version = Version(step.plan["driver"]["version"])
    present = [held for name, held in session.installed(step).items() if name.startswith("nvidia-fabric")]
    # One that came from no package is left to the pairing check.
    if version in map(Version.leading, present) or (not present and shutil.which("nv-fabricmanager")):
        return
    repository = cuda_repository(step) if step.plan["platform"]["repository"] else None
    with session.manager_for(step, repository) as manager:
        manager.settle()
        request = requests.fabric_manager(version, map(manager.index, ("distribution", "nvidia")))
        session.commit(manager, "driver", request, session.prepare(manager, "driver", request), "fabric-manager")


def remove_from_wsl(step: Step) -> None:
    """A Linux driver's libcuda hides the one from Windows."""
    session.remove(step, requests.no_driver(session.installed(step)))
    driver_runfile.remove(step)


def preflight(step: Step, signing_key: Mapping[str, str] | None) -> None:
    gpu_users.require_none(f"Installing driver {step.plan['driver']['version']}")
    if signing_key:
        build_tools.check_signing_key(step, signing_key)


def _gather(step: Step, signing_key: Mapping[str, str] | None, later: HeadStart, download: Callable[[], _T]) -> _T:
    """Download the driver and install the tools for its build: at the same time, if there is no driver to lose."""
    wanted = step.plan["driver"]
    # dnf imports a key as it downloads, which fails during another transaction.
    by_dnf = wanted["source"] in packaged.SOURCES and step.plan["platform"]["manager"] != "apt"
    with ThreadPoolExecutor(1) as pool:
        arrival = pool.submit(download)
        if wanted["action"] != "install" or by_dnf:
            arrival.result()
        if not wanted.get("signed"):
            build_tools.ensure(step)
            if signing_key:
                build_tools.use_signing_key(step, signing_key)
        later.prepare()
        return arrival.result()


def _rehearse(manager: Manager, outcome: Outcome) -> None:
    """A package builds its module only after the old driver is gone, so the same build is tried first."""
    step = manager.step
    work = step.settings.cache / "driver-rehearsal"
    shutil.rmtree(work, ignore_errors=True)
    work.mkdir()
    sources = {name: held for name, held in outcome.install.items() if "dkms" in name or "kernel-source" in name}
    manager.unpack(session.downloads(manager, "driver"), sources, work)
    dkms.rehearse(step, work / "usr/src", build_tools.releases(step))
    shutil.rmtree(work)


def _begin_swap(step: Step) -> None:
    # A job may have started during the download and the build.
    gpu_users.require_none(f"Installing driver {step.plan['driver']['version']}")
    state.mark(step, "driver", complete=False)
    kernel_module.mark_stale(step)


def _finish(step: Step) -> None:
    if not step.check_mode:
        kernel_module.ensure_built(step)
    state.mark(step, "driver", complete=True)


def _xz(step: Step) -> str:
    return "xz-utils" if step.plan["platform"]["manager"] == "apt" else "xz"
