"""Uninstalling leaves the host as it was."""

import pytest

from testbed import hosts
from tests.scenarios.support import (
    OLD,
    UNINSTALL,
    changed,
    differences,
    fails,
    marks,
    packages,
    passes,
    stack,
    undone_by_uninstall,
    verified,
)


# test_networks.py does the same on the platforms that have a driver.
@pytest.mark.slow
def test_packages_and_files_are_as_before():
    with hosts.start("wsl2") as host, undone_by_uninstall(host):
        verified(host)


class TestByLayer:
    pytestmark = marks("old")

    def test_one_layer_goes_and_what_the_user_needs_stays(self, old_host):
        host, (driver, nvcc, _) = old_host, stack(old_host)
        before = packages(host)
        assert changed(passes(host, "--check", playbook=UNINSTALL)) == 1
        passes(host, playbook=UNINSTALL, cudafit_uninstall_layers=["cudnn"])
        assert differences(before, packages(host)) == {"libcudnn8", "libcudnn8-dev"}
        assert stack(host)[:2] == (driver, nvcc)

        def install(name, depends):
            control = f"Package: {name}\nVersion: 1\nArchitecture: all\nMaintainer: me\nDescription: mine\n"
            host.write(f"/tmp/{name}/DEBIAN/control", f"{control}Depends: {depends}\n")
            host.run(f"dpkg-deb --build /tmp/{name} && dpkg -i /tmp/{name}.deb")

        install("my-solver", "libcublas-12-2")
        install("my-module", "dkms")
        assert "my-solver" in fails(host, "unsafe-transaction", playbook=UNINSTALL, **OLD)
        assert stack(host)[:2] == (driver, nvcc)
        host.run("dpkg --remove my-solver")
        assert "other packages need them" in passes(host, playbook=UNINSTALL)
        left = packages(host)
        assert {"my-module", "dkms"} <= set(left)
        assert not [name for name in left if "nvidia" in name or name.startswith("cuda")]
