"""The runs that the speed benchmark times."""

from __future__ import annotations

import re
import sys
import time
from typing import Any

# The shortest proof. What is left of the GPU's work, and its simulation, counts against cudafit.
OURS = ("site.yml", "-e", "cuda_verify_seconds=0.01")
BASELINE = ("benchmarks/baseline.yml", "-e", "ansible_python_interpreter=/usr/lib/simulated/python3")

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
