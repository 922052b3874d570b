"""From arguments to the stack that is chosen, with no explaining yet."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

from ..base.findings import CudafitError, Finding
from ..model import target
from ..model.plan import PlannedLibrary
from ..model.snapshot import Snapshot
from ..model.spelling import BadSetting
from ..rules import pairing
from ..workloads.build import Build
from . import disk_space, drivers, libraries, one_nx
from .choice import Stack
from .planned_host import PlannedHost
from .search import Search
from .wishes import Wishes, read_wishes


class NothingFits(Exception):
    """Finding out why takes longer than finding that, so it is left to whoever wants to know."""

    def __init__(self, search: Search) -> None:
        super().__init__()
        self.search = search


@dataclass(frozen=True)
class Solution:
    planned: PlannedHost
    wishes: Wishes
    stack: Stack
    outcome: Snapshot
    builds: tuple[Build, ...]  # one for each workload
    libraries: tuple[PlannedLibrary, ...]

    @property
    def space(self) -> list[disk_space.Part]:
        return disk_space.parts(self.stack, self.wishes, sum(library.action != "keep" for library in self.libraries))

    @property
    def shortages(self) -> list[Finding]:
        return list(disk_space.shortages(self.planned.host, self.space, self.wishes.cache_dir))

    @property
    def updates(self) -> tuple[str, ...]:
        """The layers for which a newer release is looked for."""
        wishes = self.wishes
        asked = {
            "driver": wishes.driver.update and not drivers.is_left_alone(self.planned, wishes),
            "toolkit": wishes.toolkit.update and not wishes.toolkit.none,
            "cudnn": wishes.cudnn.update and not wishes.cudnn.none,
        }
        return tuple(name for name, is_asked in asked.items() if is_asked)

    @property
    def provisional(self) -> bool:
        available, stack = self.planned.host.available, self.stack
        layers = (
            ("driver", stack.driver, available.drivers),
            ("toolkit", stack.toolkit, available.toolkits),
            ("cudnn", stack.cudnn, available.cudnn),
        )
        unread = any(
            choice and (choice.action != "keep" or name in self.updates) and offers is None
            for name, choice, offers in layers
        )
        extras = available.toolkits is None and any(library.action != "keep" for library in self.libraries)
        parts = available.drivers is None and drivers.lacks_parts(self.planned, self.wishes, stack.driver)
        return bool(self.planned.repository) and (unread or extras or parts)


def needs_no_host(arguments: Mapping[str, Any]) -> bool:
    return target.is_set(arguments.get("os")) and not arguments.get("install")


def solve(host: Snapshot, arguments: Mapping[str, Any]) -> Solution:
    wishes = read_wishes(arguments)
    if needs_no_host(arguments):
        if not target.is_set(arguments.get("gpu")):
            raise BadSetting("cudafit_os is set, but cudafit_gpu is not.", "set both to plan with no host, or neither.")
        host = replace(target.fresh_host(arguments["os"], wishes.driver.pin), available=host.available)
    planned = PlannedHost.of(target.select_gpus(host, arguments.get("gpu"), arguments.get("ignore_gpus")))
    blockers = pairing.errors(pairing.run(pairing.MACHINE, planned.host))
    if (wishes.install or planned.arch not in ("x86_64", "sbsa")) and (unsupported := planned.unsupported()):
        blockers.append(unsupported)
    if blockers:
        raise CudafitError(*blockers)
    search = Search(planned, wishes)
    stack = search.best()
    if not stack:
        raise NothingFits(search)
    if wishes.additions.samples:
        _require_nvcc(stack)
    outcome = search.outcome(stack)
    builds = one_nx.chosen_builds(outcome, search.workloads)
    extras = tuple(libraries.libraries(planned, stack.toolkit, builds)) if stack.toolkit else ()
    solution = Solution(planned, wishes, stack, outcome, builds, extras)
    if wishes.install and not solution.provisional and solution.shortages:
        raise CudafitError(*solution.shortages)
    return solution


def _require_nvcc(stack: Stack) -> None:
    asked = "cuda_toolkit_samples is true, and deviceQuery is built with nvcc"
    if not stack.toolkit:
        raise BadSetting(f"{asked}, but the plan has no toolkit.", "set it to false, or cuda_toolkit_version to auto.")
    if not stack.toolkit.state.nvcc:
        fix = "set it to false, or cuda_toolkit_components to compiler."
        raise BadSetting(f"{asked}, but the planned toolkit has only the runtime.", fix)


def attempt(host: Snapshot, arguments: Mapping[str, Any]) -> Solution | None:
    try:
        return solve(host, arguments)
    except (CudafitError, NothingFits):
        return None
