"""Variables that the user meant for cudafit, but that it would silently ignore. Pure."""

from __future__ import annotations

import difflib
import re
from collections.abc import Collection, Iterable, Iterator, Mapping

from ..base.findings import Finding, Severity

_PREFIX = "cudafit_"
_SYNONYMS = {
    "cuda_version": "cuda_toolkit_version",
    "cudatoolkit_version": "cuda_toolkit_version",
    "nvidia_cuda_version": "cuda_toolkit_version",
    "nvidia_version": "nvidia_driver_version",
    "cuda_driver_version": "nvidia_driver_version",
    "cuda_workloads": "cudafit_workloads",
}
# What people call each variable, beside its own name without the prefix.
_OTHER_WORDS = {
    "cuda_toolkit_version": "cuda toolkit cuda_toolkit cudatoolkit nvcc",
    "cuda_toolkit_components": "components",
    "cuda_toolkit_samples": "samples cuda_samples devicequery device_query demo_suite",
    "cudnn_version": "cudnn libcudnn",
    "nvidia_driver_version": "driver nvidia nvidia_driver cuda_driver driver_branch",
    "nvidia_driver_flavor": "flavor open_driver",
    "nvidia_driver_module_options": "module_options module_params",
    "nvidia_driver_persistence_mode": "persistence persistence_mode",
    "nvidia_container_toolkit_version": "container_toolkit",
    "cuda_verify_commands": "commands",
    "cuda_verify_seconds": "seconds burn_in",
    "cuda_verify_min_share": "min_share",
    "cuda_verify_min_tflops": "min_tflops",
    "cudafit_allow_reboot": "reboot auto_reboot skip_reboot no_reboot reboot_allowed",
    "cudafit_add_repositories": "add_repos",
    "cudafit_batch": "serial",
    "cudafit_bundle": "offline airgap air_gap",
    "cudafit_cache_dir": "cache download",
    "cudafit_drain": "scheduler cordon slurm kubernetes k8s",
    "cudafit_drain_seconds": "drain_timeout drain_wait",
    "cudafit_elixir": "erlang otp beam",
    "cudafit_gpu": "instance instance_type",
    "cudafit_gpu_services": "services stop_services",
    "cudafit_hosts": "host limit target targets",
    "cudafit_ignore_gpus": "exclude_gpus skip_gpus",
    "cudafit_max_failures": "max_fail max_fail_percentage failures",
    "cudafit_os": "distro distribution platform",
    "cudafit_pip_index": "index pypi pip_mirror",
    "cudafit_proxy": "http_proxy https_proxy no_proxy proxy_env",
    "cudafit_report_dir": "reports_dir output_dir",
    "cudafit_uninstall_layers": "layer layers uninstall remove remove_layers",
    "cudafit_update": "upgrade",
    "cudafit_wait_seconds": "wait timeout wait_timeout lock_timeout",
    "cudafit_workloads": "framework frameworks",
}
# What people look for as a variable, and Ansible has as an option.
_OPTIONS = {
    "pass --check, or run playbooks/plan.yml": "dry_run dryrun check check_mode check_only plan_only noop",
    "pass --tags or --skip-tags to site.yml, or set cudafit_uninstall_layers": "tags skip_tags only skip keep",
    "pass --skip-tags verify to leave out the proof": "verify proof skip_verify skip_proof no_verify",
    "pass --skip-tags to site.yml, or set nvidia_driver_source: host": "skip_driver install_driver keep_driver",
    "set cuda_toolkit_version: none to leave it out": "skip_toolkit skip_cuda install_toolkit install_cuda",
    "set cudnn_version: none to leave it out": "skip_cudnn install_cudnn",
}
_OWNER = re.compile(r"^(?:cudafit|cuda|nvidia)_")
_UNIT = re.compile(r"_(?:version|ver|release|url|address|size|list|dir|directory|folder|path|file|seconds|type|name)$")
# With no prefix, only these are specific enough: a `proxy` or a `timeout` may be anyone's.
_BARE = re.compile(
    r"(?:cuda|toolkit|cuda_toolkit|cudnn|nvidia_cudnn|driver|nvidia_driver)(?:_ver|_version)?"
    r"|(?:driver|toolkit)_(?:branch|flavor|source|components)|(?:uninstall_)?layers?|workloads?|allow_reboot|dry_run"
)
_VERSION = 'Set nvidia_driver_version, such as "580" or "535.183.01".'
_MIRROR = "Set cudafit_mirror, and cudafit_signing_keys if the mirror is re-signed."
_SOURCE = "Choose the packages with nvidia_driver_source and nvidia_driver_flavor."
_NOTHING = "Nothing replaces it: cudafit adds EPEL where it is needed, and removes the retired key by itself."
# The variables of the role nvidia.nvidia_driver: those that keep their meaning here, then the others.
ADOPTED = {f"nvidia_driver_{n}" for n in ("branch", "skip_reboot", "persistence_mode_on", "module_params", "add_repos")}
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
# The facts that the roles set.
FACTS = ("cudafit_plan", "cudafit_status", "cudafit_reboot_required")
_SIMILARITY = 0.88
# For what follows cudafit_, since the prefix alone would make any two short names look alike.
_STEM_SIMILARITY = 0.8


