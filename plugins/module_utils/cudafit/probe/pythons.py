"""CUDA-related packages in Python environments. Only files are read, so Python 2 and broken environments work too."""

from __future__ import annotations

import os
import re
from collections.abc import Iterable, Iterator
from typing import Any

from ..base.findings import CudafitError, Finding
from ..base.paths import HOME
from ..host.machine import Machine, inside, known
from ..workloads.frameworks import reported_packages, reported_version
from .context import Context
from .login import file_that_names

_METADATA = re.compile(r"(?P<name>\w[\w.]*?)(?:-(?P<version>\d[^-]*))?(?:-py\d.*)?\.(?:dist-info|egg-info|egg)")
_SITES = ("lib/python*/site-packages", "lib64/python*/site-packages", "lib/python*/dist-packages")
_CONDAS = ("*conda*", "miniforge*", "*mamba*")
_IN_HOME = (
    ".local",
    ".pyenv/versions/*",
    ".virtualenvs/*",
    ".local/share/virtualenvs/*",
    ".cache/pypoetry/virtualenvs/*",
)
_VIRTUAL = ("*/pyvenv.cfg", "*/.venv/pyvenv.cfg", "*/venv/pyvenv.cfg", "*envs/*/pyvenv.cfg")
# The proof's own environment follows the toolkit, and is no workload.
_OURS = str(HOME)


def read_environments(context: Context, pointed_at: Iterable[str]) -> list[dict[str, Any]]:
    machine = context.machine
    sites: dict[str, str] = {}
    named = [_pointed_at(context, path) for path in pointed_at]
    for prefix in dict.fromkeys([*named, *_prefixes(context)]):
        for site in _site_folders(machine, prefix):
            sites.setdefault(machine.real(site), "/usr" if prefix == "/usr/local" else prefix)
    grouped: dict[tuple[str, str], list[str]] = {}
    for site, prefix in sites.items():
        python = re.search(r"/python(\d(?:\.\d+)?)[a-z]?/[^/]+$", site)
        grouped.setdefault((prefix, python[1] if python else ""), []).append(site)
    described = (_describe(context, *key, folders) for key, folders in sorted(grouped.items()))
    return [environment for environment in described if environment["packages"] or environment["path"] in named]


def _site_folders(machine: Machine, prefix: str) -> list[str]:
    return [prefix] if prefix.endswith("-packages") and machine.exists(prefix) else machine.find(prefix, *_SITES)


def _pointed_at(context: Context, path: str) -> str:
    prefix = os.path.normpath(re.sub(r"^~(?=/|$)", lambda _: context.login.user.home, path.strip()))
    prefix = re.sub(r"/bin(/python[\d.]*)?$", "", prefix)
    if os.path.isabs(prefix) and prefix.isprintable() and _site_folders(context.machine, prefix):
        return prefix
    message = f"{path!r} is not a Python environment that can be read on this host."
    fix = "give the full path of a virtual or conda environment, of its python, or of its site-packages."
    raise CudafitError(Finding("bad-setting", message, fix))


def _prefixes(context: Context) -> list[str]:
    machine, login = context.machine, context.login
    # pip installs into /usr/local, and that hides the distribution's copy.
    prefixes = ["/usr/local", "/usr", *login.folders("VIRTUAL_ENV"), *login.folders("CONDA_PREFIX")]
    prefixes += [folder.removesuffix("/bin") for folder in login.folders("PATH") if folder.endswith("/bin")]
    prefixes += machine.find(login.user.home, *_IN_HOME)
    prefixes += machine.text(f"{login.user.home}/.conda/environments.txt").splitlines()
    for folder in (login.user.home, "/opt"):
        prefixes += machine.find(folder, *_CONDAS, *(f"{conda}/envs/*" for conda in _CONDAS))
        prefixes += map(os.path.dirname, machine.find(folder, *_VIRTUAL))
    return [prefix for prefix in prefixes if prefix[:1] == "/" and not inside(prefix, _OURS)]


def _describe(context: Context, prefix: str, python: str, sites: list[str]) -> dict[str, Any]:
    found: dict[str, tuple[str, str]] = {}
    for site in sites:
        for name, version, metadata in _distributions(context.machine, site):
            found.setdefault(name, (version, metadata))
    shadowed = [each for name, (_, metadata) in found.items() for each in _shadowed(context, name, metadata)]
    packages = {name: version for name, (version, _) in sorted(found.items())}
    if packages:
        packages.update(_conda_libraries(context.machine, prefix))
    return known(path=prefix, python=python or None, packages=packages, shadowed=shadowed)


def _conda_libraries(machine: Machine, prefix: str) -> dict[str, str]:
    """With these, the environment does not use the host's toolkit or cuDNN."""
    records = "\n".join(machine.names(f"{prefix}/conda-meta"))
    return dict(re.findall(r"(?m)^(cudatoolkit|cuda-cudart|cudnn)-(\d[^-]*)-[^-]+\.json$", records))


def _distributions(machine: Machine, site: str) -> Iterator[tuple[str, str, str]]:
    reported = reported_packages()
    for entry in filter(None, map(_METADATA.fullmatch, machine.names(site))):
        name, path = re.sub(r"[_.]+", "-", entry["name"]).lower(), f"{site}/{entry[0]}"
        if not reported.fullmatch(name):
            continue
        stated = re.search(r"(?m)^Version: *(\S+)", machine.text(f"{path}/PKG-INFO") or machine.text(path))
        version = stated[1] if stated else entry["version"]
        if version:
            yield name, reported_version(name, version, lambda file: machine.text(f"{site}/{file}")), path


def _shadowed(context: Context, package: str, metadata: str) -> Iterator[dict[str, str | None]]:
    """Wheels find their libraries through RUNPATH, which the loader reads after LD_LIBRARY_PATH."""
    machine, folders = context.machine, context.loader.user_folders
    if not folders or not package.startswith("nvidia-"):
        return
    for own in re.findall(r"(?m)^(nvidia/[^,]*\.so(?:\.\d+)+),", machine.text(f"{metadata}/RECORD")):
        library = os.path.basename(own)
        folder = next((folder for folder in folders if machine.is_file(f"{folder}/{library}")), None)
        # The same build in another place does no harm.
        if folder and machine.size(f"{folder}/{library}") != machine.size(f"{os.path.dirname(metadata)}/{own}"):
            file = file_that_names(machine, context.login, folder, os.path.dirname(folder))
            yield {"library": library, "by": folder, "package": package, "file": file}
            return
