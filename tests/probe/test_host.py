"""What the snapshot says about installs of each kind, and about hosts that resist being read."""

import lzma
import os

import pytest
from cudafit.base.findings import CudafitError

from .tree import HOME, K80, KERNEL, LIB, T4

NVIDIA = "cudatools <cudatools@nvidia.com>"


def part(mapping, *keys):
    return tuple(mapping.get(key) for key in keys)


def test_a_healthy_host(healthy):
    healthy.write("/sys/class/dmi/id/sys_vendor", "Amazon EC2\n")
    healthy.write("/sys/class/dmi/id/product_name", "g4dn.xlarge\n")
    healthy.compiler("10.5.0", "g++-10")
    healthy.write("/etc/cudafit/environment", "XLA_TARGET=cuda12\nOTHER=1\n")
    snapshot = healthy.snapshot(disk_paths=["/var/cache/not/yet"])
    assert part(snapshot["os"], "id", "version", "arch") == ("ubuntu", "22.04", "x86_64")
    assert part(snapshot, "wsl", "container", "ec2", "compiler") == (0, False, {"type": "g4dn.xlarge"}, "11.4.0")
    assert snapshot["host_compilers"] == {"g++": "11.4.0", "g++-10": "10.5.0"}
    assert snapshot["exported"] == {"XLA_TARGET": "cuda12"}
    kernel = {"release": KERNEL, "compiler": "11.4.0", "headers": True}
    assert snapshot["kernel"] == {**kernel, "installed": [kernel], "next": KERNEL, "secure_boot": False}
    (gpu,) = snapshot["gpus"]
    assert part(gpu, "pci_id", "name", "compute_capability") == ("10de:1eb8", "Simulated Tesla T4", "7.5")
    assert part(snapshot["driver"], "version", "loaded", "cuda") == ("535.183.01", "535.183.01", "12.2")
    assert part(snapshot["driver"], "flavor", "built_for", "errors") == ("proprietary", [KERNEL], None)
    (toolkit,) = snapshot["toolkits"]
    assert part(toolkit, "version", "path", "active", "nvcc") == ("12.2.2", "/usr/local/cuda-12.2", True, True)
    assert snapshot["disk"]["/var/cache/not/yet"]["total"] == snapshot["disk"]["/"]["total"] > 0
    assert snapshot["unreadable"] == []


def test_a_xen_instance_has_no_type(bare):
    assert bare.snapshot()["ec2"] is None
    bare.write("/sys/class/dmi/id/bios_version", "4.11.amazon\n")
    assert bare.snapshot()["ec2"] == {"type": None}


def test_equal_gpus_are_listed_once_each_and_an_undriven_one_too(healthy):
    healthy.add_gpu(T4)
    healthy.bind("nvidia")
    healthy.add_gpu(K80)
    found = [part(gpu, "pci_id", "bound_to", "compute_capability") for gpu in healthy.snapshot()["gpus"]]
    assert found == [("10de:1eb8", "nvidia", "7.5")] * 2 + [("10de:102d", None, None)]


def test_a_container_has_only_the_gpus_that_it_was_given(bare):
    bare.environment["container"] = "podman"
    bare.add_gpu(T4)
    bare.add_device("1eb8")
    bare.driver_libraries("550.54.15", "12.4", "/usr/lib64-nvidia")
    bare.load_module("550.54.15")
    bare.environment["LD_LIBRARY_PATH"] = "/usr/lib64-nvidia"
    snapshot = bare.snapshot()
    assert len(snapshot["gpus"]) == 1
    assert part(snapshot["driver"], "version", "source", "built_for") == ("550.54.15", "host", None)
    assert bare.findings() == []


def test_a_compat_library_that_the_container_runtime_mounted_beside_the_drivers(healthy):
    healthy.write("/.dockerenv")
    for folder in ("/usr/local/cuda-12.4/compat", LIB):
        healthy.driver_libraries("550.54.15", "12.4", folder)
    healthy.remove(f"{LIB}/libnvidia-ml.so.550*")
    healthy.link(f"{LIB}/libnvidia-ml.so.1", "libnvidia-ml.so.535.183.01")
    driver = healthy.snapshot()["driver"]
    assert (driver["version"], *part(driver["libcuda"], "kind", "version")) == ("535.183.01", "compat", "550.54.15")


