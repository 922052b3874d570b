"""The proof's Python and wheels, for a kit. With a bundle, the proof never runs on the system's Python."""

from __future__ import annotations

from ...base.paths import HostPath
from ...catalog import pythons
from ...host import download, kits
from ...host.changes import Host
from ...host.failures import failure
from ...model.plan import Cupy
from .. import cache
from ..proof_environment import base_python


def collect_python(host: Host, minor: str) -> HostPath:
    source = pythons.archive(minor, host.machine.arch)
    archive = download.fetch(host, host.settings.mirrored(source.url), source.sha256)
    host.copy(archive, host.settings.kit / kits.vendor_path(source.url))
    return archive


def collect(host: Host, cupy: Cupy) -> None:
    """With that very Python, which alone knows the wheels that fit it."""
    archive, work = collect_python(host, base_python.standalone_for(cupy.python)), cache.work_folder(host, "wheels")
    host.stage(["tar", "--extract", "--file", archive, "--no-same-owner", "-C", work])
    host.stage([work / "python/bin/python3", "-I", "-m", "venv", work / "pip"])
    index = {"PIP_INDEX_URL": host.settings.pip_index} if host.settings.pip_index else {}
    options = ["--only-binary=:all:", "--no-cache-dir", "--no-input", f"--dest={host.settings.kit / kits.WHEELS}"]
    command = [str(work / "pip/bin/python"), "-I", "-m", "pip", "download", *options, "--", *cupy.requirements]
    host.progress(f"downloading {cupy.package}")
    output = host.stage(command, environment={"TMPDIR": str(work), **index}, may_fail=True)
    if not output.ok:
        fix = "check the host's network, cudafit_proxy and cudafit_pip_index, then run again."
        raise failure(f"pip could not download {cupy.package}", output.text, "download-failed", fix)
