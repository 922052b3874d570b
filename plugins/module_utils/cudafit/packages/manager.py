"""What cudafit needs from apt, yum and dnf."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping
from pathlib import Path

from ..install.step import Step
from .index import Index
from .repository import Repository
from .transaction import Outcome, Request


class Manager(ABC):
    """Works on a private view of the host's configuration, with `repository` added.

    So the indexes can be read, and a transaction simulated and downloaded, before anything on the host changes.
    """

    def __init__(self, step: Step, repository: Repository | None, view: Path, indexes: Path) -> None:
        self.step = step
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

    def settle(self) -> None:
        """Wait, and finish what another run left half done."""
        self.wait()

    @abstractmethod
    def simulate(self, request: Request) -> Outcome: ...

    @abstractmethod
    def download(self, request: Request, folder: Path) -> None: ...

    @abstractmethod
    def apply(self, request: Request, folder: Path) -> None: ...

    @abstractmethod
    def unpack(self, folder: Path, packages: Mapping[str, str], target: Path) -> None:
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
