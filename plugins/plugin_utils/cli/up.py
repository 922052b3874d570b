"""`cudafit up`"""

from __future__ import annotations

import sys
from contextlib import redirect_stdout

import click

from . import answers, consent, output, plans, report
from . import request as options
from .request import Request

_LOG_IN_ANEW = "Next, log in anew, so that your shell finds the toolkit."


@click.command(short_help="Install the stack and your project's environment, and prove them.")
@options.stack
@options.bundle
@click.option("--reboot", "set_cudafit_allow_reboot", is_flag=True, help="Reboot a host whose driver needs it.")
@options.setting("--drain", "cudafit_drain", "HOW", "First drain a host that changes: slurm, kubernetes or wait.")
@options.setting("--batch", "cudafit_batch", "NUMBER", "Change only so many hosts at a time.")
@options.yes
@options.takes_request
def up(request: Request, yes: bool) -> int:
    """Install a driver, CUDA toolkit and cuDNN that fit, and test each GPU. It shows the plan and asks first.

    It works on this machine, unless you name hosts. With --project, it also installs the project's Python environment
    and tests its frameworks on the GPU.
    """
    from .playbooks import Playbooks

    if not yes:
        consent.require_terminal("up")
    playbooks = Playbooks(request, as_root=True)
    made, chosen = {}, []
    if not yes:
        preview = playbooks.run("plan.yml", leave_no_files=True)
        made = {name: plans.of_host(host) for name, host in preview.hosts.items()}
        chosen = [name for name, answer in made.items() if answer["plan"]]
        with redirect_stdout(sys.stderr):
            plans.print_plans(made, with_next=False)
            output.print_text("")
    shown = [finding for answer in made.values() for finding in answers.findings_in(answer)]
    if not yes and not (chosen and consent.is_given(request, "Carry out this plan on {}?", chosen)):
        if request.as_json:
            answers.print_json(request, made)
        return answers.exit_code(shown) or output.FAILED
    outcome = playbooks.run("site.yml", only=chosen)
    installed = {name: plans.of_host(host) for name, host in outcome.hosts.items()}
    if yes and not request.as_json:
        plans.print_reasons(installed)
    toolkits = [it["plan"]["toolkit"] for it in installed.values() if it["plan"] and it["plan"]["toolkit"]]
    code = report.finish(request, outcome, shown, _LOG_IN_ANEW * any(it["action"] != "keep" for it in toolkits))
    if left_out := [name for name in made if name not in chosen]:
        output.print_text(f"Left out, for want of a plan: {', '.join(left_out)}", "error", err=True)
    return code or answers.exit_code(shown)
