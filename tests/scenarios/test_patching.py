"""A security bulletin on a fleet of Kubernetes nodes, and runs that are killed on their way."""

import json
import time
from contextlib import ExitStack

import pytest

from testbed import hosts
from tests.scenarios.patching import AFTER, BEFORE, BULLETIN, codes, events, is_running, join, loaded, spoil, start_dcgm
from tests.scenarios.support import changed, fails, reported, stack, status, verified

pytestmark = pytest.mark.sweep
# Ansible prints a task's name with its result, so a run is killed between this task and the next.
FORWARD = (
    "Download the driver",
    "Note on the host that a drain follows",
    "Have Kubernetes' node empty",
    "Wait for the GPU, and stop the services that hold it",
    "Install the driver from packages",
    "Build, configure and load the kernel module",
    "Check the pairing, then each GPU",
    "Start the services again, and decide what becomes of the host",
    "Have Kubernetes' node resumed",
)
KILLS = [
    *((task, 1, False) for task in FORWARD),
    *((task, 1, True) for task in FORWARD[6:8]),
    *((task, 2, True) for task in FORWARD[3:8]),
]


def draining(cluster):
    return {**BULLETIN, "cudafit_drain": "kubernetes", "cudafit_kubectl": cluster.command, "cuda_verify_seconds": 0.3}


def test_a_minimum_moves_only_the_hosts_below_it_two_at_a_time_until_one_fails(
    unpatched_disk, old_disk, cluster, tmp_path
):
    disks = [unpatched_disk, unpatched_disk, old_disk, unpatched_disk, unpatched_disk, unpatched_disk]
    with ExitStack() as running:
        fleet = [running.enter_context(hosts.start(disk)) for disk in disks]
        for host in fleet:
            cluster.add_pod(f"server-{host.name}", join(cluster, host))
        spoil(fleet[3])
        inventory = {"all": {"hosts": {f"gpu{number}": it.variables for number, it in enumerate(fleet, 1)}}}
        (tmp_path / "hosts.json").write_text(json.dumps(inventory))
        # A change that was undone ends the rollout, however many other failures would be borne.
        given = {
            **draining(cluster),
            "cudafit_batch": 2,
            "cudafit_max_failures": 3,
            "cudafit_report_dir": str(tmp_path),
        }
        run = hosts.Run.of("site.yml", "-i", tmp_path / "hosts.json", "-e", json.dumps(given))
        seen = [set()]
        while run.process.poll() is None:
            seen.append(set(cluster.cordoned()))
            time.sleep(1)

        rows = {row["name"]: row for row in json.loads((tmp_path / "report.json").read_text())["hosts"]}
        statuses = [rows[f"gpu{number}"]["status"] for number in range(1, 7)]
        assert statuses == [*["verified"] * 3, "rolled-back", "not-reached", "not-reached"], run.output
        assert run.process.returncode != 0
        assert [loaded(host) for host in fleet] == [AFTER, AFTER, "535.309.01", BEFORE, BEFORE, BEFORE]
        nodes = [f"{host.name}.internal" for host in fleet]
        assert {frozenset(it) for it in seen} >= {frozenset(nodes[:2]), frozenset(nodes[3:4])}
        assert (max(map(len, seen)), set().union(*seen), cluster.cordoned()) == (2, {*nodes[:2], nodes[3]}, {})
        assert [bool(cluster.pods(node)) for node in nodes] == [False, False, True, False, True, True]
        assert [host.requests() for host in (fleet[2], *fleet[4:])] == [[], [], []]
        proofs = [it["text"] for it in events(fleet[3]) if it["event"] == "proof"]
        assert proofs[-2].startswith(f"failed (wrong-result): driver {AFTER}")
        assert proofs[-1].startswith(f"verified: driver {BEFORE}")


