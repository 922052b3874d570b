"""Plans for Enterprise Linux and Debian 13."""

import pytest

from tests.planner.asking import codes, layers, plan, refusal

ENTERPRISE = [(name, major) for name in ("rhel", "rocky", "almalinux") for major in (8, 9, 10)]


@pytest.mark.parametrize(("name", "major"), ENTERPRISE)
def test_each_enterprise_linux_takes_its_driver_from_nvidias_repository_for_rhel(name, major):
    made = plan({}, gpu="g5.xlarge", os=f"{name}{major}")
    assert [made["platform"][key] for key in ("id", "manager", "repository")] == [
        f"{name}{major}",
        "dnf",
        f"rhel{major}",
    ]
    assert (made["driver"]["branch"], made["driver"]["source"]) == ("580", "nvidia")


@pytest.mark.parametrize(
    ("written", "platform"),
    [
        ("rocky9.6", "rocky9"),
        ("Rocky Linux 8.10", "rocky8"),
        ("RHEL 10.1", "rhel10"),
        ("alma9", "almalinux9"),
        ("debian13.1", "debian13"),
        ("ubuntu24.04", "ubuntu2404"),
    ],
)
def test_a_system_may_be_written_with_its_minor(written, platform):
    assert plan({}, gpu="t4", os=written)["platform"]["id"] == platform


def host(os_id, version, kernel):
    return {"os": {"id": os_id, "version": version}, "kernel": {"release": kernel}, "gpus": [{"pci_id": "10de:102d"}]}


def test_a_k80_needs_a_kernel_from_before_6_10_whatever_was_backported_to_it():
    assert plan(host("rocky", "9.6", "5.14.0-570.17.1.el9_6.x86_64"))["driver"]["branch"] == "470"
    assert "kernel-unsupported" in refusal(host("rocky", "10.1", "6.12.0-124.8.1.el10_1.x86_64"))["codes"]
    assert "kernel-unsupported" in refusal(host("rocky", "9.6", "6.12.1-1.el9.elrepo.x86_64"))["codes"]
    assert "kernel-unsupported" in refusal(host("debian", "13", "6.12.48+deb13-amd64"))["codes"]


@pytest.mark.parametrize("gpu", ["g5.xlarge", "p6-b200.48xlarge"])
def test_debian_13_gets_packages_and_an_nvcc_that_its_glibc_allows(gpu):
    made = plan({}, gpu=gpu, os="debian13")
    assert layers(made, "source") == ("nvidia", "nvidia", "nvidia")
    assert (made["driver"]["branch"], made["toolkit"]["version"][:3]) == ("620", "13.")
    assert any("has packages for Debian 13" in reason for reason in made["reasons"])


def test_a_v100_on_debian_13_has_the_runfile_or_debians_driver_and_no_working_nvcc():
    v100 = {"gpu": "p3.2xlarge", "os": "debian13"}
    drivers = [plan({}, **v100, driver_source=source)["driver"] for source in ("auto", "distribution")]
    assert [(it["branch"], it["source"]) for it in drivers] == [("580", "runfile"), ("550", "distribution")]
    assert "toolkit-compiler" in codes({}, **v100)
    assert "driver-dropped-gpu" in refusal({}, **v100, driver_source="nvidia")["codes"]
