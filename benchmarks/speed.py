"""Measure site.yml beside benchmarks/baseline.yml, on simulated hosts. docs/speed.md has the method."""

from __future__ import annotations

import argparse
import json
import os
import statistics
from typing import Any

from . import fleet, world
from .runs import BASELINE, OURS, Figures, finish, seconds

TARGETS = {"rerun_calls": 7, "rerun_requests": 0, "rerun_ratio": 0.8, "cold_ratio": 0.8, "fleet_growth": 1.1}
RERUNS = 5


def first_install(ours: Any, theirs: Any) -> Figures:
    cold, baseline = seconds(ours, OURS, unchanged=False), seconds(theirs, BASELINE, unchanged=False)
    return {"cold_seconds": cold, "cold_baseline_seconds": baseline, "cold_ratio": cold / baseline}


def reruns(ours: Any, theirs: Any) -> Figures:
    """Each is the first run after a boot, so none profits from an open connection or from anything in /run."""

    def after_boot(host: Any, command: tuple[str, ...]) -> float:
        host.reboot()
        return seconds(host, command, unchanged=True)

    asked = len(ours.requests())
    pairs = [(after_boot(ours, OURS), after_boot(theirs, BASELINE)) for _ in range(RERUNS)]
    rerun, baseline = map(statistics.median, zip(*pairs))
    ours.reboot()
    log = finish(ours.launch(*OURS, "-vvv"), unchanged=True)
    return {
        "rerun_seconds": rerun,
        "rerun_baseline_seconds": baseline,
        "rerun_ratio": rerun / baseline,
        "rerun_calls": log.count("SSH: EXEC"),
        "rerun_requests": len(ours.requests()) - asked,
    }


def measure(with_fleet: bool) -> Figures:
    with world.start() as ours, world.start() as theirs:
        world.excuse_baseline(theirs)
        figures = {**first_install(ours, theirs), **reruns(ours, theirs)}
        if not with_fleet:
            return figures
        disk = ours.save()
    try:
        return {**figures, **fleet.measure(disk)}
    finally:
        disk.remove()


def main() -> None:
    parser = argparse.ArgumentParser("scripts/bench", description=__doc__)
    parser.add_argument("--json", action="store_true", help="print the figures last, on one line")
    parser.add_argument("--no-fleet", action="store_true", help=f"leave out the runs on up to {fleet.SIZES[-1]} hosts")
    options = parser.parse_args()
    print(
        f"Simulated hosts on {os.cpu_count()} cores. This takes about {9 if options.no_fleet else 30} minutes.",
        flush=True,
    )
    figures = measure(not options.no_fleet)
    for name, value in figures.items():
        target = TARGETS.get(name)
        verdict = "" if target is None else f"  target {target} or less: {'met' if value <= target else 'MISSED'}"
        print(f"{name:26}{round(value, 3):10g}{verdict}")
    if options.json:
        print(json.dumps({name: round(value, 3) for name, value in figures.items()}))


if __name__ == "__main__":
    main()
