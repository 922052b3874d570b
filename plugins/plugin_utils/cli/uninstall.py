"""`cudafit uninstall`"""

from __future__ import annotations

import sys
from collections import defaultdict
from collections.abc import Mapping
from contextlib import redirect_stdout
from typing import Any

import click

from ...module_utils.cudafit.base.wording import some_of
from . import answers, consent, output
from . import request as options
from .outcome import HostOutcome
from .request import Request

Answer = dict[str, Any]


@click.command(short_help="Remove what cudafit installed.")
@options.setting(
    "--layer",
    "cudafit_uninstall_layers",
    "NAME",
    "Remove only this: proof, livebook, elixir, samples, container_toolkit, cudnn, toolkit or driver. "
    "Repeat it for more.",
    multiple=True,
)
@options.yes
@options.takes_request
def uninstall(request: Request, yes: bool) -> int:
    """Remove what cudafit installed, and restore the files that it edited. It shows what will go and asks first.

    It works on this machine, unless you name hosts.
    """
    from .playbooks import Playbooks

    if not yes:
        consent.require_terminal("uninstall")
    playbooks = Playbooks(request, as_root=True)
    foreseen, chosen = {}, []
    if not yes:
        preview = playbooks.run("uninstall.yml", "--check", "--diff")
        foreseen = {name: _answer(host) for name, host in preview.hosts.items()}
        chosen = [name for name, answer in foreseen.items() if answer["changed"] and not answer["findings"]]
        with redirect_stdout(sys.stderr):
            _print_preview(foreseen)
        if not (chosen and consent.is_given(request, "Remove this from {}?", chosen)):
            if request.as_json:
                answers.print_json(request, {name: {**it, "changed": False} for name, it in foreseen.items()})
            return _exit_code(foreseen) or (output.FAILED if chosen else output.FINE)
    outcome = playbooks.run("uninstall.yml", "--diff", only=chosen)
    done = {name: _answer(host) for name, host in outcome.hosts.items()}
    if request.as_json:
        answers.print_json(request, {**foreseen, **done})
    else:
        _print_end(done)
    return _exit_code({**foreseen, **done})


def _answer(host: HostOutcome) -> Answer:
    """The texts of changed files stay out, since they are the user's own."""
    removal = host.results.get("cuda_uninstall", {})
    changes = {it["before_header"]: it for it in removal.get("diff") or ()}
    packages = changes.pop("packages", {"before": "", "after": ""})
    staying = packages["after"].splitlines()
    return {
        "layers": host.results.get("cuda_settings", {}).get("layers", []),
        "changed": bool(removal.get("changed")),
        "packages": [line.split()[0] for line in packages["before"].splitlines() if line not in staying],
        "others": [subject for subject in changes if subject != "command"],
        "notes": removal.get("notes", []),
        "findings": [finding.as_dict() for finding in host.failure],
    }


def _print_preview(foreseen: Mapping[str, Answer]) -> None:
    alike: dict[str, list[str]] = defaultdict(list)
    for name, it in foreseen.items():
        parts = {"Packages": it["packages"], "Files and settings": it["others"]}
        details = [f"{title}: {', '.join(names)}" for title, names in parts.items() if names]
        total = f"{len(it['packages'])} packages and {len(it['others'])} files and settings will go or be restored."
        if not it["findings"]:
            lines = [*details, "", f"Layers: {', '.join(it['layers'])}", total]
            alike["\n".join(lines) if it["changed"] else "There is nothing to remove."].append(name)
    for text, names in alike.items():
        output.print_text(some_of(names), "title")
        output.print_text(f"{text}\n")
    answers.print_shared({name: answers.findings_in(it) for name, it in foreseen.items()})


def _print_end(done: Mapping[str, Answer]) -> None:
    alike: dict[str, list[str]] = defaultdict(list)
    for name, it in done.items():
        removed = f"Removed {', '.join(it['layers'])}." if it["changed"] else "There was nothing to remove."
        for text in (*it["notes"], *([] if it["findings"] else [removed])):
            alike[text].append(name)
    for text, names in alike.items():
        output.print_text(f"{some_of(names)}: {text}")
    answers.print_shared({name: answers.findings_in(it) for name, it in done.items()})


def _exit_code(hosts: Mapping[str, Answer]) -> int:
    return answers.exit_code(finding for answer in hosts.values() for finding in answers.findings_in(answer))
