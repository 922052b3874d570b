"""Measure site.yml beside benchmarks/baseline.yml, on simulated hosts. docs/speed.md has the method."""

from __future__ import annotations

import argparse
import json
import os
import re
import statistics
import sys
import tempfile
import time
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import Any

from testbed import hosts

from . import world

TARGETS = {"rerun_calls": 15, "rerun_requests": 0, "rerun_ratio": 0.7, "cold_ratio": 0.7, "fleet_growth": 1.1}
FLEETS = (5, 25, 50)
FORKS = 20
RERUNS = 5
# The shortest proof. What is left of the GPU's work, and its simulation, counts against cudafit.
OURS = ("site.yml", "-e", "cuda_verify_seconds=0.01")
BASELINE = ("benchmarks/baseline.yml", "-e", "ansible_python_interpreter=/usr/lib/simulated/python3")
# As a reboot does. The next run then goes through every step, although it changes nothing.
UNSETTLE = "rm -f /run/cudafit/settled"

Figures = dict[str, float]


def finish(run: Any, *, unchanged: bool) -> str:
    status, output = run.wait(3600)
    if status or (unchanged and re.search(r"changed=[1-9]", output)):
        sys.exit(f"{output[-4000:]}\nThis run {'failed' if status else 'changed a host'}, so there is no figure.")
    return str(output)


def seconds(host: Any, command: tuple[str, ...], *, unchanged: bool) -> float:
    started = time.monotonic()
    finish(host.launch(*command), unchanged=unchanged)
    return time.monotonic() - started


def first_install(ours: Any, theirs: Any) -> Figures:
    cold, baseline = seconds(ours, OURS, unchanged=False), seconds(theirs, BASELINE, unchanged=False)
    return {"cold_seconds": cold, "cold_baseline_seconds": baseline, "cold_ratio": cold / baseline}


def reruns(ours: Any, theirs: Any) -> Figures:
    asked = len(ours.requests())
    pairs = [(seconds(ours, OURS, unchanged=True), seconds(theirs, BASELINE, unchanged=True)) for _ in range(RERUNS)]
    rerun, baseline = map(statistics.median, zip(*pairs))
    log = finish(ours.launch(*OURS, "-vvv"), unchanged=True)
    ours.run(UNSETTLE)
    recheck = seconds(ours, OURS, unchanged=True)
    ours.run(UNSETTLE)
    recheck_log = finish(ours.launch(*OURS, "-vvv"), unchanged=True)
    return {
        "rerun_seconds": rerun,
        "rerun_baseline_seconds": baseline,
        "rerun_ratio": rerun / baseline,
        "rerun_calls": log.count("SSH: EXEC"),
        "rerun_requests": len(ours.requests()) - asked,
        "recheck_ratio": recheck / baseline,
        "recheck_calls": recheck_log.count("SSH: EXEC"),
    }


def fleet(disk: Any) -> Figures:
    """A run through every step with nothing to change, on copies of an installed host."""
    took, peak = {}, 0
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        members = [stack.enter_context(hosts.start(disk)) for _ in range(FLEETS[-1])]
        for size in FLEETS:
            for member in members[:size]:
                member.run(UNSETTLE)
            # Each fleet has connections of its own, so that none profits from those of the one before.
            listed = {it.name: {**it.variables, "ansible_host": f"{size}.{it.name}.test"} for it in members[:size]}
            (folder / "hosts.json").write_text(json.dumps({"all": {"hosts": listed}}))
            options = ["-i", folder / "hosts.json", f"--forks={FORKS}", "-e", f"cudafit_report_dir={folder}"]
            started, run = time.monotonic(), hosts.Run.of(*OURS, *options)
            while run.process.poll() is None:
                peak = max(peak, memory(run.process.pid))
                time.sleep(0.5)
            took[size] = time.monotonic() - started
            finish(run, unchanged=True)
    few, some, many = FLEETS
    growth = (took[many] - took[some]) / (many - some) / ((took[some] - took[few]) / (some - few))
    times = {f"fleet_{size}_seconds": value for size, value in took.items()}
    return {**times, "controller_peak_mib": peak / 1024, "fleet_growth": growth}


def memory(process: int) -> int:
    """KiB of a process and its descendants. Pages that forks share count once."""
    with suppress(OSError, IndexError):
        own = int(re.findall(r"(?m)^Pss: +(\d+)", Path(f"/proc/{process}/smaps_rollup").read_text())[0])
        children = (
            word for path in Path(f"/proc/{process}/task").glob("*/children") for word in path.read_text().split()
        )
        return own + sum(memory(int(child)) for child in children)
    return 0


def measure(with_fleet: bool) -> Figures:
    with world.start() as ours, world.start() as theirs:
        world.excuse_baseline(theirs)
        figures = {**first_install(ours, theirs), **reruns(ours, theirs)}
        if not with_fleet:
            return figures
        disk = ours.save()
    try:
        return {**figures, **fleet(disk)}
    finally:
        disk.remove()


def main() -> None:
    parser = argparse.ArgumentParser("scripts/bench", description=__doc__)
    parser.add_argument("--json", action="store_true", help="print the figures last, on one line")
    parser.add_argument("--no-fleet", action="store_true", help=f"leave out the runs on up to {FLEETS[-1]} hosts")
    options = parser.parse_args()
    print(f"Simulated hosts on {os.cpu_count()} cores. This takes about 20 minutes.", flush=True)
    figures = {name: round(value, 2) for name, value in measure(not options.no_fleet).items()}
    for name, value in figures.items():
        target = TARGETS.get(name)
        verdict = "" if target is None else f"  target {target} or less: {'met' if value <= target else 'MISSED'}"
        print(f"{name:24}{value:10g}{verdict}")
    if options.json:
        print(json.dumps(figures))


if __name__ == "__main__":
    main()
