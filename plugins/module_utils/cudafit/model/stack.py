"""A host's driver, toolkit and cuDNN: as versions, and as the settings that would install them again. Pure."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from .values import STACK

Data = dict[str, Any]
NAMES = {"driver": "driver", "toolkit": "CUDA", "cudnn": "cuDNN"}


def parts(snapshot: Mapping[str, Any]) -> dict[str, Data]:
    """The snapshot's entry for each layer, which is empty where the host has none."""
    active = (toolkit for toolkit in snapshot.get("toolkits") or () if toolkit.get("active"))
    found = (snapshot.get("driver"), next(active, None), next(iter(snapshot.get("cudnn") or ()), None))
    return {layer: dict(part or {}) for layer, part in zip(STACK, found)}


def versions(snapshot: Mapping[str, Any]) -> dict[str, str | None]:
    return {layer: part.get("version") for layer, part in parts(snapshot).items()}


def settings(snapshot: Mapping[str, Any]) -> Data:
    """Under the names of the options of cuda_plan."""
    found, managed = parts(snapshot), snapshot.get("managed") or {}
    driver, toolkit = found["driver"], found["toolkit"]
    components = managed.get("toolkit", {}).get("components") or ("compiler" if toolkit.get("nvcc") else "runtime")
    return {
        **versions(snapshot),
        "flavor": driver.get("flavor"),
        "driver_source": _source(driver, "distribution", "nvidia", "runfile"),
        "toolkit_source": _source(toolkit, "nvidia", "runfile"),
        "components": components if toolkit else None,
    }


def described(stack: Mapping[str, Any]) -> str:
    return ", ".join(f"{NAMES[layer]} {stack[layer]}" for layer in STACK if stack.get(layer)) or "no stack"


def _source(part: Data, *installable: str) -> str | None:
    return part["source"] if part.get("source") in installable else None
