"""Installs or swaps the driver. All that can fail comes before the old one is touched."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from itertools import chain

from ...base.findings import CudafitError
from ...base.paths import MODULE_OPTIONS, NEW_DRIVER, HostPath
from ...base.version import Version
from ...catalog.drivers import first_broken_kernel
from ...host import owned, records
from ...host.changes import Host
from ...host.owned import WantedFile
from ...model.plan import Plan, PlannedLayer
from ...packages import kinds, requests, session
from ...packages.index import Index
from ...packages.manager import Manager
from ...packages.requests import Installed
from ...packages.survey import Survey
from ...packages.transaction import Outcome, Request
from .. import cache, repair
from ..claims import Claim
from ..context import InstallContext
from ..layer import Reboot
from ..packaged import PackagedLayer
from . import (
    build_tools,
    claims,
    configuration,
    dkms,
    fabric_manager,
    gpu_users,
    grid,
    kernel_module,
    runfile,
    services,
    signing,
)

_BOOT_ID = HostPath("/proc/sys/kernel/random/boot_id")


class Driver(PackagedLayer):
    name = "driver"
    title = "the driver"
    file_groups = ("driver", build_tools.GROUP, grid.GROUP)
    pin_groups = ("driver", fabric_manager.PIN_GROUP)

    def planned(self, plan: Plan) -> PlannedLayer | None:
        return plan.driver

    def applies(self, context: InstallContext) -> bool:
        """On WSL2 the driver is always the host's, and a Linux one is kept out unless the user said hands off."""
        if context.plan.platform.wsl:
            return context.plan.variables.get("nvidia_driver_source") != "host"
        return context.driver.source != "host"

    def files(self, context: InstallContext) -> list[WantedFile]:
        return configuration.files(context)

    def request(self, context: InstallContext, index: Index, installed: Installed) -> Request:
        return requests.driver(context.driver, index, installed)

    def claims(self, context: InstallContext, survey: Survey) -> Iterable[Claim]:
        return claims.of(context.driver, survey) if context.driver.source != "host" else ()

    def tools(self, context: InstallContext, manager: Manager) -> Iterable[str]:
        wanted = context.driver
        if (
            wanted.source == "host"
            or wanted.signed
            or (wanted.kept and not kernel_module.unbuilt(context.host, wanted))
        ):
            return ()
        return chain(*build_tools.needs(manager, wanted))

    def owns_package(self, context: InstallContext) -> Callable[[str, str], bool]:
        return kinds.is_driver

    def download(self, context: InstallContext) -> None:
        # What would stop the installation is said before the download, during which dnf imports a key.
        if not context.options.drained_later:
            gpu_users.require_none(context.host, f"Installing driver {context.driver.version}", monitors=False)
        _check_signing_key(context)
        super().download(context)

    def disturbs(self, context: InstallContext) -> bool:
        host, wanted = context.host, context.driver
        if host.platform.wsl or context.plan.image_build or not self.applies(context):
            return False
        options = next((file.content for file in self.files(context) if file.path == MODULE_OPTIONS), "")
        return not wanted.kept or not kernel_module.runs(host, wanted.release) or host.text(MODULE_OPTIONS) != options

    def from_packages(self, context: InstallContext) -> None:
        host, wanted = context.host, context.driver
        _preflight(context)
        with self.transaction(context) as (manager, request):
            manager.finish_interrupted_transaction()
            outcome = session.prepare(manager, self.name, request)
            session.allow_pins(manager)
            if not wanted.signed:
                # Such as NVIDIA's own dkms, which has to be there for the rehearsal and the signing key.
                newer_tools = Request(fallbacks=request.fallbacks)
                if request.fallbacks and (foreseen := session.prepare(manager, self.name, newer_tools)):
                    session.commit(manager, self.name, newer_tools, foreseen)
                _prepare_build(context)
            if not wanted.signed and not host.check_mode:
                # The build tools are part of what the first simulation would have installed.
                outcome = session.prepare(manager, self.name, request)
                if wanted.action == "replace" or _may_not_build(context):
                    _rehearse(context, manager, outcome)
            _begin_swap(context)
            runfile.remove(host)
            try:
                if wanted.follows_kernel:
                    self._unpin(manager)
                session.commit(manager, self.name, request, outcome, None if wanted.follows_kernel else self.name)
            except CudafitError as error:
                modules = (module for module in dkms.registered(host) if module.version == str(wanted.release))
                raise next(filter(None, (dkms.build_failure(host, it) for it in modules)), error) from None
        if wanted.signed:
            suffix = f"-{wanted.kernel_releases[0]}"
            stem = next(name for name in request.exact if name.endswith(suffix)).removesuffix(suffix)
            build_tools.follow_kernel_updates(host, stem)
        # The module is built from these files.
        if not host.check_mode:
            self.mend(context)
        _finish(context)

    def from_file(self, context: InstallContext) -> None:
        host, wanted = context.host, context.driver
        _preflight(context)
        old_packages = requests.no_driver(session.installed(host))
        session.foresee_removal(host, old_packages)
        installer = cache.vendor_file(host, self.name, wanted)
        _prepare_build(context)
        session.ensure(host, self.name, claims.unpackers(host))

        def remove_old() -> None:
            _begin_swap(context)
            # The installer refuses to run beside a loaded module. If it stays, the installer says so.
            kernel_module.unload(host)
            session.remove(host, old_packages)
            runfile.remove(host, spare=str(wanted.release))

        host.announce("driver", "", f"{wanted.release}, {wanted.flavor}, from {wanted.vendor_file.file}\n")
        if not host.check_mode:
            runfile.install(host, wanted, installer, remove_old)
        _finish(context)

    def activate(self, context: InstallContext, files: Sequence[WantedFile]) -> Reboot | None:
        host, wanted, image_build = context.host, context.driver, context.plan.image_build
        if host.platform.wsl:
            # A Linux driver's libcuda hides the one from Windows.
            session.remove(host, requests.no_driver(session.installed(host)))
            runfile.remove(host)
            owned.provide(host, self.name, files)
            return None
        # In check mode, a driver that is only planned has nothing to look at.
        present = wanted.kept or not host.check_mode
        if present:
            self._repair(context)
        changed = owned.provide(host, self.name, files)
        kernel_module.note_configuration(context, changed)
        loads = present and not image_build
        reason = (_shared_reboot(context) or kernel_module.load(host, wanted.release)) if loads else None
        running = loads and not reason
        if running:
            fabric_manager.load_modules(host, wanted)
        if present and wanted.fabric_manager:
            services.ensure(host, services.FABRIC_MANAGER, start=running)
        if present and wanted.grid:
            grid.activate(host, running=running)
        if running and any(path.name == services.PERSISTENCE for path in changed):
            on = any(file.path.name == services.PERSISTENCE for file in files)
            host.run(["nvidia-smi", "-pm", str(int(on))], may_fail=True)
        return Reboot(reason, _reboot_obstacle(context)) if reason else None

    def mend(self, context: InstallContext) -> None:
        host, wanted = context.host, context.driver
        names = repair.pinned(host, self.pin_groups)
        if wanted.follows_kernel:
            names = [name for name, version in session.installed(host).items() if kinds.is_driver(name, version)]
        # A distribution's driver needs nothing from NVIDIA, whose repository may be out of reach.
        repositories = chain([None] if wanted.source == "distribution" else [], repair.cuda_repositories(host))
        in_use = [name for name in names if not _is_for_another_kernel(name, wanted.kernel_releases)]
        repair.mend(host, self.name, in_use, repositories, lambda: gpu_users.require_none(host, "Repairing the driver"))

    def _repair(self, context: InstallContext) -> None:
        host, wanted = context.host, context.driver
        if wanted.follows_kernel:
            self._follow_updates(context)
        if claims.lacks_signed_modules(host, wanted) or not (wanted.follows_kernel or self.hold(context)):
            self.from_packages(context)
        self.mend(context)
        try:
            kernel_module.ensure_built(context)
        except CudafitError as error:
            if error.findings[0].code != "module-not-built" or not self._is_repackaged(context):
                raise
            self.from_packages(context)
        fabric_manager.ensure(host, wanted)
        if wanted.fabric_manager and not host.check_mode:
            self.mend(context)

    def _is_repackaged(self, context: InstallContext) -> bool:
        """A distribution adapts a release to a new kernel in a new revision, which the pins have kept out."""
        if not context.driver.from_packages or not records.load(context.host).manages(self.name, context.driver):
            return False
        with suppress(CudafitError), self.transaction(context) as (manager, request):
            return not request.exact.items() <= manager.installed().items()
        return False

    def _follow_updates(self, context: InstallContext) -> None:
        host, record = context.host, records.load(context.host)
        if not record.manages(self.name, context.driver):
            records.mark(host, self.name, context.driver, complete=True)
        with session.manager_for(host, refresh=False) as manager:
            self._unpin(manager)

    def _unpin(self, manager: Manager) -> None:
        for group in records.load(manager.host).pinned.keys() & self.pin_groups:
            session.set_pins(manager, group, {}, gone={})

    def adopted(self, host: Host, installed: Installed) -> list[str]:
        """Ubuntu's updates bring modules for each new kernel, and firmware under a new name."""
        recorded = records.load(host).layers.get(self.name)
        ours = recorded and recorded.signed
        return [name for name, version in installed.items() if ours and kinds.is_driver(name, version)]

    def check_removal(self, host: Host) -> None:
        if self.name in records.load(host).layers:
            gpu_users.require_none(host, "Removing the driver")

    def remove(self, host: Host) -> None:
        if recorded := records.load(host).layers.get(self.name):
            if not kernel_module.unload(host):
                host.notes.append("The driver's module stays loaded until the next reboot.")
            if recorded.source == "runfile":
                grid.remove(host)
                runfile.remove(host)
        super().remove(host)


