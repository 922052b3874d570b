"""The GPU frameworks that are installed in a Python environment."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import replace

from ..base.version import Version
from ..model.snapshot import Environment
from .build import Workload
from .declared import known_workload
from .framework import Installed
from .frameworks import framework_of

_OWN_RUNTIME = re.compile(r"nvidia-cuda-runtime(-cu[0-9]+)?|cudatoolkit|cuda-cudart")


def found_workloads(environment: Environment) -> Iterator[Workload]:
    packages = environment.packages
    runtime = next((Version.leading(text) for name, text in packages.items() if _OWN_RUNTIME.fullmatch(name)), None)
    own_cudnn = any(name == "cudnn" or name.startswith("nvidia-cudnn-cu") for name in packages)
    from_conda = bool(packages.keys() & {"cudatoolkit", "cuda-cudart"})
    for name, text in packages.items():
        framework, version = framework_of(name), Version.leading(text)
        if not framework or not version:
            continue
        request = framework.identify(Installed(name, version, text.partition("+")[2], packages, runtime))
        if not request:
            continue
        workload = known_workload(request, f"{name} {text} in {environment.path}", declared=False)
        ignores_wheels = version.major < framework.first_major_with_cuda_wheels and not from_conda
        builds = [
            replace(
                build,
                own_cuda=build.own_cuda or bool(runtime and build.cuda and runtime.major == build.cuda.major),
                cudnn=None if own_cudnn else build.cudnn,
            )
            for build in workload.builds
        ]
        yield workload if ignores_wheels else replace(workload, builds=tuple(builds))
