"""Fetching a layer apart from installing it, so that it can come earlier, or beside the driver's build."""

from __future__ import annotations

import shutil
from contextlib import AbstractContextManager, ExitStack
from pathlib import Path

from ..packages import session
from . import download, locks, packaged
from .step import Step

LAYERS = ("driver", "toolkit", "cudnn")
# A download has time limits of its own, and may rightly take hours.
_PATIENCE = 24 * 3600


def lock(step: Step, layer: str) -> AbstractContextManager[None]:
    return locks.hold(step, f"download-{layer}", f"the download of the {layer}", _PATIENCE)


def lock_head_start(step: Step) -> AbstractContextManager[None]:
    """Taken before any layer's lock."""
    return locks.hold(step, "head-start", "the downloads that began beside the driver's build", _PATIENCE)


def fetch(step: Step, layer: str) -> None:
    if step.check_mode or not step.plan[layer] or step.plan[layer]["action"] == "keep":
        return
    if step.plan[layer]["source"] not in packaged.SOURCES:
        vendor_file(step, layer)
        return
    with lock(step, layer), packaged.request_for(step, layer) as (manager, request):
        session.prepare(manager, layer, request)


def vendor_file(step: Step, layer: str) -> Path:
    source = step.plan[layer]["download"]
    with lock(step, layer):
        return download.fetch(step, step.settings.mirrored(source["url"]), source["sha256"])


def discard(step: Step) -> None:
    if step.check_mode:
        return
    with lock_head_start(step), ExitStack() as stack:
        for layer in LAYERS:
            stack.enter_context(lock(step, layer))
        shutil.rmtree(step.settings.cache, ignore_errors=True)
