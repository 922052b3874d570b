"""Why each layer was chosen, and what the user does next."""

from __future__ import annotations

import json
from collections.abc import Iterator

from ..base.version import Version
from ..catalog import lookup
from ..catalog.driver_support import has_ended
from ..catalog.toolkits import PREFERRED_MAJOR
from ..rules.cudnn import in_use
from ..rules.driver_cuda import cuda_level
from ..rules.workload_machine import ptx_needs
from ..rules.workloads import running_build
from ..workloads.build import Build
from . import drivers, one_nx, pip_lines, unusable, windows_driver
from .adoption import is_foreign
from .driver_obstacles import uses_signed_modules
from .solution import Solution
from .wishes import Wish


def reasons(solution: Solution) -> list[str]:
    parts = (_bare_numbers, _gpus, _workloads, _python, _passed_over, _driver, _toolkit, _cudnn)
    return list(dict.fromkeys(reason for part in parts for reason in part(solution)))


def next_steps(solution: Solution, env: dict[str, str]) -> Iterator[str]:
    wishes = solution.wishes
    builds = [(build, it.name in wishes.settled) for build, it in zip(solution.builds, wishes.workloads)]
    for build, settled in builds:
        if build.pip:
            yield from pip_lines.steps(solution.planned, build, in_project=bool(wishes.project_python), settled=settled)
    if dependencies := [build.mix for build, settled in builds if build.mix and not settled]:
        pairs = ", ".join(f"{json.dumps(name)} => {json.dumps(value)}" for name, value in env.items())
        yield f"Mix.install([{', '.join(dependencies)}], system_env: %{{{pairs}}})"
    exported, target = solution.planned.host.exported, env.get("XLA_TARGET")
    before = (exported or {}).get("XLA_TARGET")
    if target and target != before:
        change = f"XLA_TARGET changes from {before} to {target}." if before else f"XLA_TARGET is now {target}."
        yield (
            f"{change} If xla was built before, remove ~/.cache/xla and run `mix deps.clean xla exla --build`; "
            "in a notebook, pass `force: true` to Mix.install once."
        )


def _bare_numbers(solution: Solution) -> Iterator[str]:
    for name, wish in (("cuda_toolkit_version", solution.wishes.toolkit), ("cudnn_version", solution.wishes.cudnn)):
        if wish.longer:
            yield f'{name} arrived as the number {wish.pin}. For {wish.longer}, quote it: "{wish.longer}".'


def _gpus(solution: Solution) -> Iterator[str]:
    for gpu in solution.planned.host.gpus or ():
        if not gpu.cc or lookup.cc_is_newer_than_catalog(gpu.cc):
            continue
        row = lookup.capability(gpu.cc)
        if row.last_branch:
            limit = f"{row.last_branch} is the last driver branch for it, and {row.last_toolkit} the last toolkit"
        else:
            limit = f"it needs driver {row.first_branch} and CUDA {row.first_toolkit} or later"
        yield f"{gpu.name} is {row.architecture} ({gpu.cc}); {limit}."
    if solution.planned.gpu_is_newer_than_catalog:
        yield "A GPU is newer than the catalog, so the newest driver and toolkit come first."


def _workloads(solution: Solution) -> Iterator[str]:
    for build in solution.builds:
        if needs := _needs(build):
            yield f"{build.spelling} {'compiles on the host, and ' * build.compiles}needs {', '.join(needs)}."
        elif build.own_cuda:
            yield f"{build.spelling} brings its own CUDA, and needs only the driver."
        if build.own_cudnn and (harmless := lookup.cudnn_beside(build.own_cudnn)):
            yield f"{build.spelling} mixes its cuDNN with the host's, unless that is {harmless}."
        if build.misses_own_cuda and "and-cuda" in build.spelling:
            yield f"{build.spelling} does not find the CUDA that pip installs for it, so it gets the host's."
        if build.compiles_extensions and build.cuda and not build.compiles and solution.stack.toolkit:
            yield f"{build.spelling} builds CUDA extensions only with an nvcc of CUDA {build.cuda.major}."
        for gpu, cuda in ptx_needs(solution.outcome, build).items():
            yield f"{build.spelling} serves the {gpu} through PTX, which takes a driver of CUDA {cuda} or later."
        if build.links_in_driver:
            yield f"{build.spelling} fails with a toolkit that is newer than the driver's CUDA level."
    if solution.builds and solution.stack.toolkit and not any(build.needs_toolkit for build in solution.builds):
        yield "The toolkit serves only nvcc and the proof; cuda_toolkit_version: none leaves it out."


