"""The real kubectl against a real API server."""

import pytest
from cudafit.base.findings import CudafitError
from cudafit.drain import request
from cudafit.drain.kubernetes import Kubernetes
from cudafit.drain.scheduler import Identity
from cudafit.host import patience
from cudafit.host.changes import Host
from cudafit.host.machine import Machine
from cudafit.host.patience import Patience

pytestmark = pytest.mark.slow
HOST = Identity("IP-10-0-0-7", "boot-7", "cloned")
NODE = "ip-10-0-0-7.ec2.internal"
CHANGING = {NODE: "cudafit: a change"}


@pytest.fixture
def node(cluster, monkeypatch):
    monkeypatch.setattr(patience, "SECONDS_OF_A_CALL", 0)
    cluster.add_node(NODE, "boot-7", "cloned")
    cluster.add_node("ip-10-0-0-8.ec2.internal", "boot-8", "cloned")
    return lambda identity=HOST, *options, **more: Kubernetes(
        Host(Machine(), **more), identity, cluster.command, options
    )


def refusal(work):
    with pytest.raises(CudafitError) as caught:
        work()
    return str(caught.value)


def test_a_job_is_waited_for_a_server_is_evicted_and_a_daemon_stays(cluster, node):
    for name, owner in (("training", "Job"), ("server", "ReplicaSet"), ("logs", "DaemonSet")):
        cluster.add_pod(name, NODE, owner)
    request.empty(node(check_mode=True), "a change", Patience.of(60))
    assert cluster.cordoned() == {}

    assert "waiting for pod default/training" in request.empty(node(), "a change", Patience.of(60))["progress"]
    assert "drain-timeout" in refusal(lambda: request.empty(node(), "a change", Patience.of(0)))
    assert (cluster.cordoned(), len(cluster.pods(NODE))) == (CHANGING, 3)

    cluster.set_phase("training", "Succeeded")
    assert request.empty(node(), "a change", Patience.of(60))["drained_by"] == "cudafit"
    assert cluster.pods(NODE) == ["pod/logs"]
    request.mark(node(), 'it said "no"\n--force')
    assert cluster.cordoned() == {NODE: "cudafit: it said no --force"}
    request.resume(node())
    assert cluster.cordoned() == {}

    # A pod's own files are the user's to give up.
    cluster.add_pod("cache", NODE, volumes=[{"name": "scratch", "emptyDir": {}}])
    assert "--delete-emptydir-data" in refusal(lambda: request.empty(node(), "a change", Patience.of(60)))
    assert "pod/cache" in cluster.pods(NODE)
    request.empty(node(HOST, "--delete-emptydir-data"), "a change", Patience.of(60))
    assert cluster.pods(NODE) == ["pod/logs"]


def test_a_cordon_by_hand_is_never_lifted_even_where_cudafits_reason_is_left_on_the_node(cluster, node):
    cluster.kubectl("cordon", NODE)
    assert request.empty(node(), "a change", Patience.of(60))["findings"][0]["code"] == "left-drained"
    request.resume(node())
    assert cluster.cordoned() == {NODE: None}

    cluster.kubectl("uncordon", NODE)
    request.mark(node(), "a change")
    cluster.kubectl("uncordon", NODE)
    cluster.kubectl("cordon", NODE)
    assert request.resume(node())["drained_by"] == "others"
    assert cluster.cordoned() == CHANGING

    # Someone comes between cudafit's look and its change.
    cluster.kubectl("uncordon", NODE)
    late = node()
    late.standing()
    cluster.kubectl("cordon", NODE)
    assert "has been modified" in refusal(lambda: late.hold("cudafit: late"))


def test_a_node_is_found_by_what_its_kubelet_reports_and_never_by_its_name_alone(cluster, node):
    assert node(HOST._replace(hostname="renamed")).node == NODE
    assert node(HOST._replace(boot_id="rebooted")).node == NODE
    assert "None of the 2 nodes" in refusal(lambda: node(Identity(NODE, "another", "cluster")))
    cluster.add_node("new", "", "")
    assert "None of the 3 nodes" in refusal(lambda: node(Identity("new")))
    assert "not found" in refusal(lambda: request.resume(node(Identity(node="gone"))))


def test_a_node_whose_fields_the_server_does_not_track_is_still_resumed(cluster, node):
    cluster.create("Node", "bare")
    request.mark(node(Identity(node="bare")), "a change")
    assert "managedFields" not in cluster.kubectl("get", "node/bare", "--output=json", "--show-managed-fields")
    request.resume(node(Identity(node="bare")))
    assert cluster.cordoned() == {}


def test_an_eviction_has_a_limit_even_when_the_time_is_up(node):
    late = node()
    late.evict(0)
    assert "--timeout=30s" in late.host.changes[-1].after
