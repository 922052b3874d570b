"""cudafit-verify: the whole proof on this host, without Ansible."""

from __future__ import annotations

import argparse
import json
import os
import pwd
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from ..base.findings import CudafitError, Finding, Severity
from ..base.paths import PROOF_COMMANDS
from ..host import proofs
from ..host.changes import Host
from ..host.machine import Machine
from ..report.document import build
from ..report.record import HostRecord
from ..report.terminal import lines
from .run import Request, prove
from .settings import PROJECT

FORMAT = 1
COMMANDS = Path(PROOF_COMMANDS)


def main(stored: Mapping[str, Any], argv: Sequence[str] | None = None) -> int:
    """`stored` holds the settings of the run that installed the command."""
    parser = argparse.ArgumentParser(
        "cudafit-verify",
        description="Prove that each GPU of this host computes correctly and at full speed.",
        epilog="Exits 0 when the host is verified or limited, and 1 when it failed.",
    )
    parser.add_argument("--seconds", type=float, help="the GEMM's time budget; a long one is a burn-in (%(default)s)")
    parser.add_argument("--size", type=int, help="the side of the matrices; 0 fits it to the budget (%(default)s)")
    parser.add_argument("--min-share", type=float, help="fail below this percentage of the peak (%(default)s)")
    parser.add_argument("--timeout", type=float, help="seconds without progress that count as a hang (%(default)s)")
    parser.add_argument("--user", help="as root, prove in this user's login environment")
    parser.add_argument("--json", action="store_true", help="print the report in the format of report.json")
    parser.set_defaults(**{**stored, "user": _default_user(stored.get("user"))})
    options = vars(parser.parse_args(argv))
    try:
        report = _report(options)
    except KeyboardInterrupt:
        return 130
    print(json.dumps(report, indent=1) if options["json"] else "\n".join(line for line, _ in lines(report)))
    return 0 if report["passed"] else 1


def _default_user(name: str | None) -> str:
    """The user who built an image may not exist on its instances."""
    return name if name and os.geteuid() == 0 and name in {entry.pw_name for entry in pwd.getpwall()} else ""


def _report(options: Mapping[str, Any]) -> dict[str, Any]:
    record = HostRecord(os.uname().nodename, [])
    try:
        commands, record.notes = _commands()
        pairing = dict(options["pairing"])
        if PROJECT in pairing and _is_someone_elses(pairing[PROJECT]):
            message = f"The project's environment, {pairing.pop(PROJECT)}, is another user's, and was not proved."
            record.notes.append(Finding("project-skipped", message, "use sudo.", Severity.NOTE).as_dict())
        request = Request(options, pairing, options.get("cudnn"), commands, expects_toolkit=True)
        record.succeeded("cuda_proof", result := prove(request))
    except CudafitError as error:
        record.failed("cuda_proof", "the proof", result := error.result())
    proofs.remember(Host(Machine()), result)
    return build([record.row(failed=bool(record.failure), unreachable=False, check_mode=False)], "cudafit-verify")


def _is_someone_elses(path: str) -> bool:
    try:
        return os.geteuid() != 0 and os.stat(path).st_uid not in (0, os.geteuid())
    except OSError as error:
        return isinstance(error, PermissionError)


def _commands() -> tuple[list[Any], list[dict[str, str]]]:
    try:
        stored = json.loads(COMMANDS.read_text())
        if stored["format"] == FORMAT:
            return list(stored["commands"]), []
    except FileNotFoundError:
        return [], []
    except PermissionError:
        skipped = Finding("commands-skipped", "Only root can read cuda_verify_commands.", "use sudo.", Severity.NOTE)
        return [], [skipped.as_dict()]
    except (ValueError, KeyError, TypeError):
        pass
    raise CudafitError(Finding("proof-environment", f"{COMMANDS} is damaged or too new.", "run site.yml again."))
