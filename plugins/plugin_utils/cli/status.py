"""`cudafit status`"""

from __future__ import annotations

import click

from ...module_utils.cudafit.base.findings import CudafitError, Finding
from ...module_utils.cudafit.report import terminal
from ...module_utils.cudafit.report.record import Data
from ...module_utils.cudafit.report.status import spreadsheet, table
from . import answers, output
from . import request as options
from .request import Request


@click.command(short_help="List what each host has installed, and what is pending.")
@options.setting("--driver", "nvidia_driver_version", "VERSION", "Mark the hosts that do not meet this, as '>=580.95'.")
@options.setting("--toolkit", "cuda_toolkit_version", "VERSION", "The same for the toolkit.")
@options.setting("--cudnn", "cudnn_version", "VERSION", "The same for cuDNN.")
@click.option("--csv", "as_csv", is_flag=True, help="Print the table as CSV, and nothing else.")
@click.option("--history", is_flag=True, help="Print what cudafit has done to each host, with dates.")
@options.takes_request
def status(request: Request, as_csv: bool, history: bool) -> int:
    """List each host's GPU, system, driver, toolkit, cuDNN and last proof, and what it is waiting for.

    It reads this machine, unless you name hosts. It changes nothing there, and needs neither root nor a repository.
    It exits with 1 only if a host could not be read.
    """
    from .playbooks import Playbooks

    if as_csv and (request.as_json or history):
        raise CudafitError(Finding("bad-setting", "--csv goes with neither --json nor --history.", "choose one."))
    outcome = Playbooks(request).run("status.yml")
    fleet = outcome.report
    found = {host["name"]: [*map(Finding.from_dict, host["pending"])] for host in fleet["hosts"]}
    if request.as_json:
        output.print_json(fleet)
    elif as_csv:
        click.echo(spreadsheet.render(fleet), nl=False)
    else:
        _print(fleet, found, history)
        if outcome.report_page:
            output.print_table([f"Report: {outcome.report_page}"])
    return answers.exit_code(finding for findings in found.values() for finding in findings)


def _print(fleet: Data, found: dict[str, list[Finding]], history: bool) -> None:
    if history:
        output.print_table([*table.history(fleet), ""])
    for line, tone in table.lines(fleet, output.width()):
        output.print_table([line], tone)
    # The table says all there is to a note.
    answers.print_shared({name: [it for it in one if it.severity.value != "note"] for name, one in found.items()})
    output.print_text(terminal.counts(fleet), "" if fleet["complete"] else "error")
