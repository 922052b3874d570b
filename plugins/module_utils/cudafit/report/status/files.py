"""Writing the files of a fleet's status."""

from __future__ import annotations

import json
from pathlib import Path

from .. import files, page
from ..record import Data
from . import spreadsheet
from .document import cells
from .table import tone

_ENTRIES_ON_THE_PAGE = 50


def write(status: Data, folder: Path) -> None:
    # A page is read from the top, so here the trouble comes first.
    hosts = sorted(status["hosts"], key=lambda host: ("error", "warning", "ok").index(tone(host)))
    shown = [(host, cells(host), tone(host)) for host in hosts]
    html = page.filled("status/page.html.j2", status=status, hosts=shown, latest=_ENTRIES_ON_THE_PAGE)
    texts = {"status.json": json.dumps(status, indent=1) + "\n", "status.csv": spreadsheet.render(status)}
    files.replace({**texts, "status.html": html}, folder)
