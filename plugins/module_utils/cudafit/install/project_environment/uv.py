"""cudafit's own uv. It belongs to root, and only the project's user runs it."""

from __future__ import annotations

import tarfile
from dataclasses import dataclass

from ...base.paths import UV, HostPath
from ...catalog import uv as catalog
from ...host import as_user, download, records
from ...host.changes import Command, Host
from ...host.process import Output, User
from ...model.project import ProjectRequest
from ...model.settings import Settings

PROGRAM = UV / catalog.VERSION / "uv"
# With these, a login would send the packages elsewhere, or overrule the plan.
_UNSET = (
    *("VIRTUAL_ENV", "CONDA_PREFIX", "UV_SYSTEM_PYTHON", "UV_PYTHON", "UV_PROJECT", "UV_WORKING_DIR"),
    *("UV_LOCKED", "UV_TORCH_BACKEND", "UV_VENV_SEED", "UV_VENV_RELOCATABLE"),
)
# Its other lines may be those of an attempt that is allowed to fail.
_STEPS = ("Creating", "Resolved", "Download", "Building", "Built", "Prepared", "Installed")


def provide(host: Host, layer: str) -> None:
    if host.is_file(PROGRAM):
        return
    archive = fetch(host)
    records.add_trees(host, layer, [PROGRAM.parent])
    with host.change(PROGRAM, "", f"{catalog.archive(host.machine.arch).file}\n"):
        if not host.check_mode:
            unpack(host, archive, PROGRAM)


def fetch(host: Host) -> HostPath:
    source = catalog.archive(host.machine.arch)
    return download.fetch(host, host.settings.mirrored(source.url), source.sha256)


def unpack(host: Host, archive: HostPath, path: HostPath) -> None:
    with host.open(archive) as packed, tarfile.open(fileobj=packed) as members:
        program = members.extractfile(f"{catalog.archive(host.machine.arch).file.removesuffix('.tar.gz')}/uv")
        host.write(path, program.read() if program else b"", 0o755)


@dataclass(frozen=True)
class Uv:
    host: Host
    user: User
    dest: HostPath
    variables: dict[str, str]
    settings: Settings
    program: HostPath = PROGRAM

    @classmethod
    def of(cls, host: Host, user: User, dest: HostPath, request: ProjectRequest) -> Uv:
        """Addresses travel in variables, because everybody can read a command line."""
        settings, login = host.settings, as_user.environment(host, user)
        # As cudafit's other downloads do, it trusts the host's certificates.
        variables = {"UV_SYSTEM_CERTS": "1", **{name: value for name, value in login.items() if name not in _UNSET}}
        variables.update(settings.proxy)
        of_pip = None if login.keys() & {"UV_DEFAULT_INDEX", "UV_INDEX_URL"} else login.get("PIP_INDEX_URL")
        if request.own_index:
            variables = {name: it for name, it in variables.items() if name not in ("UV_DEFAULT_INDEX", "UV_INDEX_URL")}
        elif index := settings.pip_index or of_pip:
            variables["UV_DEFAULT_INDEX"] = index
        if settings.mirror:
            variables["UV_PYTHON_INSTALL_MIRROR"] = settings.mirrored_with_login(catalog.PYTHONS)
        return cls(host, user, dest, variables, settings)

    def run(self, arguments: Command, **variables: str) -> Output:
        command = [self.program, "--directory", self.dest, "--color=never", *arguments]
        return as_user.run(self.host, self.user, command, {**self.variables, **variables}, self._show)

    def _show(self, line: str) -> None:
        if line.strip().startswith(_STEPS):
            self.host.progress(f"uv: {line.strip()}")