def test_docker_desktop_mounts_the_windows_library_at_the_linux_path(bare):
    bare.as_wsl2()
    bare.write("/.dockerenv")
    bare.driver_libraries("560.94", "12.6", wsl=True)
    assert bare.findings() == []


def test_wsl2_with_a_custom_kernel_and_systemd(bare):
    bare.as_wsl2()
    bare.kernel = "6.6.36-mine"
    bare.write("/run/systemd/container", "wsl\n")
    assert part(bare.snapshot(), "wsl", "container") == (2, False)


def test_a_32_bit_libcuda_on_the_path_is_passed_over(healthy):
    healthy.write("/usr/lib32/libcuda.so.1", b"\x7fELF\x01\x01\x01")
    healthy.export("LD_LIBRARY_PATH=/usr/lib32")
    assert healthy.snapshot()["driver"]["libcuda"]["version"] == "535.183.01"


@pytest.mark.parametrize("name", ["nvidia-current", "nvidia-tesla-470"])
def test_debians_module_in_an_image_whose_kernel_is_not_the_running_one(bare, name):
    bare.write("/run/.containerenv")
    bare.kernel = "7.1.0-outer"
    bare.driver_libraries("470.256.02", "11.4")
    bare.build_module("470.256.02", file=f"updates/dkms/{name}.ko")
    bare.build_module("999.1", "6.1.0-9-amd64", file=f"updates/dkms/{name}-uvm.ko")
    bare.package("libcuda1", "470.256.02-3~deb12u1", "Debian NVIDIA Maintainers <pkg-nvidia@example.org>")
    snapshot = bare.snapshot()
    assert part(snapshot["driver"], "built_for", "source", "loaded") == ([KERNEL], "distribution", None)
    assert [kernel["release"] for kernel in snapshot["kernel"]["installed"]] == [KERNEL]
    assert (snapshot["kernel"]["headers"], snapshot["gpus"]) == (False, [])


def test_a_module_in_an_unusual_folder_is_found_through_depmod(bare):
    bare.driver_libraries("535.183.01", "12.2")
    bare.build_module("535.183.01", file="site/gpu/nvidia.ko")
    index = (
        "kernel/drivers/video/nvidiafb.ko:\nsite/gpu/nvidia-uvm.ko: site/gpu/nvidia.ko\nsite/gpu/nvidia.ko: drm.ko\n"
    )
    bare.write(f"/lib/modules/{KERNEL}/modules.dep", index)
    assert bare.snapshot()["driver"]["built_for"] == [KERNEL]


def test_a_compressed_module_is_read_by_modinfo_or_else_from_dkms(bare):
    bare.driver_libraries("580.95.05", "13.0")
    bare.write(f"/lib/modules/{KERNEL}/updates/dkms/nvidia.ko.xz", lzma.compress(b"module"))
    bare.write(f"/var/lib/dkms/nvidia-srv/570.211.01/{KERNEL}/x86_64/log")
    bare.link(f"/var/lib/dkms/nvidia-srv/kernel-{KERNEL}-x86_64", f"570.211.01/{KERNEL}/x86_64")
    assert bare.snapshot()["driver"]["built_for"] == []
    bare.prints("/sbin/modinfo", "srcversion:     1F2E\nversion:        580.95.05\nlicense:        Dual MIT/GPL")
    assert part(bare.snapshot()["driver"], "built_for", "flavor") == ([KERNEL], "open")


