"""A project, a user and a host for them: this machine, with cudafit's own places moved into a temporary folder."""

import os
import pwd
import re
import subprocess
import tempfile
from pathlib import Path

import pytest
from cudafit.base.findings import CudafitError
from cudafit.host.changes import Host
from cudafit.host.machine import SYSTEM_PATH, Machine
from cudafit.install import arguments
from cudafit.install.context import InstallContext
from cudafit.install.project_environment import layer, place
from cudafit.model.plan import read_plan
from cudafit.model.settings import parse
from cudafit.planner.plan import make_plan

from plugins.plugin_utils import project_environment
from plugins.plugin_utils.projects.planning import plan_arguments
from plugins.plugin_utils.projects.read import read_project
from tests.environment.index import serving
from tests.rooted import STRANGER

_OURS = ("/opt", "/var/lib", "/var/cache", "/run")


class Moved(Machine):
    def __init__(self, root):
        super().__init__()
        self.root, self.environment, self.commands = root, {"PATH": SYSTEM_PATH}, []

    def locate(self, path):
        return f"{self.root}{path}" if path.startswith(_OURS) else path

    def run(self, command, **options):
        self.commands.append(command)
        words = [re.sub("^(--file=)?(/.*)", lambda it: f"{it[1] or ''}{self.locate(it[2])}", word) for word in command]
        return super().run(words, **options)


class World:
    def __init__(self, root, uid):
        self.root, self.uid, self.machine = root, uid, Moved(root)
        self.project, self.home = root / "controller/my model", root / "home/ada"
        self.dest = self.home / self.project.name
        self.environment = self.dest / ".venv"
        self.settings, self.host = {}, None
        for folder in (self.project, self.home, *(root / it[1:] for it in _OURS)):
            folder.mkdir(parents=True)
        self.give(self.home)

    def give(self, folder):
        for path in (folder, *folder.rglob("*")):
            os.lchown(path, self.uid, -1)

    def write(self, files, folder=None):
        for name, text in files.items():
            path = (folder or self.project) / name
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(text)
        self.give(self.home)

    def plan(self, gpu="g5.xlarge", update=False, login="ada", user="", dest=None, parts="", **wishes):
        project = read_project(f"{self.project}{parts}")
        self.request = project_environment.request(
            project.as_dict(), dest=dest or self.project.name, login=login, user=user, update=update
        )
        self.contents = project_environment.contents(project.as_dict())
        wishes = {"gpu": gpu, "os": "ubuntu22.04", **wishes, **plan_arguments(project, wishes.get("workloads"))}
        return make_plan({}, wishes, place.for_plan(Host(self.machine), self.request))

    def carry_out(self, plan, check_mode=False):
        self.host = Host(self.machine, parse(self.settings), check_mode=check_mode)
        options = arguments.options({"project": self.request, "contents": self.contents})
        return layer.install_and_find(InstallContext(self.host, read_plan(plan), options))["project"]

    def install(self, check_mode=False, **options):
        return self.carry_out(self.plan(**options)["plan"], check_mode)

    def refusal(self, work=None, **options):
        with pytest.raises(CudafitError) as caught:
            (work or self.install)(**options)
        return str(caught.value)

    def shell(self, command):
        options = {"user": self.uid, "cwd": self.dest, "env": {"PATH": SYSTEM_PATH}, "text": True}
        return subprocess.check_output(["sh", "-ec", command], **options).strip()

    def installed(self):
        folders = self.environment.glob("lib/*/site-packages/*.dist-info")
        return dict(path.stem.split("-") for path in folders)


def state(folder):
    """Each path with its content or its link's target."""
    return {
        str(path.relative_to(folder)): os.readlink(path) if path.is_symlink() else path.is_file() and path.read_bytes()
        for path in folder.rglob("*")
    }


@pytest.fixture
def world(monkeypatch):
    # pytest's own folders are closed to other users.
    with tempfile.TemporaryDirectory() as folder:
        os.chmod(folder, 0o755)
        made = World(Path(folder), os.geteuid() or STRANGER)
        ada = pwd.struct_passwd(("ada", "x", made.uid, os.getegid() or STRANGER, "", str(made.home), "/bin/sh"))
        by_name, by_number = pwd.getpwnam, pwd.getpwuid
        monkeypatch.setattr(pwd, "getpwnam", lambda name: ada if name == "ada" else by_name(name))
        monkeypatch.setattr(pwd, "getpwuid", lambda uid: ada if uid == made.uid else by_number(uid))
        yield made


@pytest.fixture
def served(world, tmp_path, monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with serving(world, tmp_path):
        yield tmp_path
