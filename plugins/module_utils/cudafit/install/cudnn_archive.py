"""cuDNN from NVIDIA's archive. Each release gets a folder of its own, which appears only when it is whole."""

from __future__ import annotations

import lzma
import shutil
import tarfile
from collections.abc import Mapping
from pathlib import Path, PurePosixPath
from typing import Any

from ..base.findings import CudafitError, Finding
from ..catalog.pythons import HOME
from . import state
from .step import Step

_PLACES = {"include": "include", "lib": "lib", "lib64": "lib"}


def folder(cudnn: Mapping[str, Any]) -> Path:
    return Path(HOME, "cudnn", f"{cudnn['version']}-cuda{cudnn['cuda'].split('.')[0]}")


def install(step: Step, archive: Path) -> None:
    target = folder(step.plan["cudnn"])
    draft = target.with_name(".unpacking")
    shutil.rmtree(draft, ignore_errors=True)
    try:
        unpack(step, archive, draft)
        state.remember(step, "trees", "cudnn", [str(target)])
        shutil.rmtree(target, ignore_errors=True)
        draft.rename(target)
    finally:
        shutil.rmtree(draft, ignore_errors=True)


def unpack(step: Step, archive: Path, target: Path) -> None:
    """Only base names are taken from the archive, so nothing lands outside. The static libraries are left out."""
    for place in ("include", "lib"):
        (target / place).mkdir(parents=True)
    try:
        with tarfile.open(archive, "r|*", bufsize=1 << 20) as members:
            for member in members:
                name = PurePosixPath(member.name)
                if name.parent.name not in _PLACES or "cudnn" not in name.name or name.suffix == ".a":
                    continue
                step.progress(f"unpacking {name.name}")
                path = target / _PLACES[name.parent.name] / name.name
                path.unlink(missing_ok=True)
                if member.issym() or member.islnk():
                    path.symlink_to(PurePosixPath(member.linkname).name)
                elif content := members.extractfile(member):
                    with open(path, "wb") as handle:
                        shutil.copyfileobj(content, handle, 1 << 20)
    except (tarfile.TarError, lzma.LZMAError, EOFError) as error:
        raise _unusable(archive, f"cannot be unpacked ({error})") from error
    if not any(path.exists() for path in target.glob("lib/libcudnn.so.*")):
        raise _unusable(archive, "holds no libcudnn")


def _unusable(archive: Path, problem: str) -> CudafitError:
    fix = "point cudnn_download at cuDNN's tar archive for Linux."
    return CudafitError(Finding("install-failed", f"{archive.name} {problem}.", fix))
