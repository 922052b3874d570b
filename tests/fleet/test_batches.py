"""A mixed fleet with a bad host, through ansible-runner as AWX would run it."""

import json
import subprocess
from contextlib import ExitStack

import ansible_runner
import pytest

from testbed import fetch, hosts

pytestmark = pytest.mark.slow


def test_a_bad_host_stops_neither_its_batch_nor_the_report_but_the_next_batch(tmp_path):
    with ExitStack() as stack:
        kinds = {
            "bad": ("ubuntu2204", "g4dn.xlarge"),
            "good": ("wsl2", "rtx3080"),
            "later": ("ubuntu2004", "p2.xlarge"),
        }
        fleet = {name: stack.enter_context(hosts.start(it[0], instance=it[1])) for name, it in kinds.items()}
        fleet["bad"].write("/etc/simulated/faults", "gemm wrong-element\n")
        inventory = {name: host.variables for name, host in fleet.items()}
        inventory["gone"] = {"ansible_ssh_common_args": "-oProxyCommand=false"}

        def run(**variables):
            (tmp_path / "hosts.json").write_text(json.dumps({"all": {"hosts": inventory}}))
            runner = ansible_runner.run(
                private_data_dir=str(tmp_path),
                project_dir=str(hosts.ROOT),
                playbook="site.yml",
                inventory=str(tmp_path / "hosts.json"),
                envvars=hosts.controller_environment(),
                extravars={"cudafit_report_dir": str(tmp_path), **variables},
                suppress_env_files=True,
                quiet=True,
            )
            assert runner.status == "failed"
            return {row["name"]: row for row in json.loads((tmp_path / "report.json").read_text())["hosts"]}

        def statuses(rows):
            return [rows[name]["status"] for name in inventory]

        rows = run(cudafit_batch=2)
        assert statuses(rows) == ["failed", "verified", "not-reached", "not-reached"]
        assert rows["bad"]["findings"][0]["code"] == "wrong-result"
        assert fleet["later"].requests() == []

        rows = run(cudafit_batch=2, cudafit_max_failures=1)
        assert statuses(rows) == ["failed", "verified", "verified", "unreachable"]
        assert [rows[name]["versions"]["toolkit"] for name in fleet] == ["12.9.1", "12.6.3", "11.4.4"]


def test_ansible_builder_accepts_the_execution_environment(tmp_path):
    options = {"cwd": hosts.ROOT, "env": hosts.controller_environment(), "stdin": subprocess.DEVNULL}
    fetch.run("ansible-builder", "create", "--context", tmp_path, "--output-filename", "Containerfile", **options)
    assert "ansible-runner" in (tmp_path / "Containerfile").read_text()
    assert "amazon.aws" in (tmp_path / "_build/requirements.yml").read_text()
