"""site.yml on a booted machine with Secure Boot, real systemd and NVIDIA's real binaries.

An installation takes minutes under emulation, so one machine goes through the classes in order.
"""

import json
import re
from typing import NamedTuple

import pytest

from testbed.vm import machine
from tests.scenarios.support import differences, files, packages

pytestmark = pytest.mark.vm
DRIVER = {"nvidia_driver_version": "535", "nvidia_driver_source": "distribution"}
UNIT = "cudafit-persistence.service"
WATCHED = ("/boot", "/etc", "/opt", "/usr/local", "/var/lib/cudafit", "/var/lib/dkms", "/lib/modules/*/updates")
# The bits of /proc/sys/kernel/tainted.
PROPRIETARY_MODULE, UNSIGNED_MODULE = 1 << 0, 1 << 13
ASK_LIBRARIES = """
import ctypes
driver, runtime = ctypes.c_int(), ctypes.c_int()
ctypes.CDLL("libcuda.so.1").cuDriverGetVersion(ctypes.byref(driver))
ctypes.CDLL("libcudart.so.12").cudaRuntimeGetVersion(ctypes.byref(runtime))
print(driver.value, runtime.value, ctypes.CDLL("libcudnn.so.9").cudnnGetVersion())
"""


class Ending(NamedTuple):
    """How a failed run ended."""

    status: str
    error: dict
    rebooted: bool


def run_site(host, **variables):
    """With no GPU, every run fails in the end."""
    report = host.reports / "report.json"
    report.unlink(missing_ok=True)
    boot_id = "cat /proc/sys/kernel/random/boot_id"
    before = host.run(boot_id).output
    result = host.playbook("site.yml", **DRIVER, **variables)
    print(result.output)
    assert result.status != 0 and "Traceback" not in result.output
    (row,) = json.loads(report.read_text())["hosts"]
    (error,) = (finding for finding in row["findings"] if finding["severity"] == "error")
    return Ending(row["status"], error, host.run(boot_id).output != before)


@pytest.fixture(scope="module")
def host(tmp_path_factory):
    with machine.boot(tmp_path_factory.mktemp("machine")) as booted:
        yield booted


@pytest.fixture(scope="module")
def installation(host):
    return run_site(host, nvidia_driver_signing_key=machine.ENROLLED_KEY)


@pytest.fixture(scope="module")
def run_with_reboot(host, installation):
    return run_site(host, nvidia_driver_signing_key=machine.ENROLLED_KEY, cudafit_allow_reboot=True)


class TestFreshMachine:
    def test_the_kernel_rejects_the_unsigned_module(self, host):
        assert host.run("mokutil --sb-state").output == "SecureBoot enabled\n"
        assert (
            "Key was rejected by service" in host.run("insmod /usr/lib/compiled-nvidia/nvidia.ko", check=False).output
        )

    def test_the_vendors_names_lead_to_the_mirror(self, host):
        answers = host.run("getent hosts mirror.test developer.download.nvidia.com github.com").output.splitlines()
        assert len(answers) == 3 and len({answer.split()[0] for answer in answers}) == 1

    @pytest.mark.parametrize(
        ("key", "cause"),
        [({}, "Secure Boot is on"), (machine.UNKNOWN_KEY, f"does not trust {machine.UNKNOWN_KEY['certificate']}")],
        ids=["no key", "a key that is not enrolled"],
    )
    def test_a_run_without_a_trusted_key_is_refused_before_any_change(self, host, key, cause):
        old_packages, old_files = packages(host), files(host, *WATCHED)
        ending = run_site(host, nvidia_driver_signing_key=key, cudafit_allow_reboot=True)
        assert ending.error["code"] == "secure-boot"
        assert cause in ending.error["message"]
        assert not ending.rebooted
        assert packages(host) == old_packages
        assert differences(old_files, files(host, *WATCHED)) == set()

    def test_without_mokutil_the_firmwares_own_lists_decide(self, host):
        host.run("mv /usr/bin/mokutil /root/mokutil")
        try:
            ending = run_site(host, nvidia_driver_signing_key=machine.UNKNOWN_KEY)
            trusted = {"nvidia_driver_signing_key": machine.ENROLLED_KEY, **DRIVER}
            preview = host.playbook("site.yml", "--check", "--tags", "driver", **trusted)
        finally:
            host.run("mv /root/mokutil /usr/bin/mokutil")
        assert "does not trust" in ending.error["message"]
        assert preview.status == 0, preview.output


@pytest.mark.usefixtures("installation")
class TestInstalledMachine:
    def test_the_run_asks_for_a_reboot_because_nouveau_stays(self, host, installation):
        assert (installation.status, installation.error["code"]) == ("reboot-required", "reboot-required")
        assert "nouveau" in installation.error["message"]
        assert not installation.rebooted
        assert "Module nouveau is in use" in host.run("modprobe -r nouveau", check=False).output

    def test_the_real_driver_toolkit_and_cudnn_answer(self, host):
        assert "V12.2.140" in host.run("nvcc --version").output
        assert host.run(f"python3 -c '{ASK_LIBRARIES}'").output == "12020 12020 90100\n"

    def test_dkms_signed_each_module_with_the_given_key(self, host):
        assert re.fullmatch(r"nvidia-current/535\S+, .*: installed\n", host.run("dkms status").output)
        signers = host.run("modinfo -F signer /lib/modules/$(uname -r)/updates/dkms/nvidia*.ko").output.splitlines()
        assert signers == ["cudafit testbed enrolled key"] * 5


@pytest.mark.usefixtures("run_with_reboot")
class TestRebootedMachine:
    def test_the_run_reboots_the_machine_and_nouveau_stays_out(self, host, run_with_reboot):
        assert run_with_reboot.rebooted
        assert "nouveau" not in host.run("lsmod").output

    def test_the_kernel_accepts_the_signature_and_the_driver_finds_no_gpu(self, host):
        log = host.run("dmesg").output
        assert "Kernel is locked down from EFI Secure Boot" in log
        assert "NVRM: No NVIDIA GPU found" in log
        assert not re.search(r"module verification failed|Loading of .* is rejected", log)
        tainted = int(host.run("cat /proc/sys/kernel/tainted").output)
        assert tainted & (PROPRIETARY_MODULE | UNSIGNED_MODULE) == PROPRIETARY_MODULE

    def test_the_same_run_goes_on_and_says_just_that(self, run_with_reboot):
        error = run_with_reboot.error
        assert (run_with_reboot.status, error["code"]) == ("failed", "no-gpu")
        assert re.search(r"accepted .*signature.* found no GPU", error["message"])
        assert "reboot" not in error["message"] + error["fix"]

    def test_systemd_started_the_unit_at_boot(self, host):
        assert host.run(f"systemd-analyze verify {UNIT}").output == ""
        assert host.run(f"systemctl is-enabled {UNIT}").output == "enabled\n"
        # Before the first login, so it was the boot that started it, and not the run.
        boot = host.run("journalctl --boot --output cat").output.partition("Accepted publickey")[0]
        assert f"Starting {UNIT}" in boot
        # With no GPU, this is as far as the unit's command can get.
        said = host.run(f"journalctl --boot --output cat --unit {UNIT}").output
        assert "couldn't communicate with the NVIDIA driver" in said

    def test_the_doctor_does_not_blame_secure_boot(self, host):
        result = host.playbook("playbooks/doctor.yml", "--become")
        assert result.status != 0
        assert re.search(r"\[error\] [a-z-]+: .*No NVIDIA GPU found", result.output)
        assert "] secure-boot: " not in result.output and "Secure Boot is on" not in result.output
