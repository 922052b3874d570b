"""Ansible's own checks of a collection, on the collection as it is built."""

import json
import subprocess
import sys
from pathlib import Path

import ansible_test
import pytest
import yaml

from testbed import fetch, hosts

pytestmark = [pytest.mark.slow, pytest.mark.xdist_group("sanity")]
# For its other tests, ansible-test fetches an installer from a host of its own.
WITHOUT_DOWNLOAD = (
    *("action-plugin-docs", "compile", "empty-init", "ignores", "line-endings", "no-assert", "no-get-exception"),
    *("no-illegal-filenames", "no-smart-quotes", "replace-urlopen", "shebang", "symlinks", "use-argspec-type-path"),
    "use-compat-six",
)
MODULES = sorted(f"plugins/modules/{path.name}" for path in hosts.ROOT.glob("plugins/modules/*.py"))


@pytest.fixture(scope="module")
def collection(tmp_path_factory):
    folder, environment = tmp_path_factory.mktemp("built"), hosts.controller_environment()
    options = {"env": environment, "stdin": subprocess.DEVNULL}
    fetch.run("ansible-galaxy", "collection", "build", "--output-path", folder, hosts.ROOT, **options)
    root = folder / "ansible_collections/cudafit/stack"
    (root / "tests/sanity").mkdir(parents=True)
    fetch.run("tar", "--extract", "--file", next(folder.glob("*.tar.gz")), cwd=root)
    for version in ("2.19", "2.20", "2.21"):
        # It serves several modules, and is never named in a play.
        (root / f"tests/sanity/ignore-{version}.txt").write_text("plugins/action/cuda_step.py action-plugin-docs\n")
    return root


def run(collection, *command, **variables):
    environment = {**hosts.controller_environment(), **variables}
    streams = {"stdin": subprocess.DEVNULL, "capture_output": True, "text": True}
    return subprocess.run(command, cwd=collection, env=environment, **streams)


def test_ansible_test_sees_every_module_and_passes(collection):
    tests = [f"--test={name}" for name in WITHOUT_DOWNLOAD]
    python = "--python={}.{}".format(*sys.version_info)
    done = run(collection, "ansible-test", "sanity", python, "-vv", *tests)
    assert done.returncode == 0, done.stdout[-5000:] + done.stderr[-5000:]
    # Given a path that it does not count as the collection's, ansible-test fails.
    named = run(collection, "ansible-test", "sanity", python, "--test=compile", *MODULES)
    assert named.returncode == 0, named.stdout + named.stderr
    assert not [path for path in collection.rglob("*") if path.name in ("collections", "library")]


def test_each_modules_documentation_matches_its_arguments(collection):
    """The program behind the sanity test validate-modules, run in this environment."""
    tools = Path(ansible_test.__file__).parent / "_util/controller/sanity/validate-modules"
    version = yaml.safe_load((hosts.ROOT / "galaxy.yml").read_text())["version"]
    options = ["--format=json", "--arg-spec", "--collection", "ansible_collections/cudafit/stack"]
    command = [sys.executable, tools / "validate.py", *options, f"--collection-version={version}", *MODULES]
    done = run(collection, *command, ANSIBLE_COLLECTIONS_PATH=str(collection.parents[2]))
    assert done.stdout.startswith("{"), done.stdout + done.stderr
    reports = json.loads(done.stdout)
    assert sorted(reports) == MODULES
    errors = [(path, error["code"], error["msg"]) for path in reports for error in reports[path]["errors"]]
    # cudafit is under the MIT licence.
    assert [error for error in errors if error[1] != "missing-gplv3-license"] == []
