"""A layer: one part of the stack that can be downloaded, installed, activated and removed."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

from ..host import owned
from ..host.changes import Host
from ..host.owned import WantedFile
from ..model.plan import Plan, PlannedLayer
from ..packages.manager import Manager
from ..packages.survey import Survey
from . import trees
from .claims import Claim
from .context import InstallContext


@dataclass(frozen=True)
class Reboot:
    reason: str
    obstacle: str  # why cudafit must not do it, even with consent; empty if it may


class Layer(ABC):
    name: str
    # False for a layer that is removed with another.
    removable = True
    # The layer whose removal takes this one along.
    goes_with: str | None = None
    # The layers that cannot be removed from under this one.
    stands_on: tuple[str, ...] = ()
    # False for a layer that needs none of NVIDIA's repositories.
    from_nvidia = True
    # What the record files under this layer: its groups of files, and how the names of its groups of pins begin.
    file_groups: tuple[str, ...] = ()
    pin_groups: tuple[str, ...] = ()

    def planned(self, plan: Plan) -> PlannedLayer | None:
        """The layer's entry in the plan, if it has a version and a source of its own."""
        return None

    def is_missing(self, plan: Plan) -> bool:
        """Whether the plan asks for `install`."""
        planned = self.planned(plan)
        return planned is not None and not planned.kept

    def applies(self, context: InstallContext) -> bool:
        """Whether `activate` has anything to look after on this host."""
        return self.planned(context.plan) is not None

    def files(self, context: InstallContext) -> list[WantedFile]:
        """The configuration that `activate` is to write."""
        return []

    def check_plan(self, context: InstallContext) -> None:
        """Refuse, before any layer changes, what would stop this one."""
        return

    def claims(self, context: InstallContext, survey: Survey) -> Iterable[Claim]:
        """What `install` and `activate` will ask of the package manager, so that it can be tried first."""
        return ()

    def tools(self, context: InstallContext, manager: Manager) -> Iterable[str]:
        """The packages that the layer may install on the side, beyond its claims. A bundle has to hold them."""
        return ()

    def download(self, context: InstallContext) -> None:
        """Fill the cache ahead of `install`, which fetches whatever is not there."""
        return

    @abstractmethod
    def install(self, context: InstallContext) -> None: ...

    def activate(self, context: InstallContext, files: Sequence[WantedFile]) -> Reboot | None:
        """Make the installed layer the one in use, and repair what has drifted. Safe to repeat."""
        return None

    def adopted(self, host: Host, installed: Mapping[str, str]) -> list[str]:
        """Packages that came with the layer's updates, and go with it though they are not on record."""
        return []

    def check_removal(self, host: Host) -> None:
        """Refuse before anything of any layer is removed."""
        return

    def remove(self, host: Host) -> None:
        """Undo all but the packages, pins and trees on record, which go in one step for all layers."""
        for group in self.file_groups:
            owned.release(host, group)

    def remove_trees(self, host: Host) -> None:
        """Comes after the packages have gone."""
        trees.remove_all(host, self.name)
