"""What we ask of a package manager, what it says it would do, and whether we let it. Pure."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field

from ..base.findings import CudafitError, Finding
from ..base.version import Version
from . import kinds
from .index import Need


@dataclass(frozen=True)
class Request:
    exact: Mapping[str, str] = field(default_factory=dict)
    any_version: tuple[str, ...] = ()
    remove: tuple[str, ...] = ()
    purge: bool = False
    reinstall: bool = False  # the `exact` ones, which are installed already
    moves_files: bool = False  # between its own packages, which may not say so
    may_remove: Callable[[str, str], bool] = lambda name, version: False
    also_pin: Callable[[str, str], bool] = lambda name, version: False  # parts that the manager chooses
    driver: Version | None = None  # the only driver that may be installed
    # Versions to take where the manager's own choice falls short of a need. They are shared, and never pinned.
    fallbacks: Mapping[Need, str] = field(default_factory=dict)


@dataclass(frozen=True)
class Outcome:
    install: Mapping[str, str]
    remove: Mapping[str, str]

    def __bool__(self) -> bool:
        return bool(self.install or self.remove)


def merged(requests: Sequence[Request]) -> Request:
    """One request that can be met only if all of these can, one after the other."""
    exact = {name: version for it in requests for name, version in it.exact.items()}
    return Request(
        exact,
        tuple(dict.fromkeys(name for it in requests for name in it.any_version if name not in exact)),
        tuple(dict.fromkeys(name for it in requests for name in it.remove if name not in exact)),
        may_remove=lambda name, version: any(it.may_remove(name, version) for it in requests),
        driver=next((it.driver for it in requests if it.driver), None),
        fallbacks={need: version for it in requests for need, version in it.fallbacks.items()},
    )


def inspect(request: Request, outcome: Outcome) -> None:
    """Refuse an outcome that goes beyond the request."""
    unrelated = [
        name
        for name, version in outcome.remove.items()
        if name not in request.remove and not request.may_remove(name, version)
    ]
    if unrelated:
        names = ", ".join(sorted(unrelated))
        fix = "choose versions that those packages accept, or remove them yourself if you no longer need them."
        if not request.exact and not request.any_version:
            fix = f"remove {names} yourself and run again, because {', '.join(request.remove)} cannot go before that."
        raise _refusal(f"remove {names}", fix)
    strays = [
        f"{name} {version}"
        for name, version in outcome.install.items()
        if kinds.follows_branch(name, version) and Version.leading(version) != request.driver
    ]
    if strays:
        wanted = f"driver {request.driver}" if request.driver else "no driver"
        raise _refusal(
            f"install {', '.join(sorted(strays))}, where {wanted} was asked for",
            "choose another version, or another nvidia_driver_source.",
        )
    if prebuilt := [name for name in outcome.install if kinds.is_prebuilt_kmod(name) and name not in request.exact]:
        what = f"install {', '.join(sorted(prebuilt))}, whose module fits only certain kernels"
        raise _refusal(what, "choose another version, or another nvidia_driver_source.")


def refuse_new_kernels(request: Request, outcome: Outcome, installed: Mapping[str, str]) -> None:
    """It would boot next, unasked. Only Ubuntu's signed modules, which are named exactly, may bring theirs."""
    added = [
        f"{name} {version}"
        for name, version in outcome.install.items()
        # An rpm is installed beside its older versions.
        if kinds.is_kernel(name) and (name.startswith("kernel") or not (name in installed or request.exact))
    ]
    if added:
        raise _refusal(f"add a kernel, {', '.join(sorted(added))}", "update the kernel and reboot, then run again.")


def _refusal(what: str, fix: str) -> CudafitError:
    return CudafitError(Finding("unsafe-transaction", f"The package manager would {what}. It was not run.", fix))
