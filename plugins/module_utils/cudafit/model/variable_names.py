"""Variables that the user meant for cudafit, but that it would silently ignore. Pure."""

from __future__ import annotations

import difflib
from collections.abc import Collection, Iterable, Iterator

from ..base.findings import Finding

_SYNONYMS = {
    "cuda_version": "cuda_toolkit_version",
    "cudatoolkit_version": "cuda_toolkit_version",
    "nvidia_cuda_version": "cuda_toolkit_version",
    "cudafit_cuda_version": "cuda_toolkit_version",
    "cudafit_toolkit_version": "cuda_toolkit_version",
    "nvidia_version": "nvidia_driver_version",
    "cuda_driver_version": "nvidia_driver_version",
    "cudafit_driver_version": "nvidia_driver_version",
    "cudafit_cudnn_version": "cudnn_version",
    "cuda_workloads": "cudafit_workloads",
}
_VERSION = 'Set nvidia_driver_version, such as "580" or "535.183.01".'
_MIRROR = "Set cudafit_mirror, and cudafit_signing_keys if the mirror is re-signed."
_SOURCE = "Choose the packages with nvidia_driver_source and nvidia_driver_flavor."
_NOTHING = "Nothing replaces it: cudafit needs no EPEL, and removes the retired key by itself."
# The variables of the role nvidia.nvidia_driver: those that keep their meaning here, then the others.
_ADOPTED = {
    f"nvidia_driver_{n}" for n in ("branch", "skip_reboot", "persistence_mode_on", "module_params", "add_repos")
}
_NVIDIA_ROLE = {
    "nvidia_driver_package_state": "Run site.yml to install, and playbooks/uninstall.yml to remove.",
    "nvidia_driver_package_version": _VERSION,
    "nvidia_driver_rhel_branch": _VERSION,
    "nvidia_driver_ubuntu_branch": _VERSION,
    "nvidia_driver_module_file": "Set nvidia_driver_module_options; they go to /etc/modprobe.d/cudafit.conf.",
    "nvidia_driver_rhel_cuda_repo_baseurl": _MIRROR,
    "nvidia_driver_rhel_cuda_repo_gpgkey": _MIRROR,
    "nvidia_driver_ubuntu_cuda_repo_baseurl": _MIRROR,
    "nvidia_driver_ubuntu_cuda_keyring_package": _MIRROR,
    "nvidia_driver_ubuntu_cuda_keyring_url": _MIRROR,
    "nvidia_driver_ubuntu_install_from_cuda_repo": "Set nvidia_driver_source to nvidia or distribution.",
    "nvidia_driver_ubuntu_packages_suffix": _SOURCE,
    "nvidia_driver_ubuntu_packages": _SOURCE,
    "nvidia_driver_ubuntu_cuda_package": _SOURCE,
    "old_nvidia_driver_ubuntu_cuda_repo_gpgkey_id": _NOTHING,
}
# Other roles use these names too, so they must not stop a run.
_SHARED = ("epel_package", "epel_repo_key")
_SIMILARITY = 0.88


def mistakes(given: Iterable[str], known: Collection[str]) -> Iterator[Finding]:
    for name in given:
        if name in known or name in _ADOPTED or name.startswith(("ansible_", "__")):
            continue
        if name in _NVIDIA_ROLE:
            message = f"{name} belongs to the role nvidia.nvidia_driver, and cudafit does not read it."
            yield Finding("unknown-variable", message, f"Remove it. {_NVIDIA_ROLE[name]}")
        elif meant := _meant(name, known):
            mark = " It starts with a byte-order mark; save the file without one." if name[0] == "\ufeff" else ""
            message = f"{name} is not a cudafit variable, so it would be ignored.{mark}"
            yield Finding("unknown-variable", message, f"name it {meant}.")


def unused(given: Collection[str]) -> list[str]:
    return [f"cudafit does not read {name}. {_NOTHING}" for name in _SHARED if name in given]


def _meant(name: str, known: Collection[str]) -> str | None:
    plain = name.strip("\ufeff \t\r").lower().replace("-", "_")
    close = difflib.get_close_matches(plain, known, n=1, cutoff=_SIMILARITY)
    return _SYNONYMS.get(plain) or next(iter(close), None)
