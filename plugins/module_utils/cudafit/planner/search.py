"""Find the best stack that the pairing rules accept.

A rule is silent about a layer that is unknown. So each layer is first judged alone, with the others left unknown,
and only the survivors are combined. A combination is judged again by every rule, since any rule may read any layer.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from functools import cache
from typing import NamedTuple, Optional, TypeVar

from ..base.findings import Finding, Severity
from ..base.version import Version
from ..catalog import lookup
from ..model.driver import Driver
from ..model.snapshot import Library, Snapshot, Toolkit
from ..rules import pairing
from ..rules.driver_cuda import cuda_level
from ..rules.workloads import findings as workload_findings
from ..rules.workloads import for_machine, running_build, suits_nvcc
from ..workloads.in_step import in_step
from . import cudnn, drivers, pip_lines, toolkits, unusable
from .choice import Choice, Stack, Standing
from .planned_host import PlannedHost
from .wishes import Wishes

Item = TypeVar("Item")
DriverChoice = Choice[Driver]
ToolkitChoice = Optional[Choice[Toolkit]]
CudnnChoice = Optional[Choice[Library]]
# An nvcc that compiles nothing is worse than one whose PTX does not load, even if it has no cuDNN either.
_WEIGHTS = {"toolkit-compiler": 3}


class _CudnnFit(NamedTuple):
    choice: CudnnChoice
    warnings: int  # those that the stack would not have without it


class Search:
    def __init__(self, planned: PlannedHost, wishes: Wishes) -> None:
        self.planned = planned
        self.wishes = wishes
        self.drivers = drivers.choices(planned, wishes)
        self.toolkits: Sequence[ToolkitChoice] = [None] if wishes.toolkit.none else toolkits.choices(planned, wishes)
        self.cudnn: list[CudnnChoice] = [] if wishes.cudnn.none else [*cudnn.choices(planned, wishes)]
        if not wishes.cudnn.stated:
            self.cudnn.append(None)
        packaged = planned.platform and planned.platform.has_libraries and not wishes.toolkit.none
        self.bare = replace(
            planned.host,
            # The driver's role takes the GPUs from nouveau.
            gpus=planned.host.gpus and tuple(replace(gpu, bound_to=None) for gpu in planned.host.gpus),
            driver=Driver(),
            toolkits=None,
            toolkit_override=None,
            cudnn=None,
            libraries=None if packaged else planned.host.libraries or (),
            host_compilers=None if planned.platform else planned.host.host_compilers,
            apt_problems=(),
        )
        python = wishes.project_python or pip_lines.system_python(self.bare)
        possible = (for_machine(self.bare, it) for it in wishes.workloads)
        self.workloads = in_step([pip_lines.in_order_for_python(python, it) for it in possible])
        absent_driver = planned.host.image_build and wishes.driver_source == "host"
        self._driver_rules = (*pairing.MACHINE, *(() if absent_driver else pairing.LAYERS["driver"]))
        self._toolkit_rules = () if wishes.toolkit.none else pairing.LAYERS["toolkit"]
        self._cudnn_rules = () if wishes.cudnn.none else pairing.LAYERS["cudnn"]
        self._toolkit_warnings = cache(self._judge_toolkit)
        self._cudnn_fits_machine = cache(self._judge_cudnn)
        self._cudnn_for = cache(lambda toolkit: self._choose_cudnn(self.with_toolkit(self.bare, toolkit), toolkit))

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
                fit = self._cudnn_for(toolkit)
                if not fit or (*standings, own + alone + fit.warnings) >= record:
                    continue
                stack = self._combine(driver, toolkit, fit)
                if stack and (*standings, stack.warnings) < record:
                    best, record = stack, (*standings, stack.warnings)
        return best

    def objections(self) -> list[Finding]:
        """The errors of the stack that comes closest, for when there is no best one."""
        usable_drivers = _usable(self.drivers, self._driver_findings)
        usable_toolkits = _usable(self.toolkits, self._toolkit_findings)

        def errors(driver: DriverChoice, toolkit: ToolkitChoice) -> list[Finding]:
            host = self.with_toolkit(self.with_driver(self.bare, driver), toolkit)
            return pairing.errors([*self._pair_findings(host), *self._workload_findings(host)])

        # Of the drivers, only the newest can do better than the first.
        newest = max(usable_drivers, key=lambda driver: driver.state.version or Version("0"))
        pairs = [(d, t) for d in dict.fromkeys((usable_drivers[0], newest)) for t in usable_toolkits]
        driver, toolkit = min(pairs, key=lambda pair: _weight(errors(*pair)))
        host = self.with_toolkit(self.with_driver(self.bare, driver), toolkit)
        without_cudnn = self._pair_findings(host)
        with_cudnn: list[list[Finding]] = []
        cudnn_matters = self.wishes.cudnn.stated or self.wishes.workloads or self.planned.host.cudnn
        for one in self.cudnn if cudnn_matters else [None]:
            faults = [fault for fault in dict.fromkeys(self._stack_findings(host, one)) if fault not in without_cudnn]
            faults += self._workload_findings(self.with_cudnn(host, one))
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
        """With cuda_toolkit_version set to none, the host keeps the toolkits that it has."""
        if not toolkit:
            return replace(host, toolkits=self.planned.host.toolkits or ())
        libraries = unusable.obtainable_libraries(self.planned.host, toolkit.state.version)
        return replace(host, toolkits=(toolkit.state,), libraries=host.libraries if libraries is None else libraries)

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

    def _combine(self, driver: DriverChoice, toolkit: ToolkitChoice, likely: _CudnnFit) -> Stack | None:
        """`likely` is the best cuDNN while the driver is unknown. Others are tried only if the driver spoils it."""
        host = self.with_toolkit(self.with_driver(self.bare, driver), toolkit)
        pair = self._warnings(host, self._pair_findings(host))
        if pair is None:
            return None
        unspoilt = self._stack_warnings(host, likely.choice) == pair + likely.warnings
        fit = likely if unspoilt else self._choose_cudnn(host, toolkit)
        return Stack(driver, toolkit, fit.choice, pair + fit.warnings) if fit else None

    def _choose_cudnn(self, host: Snapshot, toolkit: ToolkitChoice) -> _CudnnFit | None:
        """Keep what is installed, then avoid warnings. Going without cuDNN is the last resort."""
        best: _CudnnFit | None = None
        for choice in self.cudnn:
            if best and (not best.warnings or not choice or choice.standing > _standing(best.choice)):
                break
            if choice and toolkit and choice.state.cuda and choice.state.cuda.major != toolkit.state.version.major:
                continue
            if choice and not self._cudnn_fits_machine(choice.state):
                continue
            warnings = self._stack_warnings(host, choice)
            if warnings:
                warnings -= _count_warnings(self._pair_findings(host)) + self._unsuited(host)
            if warnings is not None and (not best or warnings < best.warnings):
                best = _CudnnFit(choice, warnings)
        return best

    def _judge_toolkit(self, toolkit: ToolkitChoice) -> int | None:
        return self._warnings(self.with_toolkit(self.bare, toolkit), self._toolkit_findings(toolkit))

    def _judge_cudnn(self, library: Library) -> bool:
        host = replace(self.bare, cudnn=(library,))
        return self._warnings(host, pairing.run(self._cudnn_rules, host)) is not None

    def _driver_findings(self, driver: DriverChoice) -> list[Finding]:
        return [*pairing.run(self._driver_rules, self.with_driver(self.bare, driver)), *driver.objections]

    def _toolkit_findings(self, toolkit: ToolkitChoice) -> list[Finding]:
        return pairing.run(self._toolkit_rules, self.with_toolkit(self.bare, toolkit))

    def _pair_findings(self, host: Snapshot) -> list[Finding]:
        return pairing.run((*self._driver_rules, *self._toolkit_rules), host)

    def _stack_findings(self, host: Snapshot, choice: CudnnChoice) -> list[Finding]:
        whole = self.with_cudnn(host, choice)
        found = self._pair_findings(whole)
        if choice and whole.cudnn != (choice.state,):
            # The doctor is content with any cuDNN that fits, but the plan names this one.
            found += pairing.run(self._cudnn_rules, replace(host, cudnn=(choice.state,)))
        found += pairing.run(self._cudnn_rules, whole)
        return found + (cudnn.other_minor(choice, host.toolkit.version) if choice and host.toolkit else [])

    def _stack_warnings(self, host: Snapshot, choice: CudnnChoice) -> int | None:
        warnings = self._warnings(self.with_cudnn(host, choice), self._stack_findings(host, choice))
        no_cudnn = not choice and not self.wishes.cudnn.none
        return None if warnings is None else warnings + no_cudnn

    def _workload_findings(self, host: Snapshot) -> list[Finding]:
        """Of a workload that this machine cannot run at all, the newest few builds say enough."""
        workloads = (
            possible if possible.builds else replace(wished, builds=wished.builds[:4])
            for possible, wished in zip(self.workloads, self.wishes.workloads)
        )
        return [finding for workload in workloads for finding in workload_findings(host, workload)]

    def _warnings(self, host: Snapshot, findings: Sequence[Finding]) -> int | None:
        """How many warnings there are; None if there is an error, or a workload does not run."""
        if pairing.errors(findings) or not all(running_build(host, one) for one in self.workloads):
            return None
        return _count_warnings(findings) + self._unsuited(host)

    def _unsuited(self, host: Snapshot) -> int:
        """How many workloads have no build of their preferred release for this nvcc. Each counts as a warning."""
        return sum(
            not any(suits_nvcc(host, build) for build in one.builds if build.release == one.builds[0].release)
            for one in self.workloads
        )


def _count_warnings(findings: Iterable[Finding]) -> int:
    return sum(_WEIGHTS.get(one.code, 1) for one in set(findings) if one.severity is Severity.WARNING)


def _standing(choice: DriverChoice | ToolkitChoice | CudnnChoice) -> Standing:
    return choice.standing if choice else Standing.CURRENT


def _usable(choices: Sequence[Item], findings: Callable[[Item], list[Finding]]) -> list[Item]:
    """Those with no error of their own, or else the one with the fewest."""
    weights = [_weight(pairing.errors(findings(choice))) for choice in choices]
    return [one for one, weight in zip(choices, weights) if not any(weight)] or [choices[weights.index(min(weights))]]


def _weight(errors: list[Finding]) -> tuple[int, int]:
    """A layer that is simply for another CUDA or GPU explains less than the fault of one that is right."""
    return len(errors), sum(
        error.code in ("workload-cuda", "cudnn-cuda", "driver-dropped-gpu", "driver-too-old") for error in errors
    )


def _last_level(host: Snapshot) -> Version | None:
    """With the driver unknown, the most that any driver for these GPUs serves."""
    branches = [lookup.capability(gpu.cc).last_branch for gpu in host.gpus or () if gpu.cc]
    row = lookup.branch(Version(str(min(filter(None, branches), default=0))))
    return row.cuda if row else None
