"""The dynamic loader's cache."""

from __future__ import annotations

from collections.abc import Collection
from pathlib import Path

from .step import Step


def refresh(step: Step, changed: Collection[Path], folder: Path | None, library: str) -> None:
    """Also when nothing changed but the cache lacks `library`, as after a run that was cut off."""
    if not changed:
        if folder is None or not any(folder.glob(f"{library}.so.*")):
            return
        cached = (Path(line.rpartition(" => ")[2]) for line in step.run(["ldconfig", "-p"]).splitlines()[1:])
        if any(path.name.startswith(library) and path.parent.resolve() == folder.resolve() for path in cached):
            return
        step.record("/etc/ld.so.cache", "", f"{folder}\n")
    if not step.check_mode:
        step.run(["ldconfig"])
