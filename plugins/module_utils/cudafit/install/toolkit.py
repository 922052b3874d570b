"""Installs a toolkit beside the others, and makes it the one that programs and shells get."""

from __future__ import annotations

import re
import shutil
from collections.abc import Mapping, Sequence
from pathlib import Path

from ..base.findings import CudafitError, Finding
from ..packages import families, repairs, session
from ..packages.transaction import Request
from ..base.version import Version
from . import alternatives, build_tools, downloads, files, loader, packaged, state, toolkit_runfile
from .step import Step
from .toolkit_runfile import DEFAULT_LINK


def from_packages(step: Step) -> None:
    path = Path(step.plan["toolkit"]["path"])
    _check_link(path)
    with downloads.lock(step, "toolkit"), packaged.request_for(step, "toolkit") as (manager, request):
        manager.settle()
        outcome = session.prepare(manager, "toolkit", request)
        # Packages laid over a runfile's tree would leave libraries of two releases in it.
        swap = not step.check_mode and path.exists() and not _packages(step)
        if DEFAULT_LINK.is_symlink() and DEFAULT_LINK.exists() and _uses_alternatives(step):
            # Otherwise the packages would move the link while the new tree is still incomplete.
            alternatives.choose(step, DEFAULT_LINK, DEFAULT_LINK.resolve())
        with state.installing(step, "toolkit"):
            if swap:
                toolkit_runfile.set_aside(step, path)
                toolkit_runfile.settle(step, path)
            session.commit(manager, "toolkit", request, outcome, packaged.pin_group(step, "toolkit"))


def from_runfile(step: Step) -> None:
    wanted = step.plan["toolkit"]
    _check_link(Path(wanted["path"]))
    old_packages = Request(remove=_packages(step), may_remove=lambda name, version: families.is_bundle(name))
    if old_packages.remove:
        with session.manager_for(step, refresh=False) as manager:
            session.foresee(manager, old_packages)
    runfile = None if step.check_mode else downloads.vendor_file(step, "toolkit")
    needed = build_tools.missing({"tar": "tar", "gzip": "gzip", "gcc": "gcc"})
    # The installer was a Perl script until 10.0. Since then it is a program that loads libxml2.
    helper = "perl" if Version(wanted["series"]) < Version("10.1") else "libxml2"
    present = shutil.which(helper) or f"{helper}.so" in step.run(["ldconfig", "-p"])
    session.ensure(step, "toolkit", needed, [] if present else [helper])
    step.record(wanted["path"], "", f"CUDA {wanted['version']} from {wanted['download']['file']}\n")
    with state.installing(step, "toolkit"):
        session.remove(step, old_packages)
        if runfile:
            toolkit_runfile.install(step, runfile)


def activate(step: Step, wanted_files: Sequence[Mapping[str, str]]) -> None:
    wanted = step.plan["toolkit"]
    repairs.apt_sources(step)
    if wanted is None:
        files.provide(step, "environment", wanted_files)
        return
    path = Path(wanted["path"])
    _check_link(path)
    if wanted["action"] == "keep":
        _follow_pin(step)
        if not packaged.hold(step, "toolkit"):
            from_packages(step)
    links = _host_compiler(step, path)
    before = DEFAULT_LINK.resolve()
    # A distribution's own toolkit lives in /usr, and has no link.
    if path not in (DEFAULT_LINK, Path("/usr")):
        major = Path(f"{DEFAULT_LINK}-{Version(wanted['series']).major}")
        if _uses_alternatives(step):
            alternatives.choose(step, DEFAULT_LINK, path)
            if alternatives.knows(major.name, path):
                alternatives.choose(step, major, path)
        else:
            links.append({"path": str(DEFAULT_LINK), "target": str(path)})
    environment = [entry for entry in wanted_files if Path(entry["path"]).parent.name != "ld.so.conf.d"]
    files.provide(step, "environment", environment)
    changed = files.provide(step, "toolkit", [*links, *(entry for entry in wanted_files if entry not in environment)])
    moved = [DEFAULT_LINK] if before != DEFAULT_LINK.resolve() or wanted["action"] != "keep" else []
    loader.refresh(step, [*changed, *moved], path / "lib64", "libcudart")


def _follow_pin(step: Step) -> None:
    """The record of the managed toolkit follows a pin that moves to one which is already there."""
    wanted, stored = step.plan["toolkit"], state.load()
    recorded = stored["layers"].get("toolkit")
    if not recorded or recorded["version"] == wanted["version"]:
        return
    if not step.check_mode:
        toolkit_runfile.roll_back(Path(f"{DEFAULT_LINK}-{recorded['series']}"))
    ours = wanted["path"] in stored["trees"].get("toolkit", []) or any(
        families.in_toolkit(name, wanted["series"]) for name in stored["added"].get("toolkit", [])
    )
    if ours and recorded["series"] != wanted["series"]:
        state.mark(step, "toolkit", complete=True)
    else:
        with state.editing(step) as stored:
            del stored["layers"]["toolkit"]


def _host_compiler(step: Step, path: Path) -> list[dict[str, str]]:
    """nvcc puts nvvm/bin first on its PATH, so links there give it a compiler that the rest of the host never sees."""
    cxx = step.plan["toolkit"]["host_compiler"]
    if not cxx:
        return []
    apt = step.plan["platform"]["manager"] == "apt"
    package = cxx if apt else re.sub(r"^(gcc\d+-)?g\+\+$", lambda found: f"{found[1] or 'gcc-'}c++", cxx)
    session.ensure(step, "toolkit", build_tools.missing({cxx: package}))
    if cxx == "g++" or path == Path("/usr"):
        return []
    names = {"gcc": cxx.replace("g++", "gcc"), "g++": cxx}
    return [{"path": str(path / "nvvm/bin" / name), "target": f"/usr/bin/{real}"} for name, real in names.items()]


def _check_link(path: Path) -> None:
    if DEFAULT_LINK.is_dir() and not DEFAULT_LINK.is_symlink() and path != DEFAULT_LINK:
        message = f"{DEFAULT_LINK} is a folder, so it cannot become the link to {path}."
        raise CudafitError(Finding("install-failed", message, f"rename it to {DEFAULT_LINK}-<its version>."))


def _uses_alternatives(step: Step) -> bool:
    return step.plan["platform"]["manager"] != "yum" and bool(shutil.which("update-alternatives"))


def _packages(step: Step) -> tuple[str, ...]:
    return tuple(name for name in session.installed(step) if families.in_toolkit(name, step.plan["toolkit"]["series"]))
