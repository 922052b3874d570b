"""A fleet's status as CSV, in which a spreadsheet takes no text for a formula, a number or a date."""

from __future__ import annotations

import csv
import io
import re

from ..record import Data
from .document import cells

# Also in their full-width forms, which East Asian editions of Excel take.
_FORMULA = re.compile("[=+@\uff1d\uff0b\uff0d\uff20-]")
_MONTH = "(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*"
# 12.10 would become 12.1, 007 would become 7, and 12.9.1 or mar1 a date.
_VALUE = re.compile(rf"(?=.*\d)(?:[\d\W]|e|[ap]m|{_MONTH}\b|{_MONTH}(?=\d))+|true|false|#.*", re.IGNORECASE)
# A driver's and cuDNN's fit no date, and no number either unless they end in a zero.
_SAFE_VERSION = re.compile(r"[1-9]\d\d\.\d?[1-9]|\d{3}\.\d+\.\d+|\d+(?:\.\d+){3}")


def render(status: Data) -> str:
    rows = [cells(host) for host in status["hosts"]]
    text = io.StringIO()
    # Where the semicolon divides cells, only quotes keep one whole.
    writer = csv.writer(text, quoting=csv.QUOTE_ALL)
    writer.writerows([*map(list, rows[:1]), *([_as_text(cell) for cell in row.values()] for row in rows)])
    return text.getvalue()


def _as_text(cell: str) -> str:
    is_altered = _VALUE.fullmatch(cell) and not _SAFE_VERSION.fullmatch(cell)
    return f"'{cell}" if is_altered or _FORMULA.match(cell) else cell
