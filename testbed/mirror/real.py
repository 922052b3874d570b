"""NVIDIA's real CUDA 12.2 and cuDNN 9, from conda-forge and NVIDIA's wheel, cut into the packages of its repository."""

import tempfile
import zipfile
from pathlib import Path

from .. import fetch
from ..gpu.build import TARGET
from . import keys, libraries, nvidia, releases, toolkits
from .package import Link, read_tree

TOOLKIT = next(toolkit for toolkit in releases.TOOLKITS if toolkit.version == "12.2.2")
CUDNN = "9.1.0.70"
_COMPONENTS = {
    "cuda-cudart": (
        TOOLKIT.cudart,
        ("cuda-cudart_linux-64", "cuda-cudart", "cuda-cudart-dev_linux-64", "cuda-cudart-static_linux-64"),
    ),
    "cuda-cccl": (TOOLKIT.cudart, ("cuda-cccl_linux-64",)),
    "cuda-driver-dev": (TOOLKIT.cudart, ("cuda-driver-dev_linux-64",)),
    "cuda-nvcc": (
        TOOLKIT.nvcc,
        (
            "cuda-nvcc-tools",
            "cuda-nvcc-impl",
            "cuda-nvcc-dev_linux-64",
            "cuda-nvvm-tools",
            "cuda-nvvm-impl",
            "cuda-crt-tools",
            "cuda-crt-dev_linux-64",
        ),
    ),
    "cuda-nvrtc": (TOOLKIT.nvcc, ("cuda-nvrtc",)),
    "libcublas": (TOOLKIT.cublas, ("libcublas",)),
}


def section():
    key = fetch.source_digest(*(f"mirror/{name}.py" for name in ("real", "toolkits", "libraries", "debs", "nvidia")))
    return fetch.cached("mirror", ("real", key, keys.folder()), _write)


def _write(root):
    parts = {stem: (version, component(stem)) for stem, (version, _) in _COMPONENTS.items()}
    parts["cuda-cudart"][1].update({"lib64": Link(f"{TARGET}/lib"), "include": Link(f"{TARGET}/include")})
    with tempfile.TemporaryDirectory(dir=root) as folder:
        cudnn = libraries.cudnn(CUDNN, "12", _cudnn_files(Path(folder)))
        nvidia.cuda_repository(root, "debian12", [*toolkits.packages(TOOLKIT, parts, with_driver=False), *cudnn])


def component(stem):
    """conda's layout is NVIDIA's, plus links for its own prefix and a profile that points there."""
    version, names = _COMPONENTS[stem]
    files = read_tree(fetch.conda(*(f"{name} =={version}" for name in names)), Path)
    wanted = ("bin/", "nvvm/", f"{TARGET}/lib/", f"{TARGET}/include/")
    return {name: content for name, content in files.items() if name.startswith(wanted)}


def _cudnn_files(folder):
    zipfile.ZipFile(fetch.wheel(f"nvidia-cudnn-cu12=={CUDNN}")).extractall(folder)
    files = {}
    for name, path in read_tree(folder / "nvidia/cudnn", Path).items():
        if name.endswith(".so.9"):
            full = f"{name.removesuffix('9')}{CUDNN.rsplit('.', 1)[0]}"
            files |= {full: path, name: Link(Path(full).name)}
        elif name.endswith(".h") and not name.endswith("_v9.h"):
            files[name] = path
    return files