def _python(solution: Solution) -> Iterator[str]:
    planned = solution.planned
    for build, wished in zip(solution.builds, solution.wishes.workloads):
        newest = running_build(solution.outcome, wished)
        if newest and newest.release != build.release:
            own = solution.wishes.project_python
            whose = "the project's" if own else f"the python3 of {planned.title}"
            python = own or pip_lines.system_python(planned.host)
            if not pip_lines.takes_python(newest, python):
                yield f"{newest.spelling} needs Python {newest.python}, and {whose} is {python}."
            elif build.torch:
                yield f"{build.spelling} is chosen so that all workloads share one PyTorch."
            elif wished.name in one_nx.WITH_NX:
                yield f"{build.spelling} is chosen so that all workloads share one Nx."


def _needs(build: Build) -> list[str]:
    if not build.needs_toolkit:
        return []
    needs = [f"CUDA {build.toolkits}"] * bool(build.cuda) + [f"cuDNN {build.cudnns}"] * bool(build.cudnn)
    return needs + [need.versions.describe(need.name.upper()) for need in build.libraries] + ["CUPTI"] * build.cupti


def _passed_over(solution: Solution) -> Iterator[str]:
    yield from unusable.reasons(solution.planned.host, solution.wishes)
    toolkit = solution.planned.host.toolkit
    if toolkit and solution.stack.toolkit and is_foreign(toolkit):
        why = "it belongs to conda" if toolkit.source == "conda" else "others than root can write to it"
        yield f"CUDA {toolkit.version} in {toolkit.root} is left alone, because {why}."


def _driver(solution: Solution) -> Iterator[str]:
    planned, wishes, choice = solution.planned, solution.wishes, solution.stack.driver
    version, host = choice.state.version, planned.host
    if drivers.is_left_alone(planned, wishes) or not version:
        yield f"The driver belongs to {'Windows' if host.wsl else 'the host'}: it is checked, and never installed."
        if host.wsl and host.image_build:
            yield windows_driver.reason(solution)
        return
    if choice.action == "keep":
        yield _kept(f"Driver {version}", wishes.driver)
        if wishes.driver.update and not wishes.driver.pin and not has_ended(version):
            yield f"An update stays with branch {version.major} and its source. A pin chooses another branch."
        return
    branch = lookup.branch_number(version)
    patched = _patched("Driver", wishes.driver, host.driver.release, version)
    if patched:
        yield patched
    elif choice.state.grid:
        yield f"A fractional GPU needs AWS's GRID driver, and {version} comes from the file that you named."
    elif wishes.driver.pin:
        yield f"Driver {wishes.driver.pin} is pinned."
    elif planned.platform and branch == planned.platform.last_auto_branch:
        yield f"Branch {branch} is the newest that is known to work on {planned.title}."
    elif branch in drivers.MAINTAINED:
        passed_over = branch > drivers.MAINTAINED[0] and planned.predates_packages(drivers.MAINTAINED[0])
        packaged = f" and has packages for {planned.title}" * passed_over
        yield f"Branch {branch} is the oldest maintained long-term branch that fits{packaged}."
    else:
        yield f"No maintained long-term branch fits, and {branch} is the newest that does."
    if choice.action == "replace" and not wishes.driver.pin and not patched:
        yield f"The installed driver {host.driver.release} is replaced: it is incomplete, or does not fit the rest."
    if host.next_kernel not in (None, host.kernel.release) and not host.image_build:
        yield f"Kernel {host.next_kernel} boots next. With cudafit_allow_reboot, the driver is proved on that one."
    if drivers.runs_without_gsp(host) and choice.state.flavor == "proprietary":
        yield f"On a {host.ec2_type}, AWS runs the proprietary module with GSP firmware off."
    if uses_signed_modules(planned, wishes, choice.source):
        yield "Secure Boot is on, so the modules are Ubuntu's signed ones."
        if not wishes.driver.is_exact:
            yield "A new kernel's signed modules need the newest release, so Ubuntu's updates may move this driver."
    source_is_free = wishes.driver_source == "auto" and not wishes.driver.download
    if choice.source == "runfile" and planned.repository and source_is_free:
        yield f"No repository for {planned.title} has a usable driver {version}, so it comes from the runfile."


