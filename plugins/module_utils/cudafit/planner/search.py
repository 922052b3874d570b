"""Find the best stack that the pairing rules accept.

A rule is silent about a layer that is unknown. So each layer is first judged alone, with the others left unknown,
and only the survivors are combined.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from functools import cache
from typing import Optional, TypeVar

from ..base.findings import Finding, Severity
from ..base.version import Version
from ..catalog import lookup
from ..model.snapshot import Driver, Library, Snapshot, Toolkit
from ..rules import cudnn as cudnn_rules
from ..rules import pairing
from ..rules import toolkit as toolkit_rules
from ..rules.driver_cuda import cuda_level
from ..rules.workloads import best_build, for_machine, running_build
from . import cudnn, drivers, toolkits
from .choice import Choice, Stack, Standing
from .planned_host import PlannedHost
from .wishes import Wishes

Item = TypeVar("Item")
DriverChoice = Choice[Driver]
ToolkitChoice = Optional[Choice[Toolkit]]
CudnnChoice = Optional[Choice[Library]]


class Search:
    def __init__(self, planned: PlannedHost, wishes: Wishes) -> None:
        self.planned = planned
        self.wishes = wishes
        self.drivers = drivers.choices(planned, wishes)
        self.toolkits: Sequence[ToolkitChoice] = [None] if wishes.toolkit.none else toolkits.choices(planned, wishes)
        self.cudnn: list[CudnnChoice] = [] if wishes.cudnn.none else [*cudnn.choices(planned, wishes)]
        if not wishes.cudnn.pin:
            self.cudnn.append(None)
        packaged = planned.platform and planned.platform.has_libraries and not wishes.toolkit.none
        self.bare = replace(
            planned.host,
            driver=Driver(),
            toolkits=None,
            toolkit_override=None,
            cudnn=None,
            libraries=None if packaged else planned.host.libraries or (),
            host_compilers=None if planned.platform else planned.host.host_compilers,
            apt_problems=(),
        )
        self.workloads = [for_machine(planned.host, workload) for workload in wishes.workloads]
        self._toolkit_warnings = cache(self._judge_toolkit)
        self._cudnn_fits_machine = cache(self._judge_cudnn)
        self._cudnn_for = cache(self._choose_cudnn)

    def best(self) -> Stack | None:
        """Keep what is installed, then avoid warnings, then follow each layer's own order."""
        if not all(workload.builds for workload in self.workloads):
            return None
        best, record = None, (Standing.NEW, Standing.NEW, 1_000)
        lowest = min(_standing(toolkit) for toolkit in self.toolkits)
        for driver in sorted(self.drivers, key=_standing):
            if (driver.standing, lowest, 0) >= record:
                break
            host = self.with_driver(self.bare, driver)
            own = self._warnings(host, self._driver_findings(driver))
            if own is None:
                continue
            for toolkit in self._in_order(host):
                standings = (driver.standing, _standing(toolkit))
                alone = self._toolkit_warnings(toolkit) if (*standings, own) < record else None
                if alone is None or (*standings, own + alone) >= record:
                    continue
                stack = self._combine(driver, toolkit, own + alone)
                if stack and (*standings, stack.warnings) < record:
                    best, record = stack, (*standings, stack.warnings)
        return best

    def objections(self) -> list[Finding]:
        """The errors of the stack that comes closest, for when there is no best one."""
        usable_drivers = _usable(self.drivers, self._driver_findings)
        usable_toolkits = _usable(self.toolkits, self._toolkit_findings)

        def errors(driver: DriverChoice, toolkit: ToolkitChoice) -> list[Finding]:
            host = self.with_toolkit(self.with_driver(self.bare, driver), toolkit)
            return pairing.errors([*(toolkit_rules.driver(host) if toolkit else ()), *self._workload_findings(host)])

        # Of the drivers, only the newest can do better than the first.
        newest = max(usable_drivers, key=lambda driver: driver.state.version or Version("0"))
        pairs = [(d, t) for d in dict.fromkeys((usable_drivers[0], newest)) for t in usable_toolkits]
        driver, toolkit = min(pairs, key=lambda pair: _weight(errors(*pair)))
        host = self.with_toolkit(self.with_driver(self.bare, driver), toolkit)
        with_cudnn: list[list[Finding]] = []
        for one in self.cudnn if self.wishes.cudnn.pin or self.wishes.workloads or self.planned.host.cudnn else [None]:
            faults = [*self._cudnn_findings(host, one), *self._workload_findings(self.with_cudnn(host, one))]
            with_cudnn.append(pairing.errors(faults))
            if not with_cudnn[-1]:
                break
        found = [*self._driver_findings(driver), *self._toolkit_findings(toolkit), *errors(driver, toolkit)]
        return pairing.in_order(pairing.errors(found) + min(with_cudnn, key=_weight))

    def outcome(self, stack: Stack) -> Snapshot:
        host = self.with_toolkit(self.with_driver(self.bare, stack.driver), stack.toolkit)
        return self.with_cudnn(host, stack.cudnn)

    def with_driver(self, host: Snapshot, driver: DriverChoice) -> Snapshot:
        return replace(host, driver=driver.state)

    def with_toolkit(self, host: Snapshot, toolkit: ToolkitChoice) -> Snapshot:
        """A layer that is not planned stays as it is."""
        return replace(host, toolkits=(toolkit.state,) if toolkit else self.planned.host.toolkits or ())

    def with_cudnn(self, host: Snapshot, choice: CudnnChoice) -> Snapshot:
        staying = (self.planned.host.cudnn or ()) if not choice or choice.action == "keep" else ()
        return replace(host, cudnn=(choice.state, *staying) if choice else staying)

    def _in_order(self, host: Snapshot) -> list[ToolkitChoice]:
        """Those that the driver serves in full come first, and then the ones that exceed it least."""
        level = cuda_level(host) or _last_level(host)

        def excess(toolkit: ToolkitChoice) -> tuple[int, ...]:
            parts = toolkit.state.version.parts[:2] if toolkit else ()
            return parts if level and parts > level.parts else ()

        return sorted(self.toolkits, key=lambda toolkit: (_standing(toolkit), excess(toolkit)))

    def _combine(self, driver: DriverChoice, toolkit: ToolkitChoice, warnings: int) -> Stack | None:
        fitting = self._cudnn_for(toolkit)
        if not fitting:
            return None
        stack = Stack(driver, toolkit, fitting[0])
        host = self.outcome(stack)
        joint = self._warnings(host, toolkit_rules.driver(host) if toolkit else ())
        no_cudnn = not stack.cudnn and not self.wishes.cudnn.none
        return None if joint is None else replace(stack, warnings=warnings + joint + no_cudnn)

    def _choose_cudnn(self, toolkit: ToolkitChoice) -> list[CudnnChoice]:
        """A list of one or none, because None is itself a choice: no cuDNN."""
        host = self.with_toolkit(self.bare, toolkit)
        for choice in self.cudnn:
            if choice and toolkit and choice.state.cuda and choice.state.cuda.major != toolkit.state.version.major:
                continue
            if choice and not self._cudnn_fits_machine(choice.state):
                continue
            found = self._cudnn_findings(host, choice)
            if not pairing.errors(found) and self._warnings(self.with_cudnn(host, choice), ()) is not None:
                return [choice]
        return []

    def _judge_toolkit(self, toolkit: ToolkitChoice) -> int | None:
        return self._warnings(self.with_toolkit(self.bare, toolkit), self._toolkit_findings(toolkit))

    def _judge_cudnn(self, library: Library) -> bool:
        return self._warnings(replace(self.bare, cudnn=(library,)), cudnn_rules.faults(self.bare, library)) is not None

    def _driver_findings(self, driver: DriverChoice) -> list[Finding]:
        host = self.with_driver(self.bare, driver)
        rules = () if host.image_build and self.wishes.driver_source == "host" else pairing.DRIVER
        return [*pairing.run(rules, host), *driver.objections]

    def _toolkit_findings(self, toolkit: ToolkitChoice) -> list[Finding]:
        return pairing.run(pairing.TOOLKIT, self.with_toolkit(self.bare, toolkit)) if toolkit else []

    def _cudnn_findings(self, host: Snapshot, choice: CudnnChoice) -> list[Finding]:
        if not choice:
            return [] if self.wishes.cudnn.none else list(cudnn_rules.cudnn(self.with_cudnn(host, None)))
        minor = cudnn.other_minor(choice, host.toolkit.version) if host.toolkit else []
        return [*cudnn_rules.faults(host, choice.state), *minor]

    def _workload_findings(self, host: Snapshot) -> list[Finding]:
        """Of a workload that this machine cannot run at all, the newest few builds say enough."""
        workloads = (
            possible if possible.builds else replace(wished, builds=wished.builds[:4])
            for possible, wished in zip(self.workloads, self.wishes.workloads)
        )
        return [finding for workload in workloads for finding in best_build(host, workload)[1]]

    def _warnings(self, host: Snapshot, findings: Iterable[Finding]) -> int | None:
        """How many warnings there are; None if there is an error, or a workload does not run."""
        severities = [finding.severity for finding in dict.fromkeys(findings)]
        if Severity.ERROR in severities or not all(running_build(host, one) for one in self.workloads):
            return None
        return severities.count(Severity.WARNING)


def _standing(choice: DriverChoice | ToolkitChoice) -> Standing:
    return choice.standing if choice else Standing.CURRENT


def _usable(choices: Sequence[Item], findings: Callable[[Item], list[Finding]]) -> list[Item]:
    """Those with no error of their own, or else the one with the fewest."""
    counts = [len(pairing.errors(findings(choice))) for choice in choices]
    return [one for one, count in zip(choices, counts) if not count] or [choices[counts.index(min(counts))]]


def _weight(errors: list[Finding]) -> tuple[int, int]:
    """A layer that is simply of the wrong CUDA explains less than the fault of one that is right."""
    return len(errors), sum(error.code in ("workload-cuda", "cudnn-cuda") for error in errors)


def _last_level(host: Snapshot) -> Version | None:
    """With the driver unknown, the most that any driver for these GPUs serves."""
    branches = [lookup.capability(gpu.cc).last_branch for gpu in host.gpus or () if gpu.cc]
    row = lookup.branch(Version(str(min(filter(None, branches), default=0))))
    return row.cuda if row else None
