"""A fleet's status for a terminal."""

from __future__ import annotations

from collections.abc import Iterator

from ..record import Data
from ..terminal import aligned
from .document import UNREAD, cells

_HEAD = ["HOST", "GPU", "SYSTEM", "KERNEL", "DRIVER", "CUDA", "CUDNN", "LAST PROOF", "PENDING"]
# Where one table is too wide, these columns go together.
_PARTS = ((1, 2, 3), (4, 5, 6), (7, 8))


def lines(status: Data, width: int | None = None) -> Iterator[tuple[str, str]]:
    """Each line with its tone."""
    rows = [_HEAD, *map(_row, status["hosts"])]
    parts = [rows]
    if width and max(map(len, aligned(rows))) > width:
        parts = [[[row[0], *(row[column] for column in columns)] for row in rows] for columns in _PARTS]
    for part in parts:
        yield from zip(aligned(part), ["", *map(tone, status["hosts"])])
        yield "", ""


def history(status: Data) -> Iterator[str]:
    entries = [
        [host["name"], it["time"], it["event"], it["text"]] for host in status["hosts"] for it in host["history"]
    ]
    yield from aligned([["HOST", "TIME", "EVENT", "WHAT"], *entries])


def tone(host: Data) -> str:
    if host["status"] in UNREAD:
        return "error"
    return "warning" if any(it["severity"] != "note" for it in host["pending"]) else "ok"


def _row(host: Data) -> list[str]:
    it = cells(host)
    kind = ", ".join(filter(None, (it["flavor"], it["source"])))
    shown = [
        *(it[column] for column in ("host", "gpu", "system", "kernel")),
        f"{it['driver']} ({kind})" if kind else it["driver"],
        it["toolkit"],
        it["cudnn"],
        f"{it['last_proof']} {it['last_proof_time'][:10]}".strip(),
        it["pending"],
    ]
    return [text or ("?" if host["status"] in UNREAD else "-") for text in shown]
