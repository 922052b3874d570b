"""The GPU frameworks that are installed in a Python environment."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping
from dataclasses import replace

from ..base.version import Version
from ..catalog.cupy import OWN_CUDA_MAJOR, PACKAGES
from ..model.snapshot import Environment
from .build import Request, Workload
from .declared import known_workload

_OWN_RUNTIME = re.compile(r"nvidia-cuda-runtime(-cu[0-9]+)?|cudatoolkit|cuda-cudart")
_CUPY_WHEELS = {package.name for package in PACKAGES}
_FIRST_TENSORFLOW_WITH_GPU = Version("2.1")


def found_workloads(environment: Environment) -> Iterator[Workload]:
    packages = environment.packages
    runtime = next((Version.leading(text) for name, text in packages.items() if _OWN_RUNTIME.fullmatch(name)), None)
    own_cudnn = any(name == "cudnn" or name.startswith("nvidia-cudnn-cu") for name in packages)
    from_conda = bool(packages.keys() & {"cudatoolkit", "cuda-cudart"})
    for name, text in packages.items():
        version = Version.leading(text)
        request = version and _request(name, version, text.partition("+")[2], packages, runtime)
        if not request:
            continue
        workload = known_workload(request, f"{name} {text} in {environment.path}", declared=False)
        # Older CuPy ignores CUDA wheels that another framework brought into the environment.
        ignores_wheels = workload.name == "cupy" and version and version.major < OWN_CUDA_MAJOR and not from_conda
        builds = [
            replace(
                build,
                own_cuda=build.own_cuda or bool(runtime and build.cuda and runtime.major == build.cuda.major),
                cudnn=None if own_cudnn else build.cudnn,
            )
            for build in workload.builds
        ]
        yield workload if ignores_wheels else replace(workload, builds=tuple(builds))


def _request(
    name: str, version: Version, tag: str, packages: Mapping[str, str], runtime: Version | None
) -> Request | None:
    """None for a package that is not a framework, or is built for the CPU."""
    if name == "torch" and (not tag or re.fullmatch(r"cu[0-9]{2,3}", tag)):
        return Request(name, version, variant=tag or (f"cu{runtime.major}{runtime.minor}" if runtime else ""))
    if name == "tensorflow" and (version < _FIRST_TENSORFLOW_WITH_GPU or "tensorflow-gpu" in packages):
        return None
    if name == "jaxlib":
        plugins = " ".join(package for package in packages if package.startswith("jax-cuda"))
        major = re.search(r"cuda([0-9]{2})", f"{tag} {plugins}")
        return Request(name, version, f"cuda{major[1]}-local") if major else None
    if name in ("tensorflow", "tensorflow-gpu", "onnxruntime-gpu", *_CUPY_WHEELS):
        return Request(name, version)
    return None
