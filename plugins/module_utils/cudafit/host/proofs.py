"""What a host remembers of its proofs: the last one, and the stack to go back to."""

from __future__ import annotations

from collections.abc import Mapping
from contextlib import suppress
from typing import Any

from ..base.findings import CudafitError
from ..base.paths import FALLBACK, LAST_PROOF, STATE
from ..model import stack
from ..model.values import STACK
from . import history, notes
from .changes import Host
from .reader import Reader

Data = Mapping[str, Any]
PASSED = ("verified", "limited", "driver-only")


def last(host: Reader) -> dict[str, Any]:
    return notes.read(host, LAST_PROOF)


def fallback(host: Reader) -> dict[str, Any]:
    """As options of cuda_plan. Empty if there is nothing to go back to."""
    return dict(notes.read(host, FALLBACK).get("settings", {}))


def remember(host: Host, result: Data, downloads: Data | None = None) -> None:
    """`result` is the proof's. `downloads` has the user's own file for a layer, which no catalog could name again.

    A host that cudafit has put nothing on gets no notes either. Nor does a note that cannot be written fail a proof.
    """
    if host.is_folder(STATE):
        with suppress(OSError, CudafitError):
            _keep_result(host, result, downloads or {})


def _keep_result(host: Host, result: Data, downloads: Data) -> None:
    snapshot, status = result.get("snapshot"), result.get("status")
    if not snapshot or status == "unverified" or "missing_cupy" in result:
        return
    codes = [it["code"] for it in result.get("findings", ()) if it["severity"] == "error"]
    proof = {"status": status, "codes": codes, "kernel": snapshot["kernel"].get("release"), **stack.versions(snapshot)}
    if not proof.items() <= last(host).items():
        causes = f" ({', '.join(codes)})" if codes else ""
        history.add(host, "proof", f"{status}{causes}: {stack.described(proof)}, on kernel {proof['kernel']}")
    notes.write(host, LAST_PROOF, {"time": notes.now(), **proof})
    if status in PASSED:
        _keep_fallback(host, snapshot, downloads)


def keep_unproved(host: Host, settings: Data) -> None:
    """A host that has never passed a proof goes back to what it had before it was changed."""
    if settings.get("driver") and not host.exists(FALLBACK):
        notes.write(host, FALLBACK, {"settings": settings}, 0o600)


def _keep_fallback(host: Host, snapshot: Data, downloads: Data) -> None:
    """For root alone, because a download's address may be signed."""
    earlier, settings = fallback(host), stack.settings(snapshot)
    for layer in STACK:
        key = f"{layer}_download"
        if download := downloads.get(key) or (earlier.get(layer) == settings[layer] and earlier.get(key)):
            settings[key] = download
    notes.write(host, FALLBACK, {"settings": settings}, 0o600)
