"""A fleet's status as data: what status.json holds, and what every other form is made from."""

from __future__ import annotations

from collections import Counter
from collections.abc import Mapping, Sequence
from datetime import datetime, timezone
from typing import Any

from ...catalog import lookup
from ...model import stack
from ...model.snapshot import read_snapshot
from ..document import clean, natural
from ..record import Data

SCHEMA = 1
UNREAD = ("unreachable", "failed")
_DETAILS = {"driver": ("version", "flavor", "source"), "toolkit": ("version", "source"), "cudnn": ("version", "source")}


def row(name: str, groups: Sequence[str], answer: Mapping[str, Any]) -> Data:
    """`answer` is that of the module cuda_status."""
    snapshot, host = answer["snapshot"], read_snapshot(answer["snapshot"])
    platform = lookup.platform(host.os.id, host.os.version)
    system = platform.title if platform else " ".join(filter(None, (host.os.id, host.os.version)))
    return {
        **_row(name, groups, "pending" if answer["pending"] else "current"),
        "gpus": [gpu.name for gpu in host.gpus or ()],
        "system": f"{system} on WSL{host.wsl}" if host.wsl else system,
        "kernel": host.kernel.release,
        "next_kernel": host.next_kernel,
        **{
            layer: {key: part.get(key) for key in _DETAILS[layer]} if part.get("version") else None
            for layer, part in stack.parts(snapshot).items()
        },
        **{key: answer[key] for key in ("last_proof", "pending", "history")},
    }


def unread_row(name: str, groups: Sequence[str], status: str, findings: Sequence[Data]) -> Data:
    return {**_row(name, groups, status), "pending": [{"label": it["code"], **it} for it in findings]}


def build(rows: Sequence[Data]) -> Data:
    hosts = sorted(clean(rows), key=lambda host: (host["status"] in UNREAD, natural(host["name"])))
    return {
        "schema": SCHEMA,
        "finished": datetime.now(timezone.utc).isoformat(timespec="seconds"),
        "complete": not any(host["status"] in UNREAD for host in hosts),
        "counts": dict(Counter(host["status"] for host in hosts)),
        "hosts": hosts,
    }


def cells(host: Data) -> dict[str, str]:
    """The host as flat text, by column."""
    counts: Counter[str] = Counter(host["gpus"])
    proof = host["last_proof"] or {}
    driver, toolkit, cudnn = (host[layer] or {} for layer in _DETAILS)
    found = {
        "host": host["name"],
        "groups": ", ".join(host["groups"]),
        "status": host["status"],
        "gpu": ", ".join(name if count == 1 else f"{count} x {name}" for name, count in counts.items()),
        "system": host["system"],
        "kernel": host["kernel"],
        "driver": driver.get("version"),
        "flavor": driver.get("flavor"),
        "source": driver.get("source"),
        "toolkit": toolkit.get("version"),
        "cudnn": cudnn.get("version"),
        "last_proof": proof.get("status"),
        "last_proof_time": proof.get("time"),
        "pending": ", ".join(it["label"] for it in host["pending"]),
    }
    return {column: " ".join(str(text or "").split()) for column, text in found.items()}


def _row(name: str, groups: Sequence[str], status: str) -> Data:
    unknown = dict.fromkeys(("system", "kernel", "next_kernel", *_DETAILS, "last_proof"))
    return {"name": name, "groups": list(groups), "status": status, "gpus": [], **unknown, "pending": [], "history": []}
