"""The host's record of what cudafit installed, so that any later run can continue, repair or remove it."""

from __future__ import annotations

import json
import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from ..base.findings import CudafitError, Finding
from .step import Step

FORMAT = 1
FOLDER = Path("/var/lib/cudafit")
PATH = FOLDER / "state.json"
# In place of a layer's name, for packages that serve all layers.
SHARED = "shared"

_TABLES = ("layers", "pinned", "added", "files", "trees", "alternatives")

State = dict[str, Any]


def load() -> State:
    empty: State = {"format": FORMAT, "folders": [], **{table: {} for table in _TABLES}}
    try:
        stored = json.loads(PATH.read_text())
        newer = stored["format"] > FORMAT
    except FileNotFoundError:
        return empty
    except (ValueError, KeyError, TypeError) as error:
        fix = "move it away and run again. The installed layers stay, but uninstall.yml will no longer know them."
        raise CudafitError(Finding("state-unreadable", f"{PATH} is damaged: {error}.", fix)) from error
    if newer:
        message = f"{PATH} has format {stored['format']}, written by a newer cudafit."
        raise CudafitError(Finding("state-unreadable", message, "update cudafit."))
    return {**empty, **stored}


@contextmanager
def editing(step: Step) -> Iterator[State]:
    state = load()
    before = json.dumps(state, indent=1, sort_keys=True)
    yield state
    if json.dumps(state, indent=1, sort_keys=True) != before and not step.check_mode:
        state["platform"] = {**(state.get("platform") or {}), **(step.plan.get("platform") or {})} or None
        replace_file(PATH, f"{json.dumps(state, indent=1, sort_keys=True)}\n".encode())


@contextmanager
def installing(step: Step, layer: str) -> Iterator[None]:
    """Mark the layer as incomplete until the block has succeeded."""
    mark(step, layer, complete=False)
    yield
    mark(step, layer, complete=True)


def mark(step: Step, layer: str, *, complete: bool) -> None:
    keys = ("version", "source", "flavor", "components", "cuda", "series", "signed")
    wanted = {key: step.plan[layer][key] for key in keys if key in step.plan[layer]}
    with editing(step) as state:
        state["layers"][layer] = {**wanted, "complete": complete}


def manages(step: Step, layer: str) -> bool:
    """Whether the layer in the plan is one that cudafit installed."""
    recorded = load()["layers"].get(layer, {})
    return all(recorded.get(key) == step.plan[layer][key] for key in ("version", "source"))


def remember(step: Step, kind: str, layer: str, names: list[str]) -> None:
    """Add to the layer's `added` packages or its `trees`, before they are created."""
    with editing(step) as state:
        state[kind][layer] = sorted({*state[kind].get(layer, []), *names})


def remove_tree(step: Step, layer: str, path: Path) -> None:
    if os.path.lexists(path):
        step.record(str(path), "present\n", "")
    if step.check_mode:
        return
    if path.is_dir() and not path.is_symlink():
        shutil.rmtree(path)
    else:
        path.unlink(missing_ok=True)
    forget(step, "trees", layer, [str(path)])


def forget(step: Step, kind: str, layer: str, names: list[str]) -> None:
    with editing(step) as state:
        if layer in state[kind]:
            state[kind][layer] = [name for name in state[kind][layer] if name not in names]


def replace_file(path: Path, content: bytes, mode: int = 0o644) -> None:
    """Readers see the old content or the new, even after a power cut."""
    path.parent.mkdir(parents=True, exist_ok=True)
    # apt and modprobe ignore names that end in a tilde.
    draft = path.with_name(f".{path.name}~")
    draft.unlink(missing_ok=True)
    with open(os.open(draft, os.O_WRONLY | os.O_CREAT | os.O_EXCL, mode), "wb") as handle:
        handle.write(content)
        handle.flush()
        os.fsync(handle.fileno())
    draft.replace(path)
