"""Tells the roles which steps to take. Each layer's own code is asked, so no list of paths can fall behind it."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any, NoReturn

from ..base.findings import CudafitError
from ..host import process_setup
from ..host.changes import Change, Host
from ..host.owned import WantedFile
from . import arguments
from .context import InstallContext
from .layer import Layer
from .layers import LAYERS


class _WorkFound(Exception):
    pass


class _Watched(Host):
    """Stops a step at its first change, or before its first slow work, such as reading a repository."""

    def admit(self, change: Change | None) -> NoReturn:
        raise _WorkFound

    def progress(self, text: str) -> NoReturn:
        raise _WorkFound


def context_for(plan: Mapping[str, Any], setup: Mapping[str, Any]) -> InstallContext:
    """From the result and the option `setup` of the module cuda_plan."""
    process_setup.for_changes({})
    given = {**setup, "plan": plan, "settings": {name: setup.get(name) for name in ("add_repositories", "mirror")}}
    return arguments.context(given, check_mode=True)


def steps(context: InstallContext) -> dict[str, dict[str, Any]]:
    """By layer: how to `install` it, whether to `activate` it, and with which `files`."""
    plan, host = context.plan, context.host
    watched = replace(context, host=_Watched(host.machine, host.settings, host.platform, check_mode=True))
    # Work on one layer can undo part of another, so from there on no layer is passed over.
    disturbed = any(layer.is_missing(plan) for layer in LAYERS.values())
    replacing = any(it.action == "replace" for layer in LAYERS.values() if (it := layer.planned(plan)))
    found = {}
    for name, layer in LAYERS.items():
        planned, applies = layer.planned(plan), layer.applies(context)
        layer.check_plan(context)
        files = layer.files(context) if applies else []
        disturbed = disturbed or (applies and _has_work(layer, watched, files))
        source = "file" if planned and not planned.from_packages else "packages"
        found[name] = {
            "install": source if layer.is_missing(plan) else None,
            # Where something is replaced, nothing goes before all has arrived.
            "background": not replacing,
            "activate": applies and disturbed,
            "files": [_as_argument(file) for file in files],
        }
    return found


def _has_work(layer: Layer, watched: InstallContext, files: Sequence[WantedFile]) -> bool:
    try:
        return layer.activate(watched, files) is not None
    except (_WorkFound, CudafitError, OSError):
        # The step itself reports a fault, at its place in the run.
        return True


def _as_argument(file: WantedFile) -> dict[str, str]:
    return {"path": str(file.path), **({"target": str(file.target)} if file.target else {"content": file.content})}
