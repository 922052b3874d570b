"""The frameworks that cudafit knows. Its entry here is all that the probe, the doctor and the planner need of one."""

from __future__ import annotations

import re

from ..base.version import Version
from ..catalog import cupy, elixir, pytorch
from ..catalog.frameworks import JAX, ONNX_RUNTIME, TENSORFLOW
from . import elixir as elixir_builds
from . import python as python_builds
from . import python_packages
from .framework import Framework, SiteReader

FRAMEWORKS = {
    "exla": Framework(elixir_builds.exla, elixir.EXLA[0].first, elixir.EXLA[-1].last),
    "xla": Framework(elixir_builds.xla, elixir.XLA[0].first, elixir.XLA[-1].last),
    "torchx": Framework(elixir_builds.torchx, elixir.TORCHX[0].first, elixir.TORCHX[-1].last),
    "evision": Framework(elixir_builds.evision, elixir.EVISION[0].first, elixir.EVISION[-1].last),
    "cupy": Framework(
        python_builds.cupy,
        Version("4"),
        cupy.RELEASES[-1].version,
        packages=tuple(package.name for package in cupy.PACKAGES),
        related="cupy(-.*)?",
        extras="ctk",
        first_major_with_cuda_wheels=cupy.OWN_CUDA_MAJOR,
    ),
    "chainer": Framework(python_builds.chainer, Version("4"), cupy.CHAINER, related="chainer"),
    "torch": Framework(
        python_builds.torch,
        pytorch.WHEELS[0].release,
        pytorch.WHEELS[-1].release,
        packages=("torch",),
        related="torchvision|torchaudio",
        aliases=("pytorch",),
        identify=python_packages.torch,
        full_version=python_packages.torch_version,
    ),
    "tensorflow": Framework(
        python_builds.tensorflow,
        TENSORFLOW[0].first,
        TENSORFLOW[-1].last,
        packages=("tensorflow", "tensorflow-gpu"),
        related="tensorflow-cpu|tf-nightly(-gpu)?",
        extras="and-cuda",
        identify=python_packages.tensorflow,
    ),
    "jax": Framework(
        python_builds.jax,
        JAX[0].first,
        JAX[-1].last,
        packages=("jaxlib",),
        related="jax(-cuda.*)?",
        extras="cuda([0-9]{2})?(-local|-pip)?",
        identify=python_packages.jaxlib,
    ),
    "onnxruntime-gpu": Framework(
        python_builds.onnxruntime,
        ONNX_RUNTIME[0].first,
        ONNX_RUNTIME[-1].last,
        packages=("onnxruntime-gpu",),
        related="onnxruntime",
        aliases=("onnxruntime",),
    ),
}
# CUDA's own wheels, and a library that uses CUDA but whose needs the catalog lacks.
_OF_NO_FRAMEWORK = "(nvidia|cuda)-.*|ctranslate2"


def names() -> dict[str, str]:
    """Every name that cudafit_workloads takes, with the key of its entry."""
    return {name: key for key, entry in FRAMEWORKS.items() for name in (key, *entry.packages, *entry.aliases)}


def framework_of(package: str) -> Framework | None:
    return next((entry for entry in FRAMEWORKS.values() if package in entry.packages), None)


def reported_packages() -> re.Pattern[str]:
    """The Python packages that a snapshot may name. Any other could be private."""
    exact = [re.escape(package) for entry in FRAMEWORKS.values() for package in entry.packages]
    related = [entry.related for entry in FRAMEWORKS.values() if entry.related]
    return re.compile("|".join([*exact, *related, _OF_NO_FRAMEWORK]))


def reported_version(package: str, stated: str, read: SiteReader) -> str:
    framework = framework_of(package)
    return framework.full_version(stated, read) if framework else stated
