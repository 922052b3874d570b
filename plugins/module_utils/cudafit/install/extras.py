"""Packages beside the three layers: the libraries that a workload needs, and the NVIDIA Container Toolkit."""

from __future__ import annotations

from ..base.findings import CudafitError, Finding
from ..packages import requests, session
from ..packages.repository import container_repository, cuda_repository
from ..model import settings as values
from ..base.version import Version
from . import state
from .step import Step


def libraries(step: Step) -> None:
    wanted = [library for library in step.plan["libraries"] if library["action"] != "keep"]
    if not wanted:
        return
    # wsl-ubuntu has only toolkits, so WSL2 takes these from its Ubuntu release's repository.
    with session.manager_for(step, cuda_repository(step, step.plan["platform"]["id"])) as manager:
        manager.settle()
        index = manager.index("nvidia")
        for library in wanted:
            request = requests.library(library, index)
            outcome = session.prepare(manager, "libraries", request)
            session.commit(manager, "toolkit", request, outcome, library["name"], folder="libraries")


def container_toolkit(step: Step, pin: object) -> None:
    layer, version = "container_toolkit", values.container_toolkit(pin)
    if step.plan["platform"]["manager"] == "yum":
        message = "cudafit does not install the NVIDIA Container Toolkit on Amazon Linux 2."
        fix = "set nvidia_container_toolkit_version: none, or use Amazon Linux 2023."
        raise CudafitError(Finding("bad-setting", message, fix))
    with session.manager_for(step, refresh=False) as manager:
        installed = manager.installed()
        present = Version.leading(installed.get(requests.CONTAINER_TOOLKIT, ""))
        pinned = state.load()["pinned"].get(layer, {})
        if present and (not version or present.within(version)) and pinned.items() <= installed.items():
            parts = {name: held for name, held in installed.items() if "nvidia-container" in name}
            session.set_pins(manager, layer, parts, gone={})
            return
    with session.manager_for(step, container_repository(step)) as manager:
        manager.settle()
        request = requests.container_toolkit(version, manager.index("nvidia"))
        session.commit(manager, layer, request, session.prepare(manager, layer, request), pin_as=layer)
    step.notes.append("To let Docker use the GPU: nvidia-ctk runtime configure --runtime=docker, then restart Docker.")
