"""What a host has installed, as far as a run's results tell."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from ..model import stack
from ..model.values import STACK

LAYERS = STACK
# Each of these checks its own result, so once it has succeeded, the host has its layer as planned.
_CHANGING = ("pinned_packages", "vendor_installer", "cuda_config")


@dataclass
class Installed:
    """A layer is None where the host has none, and is left out while that is not known."""

    known: dict[str, str | None] = field(default_factory=dict)

    def probed(self, snapshot: Mapping[str, Any]) -> None:
        self.known = {}
        for layer, part in stack.parts(snapshot).items():
            if not part or "version" in part or part.get("loaded"):
                self.known[layer] = part.get("version", part.get("loaded")) if part else None

    def step_succeeded(self, action: str, layer: str | None, version: str | None) -> None:
        if action in _CHANGING and layer and layer in LAYERS and version:
            self.known[layer] = version

    def step_broke_off(self, action: str, layer: str | None) -> None:
        if action in _CHANGING and layer:
            self.known.pop(layer, None)
