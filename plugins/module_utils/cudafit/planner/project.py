"""What happens to the project's Python environment, and with which Python and builds."""

from __future__ import annotations

import hashlib
import json
import re
import shlex
from collections.abc import Iterator, Sequence
from dataclasses import replace

from ..base.findings import CudafitError, Finding, Severity
from ..base.version import Version
from ..base.version_range import VersionRange
from ..catalog import pytorch, uv
from ..model.plan import Plan, PlannedProject, plain
from ..model.project import LOCKS, OWN_TOOLS, ProjectPlace, ProjectRequest, activation, own_command
from ..rules.workloads import chosen_build
from ..workloads.build import Build
from ..workloads.declared import read_workload
from ..workloads.frameworks import FRAMEWORKS
from ..workloads.wheel_rows import pythons
from . import pip_lines
from .solution import Solution

_REQUIREMENT = re.compile(r"([\w.-]+)(\[[^\]]*\])?([<>=].*)")


def with_project(
    plan: Plan, solution: Solution, request: ProjectRequest, place: ProjectPlace
) -> tuple[Plan, list[Finding]]:
    """The plan with the environment in the place of its pip lines, and what the user should know about it."""
    project = _planned(solution, request, place)
    named = (
        build
        for build, it in zip(solution.builds, solution.wishes.workloads)
        if it.name in (*request.packages, *request.open_extras)
    )
    steered = [build for build in named if build.pip and request.manager not in (*LOCKS, *OWN_TOOLS)]
    by_hand = {line for build in steered for line in pip_lines.steps(solution.planned, build)}
    steps = (*(line for line in plan.next_steps if line not in by_hand), *_next_steps(project, request, place))
    reasons = (*plan.reasons, *_reasons(project, request))
    findings = list(_findings(solution, project, request, place))
    return replace(plan, project=project, reasons=reasons, next_steps=steps), findings


def _planned(solution: Solution, request: ProjectRequest, place: ProjectPlace) -> PlannedProject:
    path = place.environment or place.dest / ".venv"
    project = PlannedProject(place.dest, path, place.user, "keep", request.manager, place.has_sources)
    if request.manager in OWN_TOOLS:
        return replace(project, action="manual") if request.update or not place.environment else project
    project = replace(project, python=_python(request, solution.builds))
    if request.manager not in LOCKS:
        project = _steered(project, solution, request)
    decisive = [plain(project), request.source, request.more_sources, request.extras, request.groups, request.files]
    project = replace(project, fingerprint=hashlib.sha256(json.dumps(decisive, sort_keys=True).encode()).hexdigest())
    if not place.environment:
        return replace(project, action="install")
    return replace(project, action="replace") if request.update and place.made_from != project.fingerprint else project


def _python(request: ProjectRequest, builds: Sequence[Build]) -> str:
    """A build that leaves the project no Python is not counted, and uv then says what is wrong."""
    allowed = VersionRange(Version(uv.OLDEST_PYTHON))
    for build in builds:
        narrower = allowed & pythons(build.python) if build.python else allowed
        if any(Version(minor) in narrower for minor in request.minors):
            allowed = narrower
    above = f"<{allowed.most.major}.{allowed.most.parts[1] + 1}" if allowed.most else ""
    return ",".join(dict.fromkeys(filter(None, (*request.python.split(","), f">={allowed.least}", above))))


def _steered(project: PlannedProject, solution: Solution, request: ProjectRequest) -> PlannedProject:
    wanted = [found for build in solution.builds for found in map(_REQUIREMENT.fullmatch, _words(build)) if found]
    extras = (it[1] + it[2] for it in wanted if it[2] and it[1] in request.open_extras)
    caps = (pip_lines.cudnn_cap(solution.planned.host, build) for build in solution.builds)
    torch = _torch(solution.builds)
    is_settled = request.own_torch or (torch and request.plain_torch and _is_default(solution, torch))
    return replace(
        project,
        releases=tuple(dict.fromkeys(_releases(solution))),
        limits=tuple(dict.fromkeys(filter(None, caps))),
        additions=tuple(extras),
        torch_index=_index(torch) if torch and not is_settled else None,
        torch_indexes={} if is_settled or torch else dict(_torch_indexes(solution)),
    )


