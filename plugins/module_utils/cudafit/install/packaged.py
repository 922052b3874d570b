"""Layers that come as packages: their requests, and the pins that keep them where they are."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager

from ..packages import requests, session
from ..packages.manager import Manager
from ..packages.repository import cuda_repository
from ..packages.transaction import Request
from . import state
from .step import Step

SOURCES = ("nvidia", "distribution")


@contextmanager
def request_for(step: Step, layer: str) -> Iterator[tuple[Manager, Request]]:
    wanted = step.plan[layer]
    with session.manager_for(step, cuda_repository(step) if wanted["source"] == "nvidia" else None) as manager:
        index, installed = manager.index(wanted["source"]), manager.installed()
        if layer == "driver":
            yield manager, requests.driver(wanted, index, installed)
        elif layer == "toolkit":
            yield manager, requests.toolkit(wanted, index, installed)
        else:
            yield manager, requests.cudnn(wanted, index, installed, state.load()["added"].get(layer, []))


def pin_group(step: Step, layer: str) -> str:
    """Toolkits stand side by side, and each keeps its pins."""
    return f"toolkit-{step.plan[layer]['series']}" if layer == "toolkit" else layer


def hold(step: Step, layer: str) -> bool:
    """Pin a layer that is already there. False if cudafit installed it, and some of it has gone or moved since."""
    wanted, group = step.plan[layer], pin_group(step, layer)
    pinned = state.load()["pinned"].get(group, {})
    if wanted["source"] not in SOURCES and not pinned:
        return True
    with session.manager_for(step, refresh=False) as manager:
        installed = manager.installed()
        if not pinned or any(installed.get(name) != version for name, version in pinned.items()):
            if pinned and state.manages(step, layer) and wanted["source"] in SOURCES:
                return False
            belongs = requests.belongs(layer, wanted)
            pinned = {name: version for name, version in installed.items() if belongs(name, version)}
        session.set_pins(manager, group, pinned, gone={})
    return True
