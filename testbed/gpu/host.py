"""A simulated GPU host in a folder, for tests that need no container."""

import shutil
import site
import sys
import sysconfig
import venv
import zipfile
from pathlib import Path

from testbed.gpu import build

T4 = "10de:1eb8 7.5 40 15360 Simulated Tesla T4"
K80 = "10de:102d 3.7 13 11441 Simulated Tesla K80"
A100 = "10de:20b0 8.0 108 40960 Simulated A100"


class Host:
    """Set `environment` for whatever should run on this host."""

    def __init__(
        self,
        root,
        gpus=(T4,),
        driver=("535.183.01", "12.2"),
        toolkit="12.2.2",
        cupy="cupy-cuda12x",
        cudnn="9.1.0.70",
        wsl=False,
    ):
        self.root = root = Path(root)
        self.toolkit, self.python = root / "cuda", root / "proof/bin/python"
        build.driver(root / "driver", *driver, wsl=wsl)
        for name in ("cudart", "nvrtc", "cublas", "nvcc", "stubs"):
            build.toolkit_component(self.toolkit, name, toolkit, toolkit)
        build.cudnn(root / "cudnn", cudnn, toolkit)
        self.write("etc/simulated/gpus", *gpus)
        self.write("dev/dxg" if wsl else "sys/module/nvidia/version", driver[0])
        self.compiler("7")
        venv.create(root / "proof", symlinks=True)
        self.packages = Path(sysconfig.get_path("purelib", "venv", {"base": root / "proof"}))
        (self.packages / "tests.pth").write_text("\n".join(site.getsitepackages([sys.prefix])))
        with zipfile.ZipFile(build.cupy_wheel(root, cupy, "13.6.0")) as wheel:
            wheel.extractall(self.packages)
        folders = (root / "driver/lib", self.toolkit / "lib64", root / "cudnn/lib")
        self.environment = {"SIMULATED_ROOT": str(root), "LD_LIBRARY_PATH": ":".join(map(str, folders))}

    def write(self, path, *lines):
        (self.root / path).parent.mkdir(parents=True, exist_ok=True)
        (self.root / path).write_text("".join(f"{line}\n" for line in lines))

    def faults(self, *lines):
        self.write("etc/simulated/faults", *lines)

    def compiler(self, version):
        self.write("cuda/nvvm/bin/gcc", "#!/bin/sh", f"echo {version}")
        (self.toolkit / "nvvm/bin/gcc").chmod(0o755)

    def remove(self, path):
        target = self.root / path
        shutil.rmtree(target) if target.is_dir() else target.unlink()
