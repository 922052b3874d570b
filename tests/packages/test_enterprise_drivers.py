"""The driver's packages in NVIDIA's indexes for Enterprise Linux and Debian 13."""

import pytest
from cudafit.base.findings import CudafitError
from cudafit.base.version import Version
from cudafit.model.plan import PlannedDriver
from cudafit.packages import index, requests
from cudafit.packages.index import Need, Package
from cudafit.packages.transaction import Outcome, Request, inspect, refuse_new_kernels

NVML = {"550.163.01": "nvidia-driver-NVML", "580.95.05": "libnvidia-ml", "620.70.06": "nvidia-driver-common"}


def package(name, version, *needs):
    return Package(name, version, tuple((Need(need),) for need in needs))


def rpms(version):
    packaged = f"3:{version}-1.el9"
    return [
        package("kmod-nvidia-open-dkms", packaged, "dkms", "nvidia-kmod-common"),
        package(f"kmod-nvidia-{version}-5.14.0-570.12.1", packaged, "nvidia-kmod-common"),
        package("nvidia-kmod-common", packaged, "nvidia-kmod", "nvidia-driver-selinux"),
        package("nvidia-driver-cuda", packaged),
        package(NVML[version], packaged),
    ]


RHEL = index.build([package("nvidia-driver-selinux", "0.1-2.el9"), *(it for release in NVML for it in rpms(release))])


def request(version, offered=RHEL, installed=None, flavor="open"):
    wanted = PlannedDriver(Version(version), "nvidia", "install", None, flavor=flavor)
    return requests.driver(wanted, offered, installed or {})


@pytest.mark.parametrize("version", NVML)
def test_each_branch_gets_its_nvml_and_neither_a_prebuilt_module_nor_a_pin_on_the_policy(version):
    common = {"kmod-nvidia-open-dkms", "nvidia-kmod-common", "nvidia-driver-cuda"}
    assert set(request(version).exact) == {*common, NVML[version]}
    assert not request(version).also_pin("nvidia-driver-selinux", "0.1-2.el9")


def test_the_old_nvml_goes_first_where_its_package_has_another_name():
    swap = request("550.163.01", installed=request("580.95.05").exact)
    assert (swap.remove, swap.moves_files) == (("libnvidia-ml",), True)
    assert not request("580.95.05", installed={"libnvidia-ml": "3:570.211.01-1.el9"}).moves_files
    inspect(swap, Outcome({}, {"nvidia-driver-selinux": "0.1-2.el9"}))


def test_dkms_takes_the_place_of_a_prebuilt_module_of_the_same_release():
    prebuilt = rpms("580.95.05")[1]
    assert request("580.95.05", installed={prebuilt.name: prebuilt.version}).remove == (prebuilt.name,)


def test_nvidias_open_module_for_debian_has_its_own_word_order():
    offered = index.build(
        [
            package("nvidia-kernel-open-dkms", "620.70.06-1", "dkms"),
            package("nvidia-kernel-dkms", "620.70.06-1", "nvidia-kernel-open-dkms"),
            package("nvidia-driver-cuda", "620.70.06-1", "libcuda1"),
            package("libcuda1", "620.70.06-1"),
        ]
    )
    swap = request("620.70.06", offered, {"nvidia-open-kernel-dkms": "550.163.01-2"})
    assert set(swap.exact) == {"nvidia-kernel-open-dkms", "nvidia-driver-cuda", "libcuda1"}
    assert swap.remove == ("nvidia-open-kernel-dkms",)
    with pytest.raises(CudafitError, match="does not offer the proprietary driver"):
        request("620.70.06", offered, flavor="proprietary")


def test_debians_headers_may_not_bring_a_kernel():
    image, headers = "linux-image-6.12.57+deb13-cloud-amd64", Request(any_version=("linux-headers-cloud-amd64",))
    outcome = Outcome({image: "6.12.57-2"}, {})
    with pytest.raises(CudafitError, match="would add a kernel"):
        refuse_new_kernels(headers, outcome, {})
    refuse_new_kernels(headers, outcome, {image: "6.12.57-1"})
    refuse_new_kernels(Request({"linux-modules-nvidia-580-server-aws": "1"}), outcome, {})
