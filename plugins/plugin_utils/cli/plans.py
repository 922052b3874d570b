"""Plans for the subcommands plan and up: making them, and printing them with the answer last."""

from __future__ import annotations

import json
import re
from collections import defaultdict
from collections.abc import Mapping
from typing import Any

from ...module_utils.cudafit.base.findings import CudafitError
from ...module_utils.cudafit.base.wording import some_of
from ...module_utils.cudafit.report import terminal
from ..projects.project import Project
from . import answers, output
from .outcome import HostOutcome

Answer = dict[str, Any]
_FINDING = re.compile(r"\[(?:note|warning|error)\] ")


def without_host(variables: Mapping[str, Any]) -> Answer:
    from ...module_utils.cudafit.planner.plan import make_plan
    from ...module_utils.cudafit.planner.wishes import as_arguments

    # The name from NVIDIA's role is the default, as in the role cuda_plan.
    arguments = {"driver": variables.get("nvidia_driver_branch"), **as_arguments(variables)}
    project = None
    if variables.get("cudafit_project"):
        from ..projects import planning, read

        project = read.read_project(str(variables["cudafit_project"]), planning.arch_of(arguments.get("gpu")))
        arguments |= planning.plan_arguments(project, arguments.get("workloads"))
    try:
        return _answer(make_plan({}, arguments), project)
    except CudafitError as error:
        return _refusal(error.result())


def of_host(host: HostOutcome) -> Answer:
    """A plan that was made stays the answer if a later step of site.yml fails."""
    result = host.results.get("cuda_plan", {})
    if "plan" not in result:
        return _refusal({**result, "findings": [it.as_dict() for it in host.failure]})
    unread = host.results.get("cuda_repository_info", {}).get("findings") or []
    findings = [*result["findings"], *({**it, "severity": "warning"} for it in unread)]
    return _answer({**result, "findings": findings}, Project.from_dict(host.project) if host.project else None)


def _answer(result: Mapping[str, Any], project: Project | None) -> Answer:
    workloads, notes = [], []
    if project:
        from ..projects import planning

        workloads, notes = planning.planned_workloads(project, result), [it.as_dict() for it in project.notes]
    findings = [*notes, *result["findings"]]
    return {"plan": result["plan"], "workloads": workloads, "findings": findings, "summary": result["summary"]}


def _refusal(result: Mapping[str, Any]) -> Answer:
    alternatives = [it for it in result.get("alternatives") or () if it["settings"]]
    return {"plan": None, "workloads": [], "findings": result["findings"], "alternatives": alternatives}


def print_reasons(plans: Mapping[str, Answer]) -> None:
    for reason in dict.fromkeys(it for answer in plans.values() if answer["plan"] for it in answer["plan"]["reasons"]):
        output.print_item(reason)


def print_plans(plans: Mapping[str, Answer], *, with_next: bool = True) -> None:
    """Hosts with one plan share its text. Reasons come first, so that the tables are on the last screen."""
    alike: dict[str, list[str]] = defaultdict(list)
    for name, answer in plans.items():
        if answer["plan"]:
            alike[answer["summary"]].append(name)
    print_reasons(plans)
    found = {name: answers.findings_in(answer) for name, answer in plans.items()}
    answers.print_shared({name: it if plans[name]["plan"] else [] for name, it in found.items()})
    for summary, names in alike.items():
        _print_stack(summary, some_of(names))
        if with_next and (steps := plans[names[0]]["plan"]["next_steps"]):
            output.print_text("\n".join(["", "Next, once it is installed:", *terminal.step_lines(steps)]))
    answers.print_shared({name: [] if plans[name]["plan"] else it for name, it in found.items()})
    print_alternatives(plans)


def _print_stack(summary: str, hosts: str) -> None:
    """The summary's paragraphs, less those that are printed from the plan's own data."""
    title, table, *rest = summary.split("\n\n")
    output.print_text(f"\n{hosts}: {title}" if hosts else f"\n{title}", "title")
    output.print_table(table.split("\n"))
    for paragraph in rest:
        if not (paragraph.strip().startswith(("- ", "Next:")) or _FINDING.match(paragraph)):
            output.print_text(f"\n{paragraph.strip()}")


def print_alternatives(plans: Mapping[str, Answer]) -> None:
    offered: dict[str, list[str]] = defaultdict(list)
    for name, answer in plans.items():
        if lines := [f"  {_as_yaml(it['settings'])}\n      {it['reason']}" for it in answer.get("alternatives", ())]:
            offered["\n".join(lines)].append(name)
    for text, names in offered.items():
        output.print_text(f"\nThese settings work{f' for {some_of(names)}' * (len(plans) > 1)}:\n{text}")


def _as_yaml(settings: Mapping[str, Any]) -> str:
    return ", ".join(f"{name}: {json.dumps(value, default=str)}" for name, value in settings.items())
