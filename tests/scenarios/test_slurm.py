"""site.yml on a node of Debian's real Slurm."""

import time

import pytest

from testbed import slurm
from tests.scenarios.patching import AFTER, BEFORE, BULLETIN, codes, events, is_running, loaded, spoil, start_dcgm
from tests.scenarios.support import changed, fails, marks, passes, reported, status, verified

pytestmark = marks("patching")
DRAINING = {**BULLETIN, "cudafit_drain": "slurm", "cuda_verify_seconds": 0.3}
IN_SERVICE = ("idle", "none")


@pytest.fixture
def node(unpatched):
    slurm.install(unpatched)
    start_dcgm(unpatched)
    return unpatched


def submit(host, name):
    """A job that holds the GPU until it is told to end, and then notes the driver that it ran on."""
    script = f"exec 3</dev/nvidia0; until [ -e /tmp/{name}.end ]; do sleep 0.2; done; cat /sys/module/nvidia/version"
    host.run(f"cd /tmp && sbatch --output=/tmp/{name}.out --wrap '{script}'", user=host.user)


def until(run, text):
    deadline = time.monotonic() + 300
    while text not in run.output:
        assert run.process.poll() is None and time.monotonic() < deadline, run.output
        time.sleep(0.1)


def test_a_running_job_ends_on_the_old_driver_and_the_next_starts_on_the_proved_one(node):
    submit(node, "first")
    submit(node, "second")
    node.wait_for("squeue --all --noheader --states=RUNNING | grep .")
    run = node.launch("site.yml", **DRAINING)
    until(run, f"waiting for job 1 of {node.user}")
    assert slurm.state(node) == ("draining", "cudafit: changing the CUDA stack")
    assert (loaded(node), is_running(node)) == (BEFORE, True)

    node.run("touch /tmp/first.end /tmp/second.end")
    assert run.wait().status == 0, run.output
    node.wait_for("test -s /tmp/second.out")
    assert node.run("cat /tmp/first.out /tmp/second.out").output.split() == [BEFORE, AFTER]
    assert (status(node), slurm.state(node)[1], is_running(node)) == ("verified", "none", True)
    order = [it["event"] for it in events(node) if it["event"] != "changed"]
    assert order[-5:] == ["draining", "installing", "installed", "proof", "resumed"]

    # With nothing to change, Slurm is not even asked.
    node.run("systemctl stop slurmctld")
    assert changed(verified(node, **DRAINING)) == 0


def test_a_driver_that_fails_the_proof_is_undone_and_the_node_resumes(node):
    spoil(node)
    fails(node, "rolled-back", **DRAINING)
    assert (status(node), codes(node)[:2]) == ("rolled-back", ["wrong-result", "rolled-back"])
    assert (loaded(node), reported(node)[0]) == (BEFORE, BEFORE)
    assert (slurm.state(node), is_running(node)) == (IN_SERVICE, True)


@pytest.mark.sweep
def test_a_job_that_outlasts_the_limit_goes_on_and_the_node_is_as_before(node):
    submit(node, "long")
    node.wait_for("squeue --all --noheader --states=RUNNING | grep .")
    assert f"job 1 of {node.user} still on the node" in fails(
        node, "drain-timeout", cudafit_drain_seconds=2, **DRAINING
    )
    assert (slurm.state(node), loaded(node), is_running(node)) == (("allocated", "none"), BEFORE, True)


@pytest.mark.sweep
@pytest.mark.parametrize("moment", ["waiting for job 1", "Install the driver from packages]"])
def test_the_run_after_a_killed_one_resumes_the_node_and_no_job_is_lost(node, moment):
    submit(node, "first")
    node.wait_for("squeue --all --noheader --states=RUNNING | grep .")
    run = node.launch("site.yml", **DRAINING)
    until(run, "waiting for job 1")
    if "waiting" not in moment:
        node.run("touch /tmp/first.end")
        until(run, moment)
    run.kill()
    assert slurm.state(node)[1] == "cudafit: changing the CUDA stack"
    node.run("touch /tmp/first.end")
    verified(node, **DRAINING)
    assert node.run("cat /tmp/first.out").output.split() == [BEFORE]
    assert (slurm.state(node), loaded(node), is_running(node)) == (IN_SERVICE, AFTER, True)


@pytest.mark.sweep
def test_a_failed_node_stays_drained_with_the_reason_until_a_run_proves_it(node):
    spoil(node)
    fails(node, "left-drained", cudafit_rollback=False, **DRAINING)
    assert slurm.state(node) == ("drained", "cudafit: the proof failed with wrong-result")
    assert (status(node), loaded(node), is_running(node)) == ("failed", AFTER, True)

    node.run("rm /etc/simulated/faults")
    passes(node, "--skip-tags", "verify")
    assert slurm.state(node) == ("drained", "cudafit: its stack was changed, and has not been proved")
    # This run has no cudafit_drain. The host remembers.
    verified(node)
    assert slurm.state(node) == IN_SERVICE


@pytest.mark.sweep
@pytest.mark.parametrize("when", ["before", "meanwhile"])
def test_someone_elses_drain_keeps_its_reason_and_is_never_lifted(node, when):
    drain = f"scontrol update NodeName={slurm.NODE} State=DRAIN Reason='fan [3] is loud'"
    if when == "before":
        node.run(drain)
    run = node.launch("site.yml", **DRAINING)
    if when == "meanwhile":
        until(run, "Install the driver from packages")
        node.run(drain)
    assert run.wait().status == 0, run.output
    assert (status(node), loaded(node), slurm.state(node)) == ("verified", AFTER, ("drained", "fan [3] is loud"))
    assert codes(node) == ["left-drained"]


@pytest.mark.sweep
def test_a_new_driver_and_a_waiting_kernel_share_one_reboot(node):
    kernel = "6.8.0-1021-aws"
    node.run(f"apt-get update && apt-get install -y linux-image-{kernel}")
    output = verified(node, cudafit_allow_reboot=True, **DRAINING)
    assert output.count("Reboot the host]") == 1
    assert (node.run("uname -r").output.strip(), loaded(node)) == (kernel, AFTER)
    assert [it["text"] for it in events(node) if it["event"] == "proof"][-1].endswith(f"on kernel {kernel}")
    node.wait_for("sinfo --all --noheader --format=%T | grep -qx idle", timeout=30)
    assert is_running(node)
