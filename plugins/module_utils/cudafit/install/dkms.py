"""Kernel modules, through DKMS."""

from __future__ import annotations

import re
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from ..base.findings import CudafitError, Finding
from .step import Step, failure

TREE = Path("/var/lib/dkms")
_TELLING = re.compile(r"error|\*\*\*|not found|No such file|No space left|mismatch", re.IGNORECASE)


class Module(NamedTuple):
    name: str
    version: str

    @property
    def options(self) -> list[str]:
        return ["-m", self.name, "-v", self.version]


def registered() -> list[Module]:
    """The GPU drivers that DKMS knows. Other modules, such as nvidia-fs, have versions far below a driver's."""
    folders = sorted(TREE.glob("nvidia*/[0-9][0-9][0-9].*"))
    return [Module(folder.parent.name, folder.name) for folder in folders if (folder / "source").is_symlink()]


def sources(folder: Path) -> list[Module]:
    names = (conf.parent.name.rpartition("-") for conf in sorted(folder.glob("nvidia*-[0-9][0-9][0-9].*/dkms.conf")))
    return [Module(name, version) for name, _, version in names]


def build(step: Step, module: Module, release: str, trees: Sequence[str] = (), tree: Path = TREE) -> None:
    folder = tree / module.name / module.version
    if any(folder.glob(f"{release}/*/module/*.ko*")):
        return
    if not (folder / "source").is_symlink():
        step.run(["dkms", "add", *module.options, *trees])
    step.progress(f"building {module.name} {module.version} for kernel {release}")
    status, output = step.attempt(["dkms", "build", *module.options, "-k", release, *trees])
    if status or not any(folder.glob(f"{release}/*/module/*.ko*")):
        raise build_failure(module, tree) or failure(f"DKMS could not build {module.name} for {release}", output)


def install(step: Step, module: Module, release: str) -> None:
    build(step, module, release)
    step.run(["dkms", "install", "--force", *module.options, "-k", release])


def remove(step: Step, module: Module) -> None:
    if module in registered():
        step.run(["dkms", "remove", *module.options, "--all"])


def rehearse(step: Step, source_tree: Path, releases: Sequence[str]) -> None:
    """Build what is in `source_tree` where the host's DKMS does not see it, to learn whether it builds."""
    tree = source_tree / "dkms"
    tree.mkdir(parents=True, exist_ok=True)
    for module in sources(source_tree):
        for release in releases:
            build(step, module, release, ["--dkmstree", str(tree), "--sourcetree", str(source_tree)], tree)


def build_failure(module: Module, tree: Path = TREE) -> CudafitError | None:
    """What the log of a failed build tells. DKMS moves the log away after a build that worked."""
    path = tree / module.name / module.version / "build/make.log"
    if not path.is_file():
        return None
    lines = path.read_text(errors="replace").splitlines()
    kept = Path("/var/log/cudafit-make.log")
    kept.write_text("\n".join(lines) + "\n")
    telling = list(dict.fromkeys(line.strip()[:300] for line in lines if _TELLING.search(line)))[:12] or lines[-12:]
    kernel = re.search(r"for kernel (\S+)", lines[0]) if lines else None
    what = f"Driver {module.version} does not build for {f'kernel {kernel[1]}' if kernel else 'this kernel'}"
    fix = f"choose a driver release that supports this kernel, or boot another kernel. The whole log is {kept}."
    return CudafitError(Finding("module-not-built", "\n          ".join([f"{what}. make.log says:", *telling]), fix))
