"""A package, before it is written as a deb or an rpm."""

import os
import tempfile
from dataclasses import dataclass, field
from pathlib import Path

STAND_INS = "/usr/lib/simulated/guest"


@dataclass(frozen=True)
class Link:
    target: str


@dataclass
class Package:
    """Relations are in Debian's notation. A file is text, bytes, a Link, or the Path of a large file."""

    name: str
    version: str
    depends: str = ""
    files: dict = field(default_factory=dict)
    provides: str = ""
    conflicts: str = ""
    after_install: str = ""
    before_removal: str = ""
    after_removal: str = ""
    component: str = "main"
    pocket: str = ""
    source: str = ""
    replaces: str = ""  # beside what it conflicts with
    arch: str = "x86_64"  # of an rpm


def join(*relations):
    return ", ".join(filter(None, relations))


def at_least(name, version):
    return f"{name} (>= {version})"


def exactly(version, *names):
    return join(*(f"{name} (= {version})" for name in names))


def under(folder, files):
    return {f"{folder}/{name}": content for name, content in files.items()}


def stand_in(name):
    return Link(f"{STAND_INS}/bin/{name}")


def read_tree(folder, read=Path.read_bytes):
    paths = (path for path in sorted(folder.rglob("*")) if path.is_symlink() or path.is_file())
    return {str(p.relative_to(folder)): Link(os.readlink(p)) if p.is_symlink() else read(p) for p in paths}


def made_by(build, *arguments, **options):
    """The files that one of testbed.gpu.build's functions writes."""
    with tempfile.TemporaryDirectory() as folder:
        build(Path(folder), *arguments, **options)
        return read_tree(Path(folder))


def as_bytes(content):
    return content.encode() if isinstance(content, str) else content


def mode(content):
    if isinstance(content, Path):
        return content.stat().st_mode & 0o755
    return 0o755 if as_bytes(content).startswith((b"#!", b"\x7fELF")) else 0o644


def write_tree(folder, files):
    for name, content in files.items():
        path = folder / name.lstrip("/")
        path.parent.mkdir(parents=True, exist_ok=True)
        if isinstance(content, Link):
            path.symlink_to(content.target)
        else:
            path.write_bytes(as_bytes(content))
            path.chmod(mode(content))
