"""What we ask of a package manager, what it says it would do, and whether we let it. Pure."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field

from ..base.findings import CudafitError, Finding
from ..base.version import Version
from . import kinds


@dataclass(frozen=True)
class Request:
    exact: Mapping[str, str] = field(default_factory=dict)
    any_version: tuple[str, ...] = ()
    remove: tuple[str, ...] = ()
    purge: bool = False
    may_remove: Callable[[str, str], bool] = lambda name, version: False
    also_pin: Callable[[str, str], bool] = lambda name, version: False  # parts that the manager chooses
    driver: Version | None = None  # the only driver that may be installed


@dataclass(frozen=True)
class Outcome:
    install: Mapping[str, str]
    remove: Mapping[str, str]

    def __bool__(self) -> bool:
        return bool(self.install or self.remove)


def inspect(request: Request, outcome: Outcome) -> None:
    """Refuse an outcome that goes beyond the request."""
    unrelated = [
        name
        for name, version in outcome.remove.items()
        if name not in request.remove and not request.may_remove(name, version)
    ]
    if unrelated:
        raise _refusal(
            f"remove {', '.join(sorted(unrelated))}",
            "choose versions that those packages accept, or remove them yourself if you no longer need them.",
        )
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


def _refusal(what: str, fix: str) -> CudafitError:
    return CudafitError(Finding("unsafe-transaction", f"The package manager would {what}. It was not run.", fix))
