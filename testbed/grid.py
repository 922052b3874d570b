"""A stand-in for AWS's GRID runfile. Its licence comes a moment after its daemon starts, and goes with it."""

import hashlib
import io
import tarfile

from . import fetch, mirror
from .mirror import archives, downloads
from .mirror.package import Link

_END_OF_SCRIPT = b"exit # payload\n"
_DAEMON = """\
#!/bin/sh
exec 3</dev/nvidiactl
sleep 2 3<&-
[ -e /etc/simulated/no-licence ] || echo $$ >/run/licence
sleep 1d 3<&-
"""
_UNIT = "[Service]\nExecStart=/usr/bin/nvidia-gridd\n[Install]\nWantedBy=multi-user.target\n"
_LICENCE = b"""\
if [ "${1:-}" = -q ]; then
  if [ -d "/proc/$(cat /run/licence 2>/dev/null || echo none)" ]; then state=Licensed; else state=Unlicensed; fi
  echo "        License Status                    : $state (Expiry: N/A)"
fi
"""


def serve(host, version, grid=True):
    """Gives the settings that name the file. With no `grid`, it is the data-centre driver under that name."""
    address = f"mirror.test/files.test/NVIDIA-Linux-x86_64-{version}-grid-aws.run"

    def write(root):
        path = root / address.removeprefix("mirror.test/")
        path.parent.mkdir()
        ordinary = downloads.driver_runfile(version)
        path.write_bytes(_with_grid(ordinary) if grid else ordinary)

    folder = fetch.cached("mirror", (address, grid, mirror.SOURCES, fetch.source_digest("grid.py")), write)
    host.serve(folder)
    digest = hashlib.sha256(next(folder.rglob("*.run")).read_bytes()).hexdigest()
    download = {"url": f"https://{address}", "checksum": f"sha256:{digest}"}
    return {"nvidia_driver_version": version, "nvidia_driver_download": download}


def _with_grid(ordinary):
    script, _, payload = ordinary.partition(b"\n" + _END_OF_SCRIPT)
    with tarfile.open(fileobj=io.BytesIO(payload)) as packed:
        members = (member for member in packed if not member.isdir())
        files = {it.name: Link(it.linkname) if it.issym() else packed.extractfile(it).read() for it in members}
    smi = next(name for name in files if name.endswith("bin/nvidia-smi"))
    files[smi] = files[smi].replace(b"fields=''\n", _LICENCE + b"fields=''\n")
    files |= {"nvidia-gridd": _DAEMON, "bin/nvidia-gridd": _DAEMON, "init-scripts/systemd/nvidia-gridd.service": _UNIT}
    return script + b"\n" + _END_OF_SCRIPT + archives.pack(files)
