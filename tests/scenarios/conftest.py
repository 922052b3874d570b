import pytest

from testbed import hosts
from tests.scenarios.support import OLD, verified


@pytest.fixture(scope="session")
def old_disk():
    with hosts.start("ubuntu2204", instance="g4dn.xlarge") as host:
        verified(host, **OLD)
        disk = host.save()
    yield disk
    disk.remove()


@pytest.fixture
def old_host(old_disk):
    """Ubuntu 22.04 on a G4dn, with driver 535, CUDA 12.2.0 and cuDNN 8 from cudafit."""
    with hosts.start(old_disk) as host:
        yield host
