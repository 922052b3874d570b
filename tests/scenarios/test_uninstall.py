"""Uninstalling leaves the host as it was."""

import pytest

from testbed import hosts
from tests.scenarios.support import (
    OLD,
    changed,
    differences,
    fails,
    files,
    marks,
    packages,
    passes,
    stack,
    verified,
)

UNINSTALL = "playbooks/uninstall.yml"
WATCHED = ("/etc", "/opt", "/usr/local", "/usr/src", "/var/lib/cudafit", "/var/cache/cudafit")
# The list in docs/changing.md.
MAY_DIFFER = {"/etc/ld.so.cache"}


@pytest.mark.slow
@pytest.mark.parametrize("platform", ["ubuntu2004", "amzn2", "amzn2023", "wsl2"])
def test_packages_and_files_are_as_before(platform):
    with hosts.start(platform) as host:
        host.write("/opt/cudafit/notes.txt", "the user's own\n")
        before = packages(host), files(host, *WATCHED)
        verified(host)
        asked = len(host.requests())
        passes(host, playbook=UNINSTALL)
        assert packages(host) == before[0]
        after = files(host, *WATCHED)
        folders = {name for name in after if after[name].startswith("d") and "cuda" not in name}
        left_by_rpm = folders - set(before[1]) if platform.startswith("amzn") else set()
        assert differences(before[1], after) - left_by_rpm <= MAY_DIFFER
        assert len(host.requests()) == asked
        assert host.run("test -e /sys/module/nvidia", check=False).status != 0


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
