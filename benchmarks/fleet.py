"""How a run's time grows with the number of hosts."""

from __future__ import annotations

import json
import re
import tempfile
import time
import uuid
from collections.abc import Sequence
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import Any

from testbed import hosts

from .runs import OURS, Figures, finish

SIZES = (5, 25, 50)
FORKS = 20
# The growth is a ratio of differences, so a machine that drifts by a tenth between two runs moves it by a fifth.
ROUNDS = 3


def measure(disk: Any) -> Figures:
    """Runs with nothing to change, each after a boot, on copies of an installed host."""
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        members = [stack.enter_context(hosts.start(disk)) for _ in range(SIZES[-1])]
        # Watching costs time, so this run counts for nothing else.
        _, peak = _run(members, folder, watch_memory=True)
        rounds = [
            {size: _run(members[:size], folder)[0] for size in sorted(SIZES, reverse=bool(number % 2))}
            for number in range(ROUNDS)
        ]
    mean = {size: sum(took[size] for took in rounds) / ROUNDS for size in SIZES}
    return {
        "controller_peak_mib": peak / 1024,
        **{f"fleet_{size}_seconds": took for size, took in mean.items()},
        "fleet_growth_lowest": min(map(_growth, rounds)),
        "fleet_growth_highest": max(map(_growth, rounds)),
        "fleet_growth": _growth(mean),
    }


def _growth(took: dict[int, float]) -> float:
    few, some, many = SIZES
    return (took[many] - took[some]) / (many - some) / ((took[some] - took[few]) / (some - few))


def _run(members: Sequence[Any], folder: Path, *, watch_memory: bool = False) -> tuple[float, int]:
    """Seconds, and the controller's peak in KiB."""
    # Each run has connections of its own, so that none profits from those of the one before.
    prefix = uuid.uuid4().hex[:6]
    listed = {it.name: {**it.variables, "ansible_host": f"{prefix}.{it.name}.test"} for it in members}
    (folder / "hosts.json").write_text(json.dumps({"all": {"hosts": listed}}))
    options = ["-i", folder / "hosts.json", f"--forks={FORKS}", "-e", f"cudafit_report_dir={folder}"]
    started, run, peak = time.monotonic(), hosts.Run.of(*OURS, *options), 0
    while watch_memory and run.process.poll() is None:
        peak = max(peak, _memory(run.process.pid))
        time.sleep(0.5)
    finish(run, unchanged=True)
    took = time.monotonic() - started
    for member in members:
        member.reboot()
    return took, peak


def _memory(process: int) -> int:
    """KiB of a process and its descendants. Pages that forks share count once."""
    with suppress(OSError, IndexError):
        own = int(re.findall(r"(?m)^Pss: +(\d+)", Path(f"/proc/{process}/smaps_rollup").read_text())[0])
        children = (
            word for path in Path(f"/proc/{process}/task").glob("*/children") for word in path.read_text().split()
        )
        return own + sum(_memory(int(child)) for child in children)
    return 0
