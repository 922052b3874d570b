"""What the driver, the toolkit and cuDNN share: each comes either as pinned packages or as one file from NVIDIA."""

from __future__ import annotations

from abc import abstractmethod
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from ..host import records
from ..model.plan import PlannedLayer, lacking
from ..packages import session
from ..packages.index import Index
from ..packages.manager import Manager
from ..packages.repository import cuda_repository
from ..packages.requests import Installed
from ..packages.transaction import Request
from . import cache, library_users
from .context import InstallContext
from .layer import Layer


class PackagedLayer(Layer):
    title: str

    @abstractmethod
    def request(self, context: InstallContext, index: Index, installed: Installed) -> Request: ...

    @abstractmethod
    def owns_package(self, context: InstallContext) -> Callable[[str, str], bool]:
        """Tells the layer's installed packages by name and version."""

    @abstractmethod
    def from_packages(self, context: InstallContext) -> None: ...

    @abstractmethod
    def from_file(self, context: InstallContext) -> None: ...

    @abstractmethod
    def mend(self, context: InstallContext) -> None:
        """Check the layer's files, and reinstall the packages that are damaged."""

    def pin_group(self, context: InstallContext) -> str:
        return self.name

    def replaced_libraries(self, context: InstallContext) -> str | None:
        """A pattern for the paths of the libraries that `install` takes from the programs that have loaded them."""
        return None

    def disturbs(self, context: InstallContext) -> bool:
        """Whether the host's programs get another release after this run, or lose the GPU during it."""
        return self.is_missing(context.plan)

    def check_unused(self, context: InstallContext) -> None:
        if files := self.replaced_libraries(context):
            library_users.require_none(context.host, self.title, files)

    def download(self, context: InstallContext) -> None:
        if context.host.check_mode or not self.is_missing(context.plan):
            return
        if not context.options.drained_later:
            self.check_unused(context)
        if self._wanted(context).from_packages:
            with self.transaction(context) as (manager, request):
                session.prepare(manager, self.name, request)
        else:
            cache.vendor_file(context.host, self.name, self._wanted(context))

    def install(self, context: InstallContext) -> None:
        self.check_unused(context)
        if self._wanted(context).from_packages:
            self.from_packages(context)
            # The transaction passes over a package that is installed, whatever has become of its files.
            if not context.host.check_mode:
                self.mend(context)
        else:
            self.from_file(context)

    @contextmanager
    def transaction(self, context: InstallContext) -> Iterator[tuple[Manager, Request]]:
        host, source = context.host, self._wanted(context).source
        repository = cuda_repository(host) if source == "nvidia" else None
        with cache.lock(host, self.name), session.manager_for(host, repository) as manager:
            yield manager, self.request(context, manager.index(source), manager.installed())

    def hold(self, context: InstallContext) -> bool:
        """Pin a layer that is already there. False if cudafit installed it, and some of it has gone or moved since."""
        wanted, group, record = self._wanted(context), self.pin_group(context), records.load(context.host)
        pinned = record.pinned.get(group, {})
        if not wanted.from_packages and not pinned:
            return True
        with session.manager_for(context.host, refresh=False) as manager:
            installed = manager.installed()
            if not pinned or any(installed.get(name) != version for name, version in pinned.items()):
                if pinned and record.manages(self.name, wanted) and wanted.from_packages:
                    return False
                owns = self.owns_package(context)
                pinned = {name: version for name, version in installed.items() if owns(name, version)}
            session.set_pins(manager, group, pinned, gone={})
        return True

    def _wanted(self, context: InstallContext) -> PlannedLayer:
        return self.planned(context.plan) or lacking(self.name)
