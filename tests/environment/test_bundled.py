"""A project's packages in a kit, with the catalog's uv. tests/scenarios/test_bundle.py carries one between hosts."""

import gzip
import shutil
import subprocess
import tarfile
from pathlib import Path

import pytest
from cudafit.host import kits
from cudafit.host.changes import Host
from cudafit.install import arguments
from cudafit.install.offline import project
from cudafit.model.kit import Kind, Kit
from cudafit.model.plan import read_plan
from cudafit.model.settings import parse

from testbed.small_wheels import publish
from tests.environment.conftest import state
from tests.environment.index import PYPROJECT, locked

pytestmark = [pytest.mark.slow, pytest.mark.usefixtures("served")]
BACKEND = (
    "import os, shutil\ndef build_wheel(folder, *_, **__):\n"
    "    return os.path.basename(shutil.copy([it for it in os.listdir() if it.endswith('.whl')][0], folder))\n"
    "build_editable = build_wheel\n"
)
BUILD_SYSTEM = '[build-system]\nrequires = ["plugin"]\nbuild-backend = "backend"\nbackend-path = ["."]\n'


def bundle(world, **wishes):
    """From here on, the host knows neither the mirror nor the index. Gives what the planner may choose from."""
    planned, before = read_plan(world.plan(**wishes)["plan"]).project, state(world.home)
    host, options = Host(world.machine, parse(world.settings)), {"project": world.request, "contents": world.contents}
    given = arguments.options(options)
    kit = Kit(Kind("ubuntu2204-x86_64"), project=project.collect(host, given.project, planned, given.project_files))
    kit.files = {name: kits.describe(host, path) for name, path in kits.contents(host).items()}
    kits.save(host, kit)
    assert (state(world.home), host.changes, list((world.root / "opt").iterdir())) == (before, [], [])
    packed = b"".join(gzip.decompress(it.read_bytes()) for it in Path(host.locate(host.settings.kit)).glob("project/*"))
    assert packed and b"s3cret" not in packed + str(kit).encode()
    world.kit, world.online = kit, world.settings
    world.settings = {"bundle": "/media/usb", "checksums": world.settings["checksums"]}
    world.asked.clear()
    return {**wishes, "available": kit.available(has_index=False)}


def sources_of(name, folder):
    """A project that needs a tool from the index to be built."""
    wheel = publish(folder, name, "1")
    (wheel.parent / "index.html").unlink()
    (wheel.parent / "backend.py").write_text(BACKEND)
    (wheel.parent / "pyproject.toml").write_text(PYPROJECT.format('["tool"]').replace("model", name) + BUILD_SYSTEM)
    return wheel.parent


def test_the_steered_torch_arrives_with_no_network_and_nothing_of_the_cache_stays(world):
    world.write({"requirements.txt": "torch>=2.4,<2.6\nvision-models\n"})
    world.write({".profile": "export UV_LINK_MODE=symlink UV_NO_CACHE=1\n"}, world.home)
    world.install(**bundle(world, driver="470"))
    assert world.installed().items() >= {"torch": "2.5.1+cu118", "torchvision": "0.20.1+cu118", "pip": "25.0"}.items()
    assert (world.shell(".venv/bin/tool"), world.asked) == (f"2.0 {world.environment}", [])
    assert sorted(path.name for path in world.dest.iterdir()) == [".cudafit-files.json", ".venv", "requirements.txt"]
    assert {path.lstat().st_uid for path in world.home.rglob("*")} == {world.uid}


def test_a_source_archive_a_wheels_address_and_a_commit_arrive_too_but_a_branch_is_refused_at_once(world, served):
    wheel, clone = publish(served / "open", "single", "1.5"), sources_of("cloned", served / "open")
    with tarfile.open(served / "open/packed-1.tar.gz", "w:gz") as packed:
        packed.add(sources_of("packed", served / "sources"), "packed-1")
    git = "git init -q && git add . && git -c user.name=a -c user.email=a@b.test commit -qm one"
    commit = subprocess.check_output(f"{git} && git update-server-info && git rev-parse HEAD", shell=True, cwd=clone)
    names = (f"packed @ {world.open}/packed-1.tar.gz", f"{world.open}/single/{wheel.name}")
    text = "\n".join([*names, f"cloned @ git+{world.open}/cloned/.git"])
    world.write({"requirements.txt": text})
    assert "name a full commit" in world.refusal(lambda: bundle(world))
    world.write({"requirements.txt": f"{text}@{commit.decode()}"})
    world.install(**bundle(world))
    assert (world.installed().keys() >= {"packed", "single", "cloned"}, world.asked) == (True, [])


@pytest.mark.parametrize("lock", ["uv.lock", "pylock.toml"])
def test_a_lock_is_installed_with_no_network(world, served, lock):
    wheel = publish(served / "open", "tool", "1.5")
    world.write(locked(lock, world, wheel))
    world.install(**bundle(world))
    assert (world.installed(), world.asked) == ({"tool": "1.5"}, [])


def test_only_a_twin_with_the_projects_code_collects_what_builds_it(world, served):
    shutil.copytree(sources_of("model", served / "sources"), world.project, dirs_exist_ok=True)
    bare = bundle(world)
    shutil.copytree(world.project, world.dest)
    world.give(world.home)
    assert "lacks the tools that build it" in world.refusal(**bare)
    world.settings = world.online
    world.install(**(whole := bundle(world)))
    assert (world.installed(), world.asked) == ({"model": "1", "tool": "2.0"}, [])
    shutil.rmtree(world.dest)
    world.install(**whole)
    assert (world.installed(), world.asked) == ({"tool": "2.0"}, [])


def test_another_project_or_stack_is_refused_by_the_plan_unless_an_index_can_serve_it(world):
    world.write({"requirements.txt": "torch>=2.4,<2.6\n"})
    offline = bundle(world, driver="470")
    assert "bundle-incomplete" in world.refusal(world.plan, **{**offline, "driver": "580"})
    world.write({"requirements.txt": "tool==1.0\n"})
    assert "lacks the packages for requirements.txt as it is now" in world.refusal(world.plan, **offline)
    assert world.plan(**offline, go_back=True)["plan"]["project"]["action"] == "install"
    world.settings["pip_index"] = world.online["pip_index"]
    world.install(available=world.kit.available(has_index=True))
    assert world.installed()["tool"] == "1.0"


def test_an_environment_is_not_replaced_from_a_kit_that_lacks_the_new_packages(world):
    world.write({"requirements.txt": "tool\n"})
    offline = bundle(world)
    world.install(**offline)
    world.write({"requirements.txt": "tool==1.0\n"})
    assert world.plan(**offline)["plan"]["project"]["action"] == "keep"
    assert world.plan(update=True)["plan"]["project"]["action"] == "replace"
    assert "lacks the packages for requirements.txt as it is now" in world.refusal(world.plan, update=True, **offline)


def test_an_archive_that_does_not_unpack_is_named_and_leaves_nothing(world):
    world.write({"requirements.txt": "tool\n"})
    offline = bundle(world)
    next(world.root.glob("var/cache/**/uv-cache.tar.gz")).write_bytes(b"cut")
    assert "tar failed" in world.refusal(**offline) and not list(world.dest.glob(".venv*"))
