"""The planner, from plain data to plain data. It reads nothing but its arguments."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from ..base.findings import CudafitError, Finding
from ..model.available import Available
from ..model.beam import read_beam_host
from ..model.fields import Field
from ..model.kit import incomplete, project_key
from ..model.plan import PlannedProject
from ..model.project import ProjectPlace, ProjectRequest
from ..model.snapshot import Snapshot, read_snapshot
from ..model.spelling import BadSetting
from ..rules.after_install import reworded
from . import unusable, way_back
from .beam import with_elixir
from .caveats import caveats
from .document import document
from .livebook import with_livebook
from .project import with_project
from .refusal import refuse
from .samples import with_samples
from .solution import NothingFits, attempt, solve
from .summary import summary
from .wishes import bundled_files


def make_plan(
    snapshot: Mapping[str, Any],
    arguments: Mapping[str, Any],
    project: tuple[ProjectRequest, ProjectPlace] | None = None,
) -> dict[str, Any]:
    """`arguments` are those of the module cuda_plan. A refusal is a CudafitError with `alternatives`."""
    host = read_host(snapshot, arguments)
    goes_back, arguments = arguments.get("go_back"), way_back.arguments_for(host, arguments)
    try:
        solution = solve(host, arguments)
    except NothingFits as error:
        raise _refusal(host, arguments, error.search.objections(), ()) from None
    except CudafitError as error:
        raise _refusal(
            host, arguments, error.findings, error.guesses if isinstance(error, BadSetting) else ()
        ) from None
    plan, findings = with_samples(document(solution), solution), caveats(solution)
    findings += way_back.closed(solution, arguments)
    stored = Field(snapshot, "snapshot")
    plan, more = with_elixir(plan, solution, read_beam_host(stored["elixir"]), stored["managed"]["elixir"])
    findings += more
    plan, more = with_livebook(plan, solution)
    findings += more
    if project:
        plan, more = with_project(plan, solution, *project)
        findings += more
        # Nothing may keep a host from its earlier stack.
        if plan.project and not goes_back:
            _require_bundled(project[0], plan.project, arguments)
    return {
        "plan": plan.as_dict(),
        "findings": [finding.as_dict() for finding in findings],
        "summary": summary(solution, plan, findings),
    }


def _require_bundled(request: ProjectRequest, planned: PlannedProject, arguments: Mapping[str, Any]) -> None:
    keys = (arguments.get("available") or {}).get("projects")
    if keys is None or not planned.needs_packages or project_key(request, planned) in keys:
        return
    message = f"The bundle lacks the packages for {request.source} as it is now, with this stack."
    if project_key(request, replace(planned, has_sources=False)) in keys:
        message = f"This host has the project's code in {planned.dest}, and the bundle lacks the tools that build it."
    (finding,) = incomplete(message).findings
    others = " Or name an index in cudafit_pip_index, or set cudafit_project_environment: none."
    raise CudafitError(replace(finding, fix=finding.fix + others))


def _refusal(
    host: Snapshot, arguments: Mapping[str, Any], findings: Sequence[Finding], guesses: Sequence[object]
) -> CudafitError:
    causes = _turned_down(host, arguments) or findings
    online = replace(host, available=Available()), {**arguments, "available": None}
    if bundled_files(arguments) is not None and attempt(*online):
        causes = [*incomplete("No stack in the bundle fits this host and these settings.").findings, *causes]
    return refuse(host, arguments, list(map(reworded, causes)) if arguments.get("install") else causes, guesses)


def _turned_down(host: Snapshot, arguments: Mapping[str, Any]) -> list[Finding]:
    """If there would be a plan but for what the package manager turned down, that is the whole cause."""
    solution = attempt(unusable.forgotten(host), arguments) if host.available.unusable else None
    return unusable.causes(host, solution.wishes) if solution else []


def read_host(snapshot: Mapping[str, Any], arguments: Mapping[str, Any]) -> Snapshot:
    stored = Field(snapshot, "snapshot")["available"].entries()
    available = {**{key: field.value for key, field in stored.items()}, **(arguments.get("available") or {})}
    return read_snapshot({**snapshot, "available": available})
