"""A toolkit from NVIDIA's runfile. The tree that was at its path waits beside it until the new one is whole."""

from __future__ import annotations

import errno
import os
import shutil
from pathlib import Path

from ..base.version import Version
from . import state
from .step import Step, failure

DEFAULT_LINK = Path("/usr/local/cuda")
# What the installer writes outside the toolkit's folder, whatever it is told.
_LITTER = ("/etc/ld.so.conf.d/cuda-*.conf", "/usr/share/applications/n[sv]*.desktop", "/usr/lib*/pkgconfig/*-*.pc")


def install(step: Step, runfile: Path) -> None:
    toolkit = step.plan["toolkit"]
    path, work = Path(toolkit["path"]), step.settings.cache / "toolkit-runfile"
    shutil.rmtree(work, ignore_errors=True)
    work.mkdir()
    command = ["sh", str(runfile), "--silent", "--toolkit", f"--toolkitpath={path}", "--override", f"--tmpdir={work}"]
    if Version(toolkit["series"]) in (Version("10.1"), Version("10.2")):
        command.append(f"--defaultroot={path}")  # or cuBLAS goes to /usr/lib
    link, litter = _link(), _litter()
    set_aside(step, path)
    try:
        step.progress(f"running {runfile.name}")
        status, output = step.attempt(command, TMPDIR=str(work))
        if status or not any(path.glob("lib64/libcudart.so*")):
            fix = "correct the cause above, then run again. The whole log is /var/log/cuda-installer.log."
            raise failure(f"NVIDIA's installer did not install CUDA {toolkit['version']}", output, fix=fix)
    except BaseException:
        roll_back(path)
        raise
    finally:
        shutil.rmtree(work)
        # The installer takes the link. It is given back here, and moved later in a way that can be undone.
        if _link() != link:
            DEFAULT_LINK.unlink(missing_ok=True)
            if link:
                DEFAULT_LINK.symlink_to(link)
        state.remember(step, "trees", "toolkit", sorted(_litter() - litter))
    settle(step, path)
    state.remember(step, "trees", "toolkit", [str(path)])


def set_aside(step: Step, path: Path) -> None:
    """The old tree is whole whenever it goes by the name `tree`."""
    roll_back(path)
    waiting = _waiting(path)
    waiting.mkdir()
    try:
        if os.path.lexists(path):
            path.rename(waiting / "tree")
    except OSError as error:
        # A container cannot rename a folder that came with its image.
        if error.errno != errno.EXDEV:
            raise
        step.run(["cp", "--archive", path, waiting / "copy"])
        (waiting / "copy").rename(waiting / "tree")
        shutil.rmtree(path)
    (waiting / "moved").touch()


def roll_back(path: Path) -> None:
    """Undo an installation that did not finish, in this run or an earlier one."""
    waiting = _waiting(path)
    if (waiting / "moved").exists() or os.path.lexists(waiting / "tree"):
        shutil.rmtree(path, ignore_errors=True)
        (waiting / "moved").unlink(missing_ok=True)
    if os.path.lexists(waiting / "tree"):
        (waiting / "tree").rename(path)
    shutil.rmtree(waiting, ignore_errors=True)


def settle(step: Step, path: Path) -> None:
    """The new tree is whole. An old one that is not cudafit's may hold the user's files, so it is kept."""
    old = _waiting(path) / "tree"
    ours = str(path) in state.load()["trees"].get("toolkit", [])
    if not ours and old.is_dir() and any(found.is_file() for found in old.rglob("*")):
        kept = next(
            name for n in range(1000) if not (name := path.with_name(f".{path.name}.before-cudafit-{n}")).exists()
        )
        old.rename(kept)
        step.notes.append(f"What was in {path} is now in {kept}. Delete it when you no longer need it.")
    elif os.path.lexists(old):
        old.rename(old.with_name("spent"))
    (_waiting(path) / "moved").unlink()
    shutil.rmtree(_waiting(path))
    state.forget(step, "trees", "toolkit", [str(path)])


def _waiting(path: Path) -> Path:
    return path.with_name(f".{path.name}.cudafit-swap")


def _link() -> str | None:
    return os.readlink(DEFAULT_LINK) if DEFAULT_LINK.is_symlink() else None


def _litter() -> set[str]:
    return {str(path) for pattern in _LITTER for path in Path("/").glob(pattern[1:])}
