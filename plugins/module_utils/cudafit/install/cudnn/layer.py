"""Installs cuDNN, and makes it the one that the compiler and the loader find."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence

from ...base.paths import CUDNN_ARCHIVES, CUDNN_LOADER, HostPath
from ...host import owned, records
from ...host.changes import Host
from ...host.owned import WantedFile
from ...model.plan import Plan, PlannedLayer
from ...packages import kinds, requests, session
from ...packages.index import Index
from ...packages.requests import Installed
from ...packages.survey import Survey
from ...packages.transaction import Request
from .. import cache, loader, repair, trees
from ..claims import Claim, Offer
from ..context import InstallContext
from ..packaged import PackagedLayer
from . import archive

_COPIES = "cudnn-copies"


class Cudnn(PackagedLayer):
    name = "cudnn"
    title = "cuDNN"
    file_groups = ("cudnn", _COPIES)
    pin_groups = ("cudnn",)

    def planned(self, plan: Plan) -> PlannedLayer | None:
        return plan.cudnn

    def files(self, context: InstallContext) -> list[WantedFile]:
        if context.cudnn.source != "archive":
            return []
        return [WantedFile(CUDNN_LOADER, f"# Written by cudafit.\n{archive.folder(context.cudnn)}/lib\n")]

    def request(self, context: InstallContext, index: Index, installed: Installed) -> Request:
        return requests.cudnn(context.cudnn, index, installed, records.load(context.host).added.get(self.name, []))

    def claims(self, context: InstallContext, survey: Survey) -> Iterator[Claim]:
        if self.is_missing(context.plan):
            wanted, installed = context.cudnn, survey.installed
            offer = Offer(self.name, wanted.release, wanted.source, wanted.cuda_major)
            if wanted.from_packages:
                yield offer.claim(lambda: self.request(context, survey.index(wanted.source), installed))
            else:
                yield Claim(_own_packages(context.host, installed), offer.blame)

    def replaced_libraries(self, context: InstallContext) -> str | None:
        """cuDNN loads most of its parts only when they are first used."""
        places = rf"(/usr/lib(64|/[\w-]+-gnu)|{CUDNN_ARCHIVES}/\S+|/usr/local/cuda\S+)"
        return f"{places}/libcudnn" if context.cudnn.action == "replace" else None

    def owns_package(self, context: InstallContext) -> Callable[[str, str], bool]:
        return lambda name, version: kinds.is_cudnn(name)

    def from_packages(self, context: InstallContext) -> None:
        with self.transaction(context) as (manager, request):
            manager.finish_interrupted_transaction()
            outcome = session.prepare(manager, self.name, request)
            with records.installing(context.host, self.name, context.cudnn):
                session.commit(manager, self.name, request, outcome, pin_as=self.name)

    def from_file(self, context: InstallContext) -> None:
        host, wanted = context.host, context.cudnn
        with host.change(archive.folder(wanted), "", f"cuDNN {wanted.release} from {wanted.vendor_file.file}\n"):
            if not host.check_mode:
                archive.install(host, wanted, cache.vendor_file(host, self.name, wanted))
        with records.installing(host, self.name, wanted):
            session.remove(host, _own_packages(host, session.installed(host)))

    def mend(self, context: InstallContext) -> None:
        host = context.host
        repair.mend(host, self.name, repair.pinned(host, self.pin_groups), repair.cuda_repositories(host))

    def activate(self, context: InstallContext, files: Sequence[WantedFile]) -> None:
        host, wanted, toolkit = context.host, context.cudnn, context.plan.toolkit
        if wanted.kept and not self.hold(context):
            self.from_packages(context)
        self.mend(context)
        if wanted.kept and not records.load(host).manages(self.name, wanted):
            return
        folder = archive.folder(wanted) if wanted.source == "archive" else None
        entries = list(files) if folder else []
        hidden: list[HostPath] = []
        if toolkit and toolkit.has_own_tree:
            entries += _links(host, folder, toolkit.path) if folder else []
            hidden = _hide_copies(host, wanted.release.major, toolkit.path, [entry.path for entry in entries])
        changed = owned.provide(host, self.name, entries)
        for tree in records.trees(host, self.name):
            if tree != folder:
                trees.remove(host, self.name, tree)
        fresh = folder and not wanted.kept
        loader.refresh(host, bool(changed or hidden or fresh), folder / "lib" if folder else None, "libcudnn")

    def remove_trees(self, host: Host) -> None:
        super().remove_trees(host)
        host.remove(archive.DRAFT)
        host.remove_if_empty(CUDNN_ARCHIVES)


def _own_packages(host: Host, installed: Installed) -> Request:
    added = records.load(host).added.get("cudnn", [])
    return Request(remove=tuple(name for name in added if kinds.is_cudnn(name) and name in installed))


def _links(host: Host, folder: HostPath, toolkit: HostPath) -> list[WantedFile]:
    """Build systems look for cuDNN inside the toolkit."""
    return [
        WantedFile(host.resolve(toolkit / place) / path.name, target=path)
        for pattern, place in (("include/*.h", "include"), ("lib/*.so", "lib64"))
        for path in host.glob(folder, pattern)
    ]


def _hide_copies(host: Host, major: int, toolkit: HostPath, ours: Sequence[HostPath]) -> list[HostPath]:
    """A cuDNN that was copied into the toolkit would win over this one. It moves to the backups.

    Libraries of another major stay, because they have another soname and the user's programs may load them.
    """
    known = records.load(host).files.get("cudnn", {})
    patterns = (("include", "cudnn*.h"), ("lib64", "libcudnn*.so"), ("lib64", f"libcudnn*.so.{major}*"))
    found = [path for place, pattern in patterns for path in host.glob(host.resolve(toolkit / place), pattern)]
    copies = [path for path in found if path not in ours and str(path) not in known]
    for path in copies:
        owned.remove(host, _COPIES, path)
    return copies
