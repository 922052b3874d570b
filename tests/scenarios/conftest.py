import pytest

from testbed import hosts
from tests.scenarios.patching import BEFORE
from tests.scenarios.support import OLD, verified


def _disk_with(pins):
    with hosts.start("ubuntu2204", instance="g4dn.xlarge") as host:
        verified(host, **pins)
        disk = host.save()
    yield disk
    disk.remove()


@pytest.fixture(scope="session")
def old_disk():
    yield from _disk_with(OLD)


@pytest.fixture
def old_host(old_disk):
    """Ubuntu 22.04 on a G4dn, with driver 535, CUDA 12.2.0 and cuDNN 8 from cudafit."""
    with hosts.start(old_disk) as host:
        yield host


@pytest.fixture(scope="session")
def unpatched_disk():
    yield from _disk_with({**OLD, "nvidia_driver_version": BEFORE})


@pytest.fixture
def unpatched(unpatched_disk):
    """Ubuntu 22.04 on a G4dn, proved with a release of branch 535 that is not the repository's last."""
    with hosts.start(unpatched_disk) as host:
        yield host
