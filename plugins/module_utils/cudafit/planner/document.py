"""A solution as the plan that the steps carry out."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from ..base.paths import HostPath
from ..base.version import Version
from ..catalog import lookup
from ..catalog.drivers import FIRST_WITH_GSP, FIRST_WITH_OPEN_GEFORCE
from ..catalog.platforms import AMZN2_KERNEL_GCC
from ..catalog.proof_wheel import proof_wheel
from ..model.plan import (
    Plan,
    PlannedBuild,
    PlannedCudnn,
    PlannedDriver,
    PlannedKernel,
    PlannedPlatform,
    PlannedToolkit,
    VendorFile,
    read_cupy,
)
from ..model.snapshot import Kernel
from ..rules import driver_cuda, module
from ..rules.driver import is_fractional
from . import disk_space, drivers, libraries, reasons, toolkits
from .choice import Choice
from .driver_obstacles import uses_signed_modules
from .planned_host import PlannedHost
from .solution import Solution


def document(solution: Solution) -> Plan:
    planned, toolkit, cudnn = solution.planned, solution.stack.toolkit, solution.stack.cudnn
    cuda = str(toolkit.state.version.major) if toolkit else None
    env = {name: value for build in solution.builds for name, value in build.env}
    return Plan(
        provisional=solution.provisional,
        image_build=planned.host.image_build,
        platform=PlannedPlatform(
            id=planned.platform.id if planned.platform else None,
            manager=planned.platform.family.manager if planned.platform else None,
            repository=planned.repository,
            arch=planned.arch,
            wsl=bool(planned.host.wsl),
        ),
        driver=_driver(solution),
        toolkit=_toolkit(solution),
        cudnn=PlannedCudnn(*_common(cudnn), cuda) if cudnn else None,
        libraries=solution.libraries,
        tools=libraries.missing_tools(planned, solution.builds),
        builds=tuple(_builds(solution)),
        cupy=read_cupy(proof_wheel(toolkit.state.version)) if toolkit else None,
        updates=solution.updates,
        env=env,
        reasons=tuple(reasons.reasons(solution)),
        next_steps=tuple(reasons.next_steps(solution, env)),
        download_bytes=disk_space.download_bytes(solution.space),
        disk_bytes=disk_space.peak_bytes(solution.space),
        reboot_likely=_reboot_likely(solution),
        variables=dict(_variables(solution)),
    )


def _builds(solution: Solution) -> Iterator[PlannedBuild]:
    for workload, build in zip(solution.wishes.workloads, solution.builds):
        version, cuda = (str(it) if it else None for it in (build.release, build.cuda))
        yield PlannedBuild(workload.name, build.spelling, version, cuda, build.variant or None, build.python)


def _common(choice: Choice[Any]) -> tuple[Version | None, str, str, VendorFile | None]:
    return choice.state.version, choice.source, choice.action, VendorFile(*choice.download) if choice.download else None


def _driver(solution: Solution) -> PlannedDriver:
    planned, choice = solution.planned, solution.stack.driver
    version, ours = choice.state.version, not drivers.is_left_alone(planned, solution.wishes)
    # A driver that someone else set up, and that works, keeps its options and its way of being signed.
    configured = ours and (choice.action != "keep" or "driver" in planned.host.managed)
    kernels = planned.target_kernels if ours else []
    signed = configured and uses_signed_modules(planned, solution.wishes, choice.source)
    return PlannedDriver(
        *_common(choice),
        branch=str(lookup.branch_number(version)) if version else None,
        flavor=choice.state.flavor,
        kernels=tuple(PlannedKernel(str(kernel.release), _kernel_compiler(planned, kernel)) for kernel in kernels),
        module_options=tuple(_module_options(solution)) if configured else (),
        signed=signed,
        fabric_manager=ours and module.has_nvswitch(planned.host),
        subnet_manager=ours and module.needs_subnet_manager(planned.host),
        grid=ours and is_fractional(planned.host),
        follows_kernel=signed and not solution.wishes.driver.is_exact,
    )


def _kernel_compiler(planned: PlannedHost, kernel: Kernel) -> str | None:
    if not planned.platform:
        return None
    major = kernel.compiler.major if kernel.compiler else None
    if not major and planned.platform.id == "amzn2" and kernel.version and kernel.version >= AMZN2_KERNEL_GCC[0]:
        major = AMZN2_KERNEL_GCC[1]
    default = planned.host.compiler.major if planned.host.compiler else planned.platform.compilers[0]
    return planned.platform.gcc_name.format(major) if major and major > default else None


def _module_options(solution: Solution) -> Iterator[str]:
    host, driver = solution.planned.host, solution.stack.driver.state
    branch = driver.version.major if driver.version else 0
    if driver.flavor == "proprietary" and drivers.runs_without_gsp(host) and branch >= FIRST_WITH_GSP:
        yield "NVreg_EnableGpuFirmware=0"
    workstation = driver_cuda.geforce(host) or any("rtx" in gpu.name.lower() for gpu in host.gpus or ())
    if driver.flavor == "open" and branch < FIRST_WITH_OPEN_GEFORCE and workstation:
        yield "NVreg_OpenRmEnableUnsupportedGpus=1"


def _toolkit(solution: Solution) -> PlannedToolkit | None:
    choice = solution.stack.toolkit
    if not choice:
        return None
    compiler = toolkits.host_compiler(solution.planned, choice.state.version) if choice.state.nvcc else None
    return PlannedToolkit(
        *_common(choice),
        series=str(choice.state.version.series),
        path=HostPath(choice.state.root),
        components=solution.wishes.components,
        host_compiler=compiler[0] if compiler else None,
    )


def _reboot_likely(solution: Solution) -> bool:
    host = solution.planned.host
    if host.image_build or drivers.is_left_alone(solution.planned, solution.wishes):
        return False
    swapped = solution.stack.driver.action != "keep" or host.driver.loaded != host.driver.release
    return any(module.nouveau(host)) or bool(host.driver.loaded and swapped)


def _variables(solution: Solution) -> Iterator[tuple[str, Any]]:
    """The settings that give a later host the same stack."""
    stack, wishes = solution.stack, solution.wishes
    driver = stack.driver
    if wishes.driver_source == "host":
        yield "nvidia_driver_source", "host"
    elif driver.state.version and not drivers.is_left_alone(solution.planned, wishes):
        # A forecast knows the branch, but not the release that the repository has of it.
        guessed = driver.action != "keep" and not driver.download and solution.planned.host.available.drivers is None
        version = (wishes.driver.stated or driver.state.version.major) if guessed else driver.state.version
        yield "nvidia_driver_version", str(version)
        yield "nvidia_driver_flavor", driver.state.flavor or "auto"
        yield "nvidia_driver_source", wishes.driver_source if guessed or driver.source == "host" else driver.source
        if wishes.grid_licence:
            yield "nvidia_driver_accept_grid_licence", True
    yield "cuda_toolkit_version", str(stack.toolkit.state.version) if stack.toolkit else "none"
    yield "cuda_toolkit_components", wishes.components
    if wishes.toolkit_source != "auto":
        yield "cuda_toolkit_source", wishes.toolkit_source
    yield "cudnn_version", str(stack.cudnn.state.version) if stack.cudnn else "none"
    for name, wish in (("nvidia_driver", wishes.driver), ("cuda_toolkit", wishes.toolkit), ("cudnn", wishes.cudnn)):
        if wish.download:
            yield f"{name}_download", {"url": wish.download.url, "checksum": f"sha256:{wish.download.sha256}"}
