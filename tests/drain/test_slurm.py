"""Reading what Slurm says of a node. tests/scenarios/test_slurm.py has the real Slurm."""

from contextlib import nullcontext

import pytest
from cudafit.base.findings import CudafitError
from cudafit.drain import request
from cudafit.drain.scheduler import Identity
from cudafit.drain.slurm import Slurm
from cudafit.host.changes import Host
from cudafit.host.patience import Patience

from tests.install.fake_apt import Refusal

NODES = "NodeName=a1 CPUTot=8 NodeAddr=x NodeHostName=gpu1.lab Version=23\nNodeName=a10 CPUTot=8 NodeHostName=gpu10\n"
NODES += "NodeName=b1 CPUTot=8 NodeHostName=twin.east\nNodeName=b2 CPUTot=8 NodeHostName=twin.west\n"


@pytest.fixture
def slurm(machine):
    def with_node(state="IDLE", reason=None, identity=Identity("gpu1")):  # noqa: B008 - a tuple
        said = f"   Reason={reason} [root@2026-12-01T10:00:00]\n" if reason else ""
        node = f"NodeName=a1 Arch=x86_64\n   State={state} ThreadsPerCore=1\n{said}   Comment=State=DRAIN\n"
        machine.programs["scontrol"] = lambda *words: NODES if "nodes" in words else node * ("show" in words)
        for name in ("scontrol", "squeue"):
            machine.write(f"/opt/slurm/bin/{name}")
            machine.path(f"/opt/slurm/bin/{name}").chmod(0o755)
        return Slurm(Host(machine), identity)

    return with_node


@pytest.mark.parametrize(
    ("state", "reason", "resumed"),
    [
        ("IDLE+DRAIN", "cudafit: changing the CUDA stack", True),
        ("DOWN+DRAIN+NOT_RESPONDING", "cudafit: changing the CUDA stack : Not responding", True),
        ("IDLE+DRAIN", "cudafit: changing the CUDA stack : Kill task failed", False),
        ("IDLE+DRAIN", "after cudafit: look at the fan", False),
        ("DOWN*", "Not responding", False),
        ("IDLE+FAIL", "memory", False),
        ("IDLE+CLOUD+POWERED_DOWN", None, False),
    ],
)
def test_only_a_drain_that_is_cudafits_alone_is_lifted(machine, slurm, state, reason, resumed):
    request.resume(slurm(state, reason))
    updates = [command[1:] for command in machine.commands if "update" in command]
    assert updates == [["update", "NodeName=a1", "State=RESUME"]] * resumed


def test_a_failure_that_has_a_colon_stays_cudafits_own_reason(machine, slurm):
    request.mark(slurm(), "failed : twice")
    assert machine.commands[-1][-1] == "Reason=cudafit: failed: twice"


@pytest.mark.parametrize(
    "identity", [Identity("gpu2"), Identity("twin"), *(Identity(node=it) for it in ("ALL", "a[1-9]", "a1,a10"))]
)
def test_nothing_but_one_known_node_is_drained(slurm, identity):
    with pytest.raises(CudafitError, match="cudafit_drain_node"):
        slurm(identity=identity)


def test_a_node_that_slurm_does_not_show_is_not_taken_for_one_in_service(machine, slurm):
    node = slurm()
    machine.programs["scontrol"] = lambda *words: "Node a1 not found\n"
    with pytest.raises(CudafitError, match="does not know the node a1"):
        request.resume(node)


@pytest.mark.parametrize("refusals", [2, 3])
def test_a_refused_change_is_tried_three_times(machine, slurm, refusals):
    node, show, updates = slurm(), machine.programs["scontrol"], []

    def scontrol(*words):
        updates.extend(words[:1] if "update" in words else ())
        if "update" in words and len(updates) <= refusals:
            raise Refusal("slurm_update error: Socket timed out on send/recv operation")
        return show(*words)

    machine.programs["scontrol"] = scontrol
    with pytest.raises(CudafitError, match="timed out") if refusals == 3 else nullcontext():
        request.mark(node, "a change")
    assert len(updates) == 3


def test_check_mode_neither_drains_nor_waits(machine, slurm):
    node = slurm()
    node.host.check_mode, machine.programs["squeue"] = True, lambda *words: "job 1 of ada\n"
    assert request.empty(node, "a change", Patience.of(0))["drained_by"] == "nobody"
    assert node.host.changes and not any("update" in command for command in machine.commands)
