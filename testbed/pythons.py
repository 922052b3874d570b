"""The platforms' own Pythons and the standalone ones, cut from conda-forge's builds."""

import re
import shutil

from . import fetch

_LIBRARIES = (
    "ssl",
    "crypto",
    "z",
    "bz2",
    "lzma",
    "ffi",
    "uuid",
    "expat",
    "crypt",
    "nsl",
    "python*",
    "tinfo*",
    "readline",
)
_UNUSED = ("__pycache__", "*.pyc", "test", "tests", "idlelib", "tkinter", "lib2to3", "turtledemo", "pydoc_data", "*.a")
_KEY = fetch.source_digest("pythons.py")


def system(version):
    """A prefix that a host mounts read-only, so its bytecode is compiled here."""

    def build(folder):
        _copy(version, folder)
        library = folder / f"lib/python{version}"
        if version not in ("2.7", "3.6", "3.7"):
            compileall = ["-m", "compileall", "-q", "--invalidation-mode=unchecked-hash", library]
            fetch.run(folder / f"bin/python{version}", *compileall)
        # Ubuntu's venv cannot install pip until the package python3-venv brings this folder.
        (library / "ensurepip").rename(folder / "ensurepip")
        (library / "ensurepip").symlink_to(f"/usr/share/python{version}-ensurepip")

    return fetch.cached("pythons", (version, _KEY), build)


def standalone(version):
    """A tar.gz in the layout of python-build-standalone."""

    def build(folder):
        _copy(version, folder / "python")
        fetch.run("tar", "--create", "--use-compress-program=gzip -1", "--file=python.tar.gz", "python", cwd=folder)
        shutil.rmtree(folder / "python")

    return fetch.cached("standalone", (version, _KEY), build) / "python.tar.gz"


def _copy(version, folder):
    prefix = fetch.conda(f"python {version}.*", deps=True)
    library = f"lib/python{version}"
    shutil.copytree(prefix / library, folder / library, ignore=shutil.ignore_patterns(*_UNUSED))
    (folder / "bin").mkdir()
    shutil.copy(prefix / f"bin/python{version}", folder / "bin")
    for name in ("python", f"python{version[0]}"):
        (folder / "bin" / name).symlink_to(f"python{version}")
    for name in _LIBRARIES:
        for path in prefix.glob(f"lib/lib{name}.so.*"):
            shutil.copy(path, folder / "lib", follow_symlinks=False)
    # OpenSSL is to trust the host's certificates, not those of the prefix that it was unpacked in.
    for path in (path for path in folder.glob("lib/libcrypto.so.*") if not path.is_symlink()):
        inside = re.escape(bytes(prefix)) + rb"(/ssl[^\0]*)"
        path.write_bytes(re.sub(inside, lambda m: (b"/etc" + m[1]).ljust(len(m[0]), b"\0"), path.read_bytes()))
