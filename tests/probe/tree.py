"""A host as a folder. The probe reads it with the real ldconfig and bash, and loads the stand-in libraries in it."""

import json
import os
import subprocess

from cudafit.host.process import User
from cudafit.model.snapshot import read_snapshot
from cudafit.probe.host import read_host
from cudafit.rules.pairing import check

from testbed.gpu import build
from tests.rooted import KERNEL, Rooted

LIB = "/usr/lib/x86_64-linux-gnu"
HOME = "/home/mirela"
T4 = ("1eb8", "7.5", "Tesla T4")
K80 = ("102d", "3.7", "Tesla K80")
V100 = ("1db1", "7.0", "Tesla V100-SXM2-16GB")
A100 = ("20b0", "8.0", "NVIDIA A100-SXM4-40GB")
RTX3080 = ("2206", "8.6", "NVIDIA GeForce RTX 3080")
RTX4090 = ("2684", "8.9", "NVIDIA GeForce RTX 4090")
_SHELL = """\
for file in "$ROOT"/etc/profile.d/*.sh "$ROOT$HOME/.bashrc"; do [ ! -f "$file" ] || . "$file"; done
for command; do :; done
eval "$command"
"""


class Tree(Rooted):
    def __init__(self, root):
        super().__init__(root)
        self.environment = {"SIMULATED_ROOT": str(root)}
        self.link("/lib", "usr/lib")
        self.write("/etc/os-release", 'NAME="Ubuntu"\nID=ubuntu\nID_LIKE=debian\nVERSION_ID="22.04"\n')
        self.write("/etc/ld.so.conf", f"include /etc/ld.so.conf.d/*.conf\n{LIB}\n")
        self.write("/etc/simulated/gpus", "")
        self.script("/bin/bash", _SHELL)
        self.script("/sbin/ldconfig", 'exec /sbin/ldconfig -r "$ROOT" "$@"')
        self.compiler("11.4.0", "cc", "g++")
        self.add_kernel(KERNEL)

    def run(self, command, **options):
        return super().run(
            [self.locate(word) if word[0] == "/" and self.exists(word) else word for word in command], **options
        )

    def snapshot(self, **options):
        self.unreadable = []
        subprocess.run([self.locate("/sbin/ldconfig"), "-X"], capture_output=True, check=True)
        snapshot = read_host(self, User("mirela", os.geteuid(), os.getegid(), HOME, "/bin/bash"), **options)
        return json.loads(json.dumps(snapshot))

    def findings(self, workloads=(), **options):
        return check(read_snapshot(self.snapshot(**options)), workloads)

    def script(self, path, body):
        self.write(path, f"#!/bin/sh\nROOT='{self.root}'\n{body}\n")
        self.path(path).chmod(0o755)

    def prints(self, path, text):
        self.script(path, f"cat <<'END'\n{text}\nEND")

    def compiler(self, version, *names, folder="/usr/bin"):
        for name in names:
            self.prints(f"{folder}/{name}", f"{name} (Ubuntu {version}-1ubuntu1~22.04) {version}")

    def package(self, name, version, maintainer="Ubuntu Developers <devel@example.org>", status="install ok installed"):
        self.append(
            "/var/lib/dpkg/status", f"Package: {name}\nStatus: {status}\nMaintainer: {maintainer}\nVersion: {version}\n"
        )

    def managed(self, **layers):
        self.write("/var/lib/cudafit/state.json", json.dumps({"format": 1, "layers": layers}))

    def add_kernel(self, release, gcc="11.4.0"):
        self.write(f"/boot/vmlinuz-{release}")
        self.write(f"/lib/modules/{release}/build/.config", f'CONFIG_CC_VERSION_TEXT="gcc (GCC) {gcc}"\n')

    def add_device(self, device, kind="0x030200", vendor="0x10de"):
        folder = f"/sys/bus/pci/devices/0000:{16 + len(self.names('/sys/bus/pci/devices')):02x}:1e.0"
        for name, value in {"vendor": vendor, "device": f"0x{device}", "class": kind}.items():
            self.write(f"{folder}/{name}", f"{value}\n")

    def add_gpu(self, gpu, pci=True):
        device, cc, name = gpu
        self.append("/etc/simulated/gpus", f"10de:{device} {cc} 40 15360 Simulated {name}")
        if pci:
            self.add_device(device)

    def bind(self, driver):
        for folder in self.find("/sys/bus/pci/devices", "*"):
            self.link(f"{folder}/driver", f"../../../bus/pci/drivers/{driver}")

    def driver_libraries(self, version, cuda, folder=LIB, wsl=False):
        build.driver(self.root / "staging", version, cuda, wsl)
        for path in (self.root / "staging/lib").iterdir():
            path.replace(self.path(f"{folder}/{path.name}"))

    def build_module(self, version, release=KERNEL, licence="NVIDIA", file="updates/dkms/nvidia.ko"):
        source = f'.section .modinfo,"a"\n.asciz "srcversion=1F2E", "version={version}", "license={licence}"\n'
        subprocess.run(["as", "-o", self.path(f"/lib/modules/{release}/{file}")], input=source.encode(), check=True)

    def load_module(self, version):
        self.write("/sys/module/nvidia/version", f"{version}\n")
        self.bind("nvidia")

    def add_driver(self, version="535.183.01", cuda="12.2", licence="NVIDIA", load=True):
        self.driver_libraries(version, cuda)
        self.build_module(version, licence=licence)
        if load:
            self.load_module(version)

    def add_toolkit(self, release="12.2.2", build_number="12.2.140", active=True, stated=True):
        root = "/usr/local/cuda-{}.{}".format(*release.split("."))
        for component in ("cudart", "nvrtc", "stubs"):
            build.toolkit_component(self.locate(root), component, release, build_number)
        self.prints(
            f"{root}/bin/nvcc", f"Cuda compilation tools, release {release.rpartition('.')[0]}, V{build_number}"
        )
        if stated:
            self.write(f"{root}/version.json", json.dumps({"cuda": {"name": "CUDA SDK", "version": release}}))
        if active:
            self.link("/etc/alternatives/cuda", root)
            self.link("/usr/local/cuda", "/etc/alternatives/cuda")
            self.write("/etc/ld.so.conf.d/000_cuda.conf", "/usr/local/cuda/targets/x86_64-linux/lib\n")
        return root

    def add_cudnn(self, version, cuda, folder=LIB):
        build.cudnn(self.root / "staging/cudnn", version, cuda)
        for path in (self.root / "staging/cudnn/lib").iterdir():
            path.replace(self.path(f"{folder}/{path.name}"))

    def add_windows_driver(self, version="560.94", cuda="12.6"):
        self.driver_libraries(version, cuda, "/usr/lib/wsl/lib", wsl=True)
        self.write("/etc/ld.so.conf.d/ld.wsl.conf", "/usr/lib/wsl/lib\n")

    def as_wsl2(self, gpu=RTX4090):
        self.kernel = "5.15.167.4-microsoft-standard-WSL2"
        self.write("/dev/dxg")
        self.add_device("008e", vendor="0x1414")
        self.add_gpu(gpu, pci=False)

    def pip(self, site, *distributions):
        for distribution in distributions:
            self.write(f"{site}/{distribution}.dist-info/RECORD")

    def export(self, assignment, file=f"{HOME}/.bashrc"):
        self.append(file, f"export {assignment}")
