"""The cuDNN builds that a host could have, best first, before its toolkit is known."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from itertools import takewhile
from typing import NamedTuple

from ..base.findings import CudafitError, Finding
from ..base.version import Version
from ..catalog import lookup
from ..catalog.cudnn import ONE_BUILD_PER_MAJOR
from ..catalog.cudnn_archives import ARCHIVES
from ..model.snapshot import Library, Snapshot
from ..rules.cudnn import in_use
from .adoption import is_foreign
from .choice import Choice, Standing, not_offered
from .planned_host import PlannedHost
from .wishes import Download, Wish, Wishes


class _Offer(NamedTuple):
    version: Version
    cuda: Version | None  # None where only the user knows
    source: str
    download: Download | None = None


def choices(planned: PlannedHost, wishes: Wishes) -> list[Choice[Library]]:
    host = replace(planned.host, cudnn=tuple(one for one in planned.host.cudnn or () if not is_foreign(one)))
    record = host.managed.get("cudnn")
    ours = record.version if record else None
    unfinished = ours if record and not record.complete else None
    found = []
    for library in sorted(_installed(host), key=lambda library: not _is_release(library.version, ours)):
        if library.version and not unfinished and _is_wished(library.version, wishes.cudnn):
            source = library.source if library.source in ("nvidia", "archive") else None
            state = Library("cudnn", library.version, library.cuda)
            found.append(Choice(state, source or "host", "keep", Standing.CURRENT))
    every = list(_offers(planned, wishes))
    action = "replace" if host.cudnn else "install"
    installs = []
    for offer in sorted(every, key=lambda offer: (offer.source == "nvidia", offer.version), reverse=True):
        major = str(offer.cuda.major) if offer.cuda else None
        ruled_out = host.available.rules_out("cudnn", offer.version, offer.source, major)
        if _is_wished(offer.version, wishes.cudnn) and not ruled_out:
            state = Library("cudnn", offer.version, offer.cuda)
            installs.append(Choice(state, offer.source, action, download=offer.download))
    if wishes.cudnn.stated and not found and not installs:
        versions = (offer.version for offer in every)
        raise CudafitError(not_offered("cudnn_version", wishes.cudnn, f"for {planned.title}", versions))
    newer = _updates(installs, found[0].state.version) if found and wishes.cudnn.update else []
    return [*newer, *found, *sorted(installs, key=lambda choice: choice.state.version != ours)]


def offers_of(planned: PlannedHost, wishes: Wishes, version: Version) -> dict[str, Download | None]:
    """The sources that have this release, each with its file if it is one."""
    cudas = {library.cuda.major for library in planned.host.cudnn or () if library.cuda}
    builds = (offer for offer in _offers(planned, wishes) if not (offer.cuda and cudas) or offer.cuda.major in cudas)
    return {offer.source: offer.download for offer in builds if _is_release(version, offer.version)}


def _updates(ranked: list[Choice[Library]], installed: Version | None) -> list[Choice[Library]]:
    """Those that rank above the installed release."""
    later = (it for it in ranked if installed and it.state.version and it.state.version >= installed)
    newer = takewhile(lambda choice: not _is_release(installed, choice.state.version), later)
    return [replace(choice, standing=Standing.CURRENT) for choice in newer]


def other_minor(choice: Choice[Library], toolkit: Version) -> list[Finding]:
    """Old releases have one download for each CUDA minor."""
    version, cuda = choice.state.version, choice.state.cuda
    if choice.action == "keep" or not version or not cuda or cuda.major != toolkit.major or len(cuda.parts) < 2:
        return []
    if cuda.series == toolkit.series or (version >= ONE_BUILD_PER_MAJOR and cuda.major >= 11):
        return []
    message = f"cuDNN {version} is built for CUDA {cuda} alone, and the toolkit is {toolkit}."
    return [Finding("cudnn-cuda", message, "leave cudnn_version on auto.")]


def _installed(host: Snapshot) -> list[Library]:
    """Activation puts cudafit's own cuDNN back on the loader's path."""
    record = host.managed.get("cudnn")
    ours = [library for library in host.cudnn or () if record and _is_release(library.version, record.version)]
    return list(dict.fromkeys([*ours, *in_use(host)]))


def _is_release(version: Version | None, release: Version | None) -> bool:
    return bool(version and release and version.may_be(release))


def _is_wished(version: Version, wish: Wish) -> bool:
    return (not wish.pin or version.may_be(wish.pin)) and wish.is_reached_by(version)


def _offers(planned: PlannedHost, wishes: Wishes) -> Iterator[_Offer]:
    pin = wishes.cudnn.pin
    if pin and wishes.cudnn.download:
        yield _Offer(pin, _cuda_in_name(wishes.cudnn.download.file), "archive", wishes.cudnn.download)
        return
    if planned.host.available.cudnn is None:
        yield from _forecast(planned, wishes)
    for row in planned.host.available.cudnn or ():
        # The index gives only the CUDA major, which is not enough for older releases.
        if row.version and row.cuda and row.version >= ONE_BUILD_PER_MAJOR and row.cuda.major >= 11:
            yield _Offer(row.version, row.cuda, "nvidia")
    for archive in ARCHIVES:
        url = archive.url.replace("linux-x86_64", "linux-sbsa") if planned.arm else archive.url
        download = wishes.download(url, archive.sha256_arm if planned.arm else archive.sha256)
        if download and (not planned.arm or "sbsa" in url):
            yield _Offer(archive.version, archive.cuda, "archive", download)


def _forecast(planned: PlannedHost, wishes: Wishes) -> Iterator[_Offer]:
    platform, pin = planned.platform, max(wishes.cudnn.named, default=None)
    if not platform or not platform.has_libraries or planned.host.wsl:
        return
    first = max(platform.first_packaged_cudnn, ONE_BUILD_PER_MAJOR)
    rows = [row for row in ARCHIVES if row.version >= first and row.cuda.major >= 11]
    yield from (_Offer(row.version, row.cuda, "nvidia") for row in rows)
    if not pin or any(row.version.within(pin) for row in rows):
        return
    # Not every release has an archive in the catalog. Before an install, only the index can say that there is none.
    between = pin >= first and any(row.version.major == pin.major and row.version > pin for row in rows)
    if between or (wishes.install and pin >= ONE_BUILD_PER_MAJOR and pin.major <= ARCHIVES[-1].version.major + 1):
        for build in lookup.cudnn_builds(pin):
            if build.cuda >= 11:
                yield _Offer(pin, Version(str(build.cuda)), "nvidia")


def _cuda_in_name(file: str) -> Version | None:
    """NVIDIA's names have `_cuda12-archive` or start with `cudnn-10.2-linux`."""
    _, mark, rest = file.partition("_cuda")
    return Version.leading(rest if mark else file.removeprefix("cudnn-") if "-linux-x64-" in file else "")