def mistakes(
    given: Iterable[str], known: Collection[str], typed: Collection[str] = (), *, strict: bool = False
) -> Iterator[Finding]:
    """An error for each name that could be meant as one of ours, and a warning for each that only might be.

    `typed` are those that came with -e to one of cudafit's own playbooks. `strict` lets no cudafit_ name pass.
    """
    for name in given:
        if name in known or name in ADOPTED or name.startswith(("ansible_", "__")):
            continue
        plain = name.strip("\ufeff \t\r").lower().replace("-", "_")
        prefixed, bare = f"{plain}_".startswith(_PREFIX), bool(_BARE.fullmatch(plain))
        mark = " It starts with a byte-order mark; save the file without one." if name[:1] == "\ufeff" else ""
        message = f"{name} is not a cudafit variable, so it would be ignored.{mark}"
        if name in _NVIDIA_ROLE:
            message = f"{name} belongs to the role nvidia.nvidia_driver, and cudafit does not read it."
            yield Finding("unknown-variable", message, f"Remove it. {_NVIDIA_ROLE[name]}")
        elif meant := _SYNONYMS.get(plain) or _misspelt(plain, known):
            yield Finding("unknown-variable", message, f"name it {meant}.")
        elif (prefixed or bare) and (fix := _fix_by_meaning(plain, known)):
            severity = Severity.ERROR if prefixed or name in typed else Severity.WARNING
            yield Finding("unknown-variable", message, fix, severity)
        elif prefixed:
            fix = f"if it is your own, give it a name that does not start with {_PREFIX}; docs/variables.md lists ours."
            yield Finding("unknown-variable", message, fix, Severity.ERROR if strict else Severity.WARNING)


def unused(given: Collection[str]) -> list[str]:
    return [f"cudafit does not read {name}. {_NOTHING}" for name in _SHARED if name in given]


def mentioned(value: object) -> set[str]:
    """The words of a setting's templates. A variable that a setting is made from is not ignored."""
    if isinstance(value, str):
        return set(re.findall(r"\w+", value)) if "{{" in value or "{%" in value else set()
    parts = value.values() if isinstance(value, Mapping) else value if isinstance(value, list) else ()
    return {word for part in parts for word in mentioned(part)}


def _misspelt(name: str, known: Collection[str]) -> str | None:
    meant = _closest(name, known, _SIMILARITY)
    stem, its = name.removeprefix(_PREFIX), (meant or "").removeprefix(_PREFIX)
    is_slip = stem == name or sorted(stem) == sorted(its) or _closest(stem, [its], _STEM_SIMILARITY)
    return meant if is_slip else None


def _fix_by_meaning(name: str, known: Collection[str]) -> str | None:
    fixes = {word: f"name it {variable}." for variable, words in _OTHER_WORDS.items() for word in words.split()}
    fixes |= {word: f"leave it out, and {how}." for how, words in _OPTIONS.items() for word in words.split()}
    for variable in sorted(set(known) - set(FACTS)):
        fixes |= dict.fromkeys((variable, _OWNER.sub("", variable)), f"name it {variable}.")
    stem = f"{name}_".removeprefix(_PREFIX)[:-1]
    words = (stem, _UNIT.sub("", stem), _OWNER.sub("", stem), _UNIT.sub("", _OWNER.sub("", stem)))
    exact = next((word for word in words if word in fixes), None)
    # A slip seldom changes the first letter, and cudafit_install is no slip for uninstall.
    close = _closest(stem, (word for word in fixes if word[0] == stem[:1]), _STEM_SIMILARITY)
    return fixes.get(exact or close or "")


def _closest(name: str, names: Iterable[str], cutoff: float) -> str | None:
    return next(iter(difflib.get_close_matches(name, names, n=1, cutoff=cutoff)), None)
