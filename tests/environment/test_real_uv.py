"""The catalog's uv, on small wheels from a mirror on loopback that wants a login."""

import hashlib
import os
import shutil
import signal

import pytest
from cudafit.host.changes import Host
from cudafit.install import uninstall
from cudafit.install.layers import REMOVABLE
from cudafit.install.project_environment import drafts, marker, uv

from testbed.small_wheels import publish
from tests.environment.conftest import state
from tests.environment.index import PYPROJECT, locked

pytestmark = [pytest.mark.slow, pytest.mark.usefixtures("served")]


def test_a_requirements_file_gives_an_ordinary_environment_of_the_users_and_a_rerun_changes_nothing(world):
    world.write({"requirements.txt": "-r base/more.txt\n", "base/more.txt": "tool==1.0\n"})
    before = state(world.root)
    world.install(check_mode=True)
    assert world.host.changes and state(world.root) == before

    assert world.install()["path"] == str(world.environment)
    assert world.installed() == {"tool": "1.0", "pip": "25.0"}
    assert world.shell(". .venv/bin/activate; tool") == f"1.0 {world.environment}"
    assert {path.lstat().st_uid for path in world.home.rglob("*")} == {world.uid}
    made = state(world.dest)
    assert not [name for name, data in made.items() if b".venv.cudafit-" in f"{name}{data}".encode()]
    assert "s3cret" not in f"{world.host.result()} {world.machine.commands} {made}"

    for update in (False, True):
        assert world.plan(update=update)["plan"]["project"]["action"] == "keep"
        world.install(update=update)
        assert not world.host.changes and state(world.dest) == made

    host = Host(world.machine)
    host.run = lambda command: None  # ldconfig is this machine's
    uninstall.remove(host, REMOVABLE)
    assert not (world.root / "opt/cudafit").exists() and state(world.dest) == made
    assert host.notes == [f"{world.environment} and the project's files are yours, so they stay."]


def test_a_uv_with_another_digest_is_never_run(world):
    world.write({"requirements.txt": "tool\n"})
    del world.settings["checksums"]
    assert "] checksum: " in world.refusal()
    assert not world.environment.exists() and not os.path.exists(world.machine.locate(str(uv.PROGRAM)))


def test_an_environment_changes_only_on_request_and_no_failure_or_kill_harms_it(world, monkeypatch):
    world.write({"requirements.txt": "tool==1.0\n"})
    world.install()
    world.write({"lib/python3/site-packages/mine-1.dist-info/METADATA": ""}, world.environment)
    before = state(world.environment)
    world.write({"requirements.txt": f"--extra-index-url {world.url}/simple\ntool==3.0\n"})
    world.install()
    assert not world.host.changes

    message = world.refusal(update=True)
    assert "tool==3.0" in message and "is as it was" in message and "s3cret" not in message
    assert state(world.environment) == before and not list(world.dest.glob(".venv.*"))

    world.write({"requirements.txt": "tool==2.0\n"})
    for module, step in ((marker, "write"), (drafts, "exchange")):
        if not (child := os.fork()):
            try:
                monkeypatch.setattr(module, step, lambda *_: os.kill(os.getpid(), signal.SIGKILL))
                world.install(update=True)
            finally:
                os._exit(1)
        assert os.waitpid(child, 0)[1] == signal.SIGKILL
        assert state(world.environment) == before

    world.install(update=True)
    assert world.shell(".venv/bin/tool") == f"2.0 {world.environment}"
    world.write({"requirements.txt": "tool<2\n"})
    world.install(update=True)
    assert sorted(path.name for path in world.dest.glob(".venv.*")) == [".venv.previous", ".venv.previous-2"]
    assert state(world.dest / ".venv.previous") == before


