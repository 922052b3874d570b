"""The Python environment of the user's project. It is the user's from the start, so no removal touches it."""

from __future__ import annotations

from collections.abc import Mapping

from ...base.findings import CudafitError, Finding
from ...base.paths import UV, HostPath
from ...host import records
from ...host.changes import Host
from ...host.login import find_user
from ...host.process import User
from ...model.plan import PlannedProject, lacking
from ...model.project import OWN_TOOLS, ProjectRequest, activation, own_command
from .. import cache
from ..context import InstallContext
from ..layer import Layer
from . import bundled, dependency_files, drafts, marker, place, uv
from .packages import Installer


class ProjectEnvironment(Layer):
    """It asks nothing of the package manager, so its role goes by the plan's action and not by `is_missing`."""

    name = "project"
    removable = False

    def install(self, context: InstallContext) -> None:
        host, planned = context.host, context.plan.project
        if not planned or planned.action == "keep":
            return
        request = context.options.project or lacking("project")
        user = find_user(planned.user, "no-user")
        # The plan may be an hour old by now.
        now = place.survey(host, request)
        if now.environment and (not request.update or now.made_from == planned.fingerprint):
            return
        _copy_files(host, user, request, planned, context.options.project_files)
        if planned.action == "manual":
            return
        host.require_trusted(uv.PROGRAM, "keep its own programs in", to_be_made=True)
        uv.provide(host, self.name)
        with records.editing(host) as record:
            record.environments = sorted({*record.environments, str(planned.path)})
        with host.change(planned.path, "an environment\n" if now.environment else "", f"from {request.source}\n"):
            if not host.check_mode:
                _make(host, user, request, planned, replacing=bool(now.environment))
        cache.discard(host)

    def remove(self, host: Host) -> None:
        for tree in records.trees(host, self.name):
            host.remove(tree)
        host.remove_if_empty(UV)
        for path in filter(host.is_taken, map(HostPath, records.load(host).environments)):
            host.notes.append(f"{path} and the project's files are yours, so they stay.")


def install_and_find(context: InstallContext) -> dict[str, dict[str, str | None]]:
    ProjectEnvironment().install(context)
    request = context.options.project or lacking("project")
    now = place.survey(context.host, request)
    if not (now.environment or context.plan.project):
        message = f"{now.dest} has no environment, so the project's own packages cannot be proved."
        if request.manager not in OWN_TOOLS:
            fix = "let site.yml install it, or set cudafit_project_dest, or cudafit_project_environment: none."
            raise CudafitError(Finding("project-environment", message, fix))
        context.host.notes.append(f"{message} Run `{own_command(request, now.dest, exists=False)}` as {now.user}.")
    path, activate = (str(it), activation(it, request.manager)) if (it := now.environment) else (None, None)
    return {"project": {"user": now.user, "path": path, "activate": activate}}


def _copy_files(
    host: Host, user: User, request: ProjectRequest, planned: PlannedProject, contents: Mapping[str, bytes]
) -> None:
    with place.working_in(planned.dest, user):
        dependency_files.provide(host, planned.dest, request.files, contents)


def _make(host: Host, user: User, request: ProjectRequest, planned: PlannedProject, *, replacing: bool) -> None:
    path, draft = planned.path, drafts.new_name(planned.path)
    try:
        with place.working_in(planned.dest, user):
            drafts.sweep(host, path)
            host.make_folder(draft)
        bundled.fill(Installer(uv.Uv.of(host, user, planned.dest, request), request, planned, draft))
        with place.working_in(planned.dest, user):
            drafts.readdress(host, draft, path)
            marker.write(host, draft, planned.fingerprint)
            if replacing:
                previous = drafts.replace(host, draft, path)
                host.notes.append(f"The earlier environment is kept as {previous}. It works again if you move it back.")
            else:
                host.move(draft, path)
    except OSError as error:
        if not error.filename:
            raise
        message = f"{path} is as it was, because the new environment could not take its place: {error}."
        raise CudafitError(Finding("project-environment", message, "correct that cause and run again.")) from error
    finally:
        with place.working_in(planned.dest, user):
            drafts.sweep(host, path)
