"""`cudafit status` on hosts of several kinds."""

import csv
import io
import json
import subprocess
from contextlib import ExitStack

import pytest

from testbed import hosts
from tests.cli.running import PROGRAM
from tests.scenarios.patching import AFTER, BEFORE
from tests.scenarios.support import files, marks

pytestmark = marks("patching")
WATCHED = ("/etc", "/opt", "/usr/local", "/var/lib/cudafit", "/var/tmp", "/sys/module")


@pytest.fixture
def fleet(unpatched):
    """Amazon Linux 2 has no Python for the module."""
    with ExitStack() as running:
        others = {name: running.enter_context(hosts.start(name)) for name in ("amzn2", "wsl2")}
        yield {"=node": unpatched, **others}


def test_each_host_gets_its_row_without_root_and_is_left_as_it_was(fleet, tmp_path):
    node = fleet["=node"]
    node.run("apt-get update && apt-get install -y linux-image-6.8.0-1021-aws")
    node.run("rm -f /lib/modules/6.8.0-1021-aws/updates/dkms/* /etc/sudoers.d/login; depmod 6.8.0-1021-aws")
    node.run("systemctl stop cudafit-persistence nvidia-persistenced; rmmod nvidia_uvm nvidia", check=False)
    listed = {name: host.variables for name, host in fleet.items()}
    listed["gone"] = {"ansible_ssh_common_args": "-oProxyCommand=false"}
    (tmp_path / "hosts.json").write_text(json.dumps({"all": {"hosts": listed}}))
    before, asked = [files(host, *WATCHED) for host in fleet.values()], len(node.requests())

    command = [PROGRAM, "status", "-i", "hosts.json", "--csv", "--driver", f">={AFTER}"]
    done = subprocess.run(command, cwd=tmp_path, env=hosts.controller_environment(), capture_output=True, text=True)
    assert done.returncode == 1, done.stderr
    rows = {row.pop("host"): row for row in csv.DictReader(io.StringIO(done.stdout))}
    assert list(rows) == ["'=node", "amzn2", "wsl2", "gone"]
    assert [*rows["'=node"].values()][1:11] == [
        *("pending", "Tesla T4", "Ubuntu 22.04", "6.8.0-1015-aws", BEFORE, "proprietary", "nvidia", "'12.2.0"),
        *("8.9.7.29", "verified"),
    ]
    assert rows["'=node"]["pending"].split(", ") == [
        *(f"driver not >={AFTER}", "no module for the next kernel", "branch ended", "reboot"),
        *("driver 535.309.01", "CUDA 12.2.2"),
    ]
    assert (rows["amzn2"]["system"], rows["amzn2"]["pending"]) == ("Amazon Linux 2", f"driver not >={AFTER}, no driver")
    assert (rows["wsl2"]["driver"], rows["wsl2"]["source"], rows["wsl2"]["status"]) == ("560.94", "windows", "current")
    assert ("4090" in rows["wsl2"]["gpu"], rows["gone"]["status"]) == (True, "unreachable")
    assert ([files(host, *WATCHED) for host in fleet.values()], len(node.requests())) == (before, asked)

    history = json.loads((tmp_path / "reports/status.json").read_text())["hosts"][0]["history"]
    assert f"driver {BEFORE} (proprietary, nvidia)" in [it["text"] for it in history if it["event"] == "installed"]
