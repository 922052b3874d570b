"""The toolkits that a host could have, best first, before its driver is known."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from itertools import takewhile
from typing import NamedTuple

from ..base.findings import CudafitError
from ..base.version import Version
from ..catalog import lookup
from ..catalog.platforms import WSL_TOOLKITS
from ..catalog.toolkit_releases import RELEASES
from ..catalog.toolkits import PREFERRED_MAJOR
from ..model.snapshot import Snapshot, Toolkit
from ..rules.toolkit import foreign_libraries
from . import adoption
from .choice import Choice, Standing, not_offered
from .planned_host import PlannedHost
from .wishes import COMPONENTS, Download, Wishes


class _Offer(NamedTuple):
    version: Version
    source: str
    download: Download | None = None


def choices(planned: PlannedHost, wishes: Wishes) -> list[Choice[Toolkit]]:
    taken = _taken_series(planned.host, wishes)
    own = tuple(one for one in planned.host.toolkits or () if not adoption.is_foreign(one))
    host = replace(planned.host, toolkits=own)
    record = host.managed.get("toolkit")
    installed = sorted((_with_recorded_version(host, one) for one in host.toolkits or ()), key=lambda one: one.version)
    # What cudafit installed stays the choice when something else has moved /usr/local/cuda.
    ours = record.version if record and record.version else None
    active = _with_recorded_version(host, host.toolkit).version if host.toolkit else None
    current = ours or active

    found = []
    for toolkit in reversed(installed):
        if _can_keep(host, toolkit, wishes):
            standing = Standing.INSTALLED if wishes.toolkit.stated else Standing.NEW
            in_use = current and toolkit.version.series == current.series
            source = toolkit.source if toolkit.source in ("nvidia", "runfile") else None
            state = _as_planned(planned, wishes, toolkit)
            found.append(Choice(state, source or "host", "keep", Standing.CURRENT if in_use else standing))

    every = [
        offer
        for offer in _offers(planned, wishes)
        if wishes.toolkit_source in ("auto", offer.source)
        and offer.version.series not in taken
        and not host.available.rules_out("toolkit", offer.version, offer.source, wishes.components)
    ]
    wanted = [offer for offer in every if wishes.toolkit.allows(offer.version)]

    def installs(offers: list[_Offer]) -> Iterator[Choice[Toolkit]]:
        for series in dict.fromkeys(offer.version.series for offer in offers):
            offer = next(offer for offer in offers if offer.version.series == series)
            action = "replace" if any(one.version.series == series for one in installed) else "install"
            standing = Standing.CURRENT if current and series == current.series else Standing.NEW
            state = _as_planned(planned, wishes, Toolkit(offer.version))
            yield Choice(state, offer.source, action, standing, offer.download)

    newer = []
    if wishes.toolkit.update and current:
        # The installed release has its rank even where nothing offers it any more.
        later = (_Offer(current, "runfile"), *(it for it in wanted if it.version >= current))
        ranked = sorted(later, key=lambda it: _rank(it, planned, None))
        for choice in installs(list(takewhile(lambda offer: offer.version != current, ranked))):
            there = next((it for it in found if it.state.version == choice.state.version), choice)
            newer.append(replace(there, standing=Standing.CURRENT))
    found += installs(sorted(wanted, key=lambda offer: _rank(offer, planned, current)))
    if not found:
        versions = (offer.version for offer in every)
        where = f"for {planned.title}" + f" from the source {wishes.toolkit_source}" * (wishes.toolkit_source != "auto")
        raise CudafitError(not_offered("cuda_toolkit_version", wishes.toolkit, where, versions))
    # A series that is kept is not installed again to escape a finding: it would raise the same one.
    kept = {choice.state.version.series for choice in found if choice.action == "keep"}
    return [*newer, *(it for it in found if it.action == "keep" or it.state.version.series not in kept)]


def offers_of(planned: PlannedHost, wishes: Wishes, version: Version) -> dict[str, Download | None]:
    """The sources that have this release, each with its file if it is one."""
    return {offer.source: offer.download for offer in _offers(planned, wishes) if offer.version == version}


def _taken_series(host: Snapshot, wishes: Wishes) -> set[Version]:
    """Those whose folder others can write. If the host uses or pins one, only its owner can say what becomes of it."""
    pin = wishes.toolkit.pin
    in_the_way = [toolkit for toolkit in host.toolkits or () if adoption.is_in_the_way(toolkit)]
    for toolkit in in_the_way:
        series, in_use = toolkit.version.series, toolkit == host.toolkit
        if (pin.within(series) or (in_use and series.within(pin))) if pin else in_use:
            raise adoption.refusal(toolkit)
    return {toolkit.version.series for toolkit in in_the_way}


def host_compiler(planned: PlannedHost, toolkit: Version) -> tuple[str, Version] | None:
    """The name and major of a g++ that this nvcc supports, from those that the host has or can get."""
    offered = planned.platform.compilers if planned.platform else ()
    known = [("g++" if index == 0 else f"g++-{major}", Version(str(major))) for index, major in enumerate(offered)]
    present = dict(planned.host.host_compilers or {})
    known = [(name, present.pop(name, version)) for name, version in known] + list(present.items())
    row, limit = lookup.series(toolkit), lookup.max_gcc(toolkit)
    if not row or not limit:
        return known[0] if known else None
    for most in (row.safe_gcc or limit, limit):
        if fitting := [pair for pair in known if pair[1].major <= most]:
            return max(fitting, key=lambda pair: (pair[0] == "g++", pair[1]))
    return None


def _as_planned(planned: PlannedHost, wishes: Wishes, toolkit: Toolkit) -> Toolkit:
    compiler = host_compiler(planned, toolkit.version)
    default = Version(str(planned.platform.compilers[0])) if planned.platform else None
    return Toolkit(
        toolkit.version,
        toolkit.path,
        active=True,
        nvcc=wishes.components != "runtime",
        host_compiler=compiler[1] if compiler else default,
    )


def _with_recorded_version(host: Snapshot, toolkit: Toolkit) -> Toolkit:
    """A partial install may not tell its patch level."""
    record = host.managed.get("toolkit")
    vague = record and record.version and len(toolkit.version.parts) < 3 and record.version.within(toolkit.version)
    return replace(toolkit, version=record.version) if record and record.version and vague else toolkit


def _can_keep(host: Snapshot, toolkit: Toolkit, wishes: Wishes) -> bool:
    pin, record = wishes.toolkit.pin, host.managed.get("toolkit")
    if pin and not (toolkit.version.within(pin) and len(toolkit.version.parts) >= len(pin.parts)):
        return False
    if wishes.toolkit_source not in ("auto", toolkit.source) or not wishes.toolkit.is_reached_by(toolkit.version):
        return False
    if record and record.version and record.version.series == toolkit.version.series:
        narrower = COMPONENTS[: COMPONENTS.index(wishes.components)]
        if not record.complete or record.components in narrower:
            return False
    # Ubuntu's own toolkit depends on the Linux driver that has to leave WSL2.
    doomed = host.wsl and toolkit.source == "distribution"
    return not (doomed or foreign_libraries(toolkit) or (toolkit.nvcc is False and wishes.components != "runtime"))


def _offers(planned: PlannedHost, wishes: Wishes) -> Iterator[_Offer]:
    pin = wishes.toolkit.pin
    if pin and wishes.toolkit.download:
        yield _Offer(pin, "runfile", wishes.toolkit.download)
        return
    packaged = planned.host.available.toolkits
    for version in _forecast(planned, wishes) if packaged is None else packaged:
        yield _Offer(version, "nvidia")
    for row in RELEASES:
        url = row.url.replace("_linux.run", "_linux_sbsa.run") if planned.arm else row.url
        if download := wishes.download(url, row.sha256_arm if planned.arm else row.sha256):
            yield _Offer(row.version, "runfile", download)


def _forecast(planned: PlannedHost, wishes: Wishes) -> Iterator[Version]:
    span = WSL_TOOLKITS if planned.host.wsl else planned.platform.toolkits if planned.platform else None
    if not span or not planned.repository:
        return
    first, last = span
    versions = [row.version for row in RELEASES if first <= row.version and not (last and row.version.series > last)]
    yield from versions
    # The index is read next, and only it can say that a pin does not exist.
    pin = max(wishes.toolkit.named, default=None)
    if wishes.install and pin and not any(version.within(pin) for version in versions):
        known = [row.version for row in RELEASES if row.version.within(pin)]
        if known or (pin.major <= RELEASES[-1].version.major + 1 and pin.major >= first.major):
            yield known[-1] if known else pin


def _rank(offer: _Offer, planned: PlannedHost, current: Version | None) -> tuple[object, ...]:
    too_new = offer.version.major > PREFERRED_MAJOR and not planned.gpu_is_newer_than_catalog
    return (
        not (current and offer.version.within(current)),
        too_new,
        -offer.version.major,
        offer.source == "runfile",
        [-part for part in offer.version.parts],
    )
