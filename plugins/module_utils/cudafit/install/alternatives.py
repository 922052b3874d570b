"""Links that the alternatives system moves to the newest toolkit unless they are set by hand."""

from __future__ import annotations

import os
from pathlib import Path

from . import state
from .step import Step

_RECORDS = (Path("/var/lib/dpkg/alternatives"), Path("/var/lib/alternatives"))
_CHOICES = Path("/etc/alternatives")


def knows(name: str, path: Path) -> bool:
    return str(path) in _record(name)


def choose(step: Step, link: Path, path: Path) -> None:
    name, record = link.name, _record(link.name)
    if record[:1] == ["manual"] and _target(_CHOICES / name) == str(path) and _target(link) == str(_CHOICES / name):
        return
    step.record(str(link), f"{link.resolve()}\n" if link.exists() else "", f"{path}, set by hand\n")
    if step.check_mode:
        return
    with state.editing(step) as stored:
        before: dict[str, object] = {
            "link": str(link),
            "chosen": _target(_CHOICES / name) if record[:1] == ["manual"] else None,
            "plain": _target(link) if _target(link) != str(_CHOICES / name) else None,
            "added": [],
        }
        entry = stored["alternatives"].setdefault(name, before)
        if str(path) not in record and str(path) not in entry["added"]:
            entry["added"].append(str(path))
    if _target(link) not in (None, str(_CHOICES / name)):
        link.unlink()
    if str(path) not in record:
        step.run(["update-alternatives", "--install", link, name, path, "0"])
    step.run(["update-alternatives", "--set", name, path])
    if not link.is_symlink():
        link.symlink_to(_CHOICES / name)


def release(step: Step) -> None:
    """Give each link back to whatever chose it before."""
    with state.editing(step) as stored:
        for name, entry in list(stored["alternatives"].items()):
            step.record(entry["link"], "set by cudafit\n", "as before\n")
            del stored["alternatives"][name]
            if step.check_mode:
                continue
            for path in entry["added"]:
                step.attempt(["update-alternatives", "--remove", name, path])
            chosen = entry["chosen"] if entry["chosen"] in _record(name) else None
            step.attempt(["update-alternatives", *(["--set", name, chosen] if chosen else ["--auto", name])])
            if entry["plain"]:
                Path(entry["link"]).unlink(missing_ok=True)
                Path(entry["link"]).symlink_to(entry["plain"])


def _record(name: str) -> list[str]:
    """The mode comes first, and each registered path has a line."""
    return next(((folder / name).read_text().splitlines() for folder in _RECORDS if (folder / name).is_file()), [])


def _target(link: Path) -> str | None:
    return os.readlink(link) if link.is_symlink() else None
