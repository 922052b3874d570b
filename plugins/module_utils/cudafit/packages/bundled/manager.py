"""What apt and dnf have in common when a kit is their only source, and when they fill one."""

from __future__ import annotations

from abc import abstractmethod
from collections.abc import Sequence
from functools import cached_property

from ...base.paths import HostPath
from ...base.wording import some_of
from ...host import kits
from ...model.kit import Kit, KitRepository, incomplete
from ..manager import Manager
from ..repository import container_repository
from ..transaction import Outcome

# Names with their versions. A kit may hold a package in two: the planned one, and the one to go back to.
Packages = Sequence[tuple[str, str]]


class FromKit(Manager):
    """The host gets no new source: one that it cannot reach would fail each of its own updates."""

    @cached_property
    def kit(self) -> Kit:
        return kits.load(self.host)

    @property
    def visible(self) -> list[KitRepository]:
        """The distribution's repositories, and the one of NVIDIA's that this view is for."""
        own = self.repository.name if self.repository else ""
        if own == container_repository(self.host).name and not any(it.serves_as == own for it in self.kit.repositories):
            raise incomplete("The bundle was made without the NVIDIA Container Toolkit (libnvidia-container).")
        return [it for it in self.kit.repositories if it.serves_as in ("", own)]

    @abstractmethod
    def addresses(self, packages: Packages) -> list[str]:
        """Where the package manager will look for these."""

    def whole(self, outcome: Outcome) -> Outcome:
        """An index lists all of its repository, and the kit has only a few of those files."""
        lacking = sorted({f"{name} {version}" for name, version in outcome.install.items()} - self.kit.packages.keys())
        if lacking:
            raise incomplete(f"This host needs {some_of(lacking)}, which the bundle lacks.")
        return outcome


class ForKit(Manager):
    @abstractmethod
    def copy_indexes(self, packages: Packages) -> list[KitRepository]:
        """Put the signed indexes into the kit's folder, after these packages have been downloaded."""

    @abstractmethod
    def archives(self, folder: HostPath, name: str, version: str) -> list[HostPath]:
        """The downloaded files of a package."""
