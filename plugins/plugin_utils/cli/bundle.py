"""`cudafit bundle`"""

from __future__ import annotations

import shlex
from dataclasses import replace
from typing import Any

import click

from . import answers, output, plans
from . import request as options
from .outcome import HostOutcome
from .request import Request


@click.command(short_help="Put all that a plan needs into one folder, for hosts with no network.")
@click.argument("folder", type=click.Path(file_okay=False, writable=True))
@options.stack
@options.takes_request
def bundle(request: Request, folder: str) -> int:
    """Put every package, runfile, key and wheel that `cudafit up` would download into FOLDER, with their signatures.

    It asks this machine, or the hosts that you name, what they lack, and they download it. So they need a network, and
    have to be like the hosts that will use the bundle. It needs root there, and installs nothing.
    """
    from .playbooks import Playbooks

    if not folder:
        raise click.BadParameter("it is empty.", param_hint="FOLDER")
    variables = replace(request.variables, flags={**request.variables.flags, "cudafit_bundle": folder})
    outcome = Playbooks(replace(request, variables=variables), as_root=True).run("bundle.yml")
    made = {name: _answer(host) for name, host in outcome.hosts.items()}
    found = {name: answers.findings_in(answer) for name, answer in made.items()}
    code = answers.exit_code(finding for findings in found.values() for finding in findings)
    if request.as_json:
        answers.print_json(request, made)
        return code
    for summary in filter(None, (answer["summary"] for answer in made.values())):
        output.print_item(summary)
    answers.print_shared(found)
    plans.print_alternatives({name: plans.of_host(host) for name, host in outcome.hosts.items()})
    if not code:
        output.print_text(f"\nTo install from it:\n  cudafit up --bundle {shlex.quote(folder)} HOST")
    return code


def _answer(host: HostOutcome) -> dict[str, Any]:
    """A host that is like an earlier one has that one's kit, and no summary of its own."""
    collected = host.results.get("cuda_collect", {})
    if host.failure:
        return {"kit": None, "summary": None, "findings": [finding.as_dict() for finding in host.failure]}
    return {"kit": collected["name"], "summary": collected.get("summary"), "findings": collected.get("findings", [])}
