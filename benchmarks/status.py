"""Measure `cudafit status` beside Ansible's gathering of facts, on simulated hosts. docs/speed.md has the method."""

from __future__ import annotations

import argparse
import json
import statistics
import sys
import tempfile
import time
import uuid
from collections.abc import Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import Any

from testbed import hosts

from .fleet import FORKS
from .runs import OURS, Figures, finish

HOSTS, ROUNDS = 50, 3
_GATHERING = [{"hosts": "all", "gather_facts": True, "tasks": []}]


def measure(members: Sequence[Any]) -> Figures:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        (folder / "facts.json").write_text(json.dumps(_GATHERING))
        reports = ("-e", f"cudafit_report_dir={folder}")
        commands: dict[str, Sequence[object]] = {
            "status_command": [Path(sys.executable).with_name("cudafit"), "status", *reports],
            "status_playbook": ["ansible-playbook", "playbooks/status.yml", *reports],
            "facts": ["ansible-playbook", folder / "facts.json"],
        }
        rounds = [
            {kind: _seconds(commands[kind], members, folder) for kind in sorted(commands, reverse=bool(number % 2))}
            for number in range(ROUNDS)
        ]
        rows = json.loads((folder / "status.json").read_text())["hosts"]
    if [row["last_proof"]["status"] for row in rows] != ["verified"] * len(members):
        sys.exit("The status does not list every host as it is, so there is no figure.")
    took = {kind: statistics.median(it[kind] for it in rounds) for kind in commands}
    ratios = {f"{kind}_ratio": took[kind] / took["facts"] for kind in commands if kind != "facts"}
    return {**{f"{kind}_seconds": seconds for kind, seconds in took.items()}, **ratios}


def _seconds(command: Sequence[object], members: Sequence[Any], folder: Path) -> float:
    # Each run has connections of its own, so that none profits from those of the one before.
    prefix = uuid.uuid4().hex[:6]
    listed = {it.name: {**it.variables, "ansible_host": f"{prefix}.{it.name}.test"} for it in members}
    (folder / "hosts.json").write_text(json.dumps({"all": {"hosts": listed}}))
    environment = {**hosts.controller_environment(), "ANSIBLE_FORKS": str(FORKS)}
    started = time.monotonic()
    finish(hosts.Run([*command, "-i", folder / "hosts.json"], environment), unchanged=True)
    took = time.monotonic() - started
    for member in members:
        member.run("pkill sshd", check=False)
    return took


def main() -> None:
    parser = argparse.ArgumentParser("scripts/bench status", description=__doc__)
    parser.add_argument("--hosts", type=int, default=HOSTS, help="how many (%(default)s)")
    count = parser.parse_args().hosts
    with ExitStack() as stack:
        with hosts.start("ubuntu2204") as first:
            finish(first.launch(*OURS), unchanged=False)
            disk = first.save()
        stack.callback(disk.remove)
        figures = measure([stack.enter_context(hosts.start(disk)) for _ in range(count)])
    for key, value in figures.items():
        verdict = f"  target 1: {'met' if value <= 1 else 'MISSED'}" if key.endswith("_ratio") else ""
        print(f"{key:26}{value:8.2f}{verdict}")


if __name__ == "__main__":
    main()