def reboot_obstacle(users: Sequence[str], boot_id: str, controller_boot_id: str | None) -> str:
    if boot_id.strip() == (controller_boot_id or "").strip():
        return "Ansible itself runs on this machine."
    return f"A reboot would end {', '.join(users)}." if users else ""


def _reboot_obstacle(context: InstallContext) -> str:
    users = gpu_users.find(context.host, nouveau=True)
    return reboot_obstacle(users, context.host.text(_BOOT_ID), context.options.controller_boot_id)


def _shared_reboot(context: InstallContext) -> str | None:
    """A proof on a kernel that is about to be replaced would say little about the new driver."""
    host, coming = context.host, context.driver.kernel_releases[-1:]
    is_pending = coming not in ([], [host.machine.kernel]) and host.exists(NEW_DRIVER)
    if is_pending and context.options.may_reboot and not _reboot_obstacle(context):
        return f"Driver {context.driver.release} is to be proved on kernel {coming[0]}, which boots next."
    return None


def _is_for_another_kernel(package: str, releases: Sequence[str]) -> bool:
    return bool(re.match(r"linux-.*-\d+\.\d+\.\d+-\d+-", package)) and not package.endswith(tuple(releases))


def _preflight(context: InstallContext) -> None:
    gpu_users.require_none(context.host, f"Installing driver {context.driver.version}")
    _check_signing_key(context)


