"""The probe on NVIDIA's real libraries, which answer some questions with no GPU."""

import platform
import shutil

import pytest

from testbed import fetch

from ..probe.tree import LIB, Tree
from . import downloads

pytestmark = [
    pytest.mark.slow,
    pytest.mark.skipif(platform.machine() != "x86_64", reason="the binaries are x86_64"),
]


@pytest.fixture
def host(tmp_path):
    yield Tree(tmp_path)
    shutil.rmtree(tmp_path)


def add_debian_driver(host, folder, *packages):
    for package in packages:
        shutil.copytree(fetch.deb(package) / "usr/lib", host.root / "usr/lib", symlinks=True, dirs_exist_ok=True)
    for soname in ("libcuda.so.1", "libnvidia-ml.so.1"):
        alternative = f"/etc/alternatives/nvidia--{soname}-x86_64-linux-gnu"
        host.link(alternative, f"{LIB}/nvidia/{folder}/{soname}")
        host.link(f"{LIB}/{soname}", alternative)


@pytest.mark.parametrize(
    ("folder", "packages", "branch", "cuda"),
    [
        ("current", ("libcuda1", "libnvidia-ml1"), "535", "12.2"),
        ("tesla-470", ("libnvidia-tesla-470-cuda1", "libnvidia-tesla-470-ml1"), "470", "11.4"),
    ],
)
def test_debians_drivers_behind_their_alternatives(host, folder, packages, branch, cuda):
    add_debian_driver(host, folder, *packages)
    driver = host.snapshot()["driver"]
    assert (driver["version"].partition(".")[0], driver["cuda"]) == (branch, cuda)
    assert (driver["libcuda"]["kind"], driver["libcuda"]["version"]) == ("driver", driver["version"])


def test_the_link_stub_is_known_by_its_answer(host):
    add_debian_driver(host, "current", "libcuda1", "libnvidia-ml1")
    stub = fetch.conda("cuda-driver-dev_linux-64=12.2") / "targets/x86_64-linux/lib/stubs/libcuda.so"
    host.write("/opt/lib/libcuda.so.1", stub.read_bytes())
    host.export("LD_LIBRARY_PATH=/opt/lib")
    driver = host.snapshot()["driver"]
    assert (driver["libcuda"], driver["cuda"]) == ({"path": "/opt/lib/libcuda.so.1", "kind": "stub"}, "12.2")


def cudnn_read_from_a_wheel(host, package, version, *libraries):
    def download(folder):
        wheel = downloads.wheel(package, version)
        for name in ("include/cudnn_version.h", *(f"lib/{library}" for library in libraries)):
            (folder / name).parent.mkdir(exist_ok=True)
            (folder / name).write_bytes(b"".join(wheel.chunks(f"nvidia/cudnn/{name}")))

    shutil.copytree(fetch.cached("cudnn", (package, version, libraries), download), host.path("/opt/cudnn"))
    host.export("LD_LIBRARY_PATH=/opt/cudnn/lib")
    return [(cudnn["version"], cudnn.get("cuda")) for cudnn in host.snapshot()["cudnn"]]


def test_cudnn_8_that_ends_the_process_for_want_of_cublas(host):
    libraries = ("libcudnn.so.8", "libcudnn_ops_infer.so.8")
    assert cudnn_read_from_a_wheel(host, "nvidia-cudnn-cu11", "8.7.0.84", *libraries) == [("8.7.0", "11")]


@pytest.mark.parametrize("cuda", ["11", "12"])
def test_cudnn_9(host, cuda):
    libraries = ("libcudnn.so.9", "libcudnn_graph.so.9")
    assert cudnn_read_from_a_wheel(host, f"nvidia-cudnn-cu{cuda}", "9.1.0.70", *libraries) == [("9.1.0", cuda)]
