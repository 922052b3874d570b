"""The install record: what cudafit has put on a host, so that any later run can continue, repair or remove it."""

from __future__ import annotations

import json
from dataclasses import dataclass, field, fields
from typing import Any

from ..base.findings import CudafitError, Finding
from ..base.paths import RECORD
from ..base.stored_formats import RECORD_FORMAT
from .plan import PlannedLayer, PlannedPlatform, plain

# In place of a layer's name, for packages that serve all layers.
SHARED = "shared"


@dataclass(frozen=True)
class RecordedLayer:
    version: str
    source: str
    complete: bool
    flavor: str | None = None
    signed: bool | None = None
    series: str | None = None
    components: str | None = None
    cuda: str | None = None
    erlang: str | None = None

    @classmethod
    def of(cls, layer: PlannedLayer, *, complete: bool) -> RecordedLayer:
        planned = plain(layer)
        return cls(**{part.name: planned[part.name] for part in fields(cls) if part.name in planned}, complete=complete)


@dataclass
class Alternative:
    """A link of the alternatives system, as it was before cudafit set it."""

    link: str
    chosen: str | None  # the path that someone had selected by hand
    plain: str | None  # its target, if it bypassed the system
    added: list[str]  # the paths that cudafit registered


@dataclass
class Record:
    platform: PlannedPlatform | None = None
    layers: dict[str, RecordedLayer] = field(default_factory=dict)
    pinned: dict[str, dict[str, str]] = field(default_factory=dict)  # by group, each package's version
    added: dict[str, list[str]] = field(default_factory=dict)  # by layer, packages
    trees: dict[str, list[str]] = field(default_factory=dict)  # by layer, paths that go with all that is in them
    files: dict[str, dict[str, bool]] = field(default_factory=dict)  # by group, whether each path has a backup
    folders: list[str] = field(default_factory=list)  # made for those files
    alternatives: dict[str, Alternative] = field(default_factory=dict)
    environments: list[str] = field(default_factory=list)  # of projects; they are the user's, and only named

    def manages(self, name: str, layer: PlannedLayer) -> bool:
        """Whether the planned layer is one that cudafit installed."""
        recorded = self.layers.get(name)
        return recorded is not None and (recorded.version, recorded.source) == (str(layer.version), layer.source)

    def as_json(self) -> str:
        parts = {key: it for key, it in plain(self).items() if it or key != "environments"}
        stored: dict[str, Any] = {"format": RECORD_FORMAT, **parts}
        for name, layer in stored["layers"].items():
            stored["layers"][name] = {key: value for key, value in layer.items() if value is not None}
        return f"{json.dumps(stored, indent=1, sort_keys=True)}\n"


def read_record(text: str) -> Record:
    try:
        stored = json.loads(text)
        if stored["format"] <= RECORD_FORMAT:
            return _record(stored)
    except (ValueError, KeyError, TypeError, AttributeError) as error:
        fix = "move it away and run again. The installed layers stay, but uninstall.yml will no longer know them."
        raise CudafitError(Finding("state-unreadable", f"{RECORD} is damaged: {error}.", fix)) from error
    message = f"{RECORD} has format {stored['format']}, written by a newer cudafit."
    raise CudafitError(Finding("state-unreadable", message, "update cudafit."))


def _record(stored: dict[str, Any]) -> Record:
    return Record(
        platform=PlannedPlatform(**stored["platform"]) if stored.get("platform") else None,
        layers={name: RecordedLayer(**layer) for name, layer in stored.get("layers", {}).items()},
        pinned={group: dict(held) for group, held in stored.get("pinned", {}).items()},
        added={layer: list(names) for layer, names in stored.get("added", {}).items()},
        trees={layer: list(paths) for layer, paths in stored.get("trees", {}).items()},
        files={group: dict(owned) for group, owned in stored.get("files", {}).items()},
        folders=list(stored.get("folders", ())),
        alternatives={name: Alternative(**entry) for name, entry in stored.get("alternatives", {}).items()},
        environments=list(stored.get("environments", ())),
    )
