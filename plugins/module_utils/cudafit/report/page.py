"""The report as one HTML file that loads nothing else."""

from __future__ import annotations

import base64
import hashlib
from pathlib import Path
from typing import Any

import jinja2

from .document import KINDS, framework_lines, gpu_names, rate, slowest, version_cells
from .record import FAILING, Data

_HERE = Path(__file__).parent
# With more hosts than this, the list starts folded.
_UNFOLDED = 6


def render(report: Data) -> str:
    return filled(
        "page.html.j2",
        report=report,
        # A page is read from the top, so here the trouble comes first.
        hosts=sorted(report["hosts"], key=_urgency),
        kinds=[kind for kind in KINDS if any(slowest(host, kind) for host in report["hosts"])],
        failing=FAILING,
        unfolded=len(report["hosts"]) <= _UNFOLDED,
    )


def filled(template: str, **values: Any) -> str:
    """Every page has the same style, and the same script for its filter."""
    environment = jinja2.Environment(autoescape=True, trim_blocks=True, lstrip_blocks=True)
    environment.filters.update(rate=rate, gpu_names=gpu_names, slowest=slowest, version_cells=version_cells)
    environment.filters.update(framework_lines=framework_lines)
    script = (_HERE / "page.js").read_text(encoding="utf-8")
    return environment.from_string((_HERE / template).read_text(encoding="utf-8")).render(
        **values,
        style=(_HERE / "page.css").read_text(encoding="utf-8"),
        script=script,
        script_digest=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
    )


def _urgency(host: Data) -> tuple[bool, ...]:
    return host["status"] != "failed", host["status"] not in FAILING, host["status"] != "limited", not host["flags"]
