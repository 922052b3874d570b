"""What cudafit needs from apt, yum and dnf."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping

from ..base.paths import HostPath
from ..host.changes import Host
from .index import Index
from .repository import Repository
from .transaction import Outcome, Request


class Manager(ABC):
    """Works on a private view of the host's configuration, with `repository` added.

    So the indexes can be read, and a transaction simulated and downloaded, before anything on the host changes.
    """

    def __init__(self, host: Host, repository: Repository | None, view: HostPath, indexes: HostPath) -> None:
        self.host = host
        self.repository = repository
        self.view = view
        self.indexes = indexes

    @abstractmethod
    def refresh(self) -> None:
        """Fill the view and read the indexes. Comes before everything that needs them."""

    @abstractmethod
    def installed(self) -> dict[str, str]: ...

    @abstractmethod
    def index(self, source: str) -> Index:
        """What `nvidia` (the added repository) or the `distribution` offers."""

    @abstractmethod
    def wait(self) -> None:
        """Wait for other runs of the package manager."""

    def finish_interrupted_transaction(self) -> None:
        """Wait, and finish what another run left half done."""
        self.wait()

    @abstractmethod
    def simulate(self, request: Request) -> Outcome: ...

    @abstractmethod
    def download(self, request: Request, folder: HostPath) -> None: ...

    @abstractmethod
    def apply(self, request: Request, folder: HostPath) -> None: ...

    @abstractmethod
    def unpack(self, folder: HostPath, packages: Mapping[str, str], target: HostPath) -> None:
        """Put the files of downloaded packages under `target`, without running their scripts."""

    @abstractmethod
    def add_sources(self) -> None:
        """Give the host the sources that the view has."""

    def pin_tools(self) -> list[str]:
        """The packages that the host lacks for pins to hold."""
        return []

    @abstractmethod
    def write_pins(self, pins: Mapping[str, str]) -> None: ...

    @abstractmethod
    def upgradable(self, names: Iterable[str]) -> list[str]:
        """Those that a system upgrade would still move."""

    def repair_sources(self) -> None:
        """Mend entries for `repository` that keep the package manager from reading its indexes."""
        return

    def kernel_package(self, template: str, release: str) -> str:
        """Fill in one of a family's templates for this kernel."""
        return template.format(release=release)

    def trusted_keys(self, files: Iterable[HostPath]) -> list[str]:
        """The fingerprints in those of the files of which the package manager keeps a copy."""
        return []

    def forget_keys(self, fingerprints: Iterable[str]) -> None:
        """Remove those copies, once the repositories are gone."""
        return
