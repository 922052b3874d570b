"""The texts that the probe meets, in each form that they are known to take."""

import pytest
from cudafit.probe import nvidia_smi
from cudafit.probe.compilers import gcc_version
from cudafit.probe.installed_packages import parse_dpkg_status
from cudafit.probe.kernel import parse_mokutil
from cudafit.probe.kernel_module import Module, driver_messages, parse_proc_version
from cudafit.probe.toolkits import stated_version


@pytest.mark.parametrize(
    ("line", "version", "flavor"),
    [
        ("x86_64 Kernel Module  535.104.05  Sat Aug 19 01:15:15 UTC 2023", "535.104.05", "proprietary"),
        ("x86_64 Kernel Module  410.72  Wed Oct 17 20:08:45 CDT 2018", "410.72", "proprietary"),
        ("Open Kernel Module for aarch64  570.86.15  Release Build  (me@10.0.0.1)  Thu Jan 23", "570.86.15", "open"),
    ],
)
@pytest.mark.parametrize("compiler", ["gcc version 12.3.0 (GCC)", "Selected multilib: .;@m64"])
def test_the_loaded_modules_banner(line, compiler, version, flavor):
    assert parse_proc_version(f"NVRM version: NVIDIA UNIX {line}\nGCC version:  {compiler}") == Module(version, flavor)


@pytest.mark.parametrize(
    ("text", "version"),
    [
        (
            "Linux version 6.8.0-40 (b@h) (x86_64-linux-gnu-gcc-12 (Ubuntu 12.3.0-1~22.04) 12.3.0, GNU ld (B) 2.38)",
            "12.3.0",
        ),
        ("Linux version 5.15.1-microsoft (x86_64-msft-linux-gcc (GCC) 11.2.0, GNU ld (GNU Binutils) 2.37)", "11.2.0"),
        ("Linux version 4.14.3 (m@ip) (gcc version 7.3.1 20180712 (Red Hat 7.3.1-17) (GCC)) #1 SMP", "7.3.1"),
        (
            "Linux version 5.10.2 (m@ip) (gcc10-gcc (GCC) 10.5.0 20230707 (Red Hat 10.5.0-1), GNU ld version 2.35)",
            "10.5.0",
        ),
        ('#define LINUX_COMPILER "gcc-12 (Debian 12.2.0-14+deb12u1) 12.2.0, GNU ld (GNU Binutils) 2.40"', "12.2.0"),
        ("cc (Debian 12.2.0-14) 12.2.0\nCopyright (C) 2022", "12.2.0"),
        ("g++-10 (Ubuntu 10.5.0-1ubuntu1~22.04) 10.5.0", "10.5.0"),
        ("Linux version 6.6.5 (b@h) (clang version 17.0.6, LLD 17.0.6) #1 SMP", None),
        ("", None),
    ],
)
def test_gcc_versions(text, version):
    assert gcc_version(text) == version


@pytest.mark.parametrize(
    ("text", "enforced"),
    [
        ("SecureBoot enabled\n", True),
        ("SecureBoot enabled\nSecureBoot validation is disabled in shim\n", False),
        ("SecureBoot disabled\nPlatform is in Setup Mode\n", False),
        ("This system doesn't support Secure Boot\n", False),
        ("EFI variables are not supported on this system\n", False),
        ("Failed to read SecureBoot\n", None),
    ],
)
def test_mokutil(text, enforced):
    assert parse_mokutil(text) is enforced


def test_version_files():
    both = '{"nvidia_driver": {"version": "530.30.02"}, "cuda": {"name": "CUDA SDK", "version": "12.1.1"}}'
    assert str(stated_version(both, "")) == "12.1.1"
    assert str(stated_version("", "CUDA Version 10.1.243\nCUDA Patch Version 10.1.243.1")) == "10.1.243"
    assert [stated_version(text, "") for text in ("", "[]", '{"cuda": {"version": 3}}', '{"cuda"')] == [None] * 4


