"""Package transactions: each is simulated and inspected before it runs, and its result is checked afterwards."""

from __future__ import annotations

import tempfile
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

from ..base.findings import CudafitError, Finding
from ..install import locks, state
from ..install.step import Step
from .apt import Apt
from .manager import Manager
from .repository import Repository
from .rpm import Rpm
from .transaction import Outcome, Request, inspect


@contextmanager
def manager_for(step: Step, repository: Repository | None = None, *, refresh: bool = True) -> Iterator[Manager]:
    with tempfile.TemporaryDirectory(prefix="cudafit-") as name:
        view = Path(name)
        view.chmod(0o755)  # apt downloads as its own user
        indexes = view / "indexes" if step.check_mode else step.settings.cache / "indexes"
        manager = (Apt if step.plan["platform"]["manager"] == "apt" else Rpm)(step, repository, view, indexes)
        if refresh:
            with locks.hold(step, "indexes", "another step that reads the package indexes"):
                manager.refresh()
        yield manager


def prepare(manager: Manager, layer: str, request: Request) -> Outcome:
    """Everything that can be done without changing the host."""
    outcome = foresee(manager, request)
    fetch(manager, layer, request, outcome)
    return outcome


def foresee(manager: Manager, request: Request) -> Outcome:
    outcome = manager.simulate(request)
    inspect(request, outcome)
    return outcome


def fetch(manager: Manager, layer: str, request: Request, outcome: Outcome) -> None:
    if outcome.install and not manager.step.check_mode:
        manager.download(request, downloads(manager, layer))


def commit(
    manager: Manager, layer: str, request: Request, outcome: Outcome, pin_as: str | None = None, folder: str = ""
) -> None:
    """Run a prepared transaction. With `pin_as`, what it names is pinned under that name."""
    step, before = manager.step, manager.installed()
    manager.add_sources()
    if outcome:
        touched = sorted({*outcome.install, *outcome.remove})
        step.record("packages", _listing(touched, before), _listing(touched, outcome.install))
    result = {name: version for name, version in {**before, **outcome.install}.items() if name not in outcome.remove}
    pins = {**{name: result[name] for name in result if request.also_pin(name, result[name])}, **request.exact}
    # apt reads its pins when it starts, so the old ones have to go first.
    set_pins(manager, pin_as, pins, gone=outcome.remove)
    if step.check_mode:
        return
    if outcome.install:
        state.remember(step, "added", layer, [n for n in outcome.install if n not in before or n in request.exact])
    if outcome:
        archives = downloads(manager, folder or layer) if outcome.install else manager.view
        (archives / "partial").mkdir(parents=True, exist_ok=True)
        manager.apply(request, archives)
    after = manager.installed()
    wrong = [
        f"{name} is {after.get(name, 'absent')}, not {pins[name]}" for name in pins if after.get(name) != pins[name]
    ]
    wrong += [f"{name} is still installed" for name in request.remove if name in after]
    if wrong:
        message = f"The package manager reported success, but {'; '.join(wrong)}."
        raise CudafitError(Finding("install-failed", message, "read the package manager's log, then run again."))
    if pin_as and (loose := manager.upgradable(pins)):
        message = f"Another pin overrides cudafit's, so an upgrade would move {', '.join(loose)}."
        fix = "remove that pin from /etc/apt/preferences and preferences.d, or enable dnf's versionlock plugin."
        raise CudafitError(Finding("pin-overridden", message, fix))


def allow_pins(manager: Manager) -> None:
    ensure(manager.step, state.SHARED, manager.pin_tools())


def set_pins(manager: Manager, group: str | None, pins: Mapping[str, str], gone: Mapping[str, str]) -> None:
    if group and pins:
        allow_pins(manager)
    with state.editing(manager.step) as record:
        others = {
            name: {package: pins.get(package, held) for package, held in packages.items() if package not in gone}
            for name, packages in record["pinned"].items()
        }
        record["pinned"] = {
            name: held for name, held in {**others, **({group: dict(pins)} if group else {})}.items() if held
        }
    manager.write_pins({name: version for held in record["pinned"].values() for name, version in held.items()})


def ensure(step: Step, layer: str, names: Sequence[str], optional: Sequence[str] = ()) -> None:
    """Install packages of the distribution, at any version. The `optional` ones are left out if they cannot be had."""
    if not names and not optional:
        return
    with manager_for(step) as manager:
        manager.settle()
        request = Request(any_version=tuple(names), may_remove=_is_old_headers)
        try:
            larger = replace(request, any_version=(*names, *optional))
            request, outcome = larger, foresee(manager, larger)
        except CudafitError:
            if not optional:
                raise
            outcome = foresee(manager, request)
        # A folder of its own, because the layer's may be in use by a download in the background.
        fetch(manager, "tools", request, outcome)
        commit(manager, layer, request, outcome, folder="tools")


def remove(step: Step, request: Request) -> None:
    """Needs no index, and so no network."""
    if request.remove:
        with manager_for(step, refresh=False) as manager:
            manager.settle()
            commit(manager, "", request, prepare(manager, "", request))


def installed(step: Step) -> dict[str, str]:
    with manager_for(step, refresh=False) as manager:
        return manager.installed()


def _is_old_headers(name: str, version: str) -> bool:
    """Amazon Linux keeps only so many kernel-devel packages, and drops the oldest."""
    return name.startswith("kernel") and name.endswith("-devel")


def downloads(manager: Manager, layer: str) -> Path:
    return manager.step.settings.cache / "packages" / layer


def _listing(names: list[str], versions: Mapping[str, str]) -> str:
    return "".join(f"{name} {versions[name]}\n" for name in names if name in versions)
