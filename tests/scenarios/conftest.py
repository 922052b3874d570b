import pytest

from testbed import hosts
from tests.scenarios.patching import BEFORE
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


@pytest.fixture(scope="session")
def unpatched_disk():
    with hosts.start("ubuntu2204", instance="g4dn.xlarge") as host:
        verified(host, nvidia_driver_version=BEFORE, cuda_toolkit_version="12.2.0", cudnn_version="8.9")
        disk = host.save()
    yield disk
    disk.remove()


@pytest.fixture
def unpatched(unpatched_disk):
    """Ubuntu 22.04 on a G4dn, proved with a release of branch 535 that is not the repository's last."""
    with hosts.start(unpatched_disk) as host:
        yield host