def test_nvidia_smi_xml():
    def gpu(name, device, bus):
        pci = f"<pci><pci_device_id>{device}</pci_device_id><pci_bus_id>{bus}</pci_bus_id></pci>"
        return f'<gpu id="{bus}"><product_name>{name}</product_name><serial>1324</serial>{pci}</gpu>'

    versions = "<driver_version>550.54.15</driver_version><cuda_version>12.4</cuda_version>"
    cards = gpu("NVIDIA L4", "27B810DE", "00000000:3A:00.0") + gpu("N/A", "XXXXXXXX", "N/A")
    assert nvidia_smi.parse(f"<nvidia_smi_log>{versions}{cards}</nvidia_smi_log>") == {
        "version": "550.54.15",
        "cuda": "12.4",
        "gpus": [{"name": "NVIDIA L4", "pci_id": "10de:27b8", "bus": "0000:3a:00.0"}, {}],
    }


@pytest.mark.parametrize(
    "text",
    [
        "| NVIDIA-SMI 615.10.01   Driver Version: 615.71   CUDA Version: 13.4 |",
        "| NVIDIA-SMI 615.71   KMD Version: 615.71   CUDA UMD Version: 13.4 |",
        "Driver Version   : 615.71 [Deprecated; will be removed in CUDA 14.0]\nCUDA Version   : 13.4 [Deprecated]",
        "NVML version : 615.1\nDRIVER version : Deprecated\nKMD version : 615.71\nCUDA UMD version : 13.4",
        "<kmd_version>615.71</kmd_version><cuda_umd_version>13.4</cuda_umd_version>",
    ],
)
def test_nvidia_smi_labels(text):
    assert nvidia_smi.parse(text) == {"version": "615.71", "cuda": "13.4"}


@pytest.mark.parametrize(
    ("text", "status"),
    [
        ("Failed to initialize NVML: Driver/library version mismatch\nNVML library version: 535.183", 18),
        ("NVIDIA-SMI has failed because it couldn't communicate with the NVIDIA driver.", 9),
        ("Failed to initialize NVML: GPU access blocked by the operating system", 17),
    ],
)
def test_nvidia_smi_failures(text, status):
    assert nvidia_smi.parse(text) == {"nvml_status": status}


def test_kernel_messages_are_whole_sentences_and_identify_nobody():
    log = """\
[   12.1] NVRM: loading NVIDIA UNIX Open Kernel Module for x86_64  570.86.15  (root@lab-7)
[   12.2] NVRM: GPU at PCI:0000:00:1e: GPU-0a1b2c3d-0000-1111-2222-333344445555
[   12.2] NVRM: GPU Board Serial Number: 1324021002
[   12.3] NVRM: Xid (PCI:0000:00:1e): 79, pid=4711, name=secret-model, GPU has fallen off the bus.
[   12.4] nvme0: ready
[   13.0] NVRM: API mismatch: the client has the version 550.90.07, but
          NVRM: this kernel module has the version 535.183.01.  Please
          NVRM: make sure that all components have the same version.
[   14.0] NVRM: No NVIDIA GPU found.
[   15.0] NVRM: No NVIDIA GPU found.
"""
    assert driver_messages(log) == [
        "API mismatch: the client has the version 550.90.07, but this kernel module has the version 535.183.01. "
        "Please make sure that all components have the same version.",
        "No NVIDIA GPU found.",
    ]


def test_only_packages_whose_files_are_there_count():
    def stanza(name, status, more=""):
        return f"Package: {name}\nStatus: {status}\nVersion: 3:470.256.02-1\n{more}\n"

    status = (
        stanza("libnvidia-compute-470-server", "hold ok installed")
        + stanza("libnvidia-compute-450", "deinstall ok config-files")
        + stanza("nvidia-dkms-470-server", "install ok half-configured")
        + stanza("nvidia-driver-470", "install ok installed", "Description: Transitional package\n")
        + stanza("bash", "install ok installed", "Suggests: nvidia-smi\n")
    )
    found = [(package.name, package.upstream) for package in parse_dpkg_status(status)]
    assert found == [("libnvidia-compute-470-server", "470.256.02"), ("nvidia-dkms-470-server", "470.256.02")]
