"""Reads and keeps the host's install record."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from contextlib import contextmanager

from ..base.paths import RECORD, HostPath
from ..model.plan import PlannedLayer
from ..model.record import Record, RecordedLayer, read_record
from . import history
from .changes import Host


def load(host: Host) -> Record:
    return read_record(host.text(RECORD)) if host.exists(RECORD) else Record()


@contextmanager
def editing(host: Host) -> Iterator[Record]:
    record = load(host)
    before, layers = record.as_json(), dict(record.layers)
    yield record
    if record.as_json() != before:
        # Uninstall has no plan, and takes the package manager from here.
        if host.platform.id or (host.platform.manager and not record.platform):
            record.platform = host.platform
        host.write(RECORD, record.as_json())
        history.add_layers(host, layers, record.layers)


@contextmanager
def installing(host: Host, name: str, layer: PlannedLayer) -> Iterator[None]:
    """Mark the layer as incomplete until the block has succeeded."""
    mark(host, name, layer, complete=False)
    yield
    mark(host, name, layer, complete=True)


def mark(host: Host, name: str, layer: PlannedLayer, *, complete: bool) -> None:
    with editing(host) as record:
        record.layers[name] = RecordedLayer.of(layer, complete=complete)


def add_packages(host: Host, layer: str, names: Iterable[str]) -> None:
    """Called before they are installed, so that a run that is cut off leaves nothing unrecorded."""
    with editing(host) as record:
        record.added[layer] = sorted({*record.added.get(layer, ()), *names})


def add_trees(host: Host, layer: str, trees: Iterable[HostPath]) -> None:
    with editing(host) as record:
        record.trees[layer] = sorted({*record.trees.get(layer, ()), *map(str, trees)})


def trees(host: Host, layer: str) -> list[HostPath]:
    return [HostPath(name) for name in load(host).trees.get(layer, ())]


def forget_tree(host: Host, layer: str, tree: HostPath) -> None:
    with editing(host) as record:
        if str(tree) in record.trees.get(layer, ()):
            record.trees[layer].remove(str(tree))
