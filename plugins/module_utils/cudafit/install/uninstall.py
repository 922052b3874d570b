"""Removes what the host's record says that cudafit put there, and nothing else."""

from __future__ import annotations

import shutil
from collections.abc import Collection, Sequence
from contextlib import suppress
from pathlib import Path

from ..base.findings import CudafitError, Finding
from ..packages import families, rpm, session
from ..packages.manager import Manager
from ..packages.transaction import Request
from ..catalog import pythons
from . import alternatives, downloads, driver_runfile, files, gpu_users, kernel_module, state
from .step import Step

# In the order of removal, each with its groups of files and the beginnings of its groups of pins.
LAYERS = {
    "proof": ((), ()),
    "container_toolkit": ((), ("container_toolkit",)),
    "cudnn": (("cudnn", "cudnn-copies"), ("cudnn",)),
    "toolkit": (("toolkit", "environment"), ("toolkit-", "nccl", "nvshmem")),
    "driver": (("driver", "driver-build"), ("driver", "fabric-manager")),
}
_PROOF_FILES = (Path("/usr/local/bin/cudafit-verify"),)


def remove(step: Step, layers: Collection[str]) -> dict[str, bool]:
    stored = state.load()
    chosen = [layer for layer in LAYERS if layer in layers]
    whole = len(chosen) == len(LAYERS)
    step.plan = {"platform": stored.get("platform")}
    if "driver" in chosen and "driver" in stored["layers"]:
        gpu_users.require_none("Removing the driver")
    owners = [*chosen, state.SHARED] if whole else chosen
    request = _packages(step, stored, owners) if stored.get("platform") else Request()
    if "driver" in chosen and "driver" in stored["layers"]:
        if not step.check_mode and not kernel_module.unload(step):
            step.notes.append("The driver's module stays loaded until the next reboot.")
        if stored["layers"]["driver"]["source"] == "runfile":
            driver_runfile.remove(step)
    for layer in chosen:
        for group in LAYERS[layer][0]:
            files.release(step, group)
    if "toolkit" in chosen:
        alternatives.release(step)
    if stored.get("platform"):
        _unpin(step, chosen)
        session.remove(step, request)
    # A run that was stopped may still be making the proof's environment.
    with downloads.lock_head_start(step):
        for layer in chosen:
            for name in stored["trees"].get(layer, []):
                state.remove_tree(step, layer, Path(name))
    for path in _PROOF_FILES if "proof" in chosen else ():
        state.remove_tree(step, "proof", path)
    _forget(step, chosen, request.remove)
    if whole:
        _remove_shared(step)
    if step.diff and not step.check_mode:
        step.run(["ldconfig"])
    return {"whole": whole}


def _packages(step: Step, stored: state.State, chosen: Sequence[str]) -> Request:
    with session.manager_for(step, refresh=False) as manager:
        manager.settle()
        installed = manager.installed()
        names = sorted({name for layer in chosen for name in stored["added"].get(layer, []) if name in installed})
        needed = _needed(manager, names, names)
    pinned = {name for held in stored["pinned"].values() for name in held}
    if stuck := [name for name in needed if name in pinned]:
        dependents = sorted({other for name in stuck for other in needed[name]})
        message = f"Removing {', '.join(stuck)} would remove {', '.join(dependents)} too. Nothing was removed."
        raise CudafitError(Finding("unsafe-transaction", message, "remove those yourself first, or keep this layer."))
    if needed:
        step.notes.append(f"These stay, because other packages need them now: {', '.join(needed)}.")
    spare = tuple(name for name in names if name not in needed)
    return Request(remove=spare, purge=True, may_remove=lambda name, version: families.is_bundle(name))


def _needed(manager: Manager, names: Sequence[str], ours: Collection[str]) -> dict[str, list[str]]:
    """Those of `names` whose removal would touch other packages, found by halving."""
    if not names:
        return {}
    try:
        outcome = manager.simulate(Request(remove=tuple(names)))
        others = [name for name in (*outcome.remove, *outcome.install) if name not in ours]
        others = [name for name in others if not families.is_bundle(name)]
    except CudafitError:
        others = ["a package that the system needs"]
    if not others or len(names) == 1:
        return {names[0]: others} if others else {}
    half = len(names) // 2
    return {**_needed(manager, names[:half], ours), **_needed(manager, names[half:], ours)}


def _unpin(step: Step, chosen: Sequence[str]) -> None:
    prefixes = tuple(prefix for layer in chosen for prefix in LAYERS[layer][1])
    with session.manager_for(step, refresh=False) as manager:
        for group in [group for group in state.load()["pinned"] if group.startswith(prefixes)]:
            session.set_pins(manager, group, {}, gone={})


def _forget(step: Step, chosen: Sequence[str], removed: Sequence[str]) -> None:
    """Packages that had to stay remain on record, for a later removal of the rest."""
    for layer in chosen:
        state.forget(step, "added", layer, list(removed))
    with state.editing(step) as stored:
        for layer in chosen:
            stored["layers"].pop(layer, None)


def _remove_shared(step: Step) -> None:
    """All but the Python that runs this module, which the playbook removes last."""
    stored = state.load()
    keys = rpm.stored_keys(stored["files"].get("repository", ()))
    for group in stored["files"]:
        files.release(step, group)
    rpm.forget_keys(step, keys)
    # Only by name: the user may keep more in /opt/cudafit, such as a clone of this project.
    for name in (*map(pythons.folder, list(pythons.RELEASES)[1:]), f"{pythons.HOME}/cudnn"):
        state.remove_tree(step, "", Path(name))
    if step.check_mode:
        return
    downloads.discard(step)
    shutil.rmtree(state.FOLDER, ignore_errors=True)
    for folder in (*sorted(stored["folders"], reverse=True), step.settings.cache_dir, pythons.HOME):
        with suppress(OSError):
            if "cudafit" in folder or folder != step.settings.cache_dir:
                Path(folder).rmdir()
