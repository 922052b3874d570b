"""Puts packages into a kit, with the signed indexes that vouch for them."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from ...base.findings import CudafitError, Finding
from ...host import download, kits, records
from ...host.changes import Host
from ...model.kit import Kit
from ...packages import session
from ...packages.bundled.manager import ForKit, FromKit
from ...packages.manager import Manager
from ...packages.rpm.supplements import epel_repository
from ...packages.survey import Survey
from .needs import Need

_FOLDER = "kit"


def installed_by_us(survey: Survey) -> Iterator[Need]:
    """So a host that is set up gives a kit for fresh ones, and a patch has its way back."""
    record, manager = records.load(survey.host), survey.manager()
    names = {name for listed in (*record.added.values(), *record.pinned.values()) for name in listed}
    present = {name: version for name, version in survey.installed.items() if name in names}
    if offered := present and session.reinstallable(manager, present):
        yield Need(manager, session.again(offered))


def collect(host: Host, kit: Kit, needs: Sequence[Need]) -> None:
    downloaded: dict[Manager, set[tuple[str, str]]] = {need.manager: set() for need in needs}
    for manager, request in needs:
        outcome = session.foresee(manager, request)
        if not outcome.install.items() <= downloaded[manager]:
            session.fetch(manager, _FOLDER, request, outcome)
            downloaded[manager] |= outcome.install.items()
    for manager, packages in downloaded.items():
        if isinstance(manager, ForKit):
            _copy_indexes(manager, kit, packages)
    kit.files = {name: kits.describe(host, path) for name, path in kits.contents(host).items()}
    kits.save(host, kit)
    for manager, packages in downloaded.items():
        if isinstance(manager, ForKit):
            _place(manager, kit, sorted(packages))


def as_if_offline(host: Host) -> Host:
    return host.apart(bundle="the kit")


def _copy_indexes(manager: ForKit, kit: Kit, packages: set[tuple[str, str]]) -> None:
    host = manager.host
    for copy in manager.copy_indexes(sorted(packages)):
        if all((copy.folder, copy.name) != (known.folder, known.name) for known in kit.repositories):
            kit.repositories.append(copy)
        if signer := copy.own_key and (manager.repository if copy.serves_as else epel_repository(host)):
            host.write(host.settings.kit / kits.vendor_path(signer.key_url), download.read(host, signer.key_url))


def _place(online: ForKit, kit: Kit, packages: Sequence[tuple[str, str]]) -> None:
    """Each goes where the package manager says that it will look."""
    host, waiting = online.host, [it for it in packages if " ".join(it) not in kit.packages]
    with session.manager_for(as_if_offline(host), online.repository) as offline:
        addresses = offline.addresses(waiting) if waiting and isinstance(offline, FromKit) else []
    for (name, version), address in zip(waiting, addresses):
        path = kits.path_in_kit(host, address)
        archives = online.archives(session.downloads(online, _FOLDER), name, version)
        if not path or not archives:
            message = f"{name} {version} comes from a repository that a bundle cannot copy."
            fix = "make the bundle on a host that has only its distribution's repositories."
            raise CudafitError(Finding("bundle-incomplete", message, fix))
        kits.move_in(host, archives[0], path)
        kit.packages[f"{name} {version}"] = path
