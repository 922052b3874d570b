"""Installs cuDNN, and makes it the one that the compiler and the loader find."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from pathlib import Path

from ..packages import families, session
from ..packages.transaction import Request
from ..base.version import Version
from . import cudnn_archive, downloads, files, loader, packaged, state
from .step import Step


def from_packages(step: Step) -> None:
    with downloads.lock(step, "cudnn"), packaged.request_for(step, "cudnn") as (manager, request):
        manager.settle()
        outcome = session.prepare(manager, "cudnn", request)
        with state.installing(step, "cudnn"):
            session.commit(manager, "cudnn", request, outcome, pin_as="cudnn")


def from_archive(step: Step) -> None:
    wanted = step.plan["cudnn"]
    step.record(str(cudnn_archive.folder(wanted)), "", f"cuDNN {wanted['version']} from {wanted['download']['file']}\n")
    if not step.check_mode:
        cudnn_archive.install(step, downloads.vendor_file(step, "cudnn"))
    with state.installing(step, "cudnn"):
        installed = session.installed(step)
        ours = tuple(n for n in state.load()["added"].get("cudnn", []) if families.is_cudnn(n) and n in installed)
        session.remove(step, Request(remove=ours))


def activate(step: Step, wanted_files: Sequence[Mapping[str, str]]) -> None:
    wanted = step.plan["cudnn"]
    if wanted["action"] == "keep" and not packaged.hold(step, "cudnn"):
        from_packages(step)
    if wanted["action"] == "keep" and not state.manages(step, "cudnn"):
        return
    folder = cudnn_archive.folder(wanted) if wanted["source"] == "archive" else None
    toolkit = Path(step.plan["toolkit"]["path"]) if step.plan["toolkit"] else None
    entries = list(wanted_files) if folder else []
    hidden: list[Path] = []
    if toolkit and toolkit != Path("/usr"):
        entries += _links(folder, toolkit) if folder else []
        hidden = _hide_copies(step, toolkit, [Path(entry["path"]) for entry in entries])
    changed = files.provide(step, "cudnn", entries)
    for name in state.load()["trees"].get("cudnn", []):
        if Path(name) != folder:
            state.remove_tree(step, "cudnn", Path(name))
    fresh = [folder] if folder and wanted["action"] != "keep" else []
    loader.refresh(step, [*changed, *hidden, *fresh], folder / "lib" if folder else None, "libcudnn")


def _links(folder: Path, toolkit: Path) -> list[dict[str, str]]:
    """Build systems look for cuDNN inside the toolkit."""
    found = [(path, "include") for path in folder.glob("include/*.h")]
    found += [(path, "lib64") for path in folder.glob("lib/*.so")]
    return [
        {"path": str((toolkit / place).resolve() / path.name), "target": str(path)} for path, place in sorted(found)
    ]


def _hide_copies(step: Step, toolkit: Path, ours: Sequence[Path]) -> list[Path]:
    """A cuDNN that was copied into the toolkit would win over this one. It moves to the backups.

    Libraries of another major stay, because they have another soname and the user's programs may load them.
    """
    major, owned = Version(step.plan["cudnn"]["version"]).major, state.load()["files"].get("cudnn", {})
    patterns = (("include", "cudnn*.h"), ("lib64", "libcudnn*.so"), ("lib64", f"libcudnn*.so.{major}*"))
    found = [path for place, pattern in patterns for path in sorted((toolkit / place).resolve().glob(pattern))]
    copies = [path for path in found if path not in ours and str(path) not in owned]
    for path in copies:
        files.remove(step, "cudnn-copies", path)
    return copies
