"""Installs a toolkit beside the others, and makes it the one that programs and shells get."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence

from ...base.findings import CudafitError, Finding
from ...base.paths import HostPath
from ...base.version import Version
from ...host import owned, records
from ...host.changes import Host
from ...host.integrity import toolkit_groups
from ...host.owned import WantedFile
from ...model.plan import Plan, PlannedLayer, PlannedToolkit
from ...packages import kinds, requests, session
from ...packages.index import Index
from ...packages.manager import Manager
from ...packages.requests import Installed
from ...packages.survey import Survey
from ...packages.transaction import Request
from .. import cache, loader, repair
from ..claims import Claim, Offer
from ..context import InstallContext
from ..packaged import PackagedLayer
from . import alternatives, configuration, libxml, runfile, tree_swap
from .configuration import DEFAULT_LINK

_FOR_THE_RUNFILE = {"tar": "tar", "gzip": "gzip", "gcc": "gcc"}


class Toolkit(PackagedLayer):
    name = "toolkit"
    title = "the toolkit"
    file_groups = ("toolkit", "environment")
    pin_groups = ("toolkit-", "nccl", "nvshmem")

    def planned(self, plan: Plan) -> PlannedLayer | None:
        return plan.toolkit

    def applies(self, context: InstallContext) -> bool:
        """The workloads' variables go into the same files, even with no toolkit."""
        return bool(context.plan.toolkit or context.plan.env)

    def files(self, context: InstallContext) -> list[WantedFile]:
        return configuration.files(context.plan)

    def request(self, context: InstallContext, index: Index, installed: Installed) -> Request:
        return requests.toolkit(context.toolkit, index, installed)

    def check_plan(self, context: InstallContext) -> None:
        if context.plan.toolkit:
            _check_link(context.host, context.toolkit.path)

    def claims(self, context: InstallContext, survey: Survey) -> Iterator[Claim]:
        if self.is_missing(context.plan):
            wanted = context.toolkit
            offer = Offer(self.name, wanted.release, wanted.source, wanted.components)
            if wanted.from_packages:
                yield offer.claim(lambda: self.request(context, survey.index(wanted.source), survey.installed))
            else:
                yield Claim(_removal(context.host, wanted), offer.blame)
            yield Claim(session.tools(_missing_compiler(context.host, wanted)), offer.blame)

    def tools(self, context: InstallContext, manager: Manager) -> Iterator[str]:
        host, wanted = context.host, context.plan.toolkit
        yield from _missing_compiler(host, wanted) if wanted else ()
        if wanted and not wanted.kept and not wanted.from_packages:
            yield from (*session.missing(host, {**_FOR_THE_RUNFILE, "perl": "perl"}), *libxml.missing(host))

    def replaced_libraries(self, context: InstallContext) -> str | None:
        return rf"{context.toolkit.path}/\S+/lib" if context.toolkit.action == "replace" else None

    def disturbs(self, context: InstallContext) -> bool:
        wanted, host = context.toolkit, context.host
        return not wanted.kept or (wanted.has_own_tree and host.resolve(DEFAULT_LINK) != host.resolve(wanted.path))

    def owns_package(self, context: InstallContext) -> Callable[[str, str], bool]:
        return requests.in_toolkit(context.toolkit)

    def pin_group(self, context: InstallContext) -> str:
        """Toolkits stand side by side, and each keeps its pins."""
        return f"toolkit-{context.toolkit.series}"

    def from_packages(self, context: InstallContext) -> None:
        host, wanted = context.host, context.toolkit
        _check_link(host, wanted.path)
        with self.transaction(context) as (manager, request):
            manager.finish_interrupted_transaction()
            outcome = session.prepare(manager, self.name, request)
            # Packages laid over a runfile's tree would leave libraries of two releases in it.
            swap = not host.check_mode and host.exists(wanted.path) and not _packages(host, wanted)
            if host.link_target(DEFAULT_LINK) and host.exists(DEFAULT_LINK) and alternatives.are_used(host):
                # Otherwise the packages would move the link while the new tree is still incomplete.
                alternatives.choose(host, DEFAULT_LINK, host.resolve(DEFAULT_LINK))
            with records.installing(host, self.name, wanted):
                if swap:
                    with host.change(wanted.path, "from a runfile\n", "from packages\n"):
                        tree_swap.set_aside(host, wanted.path)
                        tree_swap.dispose_of_old_tree(host, wanted.path)
                session.commit(manager, self.name, request, outcome, self.pin_group(context))

    def from_file(self, context: InstallContext) -> None:
        host, wanted = context.host, context.toolkit
        _check_link(host, wanted.path)
        old_packages = _removal(host, wanted)
        session.foresee_removal(host, old_packages)
        installer = cache.vendor_file(host, self.name, wanted)
        needed = session.missing(host, _FOR_THE_RUNFILE)
        # The installer was a Perl script until 10.0. Since then it is a program that loads libxml2.
        is_script = Version(wanted.series) < Version("10.1")
        session.ensure(host, self.name, needed, session.missing(host, {"perl": "perl"}) if is_script else [])
        if not is_script:
            libxml.ensure(host, self.name)
        with records.installing(host, self.name, wanted):
            session.remove(host, old_packages)
            with host.change(wanted.path, "", f"CUDA {wanted.release} from {wanted.vendor_file.file}\n"):
                if not host.check_mode:
                    runfile.install(host, wanted, installer)

    def install(self, context: InstallContext) -> None:
        super().install(context)
        host, wanted = context.host, context.toolkit
        if not host.check_mode and wanted.components != "runtime" and not host.is_file(wanted.path / "bin/nvcc"):
            message = f"CUDA {wanted.release} was installed, but {wanted.path}/bin/nvcc is not there."
            raise CudafitError(Finding("install-failed", message, "choose another cuda_toolkit_source or version."))

    def mend(self, context: InstallContext) -> None:
        host = context.host
        packages = repair.pinned(host, toolkit_groups(context.toolkit.series))
        repair.mend(host, self.name, packages, repair.cuda_repositories(host))

    def activate(self, context: InstallContext, files: Sequence[WantedFile]) -> None:
        host, wanted = context.host, context.plan.toolkit
        session.repair_sources(host)
        if wanted is None:
            owned.provide(host, "environment", files)
            return
        _check_link(host, wanted.path)
        if wanted.kept:
            _follow_pin(host, wanted)
            if not self.hold(context):
                self.from_packages(context)
        self.mend(context)
        before = host.resolve(DEFAULT_LINK)
        links = [*_host_compiler(host, wanted), *_make_default(host, wanted)]
        for_loader = [file for file in files if file.path.parent.name == "ld.so.conf.d"]
        owned.provide(host, "environment", [file for file in files if file not in for_loader])
        changed = bool(owned.provide(host, self.name, [*links, *for_loader]))
        moved = before != host.resolve(DEFAULT_LINK) or not wanted.kept
        loader.refresh(host, changed or moved, wanted.path / "lib64", "libcudart")

    def remove(self, host: Host) -> None:
        super().remove(host)
        alternatives.release(host)

    def remove_trees(self, host: Host) -> None:
        tree_swap.roll_back_all(host)
        emptied = records.trees(host, self.name)
        super().remove_trees(host)
        tree_swap.put_back(host, emptied)


