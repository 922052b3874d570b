"""Removes what the host's record says that cudafit put there, and nothing else."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from contextlib import suppress

from ..base import paths
from ..base.findings import CudafitError, Finding
from ..base.paths import HostPath
from ..catalog import pythons
from ..host import kits, owned, records
from ..host.changes import Host
from ..model.record import SHARED, Record
from ..packages import kinds, repository, restraints, session, tools
from ..packages.transaction import Outcome, Request
from . import cache, leftovers
from .layer import Layer
from .layers import LAYERS, REMOVABLE


def remove(host: Host, names: Collection[str]) -> dict[str, bool]:
    record = records.load(host)
    chosen = [LAYERS[name] for name in REMOVABLE if name in names or LAYERS[name].goes_with in names]
    whole = all(LAYERS[name] in chosen or _is_absent_addition(record, LAYERS[name]) for name in REMOVABLE)
    host.platform = record.platform or host.platform
    _check_bearing(record, names)
    for layer in chosen:
        layer.check_removal(host)
    owners = [*(layer.name for layer in chosen), *([SHARED] if whole else [])]
    request = _packages(host, record, owners) if record.platform else Request()
    for layer in chosen:
        layer.remove(host)
    if record.platform:
        _unpin(host, chosen)
        leftovers.save_edited_settings(host, request.remove)
        session.remove(host, request)
    for layer in chosen:
        layer.remove_trees(host)
    _forget(host, chosen, request.remove)
    if whole:
        _remove_shared(host)
    if host.changes:
        host.run(["ldconfig"])
    return {"whole": whole}


def _is_absent_addition(record: Record, layer: Layer) -> bool:
    """Whoever names all of NVIDIA's layers, and has no other, means everything."""
    traces = (record.layers.get(layer.name), record.added.get(layer.name), record.trees.get(layer.name))
    return not layer.from_nvidia and not any(traces)


def _check_bearing(record: Record, names: Collection[str]) -> None:
    for layer in (it for it in LAYERS.values() if it.name in record.layers and it.name not in names):
        if bearing := [name for name in layer.stands_on if name in names]:
            message = f"The layer {layer.name} needs {', '.join(bearing)}. Nothing was removed."
            raise CudafitError(Finding("bad-setting", message, f"add {layer.name} to cudafit_uninstall_layers."))


def _packages(host: Host, record: Record, owners: Sequence[str]) -> Request:
    with session.manager_for(host, refresh=False) as manager:
        manager.finish_interrupted_transaction()
        installed = manager.installed()
        added = {name for owner in owners for name in record.added.get(owner, []) if name in installed}
        names = sorted(added.union(*(LAYERS[it].adopted(host, installed) for it in owners if it in LAYERS)))
        relied_on = leftovers.relied_on(manager, record, names)
        names = [name for name in names if name not in relied_on]
        needed = leftovers.needed(manager, names, names)
    pinned = {name for held in record.pinned.values() for name in held}
    if stuck := [name for name in needed if name in pinned]:
        dependents = sorted({other for name in stuck for other in needed[name]})
        message = f"Removing {', '.join(stuck)} would remove {', '.join(dependents)} too. Nothing was removed."
        raise CudafitError(Finding("unsafe-transaction", message, "remove those yourself first, or keep this layer."))
    spare = tuple(name for name in names if name not in needed)
    restraints.obey(host, installed, Outcome({}, {name: installed[name] for name in spare}))
    leftovers.announce(host, {**relied_on, **dict.fromkeys(needed, "other packages need them now")})
    tools.hand_over(host, relied_on)
    return Request(remove=spare, purge=True, may_remove=lambda name, version: kinds.is_bundle(name))


def _unpin(host: Host, chosen: Sequence[Layer]) -> None:
    prefixes = tuple(prefix for layer in chosen for prefix in layer.pin_groups)
    with session.manager_for(host, refresh=False) as manager:
        for group in [group for group in records.load(host).pinned if group.startswith(prefixes)]:
            session.set_pins(manager, group, {}, gone={})


def _forget(host: Host, chosen: Sequence[Layer], removed: Collection[str]) -> None:
    """Packages that had to stay remain on record, for a later removal of the rest."""
    with records.editing(host) as record:
        for layer in chosen:
            record.layers.pop(layer.name, None)
            if layer.name in record.added:
                record.added[layer.name] = [name for name in record.added[layer.name] if name not in removed]


def _remove_shared(host: Host) -> None:
    """All but the Python that runs this module, which the playbook removes last."""
    record = records.load(host)
    if repository.GROUP in record.files:
        with session.manager_for(host, refresh=False) as manager:
            leftovers.leave_to_keyring_package(host, record, manager.installed())
            keys = manager.trusted_keys(map(HostPath, record.files[repository.GROUP]))
            owned.release(host, repository.GROUP)
            manager.forget_keys(keys)
    for group in record.files.keys() - {repository.GROUP}:
        owned.release(host, group)
    LAYERS["project"].remove(host)
    # Only by name: the user may keep more in /opt/cudafit, such as a clone of this project.
    for folder in map(paths.standalone_python, list(pythons.RELEASES)[1:]):
        host.remove(folder)
    cache.discard(host)
    kits.discard(host)
    # Of a mount point, only the content can go.
    with suppress(OSError):
        host.remove(paths.STATE)
    own_cache = [host.settings.cache_dir] if "cudafit" in host.settings.cache_dir else []
    for name in (*sorted(record.folders, reverse=True), *own_cache, str(paths.HOME)):
        host.remove_if_empty(HostPath(name))