def _releases(solution: Solution) -> Iterator[str]:
    """The packages beside the frameworks get only an upper end, since the project's other pins may hold them back."""
    for build, workload in zip(solution.builds, solution.wishes.workloads):
        for found in filter(None, map(_REQUIREMENT.fullmatch, _words(build))):
            release = Version.leading(found[3].lstrip("="))
            if release and workload.name in FRAMEWORKS and FRAMEWORKS[workload.name].takes_unknown:
                yield f"{found[1]}<{'.'.join(map(str, (*release.parts[:-1], release.parts[-1] + 1)))}"
            else:
                yield found[1] + found[3]


def _torch(builds: Sequence[Build]) -> Build | None:
    """PyTorch's own build, or else the one that another workload pins."""
    own = (build for build in builds if build.spelling.startswith("torch=="))
    pins = (build.torch for build in builds if build.torch and len(build.torch.release) > 2)
    pinned = (read_workload(f"torch=={'.'.join(map(str, it.release))}+{it.variant}").builds[0] for it in pins)
    return next(own, None) or next(pinned, None)


def _is_default(solution: Solution, torch: Build) -> bool:
    """Whether pip gives this build for the bare release. On Arm, that has long been one with no CUDA."""
    variants = {build.variant for build in read_workload(f"torch=={torch.release}").builds}
    return solution.planned.arch == "x86_64" and variants == {torch.variant}


def _torch_indexes(solution: Solution) -> Iterator[tuple[str, str]]:
    for series in sorted({wheel.release.series for wheel in pytorch.WHEELS}):
        build = chosen_build(solution.outcome, read_workload(f"torch=={series}"))
        if build and (index := _index(build)):
            yield str(series), index


def _words(build: Build) -> list[str]:
    return shlex.split(build.pip or "")


def _index(build: Build) -> str | None:
    return next((word for word in _words(build) if word.startswith(pytorch.INDEX)), None)


def _reasons(project: PlannedProject, request: ProjectRequest) -> Iterator[str]:
    path, source = project.path, request.source
    if project.action == "keep":
        hint = "" if request.update else " cudafit_project_environment: update would bring it up to date."
        yield f"{path} {f'is up to date with {source}' if request.update else 'exists'}, so it is kept.{hint}"
    elif project.action == "manual":
        yield f"The environment for {source} is {request.manager}'s to make, so the run ends with its command."
    else:
        yield f"uv makes {path} from {source}, as {project.user} and with Python {project.python}."
        if project.action == "replace":
            yield "It takes the place of the present environment only when it is whole, and that one is kept beside it."
        if chosen := (*project.additions, *project.releases, *project.limits):
            yield f"Where {source} leaves a choice, uv takes {', '.join(chosen)}."
        if project.torch_index:
            yield f"torch comes from {project.torch_index}."
        if not project.has_sources:
            yield f"{project.dest} gets the project's dependency files, and none of its code."


def _next_steps(project: PlannedProject, request: ProjectRequest, place: ProjectPlace) -> Iterator[str]:
    if project.action == "manual":
        yield own_command(request, project.dest, exists=bool(place.environment))
    if project.action != "manual" or place.environment:
        yield activation(project.path, request.manager)


def _findings(
    solution: Solution, project: PlannedProject, request: ProjectRequest, place: ProjectPlace
) -> Iterator[Finding]:
    if project.action == "manual" and not place.environment:
        message = f"The project has no {request.manager} environment yet, so its own packages are not proved."
        fix = f"as {place.user}, run `{own_command(request, project.dest, exists=False)}`, then run again."
        yield Finding("project-environment", message, fix, Severity.NOTE)
    if not project.needs_packages or not place.is_root:
        return
    if request.user or solution.planned.host.container:
        why = "cudafit_project_user says so" if request.user else "that is this container's login"
        message = f"uv and the build scripts of the project's packages run as root, because {why}."
        yield Finding("project-as-root", message, "to avoid that, set cudafit_project_user.", Severity.NOTE)
    else:
        message = "The login is root, and cudafit does not run uv or the build scripts of a project's packages as root."
        fix = "set cudafit_project_user to the account that runs the project. If that really is root, set it to root."
        raise CudafitError(Finding("project-as-root", message, fix))
