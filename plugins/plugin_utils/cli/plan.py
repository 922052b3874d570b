"""`cudafit plan`"""

from __future__ import annotations

import click

from . import answers, output, plans
from . import request as options
from .request import Request


@click.command(short_help="Show what would be installed, and why.")
@options.stack
@options.bundle
@options.system
@options.takes_request
def plan(request: Request) -> int:
    """Show the driver, CUDA toolkit and cuDNN that `cudafit up` would install, and why. It changes nothing.

    It plans for this machine or the hosts that you name. With --gpu and --os, it needs no host and no network.
    """
    for_groups = ""
    if request.variables.sets("cudafit_os") and not request.hosts.are_named:
        made = {"": plans.without_host(request.variables.merged())}
    else:
        from .playbooks import Playbooks

        outcome = Playbooks(request).run("plan.yml", leave_no_files=True)
        made = {name: plans.of_host(host) for name, host in outcome.hosts.items()}
        for_groups = "".join(it.results.get("cuda_group_plan", {}).get("summary", "") for it in outcome.hosts.values())
    if request.as_json:
        answers.print_json(request, made)
    else:
        plans.print_plans(made)
        if for_groups:
            output.print_text(f"\n{for_groups}")
    found = [finding for answer in made.values() for finding in answers.findings_in(answer)]
    if "" in made and any(finding.code == "unsupported-os" for finding in found):
        return output.BAD_INPUT
    return answers.exit_code(found)
