"""Package transactions: each is simulated and inspected before it runs, and its result is checked afterwards."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace

from ..base.findings import CudafitError, Finding
from ..base.paths import HostPath
from ..base.version import Version
from ..catalog.families import DEBIAN
from ..host import locks, records
from ..host.changes import Host
from ..model.plan import PlannedPlatform
from ..model.record import SHARED
from . import kinds, restraints
from . import tools as general_tools
from .apt.manager import Apt
from .bundled.apt import AptForKit, AptFromKit
from .bundled.rpm import RpmForKit, RpmFromKit
from .manager import Manager
from .repository import Repository, cuda_repository
from .rpm.manager import Rpm
from .transaction import Outcome, Request, inspect, refuse_new_kernels

_Pair = tuple[type[Manager], type[Manager]]
_ONLINE: _Pair = (Apt, Rpm)
_FROM_KIT: _Pair = (AptFromKit, RpmFromKit)
_FOR_KIT: _Pair = (AptForKit, RpmForKit)


@contextmanager
def manager_for(
    host: Host, repository: Repository | None = None, *, refresh: bool = True, collecting: bool = False
) -> Iterator[Manager]:
    """With `collecting`, what it downloads is for a bundle."""
    apt, rpm = _FOR_KIT if collecting else _FROM_KIT if host.settings.bundle and refresh else _ONLINE
    with host.scratch() as view:
        indexes = view / "indexes" if host.check_mode else host.settings.cache / "indexes"
        manager = (apt if host.platform.family.manager == "apt" else rpm)(host, repository, view, indexes)
        if refresh:
            host.progress("reading the package indexes")
            with locks.hold(host, "indexes", "another step that reads the package indexes"):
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
    if outcome:
        installed = manager.installed()
        refuse_new_kernels(request, outcome, installed)
        restraints.obey(manager.host, installed, outcome)
    return outcome


def is_possible(manager: Manager, request: Request) -> bool:
    with suppress(CudafitError):
        foresee(manager, request)
        return True
    return False


def fetch(manager: Manager, layer: str, request: Request, outcome: Outcome) -> None:
    if outcome.install:
        manager.download(request, downloads(manager, layer))


def commit(
    manager: Manager, layer: str, request: Request, outcome: Outcome, pin_as: str | None = None, folder: str = ""
) -> None:
    """Run a prepared transaction. With `pin_as`, what it names is pinned under that name."""
    host, before = manager.host, manager.installed()
    restraints.name_the_overruled(host, before, outcome)
    manager.add_sources()
    result = {name: version for name, version in {**before, **outcome.install}.items() if name not in outcome.remove}
    pins = {**{name: result[name] for name in result if request.also_pin(name, result[name])}, **request.exact}
    # apt reads its pins when it starts, so the old ones have to go first.
    set_pins(manager, pin_as, pins, gone=outcome.remove)
    if outcome.install:
        records.add_packages(host, layer, [n for n in outcome.install if n not in before or n in request.exact])
    if outcome:
        touched = sorted({*outcome.install, *outcome.remove})
        with host.change("packages", _listing(touched, before), _listing(touched, outcome.install)):
            manager.apply(request, downloads(manager, folder or layer) if outcome.install else manager.view)
        on_the_side = {*outcome.install} - {*before, *pins}
        general_tools.mark_as_ours(host, sorted(it for it in on_the_side if not kinds.is_driver(it, result[it])))
    if not host.check_mode:
        _check_result(manager, request, pins, pinned=bool(pin_as))


def _check_result(manager: Manager, request: Request, pins: Mapping[str, str], *, pinned: bool) -> None:
    after = manager.installed()
    wrong = [
        f"{name} is {after.get(name, 'absent')}, not {pins[name]}" for name in pins if after.get(name) != pins[name]
    ]
    wrong += [f"{name} is still installed" for name in request.remove if name in after]
    if wrong:
        message = f"The package manager reported success, but {'; '.join(wrong)}."
        raise CudafitError(Finding("install-failed", message, "read the package manager's log, then run again."))
    if pinned and (loose := manager.upgradable(pins)):
        message = f"Another pin overrides cudafit's, so an upgrade would move {', '.join(loose)}."
        fix = "remove that pin from /etc/apt/preferences and preferences.d, or enable dnf's versionlock plugin."
        raise CudafitError(Finding("pin-overridden", message, fix))


def reinstallable(manager: Manager, packages: Mapping[str, str]) -> dict[str, str]:
    """Those that the repositories still have. apt passes over the others, and exits 0."""
    with suppress(CudafitError):
        offered = foresee(manager, again(packages)).install
        return {name: version for name, version in packages.items() if name in offered}
    singles = ({name: version} for name, version in packages.items() if len(packages) > 1)
    return {name: version for single in singles for name, version in reinstallable(manager, single).items()}


def reinstall(manager: Manager, packages: Mapping[str, str]) -> None:
    """Whose they are, and how they are pinned, stays as it is."""
    request = again(packages)
    prepare(manager, "repairs", request)
    manager.apply(request, downloads(manager, "repairs"))


def again(packages: Mapping[str, str]) -> Request:
    releases = (Version.leading(version) for name, version in packages.items() if kinds.follows_branch(name, version))
    return Request(packages, reinstall=True, driver=next(releases, None))


def allow_pins(manager: Manager) -> None:
    ensure(manager.host, SHARED, manager.pin_tools())


def set_pins(manager: Manager, group: str | None, pins: Mapping[str, str], gone: Mapping[str, str]) -> None:
    if group and pins:
        allow_pins(manager)
    with records.editing(manager.host) as record:
        others = {
            name: {package: pins.get(package, held) for package, held in packages.items() if package not in gone}
            for name, packages in record.pinned.items()
        }
        record.pinned = {
            name: held for name, held in {**others, **({group: dict(pins)} if group else {})}.items() if held
        }
    manager.write_pins({name: version for held in record.pinned.values() for name, version in held.items()})


def tools(names: Sequence[str]) -> Request:
    return Request(any_version=tuple(names), may_remove=_is_old_headers)


def ensure(host: Host, layer: str, names: Sequence[str], optional: Sequence[str] = ()) -> None:
    """Install packages of the distribution, at any version. The `optional` ones are left out if they cannot be had."""
    if not names and not optional:
        return
    with manager_for(host) as manager:
        manager.finish_interrupted_transaction()
        request = tools(names)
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


def ensure_venv(host: Host, python_minor: str) -> None:
    """verify.yml has no plan to name the platform, but only a system with apt splits venv from Python."""
    if not host.platform.manager and host.has_program("apt-get"):
        host.platform = PlannedPlatform(manager=DEBIAN.manager)
    if host.platform.manager and host.platform.family.venv:
        ensure(host, "proof", [], [host.platform.family.venv.format(python_minor)])


def remove(host: Host, request: Request) -> None:
    """Needs no index, and so no network."""
    if request.remove:
        with manager_for(host, refresh=False) as manager:
            manager.finish_interrupted_transaction()
            commit(manager, "", request, prepare(manager, "", request))


def foresee_removal(host: Host, request: Request) -> None:
    """Refuse now what `remove` would refuse later."""
    if request.remove:
        with manager_for(host, refresh=False) as manager:
            foresee(manager, request)


def missing(host: Host, programs: Mapping[str, str]) -> list[str]:
    """The packages of those programs that the host lacks."""
    return sorted({package for program, package in programs.items() if not host.has_program(program)})


def installed(host: Host) -> dict[str, str]:
    with manager_for(host, refresh=False) as manager:
        return manager.installed()


def repair_sources(host: Host) -> None:
    """For a host where nothing has to be installed, which would mend them on its way."""
    if host.platform.repository and not host.settings.bundle:
        with manager_for(host, cuda_repository(host), refresh=False) as manager:
            manager.repair_sources()


def _is_old_headers(name: str, version: str) -> bool:
    """dnf keeps only so many kernel-devel packages, and drops the oldest."""
    return name.startswith("kernel") and name.endswith("-devel")


def downloads(manager: Manager, layer: str) -> HostPath:
    return manager.host.settings.cache / "packages" / layer


def _listing(names: list[str], versions: Mapping[str, str]) -> str:
    return "".join(f"{name} {versions[name]}\n" for name in names if name in versions)
