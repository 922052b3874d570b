"""On a new host, the later layers get ready while the driver's module builds."""

from collections import Counter

import pytest

from testbed import hosts
from tests.scenarios.support import packages, status

pytestmark = pytest.mark.slow
PROOF = "/opt/cudafit/proof"
LATER = ("cuda-nvcc-12-9_", "libcudnn9-cuda-12_", "cupy_cuda12x-")


def fetched(host):
    """How often a file of each later layer has arrived."""
    names = [request.url.rsplit("/", 1)[1] for request in host.requests() if request.status == 200]
    return Counter(part for part in LATER for name in names if name.startswith(part))


def test_all_arrives_during_the_build_but_what_failed_then_is_repeated():
    with hosts.start("ubuntu2204") as host:
        host.module_build(seconds=2)
        host.fault("libcudnn9-cuda-12_", status=404, times=1)
        run = host.launch("site.yml")
        host.wait_for("pkill -STOP -x kbuild")
        host.wait_for(f"test -e {PROOF}/cudafit.json")
        assert set(fetched(host)) == {"cuda-nvcc-12-9_", "cupy_cuda12x-"}
        assert not [name for name in packages(host) if name.startswith("cuda-")]
        host.run("pkill -CONT -x kbuild")
        assert run.wait().status == 0, run.output
        assert status(host) == "verified"
        assert fetched(host) == dict.fromkeys(LATER, 1)
        assert host.run("ls -A /var/cache/cudafit").output == ""


def test_tags_limit_it_and_an_uninstall_waits_for_it():
    with hosts.start("ubuntu2204") as host:
        before = packages(host)
        host.module_build(error="no such function")
        run = host.launch("site.yml", "--tags", "driver,cudnn,verify", "--skip-tags", "cudnn")
        host.wait_for("pkill -STOP -f '[-]m pip install'")
        assert "module-not-built" in run.wait().output

        removal = host.launch("playbooks/uninstall.yml")
        host.wait_for("grep -qs 'began beside' /run/cudafit/jobs/*/progress")
        host.run("pkill -CONT -f '[-]m pip install'")
        assert removal.wait().status == 0, removal.output
        assert set(fetched(host)) == {"cupy_cuda12x-"}
        assert packages(host) == before
        assert host.run("ls -d /opt/cudafit /var/cache/cudafit 2>/dev/null; true").output == ""