def _check_signing_key(context: InstallContext) -> None:
    if context.options.signing_key:
        signing.check(context.host, context.options.signing_key)


def _prepare_build(context: InstallContext) -> None:
    build_tools.ensure(context.host, context.driver)
    if context.options.signing_key:
        signing.use(context.host, context.options.signing_key)


def _may_not_build(context: InstallContext) -> bool:
    limit = first_broken_kernel(context.driver.release, with_display=True)
    kernels = filter(None, map(Version.leading, context.driver.kernel_releases))
    return any(limit and kernel >= limit for kernel in kernels)


def _rehearse(context: InstallContext, manager: Manager, outcome: Outcome) -> None:
    """A package builds its module only after the old driver is gone, so the same build is tried first."""
    work = cache.work_folder(context.host, "driver-rehearsal")
    sources = {name: held for name, held in outcome.install.items() if "dkms" in name or "kernel-source" in name}
    manager.unpack(session.downloads(manager, "driver"), sources, work)
    dkms.rehearse(context.host, work / "usr/src", context.driver.kernel_releases)
    context.host.remove(work)


def _begin_swap(context: InstallContext) -> None:
    # A job may have started during the download and the build.
    gpu_users.require_none(context.host, f"Installing driver {context.driver.version}")
    records.mark(context.host, "driver", context.driver, complete=False)
    kernel_module.mark_stale(context.host)
    context.host.write(NEW_DRIVER, "")


def _finish(context: InstallContext) -> None:
    if not context.host.check_mode:
        kernel_module.ensure_built(context)
    records.mark(context.host, "driver", context.driver, complete=True)
