"""The report as data: what report.json holds, and what every other form is made from."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from datetime import datetime, timezone
from typing import Any

from ..base.redaction import redact
from .fleet import drifted, slow_gpus
from .record import FAILING, PASSING, Data

SCHEMA = 1
KINDS = ("fp32", "fp64", "tf32", "fp16")
_ORDER = (*PASSING, *FAILING)
# Terminal escapes, what XML cannot hold, and marks that reorder the text around them.
_UNPRINTABLE = re.compile("[\x00-\x09\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]")


def build(rows: Sequence[Data], playbook: str) -> Data:
    hosts = sorted(clean(rows), key=lambda host: (_ORDER.index(host["status"]), natural(host["name"])))
    for host in hosts:
        host["flags"] = []
    for host, finding in (*slow_gpus(hosts), *drifted(hosts)):
        host["flags"].append(finding.as_dict())
    return {
        "schema": SCHEMA,
        "playbook": playbook,
        "finished": datetime.now(timezone.utc).isoformat(timespec="seconds"),
        "passed": all(host["status"] in PASSING for host in hosts),
        "simulated": any(host["simulated"] for host in hosts),
        "counts": dict(Counter(host["status"] for host in hosts)),
        "hosts": hosts,
    }


def gpu_names(host: Data) -> str:
    counts = Counter(gpu["name"] for gpu in host["gpus"])
    return ", ".join(name if count == 1 else f"{count} x {name}" for name, count in counts.items())


def version_cells(host: Data) -> list[str]:
    unknown = host.get("unknown", ())
    return [version or ("?" if layer in unknown else "-") for layer, version in host["versions"].items()]


def device_query_lines(host: Data) -> list[str]:
    """A failure has a finding to speak for it."""
    ran = host.get("device_query")
    return [f'deviceQuery for CUDA {ran["cuda"]} says "Result = PASS".'] if ran and ran["passed"] else []


def framework_lines(host: Data) -> list[str]:
    """What became of each framework in the user's environments. The reports of earlier releases name none."""
    return [
        " ".join(filter(None, (it["name"], it["version"], "in", it["environment"], _framework_outcome(it))))
        for it in host.get("frameworks", ())
    ]


def _framework_outcome(framework: Data) -> str:
    gpus = f"GPU{'s' if len(framework['gpus']) > 1 else ''} {', '.join(map(str, framework['gpus']))}"
    if framework["status"] == "passed":
        return f"computed rightly on {gpus}."
    if framework["status"] == "failed":
        return f"passed only on {gpus}." if framework["gpus"] else "failed."
    if framework["status"] == "skipped":
        return "was not run."
    return "is a build for the CPU." if framework["status"] == "cpu-only" else "was not run, as no GPU was free."


def slowest(host: Data, kind: str) -> Data | None:
    """The figures of the host's slowest GPU in that type."""
    figures = [gpu["gemm"]["types"][kind] for gpu in host["gpus"] if gpu.get("gemm") and kind in gpu["gemm"]["types"]]
    return min(figures, key=lambda it: it["tflops"], default=None)


def rate(tflops: float) -> str:
    return f"{tflops:.0f}" if tflops >= 100 else f"{tflops:.3g}"


def natural(name: str) -> list[Any]:
    return [int(part) if index % 2 else part for index, part in enumerate(re.split(r"([0-9]{1,18})", name))]


def clean(value: Any) -> Any:
    if isinstance(value, Mapping):
        return {clean(key): clean(item) for key, item in value.items()}
    if isinstance(value, (list, tuple)):
        return [clean(item) for item in value]
    return redact(_UNPRINTABLE.sub(" ", value)) if isinstance(value, str) else value