def _make_default(host: Host, wanted: PlannedToolkit) -> list[WantedFile]:
    """Gives the link that cudafit has to own, where no alternatives system does."""
    if wanted.path == DEFAULT_LINK or not wanted.has_own_tree:
        return []
    if not alternatives.are_used(host):
        return [WantedFile(DEFAULT_LINK, target=wanted.path)]
    alternatives.choose(host, DEFAULT_LINK, wanted.path)
    major = HostPath(f"{DEFAULT_LINK}-{Version(wanted.series).major}")
    if alternatives.knows(host, major.name, wanted.path):
        alternatives.choose(host, major, wanted.path)
    return []


def _follow_pin(host: Host, wanted: PlannedToolkit) -> None:
    """The record of the managed toolkit follows a pin that moves to one which is already there."""
    record = records.load(host)
    recorded = record.layers.get("toolkit")
    if not recorded or recorded.version == str(wanted.version):
        return
    tree_swap.roll_back(host, HostPath(f"{DEFAULT_LINK}-{recorded.series}"))
    ours = wanted.path in records.trees(host, "toolkit") or any(
        kinds.in_toolkit(name, wanted.series) for name in record.added.get("toolkit", [])
    )
    if ours and recorded.series != wanted.series:
        records.mark(host, "toolkit", wanted, complete=True)
    else:
        with records.editing(host) as record:
            del record.layers["toolkit"]


def _host_compiler(host: Host, wanted: PlannedToolkit) -> list[WantedFile]:
    """nvcc puts nvvm/bin first on its PATH, so links there give it a compiler that the rest of the host never sees."""
    cxx = wanted.host_compiler
    if not cxx:
        return []
    session.ensure(host, "toolkit", _missing_compiler(host, wanted))
    if cxx == "g++" or not wanted.has_own_tree:
        return []
    names = {"gcc": cxx.replace("g++", "gcc"), "g++": cxx}
    return [WantedFile(wanted.path / "nvvm/bin" / it, target=HostPath("/usr/bin", real)) for it, real in names.items()]


def _missing_compiler(host: Host, wanted: PlannedToolkit) -> list[str]:
    cxx = wanted.host_compiler
    return session.missing(host, {cxx: host.platform.family.cxx_package(cxx)}) if cxx else []


def _removal(host: Host, wanted: PlannedToolkit) -> Request:
    return Request(remove=_packages(host, wanted), may_remove=lambda name, version: kinds.is_bundle(name))


def _check_link(host: Host, path: HostPath) -> None:
    if host.is_folder(DEFAULT_LINK) and not host.link_target(DEFAULT_LINK) and path != DEFAULT_LINK:
        message = f"{DEFAULT_LINK} is a folder, so it cannot become the link to {path}."
        raise CudafitError(Finding("install-failed", message, f"rename it, for instance to {DEFAULT_LINK}-old."))


def _packages(host: Host, wanted: PlannedToolkit) -> tuple[str, ...]:
    return tuple(name for name in session.installed(host) if kinds.in_toolkit(name, wanted.series))
