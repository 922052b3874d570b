"""A project's packages in a kit: the cache that uv has filled on a connected host, packed as one file.

Only the project's user works on that cache, in a folder beside the environment's draft.
"""

from __future__ import annotations

import re
from dataclasses import replace

from ...base.findings import CudafitError, Finding
from ...base.paths import HostPath
from ...formats.assignments import assignments
from ...host import as_user, kits
from ...host.failures import failure
from ...host.machine import SYSTEM_PATH
from ...model.kit import KitProject, project_key
from ...model.settings import Settings
from . import drafts
from .packages import Installer
from .place import working_in
from .uv import Uv

_ARCHIVE = "project/uv-cache.tar.gz"
_PYTHONS = "pythons"
_INDEX_VARIABLES = ("UV_DEFAULT_INDEX", "UV_INDEX_URL")


def fill(installer: Installer) -> None:
    """From the kit if it has these packages. The plan has refused a project that nothing else could serve."""
    host = installer.uv.host
    held = kits.load(host).project if host.settings.bundle else None
    if held and project_key(installer.request, installer.planned) in held.keys:
        fill_offline(installer, held, "make the bundle on a host whose user has the same Pythons and settings for uv.")
    else:
        installer.fill()


def fill_offline(installer: Installer, held: KitProject, fix: str) -> None:
    uv, cache = _with_new_cache(installer)
    _tar(uv, cache, "--extract", f"--file={uv.host.settings.kit / _ARCHIVE}")
    variables = {name: value for name, value in uv.variables.items() if name not in _INDEX_VARIABLES}
    variables |= {"UV_OFFLINE": "1", **({"UV_DEFAULT_INDEX": held.index} if held.index else {})}
    offline = replace(uv, variables=variables, settings=Settings(held.mirror))
    with working_in(uv.dest, uv.user):
        has_python = bool(uv.host.children(cache / _PYTHONS))
    if has_python:
        # Offline, `uv venv` does not even look into that cache. If this fails, it says which Python is missing.
        offline.run(["python", "install", "--no-bin", held.python])
    try:
        replace(installer, uv=offline, planned=replace(installer.planned, python=f"=={held.python}.*")).fill()
    except CudafitError as error:
        message = f"With the bundle's packages alone, {error.findings[0].message}"
        raise CudafitError(Finding("bundle-incomplete", message, fix)) from None


def pack(installer: Installer) -> KitProject:
    """Makes the environment with the network, and puts all that this has fetched into the kit."""
    (uv, cache), request, planned = _with_new_cache(installer), installer.request, installer.planned
    host, archive = uv.host, drafts.new_name(planned.path)
    replace(installer, uv=uv).fill()
    host.progress("packing the project's packages")
    _tar(uv, cache, "--create", f"--file={archive}", ".")
    with working_in(planned.dest, uv.user):
        made_with = assignments(host.text(installer.environment / "pyvenv.cfg").replace(" = ", "="))["version_info"]
        packed = host.open(archive)
    with packed:
        host.write_stream(host.settings.kit / _ARCHIVE, packed)
    keys = {project_key(request, it) for it in (planned, replace(planned, has_sources=False))}
    index = next(filter(None, map(uv.variables.get, _INDEX_VARIABLES)), "")
    minor = ".".join(made_with.split(".")[:2])
    return KitProject(tuple(sorted(keys)), minor, uv.settings.mirror, re.sub(r"//[^/]*@", "//", index, count=1))


def _with_new_cache(installer: Installer) -> tuple[Uv, HostPath]:
    uv, cache = installer.uv, drafts.new_name(installer.planned.path)
    with working_in(uv.dest, uv.user):
        uv.host.make_folder(cache, 0o700)
    places = {"UV_CACHE_DIR": str(cache), "UV_PYTHON_CACHE_DIR": str(cache / _PYTHONS)}
    # The environment outlives this cache, so it must not hold symbolic links into it.
    return replace(uv, variables={**uv.variables, **places, "UV_NO_CACHE": "0", "UV_LINK_MODE": "hardlink"}), cache


def _tar(uv: Uv, cache: HostPath, *arguments: str) -> None:
    command = ["tar", "--use-compress-program=gzip -1", *arguments]
    output = as_user.run(uv.host, uv.user, command, {"PATH": SYSTEM_PATH}, lambda line: None, str(cache))
    if not output.ok:
        said, fix = output.text or output.start_error, f"make room for twice the environment in {uv.dest}."
        raise failure("tar failed on the project's packages", said, "project-environment", fix)
