"""Gets the later layers ready while a new driver's module builds. Each layer's own step repeats what failed here."""

from __future__ import annotations

import time
from collections.abc import Collection
from contextlib import suppress
from pathlib import Path

from ..base.findings import CudafitError
from . import background, downloads, proof_environment
from .step import Step

LAYERS = ("toolkit", "cudnn", "proof")
ARGUMENT = {"type": "list", "elements": "str", "choices": list(LAYERS), "default": []}
_PAUSES = (5, 10, 20, 0)


class HeadStart:
    def __init__(self, step: Step, layers: Collection[str]) -> None:
        self._step = step
        self._layers = () if step.check_mode else layers
        self._python: Path | None = None

    def prepare(self) -> None:
        """The part that needs the package manager, which the build is about to occupy."""
        if "proof" in self._layers and self._step.plan["cupy"]:
            with suppress(CudafitError):
                self._python = proof_environment.begin_first(self._step, self._step.plan["cupy"])

    def launch(self) -> None:
        if self._layers:
            background.start(self._step, self._work)

    def _work(self, step: Step) -> None:
        """One after the other, so that what is needed first arrives first."""
        with downloads.lock_head_start(step):
            for layer in downloads.LAYERS:
                if layer in self._layers:
                    fetch(step, layer)
            if self._python:
                proof_environment.finish_first(step, step.plan["cupy"], self._python)


def fetch(step: Step, layer: str) -> None:
    """While the driver's packages are being unpacked, apt may see unmet dependencies and refuse. That passes."""
    for pause in _PAUSES:
        try:
            return downloads.fetch(step, layer)
        except CudafitError as error:
            if error.findings[0].code != "package-conflict":
                break
            time.sleep(pause)
    return None
