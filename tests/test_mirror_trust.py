"""The testbed's files cannot have the vendors' digests or signatures, so by default cudafit must refuse them."""

import pytest

from testbed import hosts

pytestmark = pytest.mark.slow


def test_a_repository_signed_with_another_key_is_refused():
    with hosts.start("ubuntu2204") as host:
        before = host.run("dpkg-query -W; find /etc/apt -type f | sort").output
        result = host.playbook("site.yml", cudafit_signing_keys={})
        assert result.status != 0
        assert "signing-key" in result.output
        assert "EB693B3035CD5710E231E123A4B469963BF863CC" in result.output
        assert host.run("dpkg-query -W; find /etc/apt -type f | sort").output == before


def test_a_python_and_a_runfile_with_other_digests_are_refused():
    with hosts.start("amzn2", instance="p2.xlarge") as host:
        result = host.playbook("site.yml", cudafit_checksums={})
        assert result.status != 0
        assert "3b437f08720d3ddd9c1904532476ec9fb373e800d1598c72c907dd6d5f29b79b" in result.output
        assert host.run("find /opt -name 'python3*'").output == ""

        pythons = {name: digest for name, digest in host.variables["cudafit_checksums"].items() if "cpython" in name}
        result = host.playbook("site.yml", cudafit_checksums=pythons)
        assert result.status != 0
        assert "d6451862deb695bb0447f3b7cd6268f73e81168c10e2c10597ff3fa01349b1de" in result.output
        assert host.run("find /usr/src /usr/bin /var/cache -iname '*nvidia*' -type f").output == ""
