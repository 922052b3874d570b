#!/usr/bin/env python3
"""Time a plan for every EC2 type on every platform. The target is under 50 ms for the slowest."""

from __future__ import annotations

import argparse
import importlib
import json
import platform
import statistics
import sys
import time
from pathlib import Path
from typing import Any

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "plugins/module_utils"))
planner, findings, ec2, platforms = (
    importlib.import_module(f"cudafit.{name}")
    for name in ("planner.plan", "base.findings", "catalog.ec2", "catalog.platforms")
)

TARGET_MS = 50
WORKLOADS = ("exla", "torch", "tensorflow")


def forget() -> None:
    """A module plans once in a new process, so no plan may profit from the look-ups of an earlier one."""
    for name, module in list(sys.modules.items()):
        if name.startswith("cudafit."):
            for value in vars(module).values():
                getattr(value, "cache_clear", lambda: None)()


def time_once(arguments: dict[str, Any]) -> tuple[float, bool]:
    forget()
    start, refused = time.perf_counter(), False
    try:
        planner.make_plan({}, arguments)
    except findings.CudafitError:
        refused = True
    return (time.perf_counter() - start) * 1000, refused


def measure(workloads: tuple[str, ...], repeats: int) -> dict[str, Any]:
    """A refusal counts too, with its search for alternatives."""
    times, refusals = {}, 0
    for instance in ec2.INSTANCES:
        for system in platforms.PLATFORMS:
            arguments = {"gpu": instance.type, "os": system.id, "workloads": workloads}
            runs = [time_once(arguments) for _ in range(repeats)]
            times[f"{instance.type} on {system.id}"] = statistics.median(elapsed for elapsed, _ in runs)
            refusals += runs[0][1]
    slowest = max(times, key=times.__getitem__)
    return {
        "cases": len(times),
        "refused": refusals,
        "median_ms": round(statistics.median(times.values()), 1),
        "max_ms": round(times[slowest], 1),
        "slowest": slowest,
    }


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--json", action="store_true", help="print the figures last, on one line")
    parser.add_argument("--repeats", type=int, default=3, help="runs of each case, of which the median counts")
    options = parser.parse_args()
    if options.repeats < 1:
        parser.error("--repeats must be 1 or more")
    results = {"plain": measure((), options.repeats), "workloads": measure(WORKLOADS, options.repeats)}
    print(f"Python {platform.python_version()} on {platform.machine()}")
    for name, result in results.items():
        print(
            f"{name:9}  {result['cases']} cases, {result['refused']} refused: median {result['median_ms']} ms, "
            f"slowest {result['max_ms']} ms ({result['slowest']})"
        )
    met = results["plain"]["max_ms"] < TARGET_MS
    print(f"Target, under {TARGET_MS} ms for every plain case: {'met' if met else 'MISSED'}")
    if options.json:
        figures = {"plan_ms": results["plain"]["max_ms"], "plan_median_ms": results["plain"]["median_ms"]}
        print(json.dumps({**figures, "plan_workloads_ms": results["workloads"]["max_ms"]}))
    return 0 if met else 1


if __name__ == "__main__":
    sys.exit(main())
