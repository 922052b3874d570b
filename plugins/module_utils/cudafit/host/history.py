"""The dated list of what cudafit has done to a host, with one JSON object on each line."""

from __future__ import annotations

import json
from collections.abc import Mapping
from contextlib import suppress
from typing import TYPE_CHECKING, Any

from ..base.paths import HISTORY
from ..base.redaction import redact
from ..base.wording import some_of
from . import notes
from .reader import Reader

if TYPE_CHECKING:
    from ..model.record import RecordedLayer
    from .changes import Host

_MOST_LINES = 2000
_MOST_SUBJECTS = 6


def add(host: Host, event: str, text: str) -> None:
    entry = json.dumps({"format": notes.FORMAT, "time": notes.now(), "event": event, "text": redact(text)})
    host.write(HISTORY, "\n".join([*host.text(HISTORY).splitlines(), entry][-_MOST_LINES:]) + "\n")


def read(host: Reader) -> list[dict[str, Any]]:
    """Oldest first. A damaged line costs only itself."""
    entries = []
    for line in host.text(HISTORY).splitlines() if host.is_readable(HISTORY) else ():
        with suppress(ValueError, KeyError, TypeError):
            entry = json.loads(line)
            entries.append({key: str(entry[key]) for key in ("time", "event", "text")})
    return entries


def add_layers(host: Host, before: Mapping[str, RecordedLayer], after: Mapping[str, RecordedLayer]) -> None:
    """From a change of the install record, so that a run which is cut off leaves its trace too."""
    for name in dict.fromkeys([*before, *after]):
        old, new = before.get(name), after.get(name)
        if old and not new:
            add(host, "removed", _described(name, old))
        elif new and new != old:
            replaced = f", in place of {old.version}" if old and old.version != new.version else ""
            add(host, "installed" if new.complete else "installing", _described(name, new) + replaced)


def add_changes(host: Host) -> None:
    """What a step has changed, by name alone: a file's content and a command's words may be secret."""
    subjects = list(dict.fromkeys(change.subject for change in host.changes if change.subject != "command"))
    if subjects:
        add(host, "changed", some_of(subjects, _MOST_SUBJECTS))


def _described(name: str, layer: RecordedLayer) -> str:
    return f"{name} {layer.version} ({', '.join(filter(None, (layer.flavor, layer.source)))})"