@pytest.mark.parametrize(
    ("packages", "source"),
    [
        ([("libnvidia-compute-535-server", "535.183.01-0ubuntu0.22.04.1")], "distribution"),
        ([("libnvidia-compute-535", "535.183.01-0ubuntu1", NVIDIA)], "nvidia"),
        ([("libnvidia-compute-535", "535.183.01-0ubuntu1"), ("cuda-drivers-535", "535.183.01-1")], "nvidia"),
        ([("libnvidia-compute-525", "525.147.05-0ubuntu1")], "runfile"),
    ],
)
def test_the_drivers_source(healthy, packages, source):
    healthy.write("/usr/bin/nvidia-uninstall")
    for package in packages:
        healthy.package(*package)
    assert healthy.snapshot()["driver"]["source"] == source


def test_packages_of_an_rpm_host(healthy):
    healthy.write("/etc/os-release", 'ID="amzn"\nID_LIKE="fedora"\nVERSION_ID="2023"\n')
    rows = ("nvidia-driver-cuda-libs\t535.183.01-1.amzn2023\t(none)", "libcudnn8\t8.9.7.29-1.cuda12.2\tNVIDIA")
    healthy.prints("/usr/bin/rpm", "\n".join(rows))
    healthy.add_cudnn("8.9.7.29", "12", "/usr/lib64")
    snapshot = healthy.snapshot()
    assert snapshot["driver"]["source"] == "nvidia"
    assert part(snapshot["cudnn"][0], "version", "cuda", "source") == ("8.9.7.29", "12", "nvidia")


@pytest.mark.parametrize(
    ("files", "expected"),
    [
        ({}, "6.8.0-1100-aws"),
        ({"/etc/default/grub": f'GRUB_DEFAULT="Advanced options>Ubuntu, with Linux {KERNEL}"'}, KERNEL),
        ({"/etc/default/grub": "GRUB_DEFAULT=saved", "/boot/grub2/grubenv": f"saved_entry=ec2f-{KERNEL}\n###"}, KERNEL),
        ({"/boot/grub/grub.cfg": "\tlinux\t/boot/vmlinuz-6.8.0-999-aws ro\n\tlinux /vmlinuz-x"}, "6.8.0-999-aws"),
    ],
)
def test_the_kernel_that_boots_next(bare, files, expected):
    bare.add_kernel("6.8.0-999-aws")
    bare.add_kernel("6.8.0-1100-aws")
    bare.write("/lib/modules/6.9.0-removed/modules.dep")
    bare.write("/lib/modules/6.9.1-only-headers/build/Makefile")
    for path, text in files.items():
        bare.write(path, text)
    kernel = bare.snapshot()["kernel"]
    assert kernel["next"] == expected
    assert {it["release"] for it in kernel["installed"]} == {KERNEL, "6.8.0-999-aws", "6.8.0-1100-aws"}


def test_the_release_of_a_toolkit_with_no_version_file(bare):
    bare.add_toolkit(stated=False)

    def toolkit():
        return part(bare.snapshot()["toolkits"][0], "version", "source")

    assert toolkit() == ("12.2", "host")
    bare.managed(toolkit={"version": "12.2.1", "source": "runfile", "complete": True})
    assert toolkit() == ("12.2.1", "runfile")
    bare.package("cuda-libraries-12-2", "12.2.2-1", NVIDIA)
    bare.package("cuda-cudart-12-2", "12.2.140-1", NVIDIA)
    assert toolkit() == ("12.2.2", "nvidia")


@pytest.mark.parametrize("stated", ["12.2.20230823", "12.2.11"])
def test_a_version_file_that_holds_no_release_number(bare, stated):
    root = bare.add_toolkit()
    bare.write(f"{root}/version.json", f'{{"cuda": {{"version": "{stated}"}}}}')
    assert bare.snapshot()["toolkits"][0]["version"] == "12.2"


def test_cuda_10_from_a_runfile_and_the_remains_of_a_removed_toolkit(bare):
    root = bare.add_toolkit("10.0.130", "10.0.130", stated=False)
    bare.write(f"{root}/version.txt", "CUDA Version 10.0.130\n")
    bare.write(f"{root}/bin/uninstall_cuda_10.0.pl")
    bare.write("/usr/local/cuda-9.2/doc/EULA.txt")
    (toolkit,) = bare.snapshot()["toolkits"]
    assert part(toolkit, "version", "source", "on_loader_path") == ("10.0.130", "runfile", True)