def _toolkit(solution: Solution) -> Iterator[str]:
    choice, wish, level = solution.stack.toolkit, solution.wishes.toolkit, cuda_level(solution.outcome)
    if not choice:
        return
    version, source_is_free = choice.state.version, solution.wishes.toolkit_source == "auto"
    if choice.action == "keep":
        yield _kept(f"CUDA {version}", wish)
        return
    active = solution.planned.host.toolkit
    if patched := _patched("CUDA", wish, active.version if active else None, version):
        yield patched
    elif wish.pin:
        yield f"CUDA {wish.pin} is pinned."
    elif choice.action == "replace":
        yield f"CUDA {version} is installed again, because its tree is incomplete or mixed."
    elif level and version.series > level:
        yield f"No toolkit at or below the driver's CUDA level, {level}, fits; {version} is the nearest above it."
    else:
        below = f" at or below the driver's CUDA level, {level}," if level else ""
        stays = level and level.major > PREFERRED_MAJOR == version.major
        yield f"CUDA {version} is the newest{below} that fits" + (
            f"; nothing here needs CUDA {level.major}." if level and stays else "."
        )
    glibc = solution.planned.host.os.glibc
    if glibc and choice.state.nvcc and (first := lookup.first_nvcc_for(glibc)):
        yield f"With glibc {glibc}, nvcc compiles only from CUDA {first} on."
    if choice.source == "runfile" and solution.planned.repository and not wish.download and source_is_free:
        repository = solution.planned.repository
        yield f"The {repository} repository has no usable CUDA {version}, so it comes from the runfile."


def _cudnn(solution: Solution) -> Iterator[str]:
    choice, wish = solution.stack.cudnn, solution.wishes.cudnn
    installed = next((library.version for library in in_use(solution.planned.host)), None)
    if choice and choice.action == "keep":
        yield _kept(f"cuDNN {choice.state.version}", wish)
    elif choice and (patched := _patched("cuDNN", wish, installed, choice.state.version)):
        yield patched
    elif choice and wish.pin:
        yield f"cuDNN {wish.pin} is pinned."
    elif choice:
        limits = "toolkit, GPU, glibc and workloads" if solution.builds else "toolkit, GPU and glibc"
        yield f"cuDNN {choice.state.version} is the newest on offer for this {limits}."


def _kept(what: str, wish: Wish) -> str:
    if wish.update:
        pin = f" and the pin {wish.stated}" if wish.stated else ""
        return f"{what} is kept, because no newer release on offer fits this host{pin}."
    return f"{what} is installed and fits, so it is kept."


def _patched(name: str, wish: Wish, installed: Version | None, planned: Version | None) -> str | None:
    if installed and not wish.is_reached_by(installed):
        return f"{name} {installed} does not meet the minimum {wish.minimum}, so it moves to {planned}."
    if installed and planned and wish.update and planned > installed:
        return f"{name} {installed} is updated to {planned}."
    return None