@pytest.mark.parametrize(
    ("requirements", "wishes", "expected"),
    [
        ("torch>=2.4,<2.6\nvision-models", {"driver": "470"}, {"torch": "2.5.1+cu118", "torchvision": "0.20.1+cu118"}),
        ("vision-models", {"driver": "470"}, {"torch": "2.5.1+cu118", "torchvision": "0.20.1+cu118"}),
        ("torch==2.5.1+cu121\ntorchvision==0.20.1+cu121", {}, {"torch": "2.5.1+cu121", "torchvision": "0.20.1+cu121"}),
        ("torch==2.5.1", {}, {"torch": "2.5.1"}),
        ("--index-url {url}/simple\ntorch>=2.4,<2.6", {}, {"torch": "2.5.1"}),
        ("--extra-index-url {url}/download.pytorch.org/whl/cu121\ntorch==2.4.1\ntool<9", {}, {"torch": "2.4.1+cu121"}),
    ],
)
def test_torch_and_its_companions_alone_come_from_the_index_that_fits(world, requirements, wishes, expected):
    world.write({"requirements.txt": requirements.format(url=world.url)})
    world.install(**wishes)
    assert world.installed().items() >= {**expected, "tool": "2.0"}.items()
    assert "s3cret" not in f"{world.host.result()} {world.machine.commands} {state(world.environment)}"


def test_another_requirement_wins_over_the_release_that_the_plan_chose(world, served):
    publish(served / "simple", "trainer", "1.0", "torch==2.4.1")
    world.write({"requirements.txt": "torch>=2.4,<2.6\ntrainer\n"})
    world.install()
    assert world.installed()["torch"].startswith("2.4.1+cu")
    assert "rule out torch==2.5.*" in world.host.notes[0]


def test_extras_and_groups_are_installed_and_a_bare_jax_gets_the_workloads_extra(world, served):
    publish(served / "simple", "jax", "0.4.38", "plugin; extra == 'cuda12'", extras=["cuda12"])
    parts = 'optional-dependencies.gpu = ["torch>=2.4,<2.6"]\n[dependency-groups]\nlab = ["vision-models"]\n'
    world.write({"pyproject.toml": PYPROJECT.format('["jax==0.4.38"]') + parts})
    world.install(parts="[gpu,lab]", workloads=["jax[cuda12]==0.4.38"])
    assert world.installed().keys() == {"jax", "plugin", "torch", "torchvision", "vision_models", "tool"}
    assert "+cu12" in world.installed()["torchvision"]


def test_jax_gets_a_cudnn_that_still_has_the_gpu(world, served):
    needs = ("plugin; extra == 'cuda12'", "nvidia-cudnn-cu12; extra == 'cuda12'")
    publish(served / "simple", "jax", "0.4.38", *needs, extras=["cuda12"])
    world.write({"pyproject.toml": PYPROJECT.format('["jax[cuda12]==0.4.38"]')})
    world.install(gpu="p3.2xlarge")
    assert world.installed() == {"jax": "0.4.38", "plugin": "0.4.38", "nvidia_cudnn_cu12": "9.5.0"}
    assert not (world.dest / "uv.lock").exists()


@pytest.mark.parametrize("lock", ["uv.lock", "pylock.toml", "requirements.txt"])
def test_a_lock_is_obeyed_though_the_index_has_moved_on(world, served, lock):
    wheel = publish(served / "open", "tool", "1.5")
    world.write(files := locked(lock, world, wheel))
    text, digest = files[lock], hashlib.sha256(wheel.read_bytes()).hexdigest()
    publish(served / "open", "tool", "1.6")
    world.write({lock: text.replace(digest, "0" * 64)})
    assert "ash mismatch" in world.refusal()
    world.write({lock: text})
    world.install()
    assert world.installed()["tool"] == "1.5" and (world.dest / lock).read_text() == text


def test_the_users_own_clone_is_installed_too_and_its_build_script_does_not_run_as_root(world, served):
    wheel = publish(world.project / "built", "model", "1")
    backend = (
        "import os, shutil\ndef build_editable(folder, *_, **__):\n    open('uid', 'w').write(str(os.getuid()))\n"
        f"    return os.path.basename(shutil.copy('built/model/{wheel.name}', folder))\n"
    )
    system = '[build-system]\nrequires = []\nbuild-backend = "backend"\nbackend-path = ["."]\n'
    world.write({"pyproject.toml": PYPROJECT.format('["tool"]') + system, "backend.py": backend})
    shutil.copytree(world.project, world.dest)
    world.give(world.home)
    world.install()
    assert world.installed() == {"model": "1", "tool": "2.0"}
    assert (world.dest / "uid").read_text() == str(world.uid)


def test_a_python_that_the_host_lacks_is_asked_of_the_mirror(world):
    world.write({"requirements.txt": "tool\n", ".python-version": "3.8\n"})
    message = world.refusal()
    assert "] no-python: " in message and "/github.com/astral-sh/python-build-standalone/" in message
    assert "404" in message and "s3cret" not in message
