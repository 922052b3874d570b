"""Files and links that cudafit owns. Whatever stood at their paths before is backed up, and can be put back."""

from __future__ import annotations

import os
import shutil
from collections.abc import Collection, Iterable, Mapping
from pathlib import Path

from . import state
from .step import Step

BACKUPS = state.FOLDER / "backups"
ARGUMENT = {
    "type": "list",
    "elements": "dict",
    "default": [],
    "options": {"path": {"type": "path", "required": True}, "content": {"type": "str"}, "target": {"type": "path"}},
    "required_one_of": [("content", "target")],
}


def write(step: Step, group: str, path: Path, content: str | bytes, mode: int = 0o644) -> bool:
    data = content.encode("utf-8", "surrogateescape") if isinstance(content, str) else content
    plain = path.is_file() and not path.is_symlink()
    if plain and path.read_bytes() == data and path.stat().st_mode & 0o777 == mode:
        return False
    if isinstance(content, str) and mode & 0o004:
        step.record(str(path), _shown(path), data.decode("utf-8", "replace"))
    else:
        step.record(str(path), "", f"({len(data)} bytes, not shown)\n")
    if not step.check_mode:
        _claim(step, group, path)
        state.replace_file(path, data, mode)
    return True


def provide(step: Step, group: str, wanted: Iterable[Mapping[str, str]]) -> list[Path]:
    """Make these the group's only paths: files with a `content`, or links with a `target`. Gives those changed."""
    paths = {Path(entry["path"]): entry for entry in wanted}
    changed = release(step, group, keep=paths)
    for path, entry in paths.items():
        if (
            link(step, group, path, Path(entry["target"]))
            if entry.get("target")
            else write(step, group, path, entry["content"])
        ):
            changed.append(path)
    return changed


def edit(step: Step, path: Path, content: str) -> None:
    """Rewrite a file that others write too, without owning it."""
    step.record(str(path), _shown(path), content)
    if not step.check_mode:
        state.replace_file(path, content.encode())


def link(step: Step, group: str, path: Path, target: Path) -> bool:
    if path.is_symlink() and os.readlink(path) == str(target):
        return False
    step.record(str(path), _shown(path), f"link to {target}\n")
    if not step.check_mode:
        _claim(step, group, path)
        path.parent.mkdir(parents=True, exist_ok=True)
        draft = path.with_name(f".{path.name}~")
        draft.unlink(missing_ok=True)
        draft.symlink_to(target)
        draft.replace(path)
    return True


def remove(step: Step, group: str, path: Path) -> None:
    step.record(str(path), _shown(path), "")
    if not step.check_mode:
        _claim(step, group, path)
        path.unlink()


def release(step: Step, group: str, keep: Collection[Path] = ()) -> list[Path]:
    """Give up the group's paths, except `keep`: each gets its backup back, or is removed."""
    with state.editing(step) as record:
        owned = record["files"].get(group, {})
        paths = [Path(name) for name in owned if Path(name) not in keep]
        for path in paths:
            backup = _backup(path) if owned.pop(str(path)) else None
            step.record(str(path), _shown(path), _shown(backup) if backup else "")
            if step.check_mode:
                continue
            if backup is None:
                path.unlink(missing_ok=True)
            elif os.path.lexists(backup) and path.parent.is_dir():
                path.unlink(missing_ok=True)
                shutil.copy2(backup, path, follow_symlinks=False)
                backup.unlink()
    return paths


def _claim(step: Step, group: str, path: Path) -> None:
    with state.editing(step) as record:
        if any(str(path) in owned for owned in record["files"].values()):
            return
        owned = record["files"].setdefault(group, {})
        created = [str(folder) for folder in path.parents if not folder.exists()]
        record["folders"] = sorted({*record["folders"], *created})
        owned[str(path)] = os.path.lexists(path)
        if owned[str(path)]:
            BACKUPS.mkdir(mode=0o700, parents=True, exist_ok=True)
            backup = _backup(path)
            backup.parent.mkdir(parents=True, exist_ok=True)
            backup.unlink(missing_ok=True)
            shutil.copy2(path, backup, follow_symlinks=False)


def _backup(path: Path) -> Path:
    return BACKUPS / path.relative_to("/")


def _shown(path: Path) -> str:
    if path.is_symlink():
        return f"link to {os.readlink(path)}\n"
    if not path.is_file():
        return ""
    data = path.read_bytes() if path.stat().st_size < 100_000 and path.stat().st_mode & 0o004 else b"\0"
    return "(not shown)\n" if b"\0" in data else data.decode("utf-8", "replace")
