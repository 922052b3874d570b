"""Debian 13, as a cloud image whose kernel is behind the archive's."""

import pytest

from testbed import hosts
from testbed.mirror import nvidia
from tests.scenarios.support import NO_PROOF, changed, packages, passes, stack, status, undone_by_uninstall, verified

pytestmark = pytest.mark.sweep


def images(host):
    return [name for name in packages(host) if name.startswith("linux-image-6")]


def test_a_host_that_was_upgraded_from_debian_12():
    with hosts.start("debian13") as host:
        url = f"https://{nvidia.address('debian12')}"
        host.run(f"cd /tmp && curl -fsSO {url}/cuda-keyring_1.1-1_all.deb && dpkg -i cuda-keyring_1.1-1_all.deb")
        assert host.run("apt-get update", check=False).status != 0
        assert "is for an earlier Debian" in " ".join(host.playbook("playbooks/doctor.yml").output.split())
        kernels = images(host)
        with undone_by_uninstall(host):
            output = " ".join(verified(host).split())
            assert stack(host) == ("620.70.06", "13.3.73", "9.29.0")
            assert "nvidia-kernel-open-dkms" in packages(host)
            assert "linux-headers-cloud-amd64 is left out" in output
            assert "W: " not in host.run("apt-get update").output

            assert changed(verified(host)) == 0

            verified(host, nvidia_driver_version="595", nvidia_driver_flavor="proprietary", cuda_toolkit_version="13.0")
            assert stack(host)[:2] == ("595.71.05", "13.0.88")
            assert [name for name in packages(host) if name.endswith("-dkms")] == ["nvidia-kernel-dkms"]
            assert images(host) == kernels


def test_a_v100_gets_the_runfile_or_debians_own_driver():
    with hosts.start("debian13", instance="p3.2xlarge", kernel="6.12.57") as host, undone_by_uninstall(host):
        assert "glibc 2.41" in " ".join(passes(host).split())
        assert (status(host), stack(host)[0]) == ("limited", "580.173.02")
        assert "linux-headers-cloud-amd64" in packages(host)

        passes(host, *NO_PROOF, nvidia_driver_source="distribution", cuda_toolkit_version="12.4")
        assert (stack(host)[0], packages(host)["nvidia-kernel-dkms"]) == ("550.163.01", "550.163.01-2")
