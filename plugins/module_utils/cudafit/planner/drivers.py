"""The drivers that a host could have, best first."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from itertools import takewhile
from typing import NamedTuple

from ..base.findings import CudafitError, Finding
from ..base.version import Version
from ..catalog import lookup
from ..catalog.driver_runfiles import RUNFILES
from ..catalog.driver_support import has_ended
from ..catalog.drivers import BRANCHES, CATALOG_DATE
from ..catalog.ec2 import FAMILIES_WITHOUT_GSP
from ..model.driver import Driver
from ..model.snapshot import Snapshot
from ..rules import driver_cuda, module, pairing
from ..rules.driver import is_fractional
from . import driver_obstacles as obstacles
from .choice import Choice, Standing, not_offered
from .planned_host import PlannedHost
from .wishes import Download, Wish, Wishes

SOURCES = ("distribution", "nvidia", "runfile")
MAINTAINED = [row.number for row in BRANCHES if (row.long_term_until or "") >= CATALOG_DATE]


class _Offer(NamedTuple):
    version: Version
    flavor: str
    source: str
    download: Download | None = None
    desktop: bool = False
    abandoned: bool = False


def choices(planned: PlannedHost, wishes: Wishes) -> list[Choice[Driver]]:
    if is_left_alone(planned, wishes):
        return [_left_alone(planned, wishes)]
    host = planned.host
    record = host.managed.get("driver")
    unfinished = record.version if record and not record.complete else None
    found = list(_keep(planned, wishes))
    every = [
        offer
        for offer in _offers(planned, wishes, unfinished)
        if not host.available.rules_out("driver", offer.version, offer.source, offer.flavor)
    ]
    wanted = [offer for offer in every if _is_wanted(offer, planned, wishes)]
    wanted.sort(key=lambda offer: _rank(offer, planned, wishes, unfinished))
    newer = _updates(wanted, host.driver.release) if found and wishes.driver.update else []
    found = [*_installs(newer, planned, wishes, newer), *found]
    found += _installs(wanted, planned, wishes, [offer for offer in wanted if offer.version == unfinished])
    if not found:
        raise CudafitError(_nothing_offered(planned, wishes, every))
    return found


def offers_of(planned: PlannedHost, wishes: Wishes, version: Version) -> dict[str, Download | None]:
    """The sources that have this release, each with its file if it is one."""
    return {offer.source: offer.download for offer in _offers(planned, wishes, None) if offer.version == version}


def _installs(
    offers: list[_Offer], planned: PlannedHost, wishes: Wishes, current: list[_Offer]
) -> Iterator[Choice[Driver]]:
    seen = set()
    for offer in offers:
        key = (lookup.branch_number(offer.version), offer.flavor, offer.source)
        if key not in seen:
            yield (choice := _install(offer, planned, wishes, offer in current))
            # An older release of the branch cannot do better, unless this one is objected to.
            seen |= set() if choice.objections else {key}


def _updates(ranked: list[_Offer], installed: Version | None) -> list[_Offer]:
    """Those that rank above the installed release. Only a branch that has ended is left, for a maintained one."""
    if not installed:
        return []
    branches = [lookup.branch_number(installed), *(MAINTAINED if has_ended(installed) else ())]
    reachable = (it for it in ranked if it.version >= installed and lookup.branch_number(it.version) in branches)
    return list(takewhile(lambda offer: offer.version != installed, reachable))


def is_left_alone(planned: PlannedHost, wishes: Wishes) -> bool:
    """Only the user can name the GRID driver that a fractional GPU needs."""
    lacks_grid_file = is_fractional(planned.host) and not wishes.driver.download
    return planned.host.borrows_driver or wishes.driver_source == "host" or lacks_grid_file


def runs_without_gsp(host: Snapshot) -> bool:
    return (host.ec2_type or "").partition(".")[0] in FAMILIES_WITHOUT_GSP


def lacks_parts(planned: PlannedHost, wishes: Wishes, choice: Choice[Driver]) -> bool:
    """Whether a driver that is kept needs packages which the repositories may not have for its release."""
    if choice.action != "keep" or choice.source == "host" or is_left_alone(planned, wishes):
        return False
    signed = "driver" in planned.host.managed and obstacles.uses_signed_modules(planned, wishes, choice.source)
    return obstacles.lacks_fabric_manager(planned, choice.state.version) or (signed and obstacles.lacks_module(planned))


def reloaded(host: Snapshot) -> Snapshot:
    """The host once it runs the kernel module of its installed driver."""
    return replace(host, driver=replace(host.driver, loaded=host.driver.release)) if host.driver.loaded else host


def _left_alone(planned: PlannedHost, wishes: Wishes) -> Choice[Driver]:
    host, pin = planned.host, wishes.driver.stated
    if host.image_build and wishes.driver_source == "host":
        return Choice(Driver(), "host", "keep", Standing.CURRENT)
    objections = pairing.errors(pairing.run(pairing.MODULE, host))
    if host.driver.release and not _is_pinned(host.driver.release, wishes.driver):
        owner = "Windows" if host.wsl else "the host"
        message = f"nvidia_driver_version is {pin}, but the driver is {host.driver.release}, and it belongs to {owner}."
        objections.append(Finding("driver-not-ours", message, "leave nvidia_driver_version on auto for this host."))
    # A Linux libcuda in WSL2 is removed, after which the loader finds the one from Windows.
    state = replace(_settled(host), missing=host.driver.missing, libcuda_missing=host.driver.libcuda_missing)
    return Choice(state, "host", "keep", Standing.CURRENT, objections=tuple(objections))


def _settled(host: Snapshot) -> Driver:
    """The installed driver, without the faults that a run repairs."""
    driver = host.driver
    compat = driver_cuda.valid_compat(host) and driver_cuda.valid_compat(reloaded(host))
    return Driver(
        version=driver.release,
        loaded=driver.loaded if driver.loaded == driver.release else None,
        cuda=driver_cuda.cuda_level(host) if driver.cuda else None,
        flavor=driver.flavor,
        libcuda=driver.libcuda if compat else None,
        grid=driver.grid,
    )


def _source(host: Snapshot) -> str:
    return host.driver.source if host.driver.source and host.driver.source in SOURCES else "host"


def _is_pinned(version: Version, wish: Wish) -> bool:
    return wish.allows(version) or bool(wish.pin and lookup.driver_is_within(version, wish.pin))


def _can_keep(host: Snapshot, wishes: Wishes) -> bool:
    driver, record = host.driver, host.managed.get("driver")
    if not driver.release or driver.missing or driver.libcuda_missing or (record and not record.complete):
        return False
    return (
        _is_pinned(driver.release, wishes.driver)
        and not (is_fractional(host) and not driver.grid)
        and wishes.flavor in ("auto", driver.flavor)
        and wishes.driver_source in ("auto", driver.source)
        and not any(finding.code == "secure-boot" for finding in module.loaded(host))
    )


def _offers(planned: PlannedHost, wishes: Wishes, unfinished: Version | None) -> Iterator[_Offer]:
    if wishes.driver.pin and wishes.driver.download:
        yield from _in_each_flavor(wishes.driver.pin, "runfile", wishes.driver.download)
        return
    if is_fractional(planned.host):
        return
    if planned.host.available.drivers is not None:
        for it in planned.host.available.drivers:
            yield _Offer(it.version, it.flavor, it.source, None, it.desktop, it.abandoned)
    else:
        yield from _forecast(planned, wishes, unfinished)
    for row in RUNFILES:
        url = row.url.replace("/Linux-x86_64/", "/aarch64/").replace("x86_64", "aarch64") if planned.arm else row.url
        if download := wishes.download(url, row.sha256_arm if planned.arm else row.sha256):
            yield from _in_each_flavor(row.version, "runfile", download)


def _forecast(planned: PlannedHost, wishes: Wishes, unfinished: Version | None) -> Iterator[_Offer]:
    platform, pin = planned.platform, wishes.driver.pin
    if not platform or not platform.repository:
        return
    exact = [version for version in (pin, unfinished) if version and len(version.parts) > 1]
    for row in BRANCHES:
        versions = [row.newest, *(v for v in exact if v.major == row.number and v < row.newest)]
        for version in versions:
            if row.number in platform.distribution_branches:
                yield from _in_each_flavor(version, "distribution")
            first, last = platform.first_nvidia_branch, platform.last_nvidia_branch
            if first and first <= row.number <= (last or row.number):
                yield from _in_each_flavor(version, "nvidia")
    # The index is read next, and only it can say that a pin does not exist.
    for version in wishes.driver.named if wishes.install else ():
        for source in SOURCES[:2] if platform.distribution_branches else ("nvidia",):
            yield from _in_each_flavor(version, source)


def _in_each_flavor(version: Version, source: str, download: Download | None = None) -> Iterator[_Offer]:
    row = lookup.branch(version)
    for flavor in row.flavors if row else ("proprietary",):
        yield _Offer(version, flavor, source, download)


def _is_wanted(offer: _Offer, planned: PlannedHost, wishes: Wishes) -> bool:
    limit = planned.platform.last_auto_branch if planned.platform and not wishes.driver.pin else None
    limit = limit and max([limit, *(version.major for version in wishes.driver.named)])
    return (
        wishes.driver.allows(offer.version)
        and wishes.flavor in ("auto", offer.flavor)
        and wishes.driver_source in ("auto", offer.source)
        and offer.source in SOURCES
        and not (limit and offer.version.major > limit)
    )


def _rank(offer: _Offer, planned: PlannedHost, wishes: Wishes, unfinished: Version | None) -> tuple[object, ...]:
    branch, row = lookup.branch_number(offer.version), lookup.branch(offer.version)
    maintained = branch in MAINTAINED and not planned.gpu_is_newer_than_catalog
    preferred = row.flavors[0] if row and not runs_without_gsp(planned.host) else "proprietary"
    # A patch changes as little as it can.
    now, wish = planned.host.driver, wishes.driver
    patched = now.release if wish.update or wish.minimum else None
    stays = patched and not (wish.update and has_ended(patched))
    return (
        offer.version != unfinished,
        bool(patched and offer.version < patched),
        bool(patched and stays and branch != lookup.branch_number(patched)),
        (0, planned.predates_packages(branch), branch) if maintained else (1, False, -branch),
        offer.abandoned,
        (offer.source != now.source, offer.flavor != now.flavor) if patched else (),
        offer.source == "runfile",
        offer.flavor != preferred,
        SOURCES.index(offer.source),
        offer.desktop and bool(planned.host.ec2_type or module.has_nvswitch(planned.host)),
        [-part for part in offer.version.parts],
    )


def _keep(planned: PlannedHost, wishes: Wishes) -> Iterator[Choice[Driver]]:
    host, source = planned.host, _source(planned.host)
    version = host.driver.release
    if not version or not _can_keep(host, wishes):
        return
    if host.available.rules_out("driver", version, source, host.driver.flavor, kept=True):
        return
    objections = [*obstacles.no_fabric_manager(planned, version)] if source != "host" else []
    # A driver that runs is never replaced unasked for the sake of a kernel that has yet to boot.
    if (
        host.driver.built_for is not None
        and host.kernel.release not in host.driver.built_for
        and not host.driver.loaded
    ):
        objections += obstacles.older_than_kernel(planned, wishes, version, source)
    yield Choice(_settled(host), source, "keep", Standing.CURRENT, objections=tuple(objections))


def _install(offer: _Offer, planned: PlannedHost, wishes: Wishes, current: bool) -> Choice[Driver]:
    objections = (
        *obstacles.unsigned(planned, wishes, offer.version, offer.source),
        *obstacles.older_than_kernel(planned, wishes, offer.version, offer.source),
        *obstacles.no_fabric_manager(planned, offer.version),
        *obstacles.grid_licence(planned, wishes),
    )
    return Choice(
        Driver(
            version=offer.version, flavor=offer.flavor, source=offer.source, grid=is_fractional(planned.host) or None
        ),
        offer.source,
        "replace" if planned.host.driver.release else "install",
        Standing.CURRENT if current else Standing.NEW,
        offer.download,
        objections,
    )


def _nothing_offered(planned: PlannedHost, wishes: Wishes, offers: list[_Offer]) -> Finding:
    pin = wishes.driver.pin
    row = lookup.branch(pin) if pin else None
    if pin and row and row.number == pin.major and wishes.flavor not in ("auto", *row.flavors):
        message = f"Branch {row.number} has no {wishes.flavor} kernel module."
        return Finding("module-flavor", message, "leave nvidia_driver_flavor on auto, or choose another branch.")
    where = f"for {planned.title}"
    where += f" from the source {wishes.driver_source}" * (wishes.driver_source != "auto")
    where += f" with the {wishes.flavor} module" * (wishes.flavor != "auto")
    others = (o.version for o in offers if wishes.driver_source in ("auto", o.source) and o.version != pin)
    return not_offered("nvidia_driver_version", wishes.driver, where, others)
