"""This package's own source, whether it lies in a checkout, in Ansible's payload or in cudafit-verify."""

from __future__ import annotations

import functools
from collections.abc import Iterator
from importlib import resources
from typing import Any


@functools.cache
def sources() -> dict[str, str]:
    """The text of every file by its path, such as cudafit/gpu/child.py."""
    return dict(sorted(_walk(resources.files(__name__.rsplit(".", 2)[0]), "cudafit")))


def _walk(folder: Any, path: str) -> Iterator[tuple[str, str]]:
    for entry in folder.iterdir():
        if entry.is_dir():
            yield from _walk(entry, f"{path}/{entry.name}")
        elif entry.name.endswith(".py"):
            yield f"{path}/{entry.name}", entry.read_bytes().decode()
