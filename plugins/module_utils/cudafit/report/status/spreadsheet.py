"""A fleet's status as CSV, in which a spreadsheet takes no text for a formula or for another number."""

from __future__ import annotations

import csv
import io
import re

from ..record import Data
from .document import cells

# Also in their full-width forms, which East Asian editions of Excel take.
_FORMULA = re.compile("[=+@\uff1d\uff0b\uff0d\uff20-]")
_NUMBER = re.compile(r"[0-9]*\.?[0-9]+(?:e[+-]?[0-9]+)?", re.IGNORECASE)


def render(status: Data) -> str:
    rows = [cells(host) for host in status["hosts"]]
    text = io.StringIO()
    # Where the semicolon divides cells, only quotes keep one whole.
    writer = csv.writer(text, quoting=csv.QUOTE_ALL)
    writer.writerows([*map(list, rows[:1]), *([_as_text(cell) for cell in row.values()] for row in rows)])
    return text.getvalue()


def _as_text(cell: str) -> str:
    """12.10 would become 12.1, and 007 would become 7."""
    is_altered = _NUMBER.fullmatch(cell) and f"{float(cell):.11g}" != cell
    return f"'{cell}" if is_altered or _FORMULA.match(cell) else cell
