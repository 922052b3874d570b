"""What the doctor sees on Enterprise Linux and Debian 13."""

import pytest
from cudafit.model.snapshot import read_snapshot
from cudafit.planner.plan import make_plan
from cudafit.rules import driver

from .tree import T4

OLD_ENTRY = "deb https://developer.download.nvidia.com/compute/cuda/repos/debian12/x86_64/ /\n"


@pytest.mark.parametrize(
    ("module", "source"),
    [
        ("kmod-nvidia-open", "host"),
        ("kmod-nvidia-open-580.95.05-6.12.0-124.8.1", "host"),
        ("kmod-nvidia-open-dkms", "nvidia"),
    ],
)
def test_a_driver_with_a_prebuilt_module_is_kept_as_the_hosts_own(bare, module, source):
    bare.write("/etc/os-release", 'ID="almalinux"\nID_LIKE="rhel centos fedora"\nVERSION_ID="10.1"\n')
    rows = [f"{name}\t580.95.05-1.el10\tNVIDIA" for name in (module, "nvidia-driver-cuda")]
    bare.prints("/usr/bin/rpm", "\n".join([*rows, "nvidia-driver-selinux\t0.1-2.el10\tNVIDIA"]))
    bare.add_gpu(T4)
    bare.add_driver("580.95.05", "13.0", licence="Dual MIT/GPL")
    planned = make_plan(bare.snapshot(), {"toolkit": "none", "cudnn": "none"})["plan"]["driver"]
    assert (planned["version"], planned["action"], planned["source"]) == ("580.95.05", "keep", source)


@pytest.mark.parametrize(("version", "codes"), [("12", []), ("13", ["apt-source"])])
def test_debian_12s_entry_is_a_fault_only_on_13(bare, version, codes):
    bare.write("/etc/os-release", f'ID=debian\nVERSION_ID="{version}"\n')
    bare.write("/etc/apt/sources.list.d/cuda.list", OLD_ENTRY)
    assert [it.code for it in bare.findings() if "earlier Debian" in it.message] == codes


@pytest.mark.parametrize("system", [("rhel", "10.1"), ("debian", "13")])
def test_a_backported_kernel_is_at_least_as_new_as_its_number(system):
    host = {
        "os": dict(zip(("id", "version"), system, strict=True)),
        "kernel": {"release": "6.12.0-124"},
        "driver": {"version": "470.256.02"},
    }
    assert [it.code for it in driver.kernel(read_snapshot(host))] == ["kernel-unsupported"]
