"""Collects a project's packages for a kit, by making its environment in a folder that is thrown away."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace

from ...base.paths import HostPath
from ...catalog import uv as catalog
from ...host import kits
from ...host.changes import Host
from ...host.login import find_user
from ...model.kit import KitProject
from ...model.plan import PlannedProject
from ...model.project import ProjectPlace, ProjectRequest
from ..project_environment import bundled, dependency_files, drafts, place, uv
from ..project_environment.packages import Installer


def as_if_new(host: Host, request: ProjectRequest) -> tuple[ProjectRequest, ProjectPlace]:
    """For the planner. A host that has its environment already gives a kit for those that do not."""
    return request, replace(place.survey(host, request), environment=None)


def collect(host: Host, request: ProjectRequest, planned: PlannedProject, contents: Mapping[str, bytes]) -> KitProject:
    """It ends by making the environment once more, from the kit alone."""
    archive = uv.fetch(host)
    uv.unpack(host, archive, program := host.settings.cache / "uv")
    kits.move_in(host, archive, kits.vendor_path(catalog.archive(host.machine.arch).url))
    with _rehearsal(host, program, request, planned, contents) as installer:
        held = bundled.pack(installer)
    with _rehearsal(host, program, request, planned, contents) as installer:
        fix = "name a full commit in each Git requirement, or set cudafit_project_environment: none."
        bundled.fill_offline(installer, held, fix)
    return held


@contextmanager
def _rehearsal(
    real: Host, program: HostPath, request: ProjectRequest, planned: PlannedProject, contents: Mapping[str, bytes]
) -> Iterator[Installer]:
    # Nothing of this stays, so none of it is among the host's changes.
    host, user = real.apart(), find_user(planned.user, "no-user")
    with place.working_in(planned.dest, user):
        in_clone = planned.has_sources and not dependency_files.pending(host, planned.dest, request.files)
    stem = HostPath(planned.dest if in_clone else user.home, ".bundle")
    folder = drafts.new_name(stem)
    try:
        with place.working_in(folder, user):
            drafts.sweep(host, stem)
            host.make_folder(folder, 0o700)
            if not in_clone:
                planned = replace(planned, dest=folder, has_sources=False)
                dependency_files.provide(host, folder, request.files, contents)
        tool = uv.Uv.of(host, user, planned.dest, request)
        variables = {
            **tool.variables,
            "UV_PYTHON_INSTALL_DIR": str(folder / ".pythons"),
            "PYTHONDONTWRITEBYTECODE": "1",
        }
        planned = replace(planned, path=folder / place.ENVIRONMENT)
        yield Installer(replace(tool, variables=variables, program=program), request, planned, planned.path)
    finally:
        with place.working_in(folder, user):
            drafts.sweep(host, stem)
