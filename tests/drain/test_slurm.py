"""Reading what Slurm says of a node. tests/scenarios/test_slurm.py has the real Slurm."""

import pytest
from cudafit.base.findings import CudafitError
from cudafit.drain import request
from cudafit.drain.scheduler import Identity
from cudafit.drain.slurm import Slurm
from cudafit.host.changes import Host

NODES = "NodeName=a1 CPUTot=8 NodeAddr=x NodeHostName=gpu1.lab Version=23\nNodeName=a10 CPUTot=8 NodeHostName=gpu10\n"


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


@pytest.mark.parametrize("identity", [Identity("gpu2"), *(Identity(node=it) for it in ("ALL", "a[1-9]", "a1,a10"))])
def test_nothing_but_one_known_node_is_drained(slurm, identity):
    with pytest.raises(CudafitError, match="cudafit_drain_node"):
        slurm(identity=identity)
