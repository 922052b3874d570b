"""Each way of installing cudafit, outside the checkout, each on another supported ansible-core."""

import json
import os
import shutil
import subprocess
import sys
import zipfile

import pytest

from testbed import fetch, hosts, small_wheels
from tests.cli.running import Terminal

pytestmark = pytest.mark.slow
UV = shutil.which("uv") or hosts.ROOT / ".tools/bin/uv"


@pytest.fixture
def clone(tmp_path):
    """A repository with the working tree's files, committed or not."""
    folder = tmp_path / "clone"
    for name in fetch.run("git", "ls-files", "-coz", "--exclude-standard", cwd=hosts.ROOT).split("\0")[:-1]:
        if os.path.lexists(hosts.ROOT / name) and not name.startswith("."):
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(hosts.ROOT / name, folder / name, follow_symlinks=False)
    identity = ["-c", "user.name=test", "-c", "user.email=test@example.test", "-c", "commit.gpgsign=false"]
    for command in (["init"], ["add", "."], [*identity, "commit", "-m", "Test"]):
        fetch.run("git", *command, cwd=folder)
    return folder


class Controller:
    """A new environment and an empty home, which know nothing of the checkout."""

    def __init__(self, folder, python, ansible):
        self.home, self.bin = folder / "home", folder / "venv/bin"
        self.home.mkdir()
        fetch.run(UV, "venv", "--python", fetch.conda(f"python {python}.*", deps=True) / "bin/python", folder / "venv")
        fetch.run(UV, "pip", "install", "--compile-bytecode", "--python", self.bin / "python", ansible, "paramiko")

    def pip(self, requirement):
        fetch.run(sys.executable, "-m", "pip", "--python", self.bin / "python", "install", requirement)

    @property
    def environment(self):
        """As with pipx, the environment's bin is not on the PATH."""
        return {
            "PATH": os.pathsep.join(it for it in os.get_exec_path() if not os.path.exists(f"{it}/ansible-playbook")),
            "HOME": os.environ["HOME"],  # podman keeps its containers there
            "ANSIBLE_HOME": str(self.home),
            "ANSIBLE_SSH_CONTROL_PATH_DIR": "~/.ansible/cp",
            "LC_ALL": "C.UTF-8",
        }

    def run(self, program, *arguments):
        return fetch.run(self.bin / program, *arguments, cwd=self.home, env=self.environment, stdin=subprocess.DEVNULL)

    def terminal(self, *arguments):
        return Terminal(*arguments, program=self.bin / "cudafit", env=self.environment, cwd=self.home)

    def make_project(self, host, *requirements):
        small_wheels.publish(self.home / "served/wheels.test/simple", "tool", "1.0")
        host.serve(self.home / "served")
        (self.home / "app").mkdir()
        (self.home / "app/requirements.txt").write_text("\n".join(["tool==1.0", *requirements]))
        (self.home / "app/cudafit.yml").write_text(f"cudafit_pip_index: {hosts.PIP_INDEX}\n")

    def has_verified(self, host):
        (row,) = json.loads((self.home / "reports/report.json").read_text())["hosts"]
        return row["status"] == "verified" and "nvcc" in host.run("nvcc --version", user=host.user).output


def test_ansible_galaxy_from_git_on_the_oldest_ansible(tmp_path, clone):
    controller = Controller(tmp_path, "3.11", "ansible-core==2.19.0")
    controller.run("ansible-galaxy", "collection", "install", f"git+file://{clone}")
    with hosts.start("amzn2", instance="p2.xlarge") as host:
        controller.run("ansible-playbook", "-i", host.inventory, "cudafit.stack.site")
        assert controller.has_verified(host)

    modules = [f"cudafit.stack.{path.stem}" for path in sorted(clone.glob("plugins/modules/*.py"))]
    shown = json.loads(controller.run("ansible-doc", "--json", *modules))
    assert [name for name in modules if shown[name]["examples"]] == modules
    assert [name for name in modules if not shown[name]["doc"].get("options")] == ["cudafit.stack.cuda_status"]
    roles = [f"cudafit.stack.{path.name}" for path in sorted(clone.glob("roles/*"))]
    shown = json.loads(controller.run("ansible-doc", "--json", "--type", "role", *roles))
    assert [name for name in roles if shown[name]["entry_points"]["main"]["short_description"]] == roles


def test_a_wheel_on_the_last_ansible_with_paramiko(tmp_path, clone):
    controller = Controller(tmp_path, "3.12", "ansible-core==2.20.*")
    fetch.run(UV, "build", "--wheel", "--python", controller.bin / "python", "--out-dir", tmp_path / "dist", clone)
    wheel = next(tmp_path.glob("dist/*.whl"))
    with zipfile.ZipFile(wheel) as packed:
        copies = [name for name in packed.namelist() if name.endswith("/cudafit/base/version.py")]
    assert copies == ["ansible_collections/cudafit/stack/plugins/module_utils/cudafit/base/version.py"]
    controller.pip(wheel)
    uvx = [UV, "tool", "run", "--python", controller.bin / "python", "--from", wheel, "cudafit"]
    planned = fetch.run(*uvx, "plan", "--gpu", "p2.xlarge", "--os", "amzn2", cwd=controller.home)
    assert "470.256.02" in planned
    with hosts.start("ubuntu2004", ssh=True) as host:
        controller.make_project(host)
        variables = {**host.variables, **host.paramiko(), "ansible_connection": "paramiko"}
        password = variables.pop("ansible_become_password")
        (controller.home / "hosts.json").write_text(json.dumps({"all": {"hosts": {host.name: variables}}}))

        def ask(*words, reply):
            terminal = controller.terminal(*words, "-i", "hosts.json", "-K")
            terminal.reply("sudo password: ", password)
            terminal.reply(f"{host.name}? [y/N]: ", reply)
            return terminal.end(), terminal

        status, terminal = ask("up", "--project", "app", reply="y")
        assert (status, password in terminal.raw) == (0, False), terminal.last_screen
        # This project has no framework to prove, which is a warning.
        wanted = ("limited (simulated)", "no-framework", "/app/.venv/bin/activate", "1 limited")
        assert terminal.last_screen.count("[warning]") == 1
        assert [text for text in wanted if text not in terminal.last_screen] == []
        assert host.run("~/app/.venv/bin/tool", user=host.user).output.startswith("1.0 ")

        status, terminal = ask("uninstall", "--layer", "cudnn", reply="")
        assert (status, "libcudnn9" in terminal.last_screen) == (1, True), terminal.last_screen
        assert "libcudnn" in host.run("ldconfig -p").output


def test_pip_from_git_on_the_newest_ansible(tmp_path, clone):
    controller = Controller(tmp_path, "3.12", "ansible-core==2.21.*")
    controller.pip(f"git+file://{clone}")
    with hosts.start("ubuntu2204") as host:
        controller.make_project(host, "cupy-cuda12x==13.6.0", "numpy")
        report = json.loads(controller.run("cudafit", "up", "--project", "app", "-i", host.inventory, "-y", "--json"))
        assert [it["status"] for it in report["hosts"][0]["frameworks"]] == ["passed"]
        assert controller.has_verified(host)
        assert host.run("~/app/.venv/bin/tool", user=host.user).output.startswith("1.0 ")
    planned = controller.run("ansible-playbook", "cudafit.stack.plan", "-e", "cudafit_gpu=p2.xlarge cudafit_os=amzn2")
    assert "470.256.02" in planned
