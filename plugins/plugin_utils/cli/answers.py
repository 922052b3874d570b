"""Findings and exit codes, for one host or many."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import Any

from ...module_utils.cudafit.base.findings import Finding, Severity
from ...module_utils.cudafit.base.wording import some_of
from . import output
from .request import Request

# With these, the user's input is at fault and not the host.
_INPUT_CODES = ("bad-setting", "bad-project", "bad-snapshot", "unknown-variable", "unknown-workload")


def findings_in(answer: Mapping[str, Any]) -> list[Finding]:
    return [Finding.from_dict(it) for it in answer.get("findings") or ()]


def exit_code(findings: Iterable[Finding]) -> int:
    codes = {it.code for it in findings if it.severity is Severity.ERROR}
    return output.BAD_INPUT if codes.intersection(_INPUT_CODES) else output.FAILED if codes else output.FINE


def print_shared(findings: Mapping[str, Sequence[Finding]], shown: Collection[Finding] = ()) -> None:
    """Each finding once, with the hosts that have it if there are several. `shown` are on the screen already."""
    hosts: dict[Finding, list[str]] = defaultdict(list)
    for name, found in findings.items():
        for finding in dict.fromkeys(found):
            hosts[finding].append(name)
    for finding in sorted(hosts, key=lambda it: -list(Severity).index(it.severity)):
        if finding not in shown:
            output.print_finding(finding, _named(hosts[finding]) if len(findings) > 1 else "")


def _named(hosts: Sequence[str]) -> str:
    # Not at the top, so that the doctor on this machine does not wait for the report's code.
    from ...module_utils.cudafit.report.document import natural

    # Hosts answer in any order.
    return some_of(sorted(hosts, key=natural))


def print_json(request: Request, answers: Mapping[str, Mapping[str, Any]]) -> None:
    """The form depends on the command line alone, and not on how many hosts an inventory happens to have.

    An answer that needed no host has the name "".
    """
    if request.hosts.is_this_machine or "" in answers:
        output.print_json(*answers.values())
    else:
        output.print_json({"hosts": [{"name": name, **answer} for name, answer in answers.items()]})
