"""Going back to an earlier stack: the wishes for it, and whether its releases can still be had."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from typing import Any

from ..base.findings import Finding, Severity
from ..base.version import Version
from ..model.snapshot import Snapshot
from ..model.stack import NAMES
from ..model.values import STACK, YES
from . import cudnn, drivers, toolkits
from .solution import Solution, attempt
from .wishes import Download, Wishes, read_wishes

Arguments = Mapping[str, Any]
_OFFERS = {"driver": drivers.offers_of, "toolkit": toolkits.offers_of, "cudnn": cudnn.offers_of}
_OF_LAYER = {"driver": ("flavor", "driver_source"), "toolkit": ("toolkit_source", "components"), "cudnn": ()}


def arguments_for(host: Snapshot, arguments: Arguments) -> Arguments:
    """With `go_back`, the `fallback` stack takes the place of the pins. Another source may have to serve."""
    if not arguments.get("go_back"):
        return arguments
    exact = _pinned(host, arguments, arguments.get("fallback") or {})
    any_source = {**exact, **{it: None for it in ("driver_source", "toolkit_source") if exact.get(it) != "host"}}
    return exact if attempt(host, exact) else any_source


def is_wanted(setting: object, wishes: Wishes) -> bool:
    """For cudafit_rollback. By itself, only a patch goes back: an exact pin is obeyed even where it fails."""
    word = str("auto" if setting in (None, "") else setting).strip().lower()
    is_patch = any(it.update or it.minimum for it in (wishes.driver, wishes.toolkit, wishes.cudnn))
    return is_patch if word == "auto" else word in YES


def closed(solution: Solution, arguments: Arguments) -> Iterator[Finding]:
    """The releases that this plan gives up, and that nothing offers any more."""
    earlier, stack = arguments.get("fallback"), solution.stack
    if not earlier or solution.provisional or not is_wanted(arguments.get("rollback"), solution.wishes):
        return
    wishes = read_wishes(_pinned(solution.planned.host, arguments, earlier))
    for layer, choice in zip(STACK, (stack.driver, stack.toolkit, stack.cudnn)):
        old = Version.leading(earlier.get(layer) or "")
        if old and choice and choice.action == "replace" and not _OFFERS[layer](solution.planned, wishes, old):
            message = f"Nothing offers {NAMES[layer]} {old} any more, so this host cannot go back if its proof fails."
            fix = "try the change on one host first, or add a mirror or a bundle that holds the old release."
            yield Finding("no-way-back", message, fix, Severity.WARNING)


def file_of(solution: Solution, layer: str, version: Version, earlier: Arguments) -> Download | None:
    """The runfile or archive of a release, from the catalog or from where the user had it."""
    own = earlier.get(f"{layer}_download")
    given = {layer: earlier[layer], f"{layer}_download": own} if own else {}
    wishes = read_wishes({"checksums": solution.wishes.checksums, **given})
    return next(filter(None, _OFFERS[layer](solution.planned, wishes, version).values()), None)


def _pinned(host: Snapshot, arguments: Arguments, earlier: Arguments) -> dict[str, Any]:
    """A layer that the earlier stack lacked stays as it is, and so does one that the user told us to leave alone."""
    pinned = {**arguments, "update": None, "go_back": False, "rollback": False}
    wishes = read_wishes(arguments)
    left = {"driver": host.borrows_driver or wishes.driver_source == "host", "toolkit": wishes.toolkit.none}
    for layer in STACK:
        if left.get(layer, wishes.cudnn.none):
            continue
        pinned |= {name: earlier.get(name) for name in (layer, f"{layer}_download", *_OF_LAYER[layer])}
        if not earlier.get(layer) and layer != "driver":
            pinned[layer] = "none"
    if pinned.get("toolkit") == "none":
        pinned |= {"cudnn": "none", "cudnn_download": None, "samples": False}
    return pinned
