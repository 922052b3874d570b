"""The Python under the proof's environment: the system's if CuPy supports it, or else a standalone one."""

from __future__ import annotations

from ...base.findings import CudafitError, Finding
from ...base.paths import HostPath, standalone_python
from ...base.version import Version
from ...catalog import pythons
from ...host import download
from ...host.changes import Host
from ...model.plan import PythonRange
from ...packages import session

_SYSTEM = HostPath("/usr/bin/python3")
# The proof's own code runs there too.
_OLDEST = Version("3.9")


def find(host: Host, limits: PythonRange) -> HostPath:
    output = host.ask([_SYSTEM, "-I", "-c", "import sys; print(*sys.version_info[:2], sep='.')"], may_fail=True)
    # A bundle's wheels are for the standalone one.
    if output.ok and _fits(minor := output.text.strip(), limits) and not host.settings.bundle:
        if _makes_environments(host, _SYSTEM):
            return _SYSTEM
        session.ensure_venv(host, minor)
        if _makes_environments(host, _SYSTEM):
            return _SYSTEM
    return _standalone(host, standalone_for(limits))


def standalone_for(limits: PythonRange) -> str:
    for minor in pythons.RELEASES:
        if _fits(minor, limits):
            return minor
    message = f"CuPy needs Python {limits.min} to {limits.max}, and there is none."
    raise CudafitError(Finding("no-python", message, "choose another cuda_toolkit_version."))


def _fits(minor: str, limits: PythonRange) -> bool:
    return max(_OLDEST, Version(limits.min)) <= Version(minor) <= Version(limits.max)


def _makes_environments(host: Host, python: HostPath) -> bool:
    return host.ask([python, "-I", "-c", "import ensurepip"], may_fail=True).ok


def _standalone(host: Host, minor: str) -> HostPath:
    folder = standalone_python(minor)
    if not _makes_environments(host, folder / "bin/python3"):
        source = pythons.archive(minor, host.machine.arch)
        archive = download.fetch(host, host.settings.mirrored(source.url), source.sha256)
        draft = folder.with_name(f".{folder.name}~")
        with host.change(folder, "", f"{source.file}\n"):
            host.remove(draft)
            host.make_folder(draft)
            host.run(["tar", "--extract", "--file", archive, "--no-same-owner", "--strip-components=1", "-C", draft])
            host.remove(folder)
            host.move(draft, folder)
    return folder / "bin/python3"
