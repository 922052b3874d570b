"""Repairs apt's entries for NVIDIA's repository on a host where nothing else has to be installed."""

from __future__ import annotations

import tempfile
from pathlib import Path

from ..install.step import Step
from .apt_view import View
from .repository import cuda_repository


def apt_sources(step: Step) -> None:
    platform = step.plan["platform"]
    if platform["manager"] != "apt" or not platform["repository"]:
        return
    with tempfile.TemporaryDirectory(prefix="cudafit-") as folder:
        view = View(step, cuda_repository(step), Path(folder))
        if view.faulty:
            view.build()
            view.copy_to_host()
