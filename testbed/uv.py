"""The real uv of cudafit's catalog, from its static wheel, packed as its makers publish it."""

import hashlib
import json
import sys
import tarfile
import zipfile

from . import fetch, pythons

VERSION = "0.12.9"
_PYTHONS = "github.com/astral-sh/python-build-standalone/releases/download"
_NAME = "uv-x86_64-unknown-linux-musl"


def section():
    """A folder for the mirror."""

    def write(root):
        options = ["--no-deps", "--only-binary=:all:", "--platform=musllinux_1_1_x86_64", "--dest", root]
        fetch.run(sys.executable, "-m", "pip", "download", *options, f"uv=={VERSION}")
        wheel = next(root.glob("*.whl"))
        archive = root / f"github.com/astral-sh/uv/releases/download/{VERSION}/{_NAME}.tar.gz"
        archive.parent.mkdir(parents=True)
        with zipfile.ZipFile(wheel) as source, tarfile.open(archive, "w:gz", compresslevel=1) as packed:
            found, member = source.getinfo(f"uv-{VERSION}.data/scripts/uv"), tarfile.TarInfo(f"{_NAME}/uv")
            member.size, member.mode = found.file_size, 0o755
            packed.addfile(member, source.open(found))
        wheel.unlink()
        (root / "digests.json").write_text(json.dumps({archive.name: hashlib.sha256(archive.read_bytes()).hexdigest()}))

    return fetch.cached("uv", fetch.source_digest("uv.py"), write)


def offer_python(host):
    """uv checks a Python against its own digests, which the mirror's cannot have. A user can give it another list."""
    url = (
        f"https://{_PYTHONS}/20260814/cpython-3.11.16%2B20260814-x86_64-unknown-linux-gnu-install_only_stripped.tar.gz"
    )
    digest = hashlib.sha256(pythons.standalone("3.11").read_bytes()).hexdigest()
    entry = {"name": "cpython", "arch": {"family": "x86_64"}, "os": "linux", "libc": "gnu", "url": url}
    listing = {"3.11": {**entry, "major": 3, "minor": 11, "patch": 16, "sha256": digest}}
    host.write("/etc/pythons.json", json.dumps(listing))
    host.run("echo UV_PYTHON_DOWNLOADS_JSON_URL=/etc/pythons.json >>/etc/environment")
