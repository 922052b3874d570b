"""Tar files, written from a mapping of names to contents."""

import io
import tarfile
from pathlib import Path, PurePosixPath

from .package import Link, as_bytes, mode

_TIME = 1700000000


def write(stream, files, compression="", prefix=""):
    files = {name.lstrip("/"): content for name, content in files.items()}
    folders = {str(parent) for name in files for parent in PurePosixPath(name).parents[:-1]}
    with tarfile.open(fileobj=stream, mode=f"w:{compression}", format=tarfile.GNU_FORMAT, copybufsize=1 << 20) as tar:
        # dpkg wants links after what they point to.
        for name in [*sorted(folders), *sorted(files, key=lambda name: isinstance(files[name], Link))]:
            entry, content = tarfile.TarInfo(prefix + name), files.get(name)
            entry.mtime, entry.mode = _TIME, 0o755
            if content is None:
                entry.type = tarfile.DIRTYPE
                tar.addfile(entry)
            elif isinstance(content, Link):
                entry.type, entry.linkname = tarfile.SYMTYPE, content.target
                tar.addfile(entry)
            else:
                entry.size, entry.mode = size(content), mode(content)
                with content.open("rb") if isinstance(content, Path) else io.BytesIO(as_bytes(content)) as source:
                    tar.addfile(entry, source)


def pack(files, compression="gz", prefix=""):
    stream = io.BytesIO()
    write(stream, files, compression, prefix)
    return stream.getvalue()


def size(content):
    if isinstance(content, Link):
        return 0
    return content.stat().st_size if isinstance(content, Path) else len(as_bytes(content))