def test_the_distributions_toolkit_hides_one_that_is_not_on_the_path(healthy):
    healthy.prints("/usr/bin/nvcc", "Cuda compilation tools, release 11.5, V11.5.119")
    healthy.write("/usr/lib/nvidia-cuda-toolkit/bin/crt/link.stub")
    healthy.package("nvidia-cuda-toolkit", "11.5.1-1ubuntu1")
    snapshot = healthy.snapshot()
    assert part(snapshot["toolkits"][0], "path", "version", "source") == ("/usr", "11.5.1", "distribution")
    assert snapshot["toolkit_override"] == {"path": "/usr", "variable": "PATH", "file": None}


def test_an_override_in_a_file_that_a_start_up_file_includes(healthy):
    healthy.add_toolkit("12.1.1", "12.1.105", active=False)
    healthy.write(f"{HOME}/.bashrc", "if false; then source ~/.cuda; fi\nexport CUDA_HOME=/usr/local/cuda-12.$((2-1))")
    healthy.write(f"{HOME}/.cuda", "export CUDA_HOME=/usr/local/cuda-12.1\n")
    assert healthy.snapshot()["toolkit_override"]["file"] == f"{HOME}/.cuda"


@pytest.mark.parametrize(("version", "cuda"), [("7.6.5.32", "10.0"), ("8.9.7.29", "11.8"), ("9.10.2.21", "12.9")])
def test_cudnn_that_was_copied_into_the_toolkit(healthy, version, cuda):
    healthy.add_cudnn(version, cuda, "/usr/local/cuda/lib64")
    (cudnn,) = healthy.snapshot()["cudnn"]
    assert part(cudnn, "version", "cuda", "source") == (version.rpartition(".")[0], cuda.partition(".")[0], "host")


def test_cudnn_from_an_archive_before_and_after_it_is_activated(healthy):
    folder = "/opt/cudafit/cudnn/8.7.0.84-cuda11/lib"
    healthy.add_cudnn("8.7.0.84", "11", folder)
    healthy.managed(cudnn={"version": "8.7.0.84", "cuda": "11", "source": "archive", "complete": True})
    keys = ("version", "cuda", "source", "on_loader_path")
    assert [part(cudnn, *keys) for cudnn in healthy.snapshot()["cudnn"]] == [("8.7.0.84", "11", "archive", False)]
    healthy.write("/etc/ld.so.conf.d/00-cudafit-cudnn.conf", folder)
    assert [part(cudnn, *keys) for cudnn in healthy.snapshot()["cudnn"]] == [("8.7.0.84", "11", "archive", True)]


def test_nccl_and_nvshmem_from_packages(bare):
    bare.write(f"{LIB}/libnccl.so.2.27.7")
    bare.link(f"{LIB}/libnccl.so.2", "libnccl.so.2.27.7")
    bare.package("libnccl2", "2.27.7-1+cuda12.9", NVIDIA)
    bare.package("libnvshmem3-cuda-13", "3.3.24-1", NVIDIA)
    assert bare.snapshot()["libraries"] == [
        {"name": "nccl", "version": "2.27.7", "cuda": "12"},
        {"name": "nvshmem", "version": "3.3.24", "cuda": "13"},
    ]