@pytest.mark.parametrize(("task", "times", "spoilt"), KILLS)
def test_the_run_after_a_killed_one_finishes_and_resumes_the_node(unpatched, cluster, task, times, spoilt):
    join(cluster, unpatched)
    start_dcgm(unpatched)
    if spoilt:
        spoil(unpatched)
    run = unpatched.launch("site.yml", **draining(cluster))
    while run.output.count(f"{task}]") < times:
        assert run.process.poll() is None, run.output
        time.sleep(0.02)
    assert run.kill().status < 0

    result = unpatched.playbook("site.yml", **draining(cluster))
    expected = ("rolled-back", BEFORE) if spoilt else ("verified", AFTER)
    assert (status(unpatched), loaded(unpatched)) == expected, result.output
    assert (cluster.cordoned(), is_running(unpatched)) == ({}, True)
    assert unpatched.run("test -e /var/lib/cudafit/maintenance.json", check=False).status


def test_a_host_that_loses_power_while_its_driver_is_swapped_is_finished_and_resumed(unpatched, cluster):
    join(cluster, unpatched)
    run = unpatched.launch("site.yml", **draining(cluster))
    unpatched.wait_for("pgrep -x dpkg && grep -q '\"complete\": false' /var/lib/cudafit/state.json", timeout=300)
    unpatched.reboot()
    run.kill()
    assert list(cluster.cordoned().values()) == ["cudafit: changing the CUDA stack"]
    verified(unpatched, **draining(cluster))
    assert (loaded(unpatched), cluster.cordoned()) == (AFTER, {})


def test_an_update_moves_each_layer_within_its_pin_once_and_can_undo_all_three(unpatched):
    start_dcgm(unpatched)
    pins = {"nvidia_driver_version": "535", "cuda_toolkit_version": "12.2", "cudafit_update": "all"}
    before = stack(unpatched)
    own_program = [{"cmd": "test -e /usr/lib/x86_64-linux-gnu/libcudnn.so.8"}]
    fails(unpatched, "rolled-back", cuda_verify_commands=own_program, **pins)
    assert (codes(unpatched)[0], stack(unpatched), is_running(unpatched)) == ("command-failed", before, True)

    verified(unpatched, **pins)
    assert reported(unpatched) == (AFTER, "12.2.2", "9.29.0.40")
    assert changed(verified(unpatched, **pins)) == 0


def test_a_driver_that_does_not_build_leaves_the_node_proved_and_in_service(unpatched, cluster):
    join(cluster, unpatched)
    unpatched.module_build(error="implicit declaration of function 'follow_pfn'")
    fails(unpatched, "rolled-back", **draining(cluster))
    assert (codes(unpatched)[0], loaded(unpatched), cluster.cordoned()) == ("module-not-built", BEFORE, {})


def test_your_own_tasks_and_services_are_undone_only_after_the_proof(unpatched, tmp_path):
    for name in ("drain", "resume"):
        note = {"ansible.builtin.shell": f"echo {name} $(cat /sys/module/nvidia/version) >>/tmp/order"}
        (tmp_path / f"{name}.yml").write_text(json.dumps([note]))
    unit = "[Service]\nExecStart=/bin/sh -c 'exec sleep 1d 3</dev/nvidia0'\n"
    unpatched.write("/etc/systemd/system/triton.service", unit)
    unpatched.run("systemctl start triton")
    given = {f"cudafit_{name}_tasks": str(tmp_path / f"{name}.yml") for name in ("drain", "resume")}
    given |= {**BULLETIN, "cudafit_gpu_services": "triton"}

    assert (
        "A real run would drain this host, for its driver." in unpatched.playbook("site.yml", "--check", **given).output
    )
    job = unpatched.gpu_job()
    assert f"train ({job}) still using the GPU" in fails(unpatched, "drain-timeout", cudafit_drain_seconds=1, **given)
    assert is_running(unpatched, "triton")
    unpatched.end_gpu_job(job)
    verified(unpatched, **given)
    order = [f"drain {BEFORE}", f"resume {BEFORE}", f"drain {BEFORE}", f"resume {AFTER}"]
    assert (unpatched.run("cat /tmp/order").output.splitlines(), is_running(unpatched, "triton")) == (order, True)
