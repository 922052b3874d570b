"""Every Molecule scenario, and the demo."""

import re
import subprocess

import pytest

from testbed import hosts

pytestmark = pytest.mark.slow
SCENARIOS = sorted(path.parent.name for path in hosts.ROOT.glob("molecule/*/molecule.yml"))


def run(*command):
    environment = {**hosts.controller_environment(), "NO_COLOR": "1", "COLUMNS": "200"}
    streams = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
    done = subprocess.run(command, cwd=hosts.ROOT, env=environment, text=True, timeout=2400, **streams)
    assert done.returncode == 0, done.stdout[-20000:]
    return done.stdout


@pytest.mark.parametrize("scenario", SCENARIOS)
def test_scenario(scenario):
    assert re.search(r"verify: Executed: Successful", run("molecule", "test", "--scenario-name", scenario))


def test_demo_ends_with_three_verified_hosts_marked_as_simulated(tmp_path):
    output = run("scripts/demo", "--extra-vars", f"cudafit_report_dir={tmp_path}")
    assert sorted(re.findall(r"(?m)^(\S+) +verified \(simulated\)", output)) == ["demo-g4dn", "demo-p2", "demo-wsl2"]
