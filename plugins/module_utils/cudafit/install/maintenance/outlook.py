"""What a plan means for a host that is in service."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from ...host import maintenance
from ...model import stack
from ..context import InstallContext
from ..layers import STACK_LAYERS


def of_plan(context: InstallContext, snapshot: Mapping[str, Any]) -> dict[str, Any]:
    damaged = {it["layer"] for it in snapshot.get("damage") or ()}
    planned = (layer for layer in STACK_LAYERS if layer.planned(context.plan))
    disturbed = [layer.name for layer in planned if layer.disturbs(context) or layer.name in damaged]
    if any(library.action == "replace" for library in context.plan.libraries) and "toolkit" not in disturbed:
        disturbed.append("toolkit")
    return {
        "disturbs": disturbed,
        "stack": stack.settings(snapshot),
        "unfinished": maintenance.load(context.host) is not None,
    }
