"""Writing the report's files."""

from __future__ import annotations

import json
import os
from pathlib import Path

from . import junit, page
from .record import Data


def write(report: Data, folder: Path) -> None:
    texts = {
        "report.json": json.dumps(report, indent=1) + "\n",
        "junit.xml": junit.render(report),
        "report.html": page.render(report),
    }
    replace(texts, folder)


def replace(texts: dict[str, str], folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    for name, text in texts.items():
        draft = folder / f".{name}.{os.getpid()}"
        draft.write_text(text, encoding="utf-8")
        draft.replace(folder / name)