def test_python_environments_of_any_age(bare):
    old = "/usr/lib64/python2.7/site-packages"
    bare.write(f"{old}/cupy_cuda100-5.4.0-py2.7.egg-info", "Name: cupy-cuda100\nVersion: 5.4.0\n")
    bare.write(f"{old}/chainer.egg-info/PKG-INFO", "Version: 5.4.0\n")
    bare.write(f"{old}/tensorflow_gpu-1.13.1-py2.7-linux-x86_64.egg/x")
    conda = f"{HOME}/miniconda3/envs/vision"
    bare.pip(f"{conda}/lib/python3.10/site-packages", "torch-1.13.1", "private_project-1.0")
    bare.link(f"{conda}/lib/python3.1", "python3.10")
    bare.write(f"{conda}/lib/python3.10/site-packages/torch/version.py", "debug = False\ncuda = '11.7'\n")
    bare.write(f"{conda}/conda-meta/cudatoolkit-11.7.1-h4bc3d14_13.json")
    bare.pip(f"{HOME}/.pyenv/versions/3.12.1/lib/python3.12/site-packages", "requests-2.32.0")
    bare.pip("/opt/cudafit/lib/python3.11/site-packages", "cupy_cuda12x-13.6.0")
    assert [part(each, "path", "python", "packages") for each in bare.snapshot()["python_environments"]] == [
        (conda, "3.10", {"torch": "1.13.1+cu117", "cudatoolkit": "11.7.1"}),
        ("/usr", "2.7", {"chainer": "5.4.0", "cupy-cuda100": "5.4.0", "tensorflow-gpu": "1.13.1"}),
    ]


@pytest.mark.parametrize("path", ["/srv/nothing", "venv", "", "/etc", "/a\0b"])
def test_a_path_that_is_no_python_environment_is_refused(bare, path):
    with pytest.raises(CudafitError, match="not a Python environment"):
        bare.snapshot(python_paths=[path])


@pytest.mark.parametrize("state", ["{", "[]", '{"format": 2, "layers": {}}', '{"format": 1, "layers": {"driver": 1}}'])
def test_a_state_file_that_cannot_be_used(bare, state):
    bare.write("/var/lib/cudafit/state.json", state)
    assert part(bare.snapshot(), "managed", "unreadable") == ({}, ["/var/lib/cudafit/state.json"])


@pytest.mark.parametrize(("fault", "error"), [("hang", "timeout"), ("crash", "crashed")])
def test_a_driver_that_hangs_or_crashes_keeps_its_earlier_answers(healthy, fault, error):
    healthy.write("/etc/simulated/faults", f"cuInit {fault}\n")
    snapshot = healthy.snapshot(timeout=3 if fault == "hang" else 30)
    assert part(snapshot["driver"], "errors", "version", "cuda") == ({error: True}, "535.183.01", "12.2")
    assert snapshot["gpus"][0]["name"] == "Simulated Tesla T4"


def test_a_hanging_nvidia_smi_is_ended(healthy):
    healthy.remove(f"{LIB}/libnvidia-ml*")
    healthy.script("/usr/bin/nvidia-smi", 'trap "" TERM; echo $$ >"$ROOT/pid"; exec sleep 600')
    snapshot = healthy.snapshot(timeout=2)
    assert part(snapshot["driver"], "errors", "version") == ({"timeout": True}, "535.183.01")
    with pytest.raises(ProcessLookupError):
        os.kill(int(healthy.text("/pid")), 0)


def test_nvidia_smi_answers_for_an_nvml_that_cannot_be_loaded(bare):
    bare.as_wsl2()
    bare.add_windows_driver()
    bare.write("/usr/lib/wsl/lib/libnvidia-ml.so.1", "damaged")
    bare.prints("/usr/lib/wsl/lib/nvidia-smi", "<driver_version>560.94</driver_version>")
    assert bare.snapshot()["driver"]["version"] == "560.94"


def test_a_start_up_file_that_talks_reads_input_and_leaves_a_daemon(healthy):
    healthy.write(f"{HOME}/.bashrc", 'printf "PATH=/x"; read answer; sleep 600 & echo $! >"$ROOT/pid"\n')
    healthy.export("XLA_TARGET=cuda118")
    try:
        assert part(healthy.snapshot(), "exported", "unreadable") == ({"XLA_TARGET": "cuda118"}, [])
    finally:
        os.kill(int(healthy.text("/pid")), 9)


def test_a_pipe_in_place_of_a_file_is_not_opened(healthy):
    healthy.remove("/usr/local/cuda-12.2/version.json")
    os.mkfifo(healthy.path("/usr/local/cuda-12.2/version.json"))
    assert healthy.snapshot()["toolkits"][0]["version"] == "12.2"
