"""The values of the variables that neither the planner nor the proof reads. Pure."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any

from ..base.findings import Finding
from .fields import quoted
from .spelling import BadSetting, normalize_setting
from .target import entries

STACK = ("driver", "toolkit", "cudnn")
YES = ("true", "yes", "on", "1")
_BOOLEANS = (*YES, "false", "no", "off", "0")
_OPTION = r"""[\w-]+(?:=(?:"[^"\n]*"|\S)+)?"""


def _is_boolean(value: object) -> bool:
    return str(value).lower() in _BOOLEANS


def _is_count(value: object) -> bool:
    return bool(re.fullmatch(r"[0-9]+(?:\.0)?", str(value).strip()))


def _is_duration(value: object) -> bool:
    return bool(re.fullmatch(r"[0-9]*\.?[0-9]+", str(value).strip())) and float(str(value)) > 0


def _is_text(value: object) -> bool:
    return not isinstance(value, (bool, list, Mapping))


def _is_key_pair(value: object) -> bool:
    if not isinstance(value, Mapping) or not value:
        return not value
    return set(value) == {"key", "certificate"} and all(str(path).startswith("/") for path in value.values())


def _are_options(value: object) -> bool:
    """modprobe only logs a line that it cannot use."""
    pattern = re.compile(rf"(?!options\s){_OPTION}(?:\s+{_OPTION})*")
    return all(isinstance(it, str) and pattern.fullmatch(it.strip()) for it in entries(value))


_BOOLEAN = (_is_boolean, "true or false")
_RULES: dict[str, tuple[Callable[[Any], bool], str]] = {
    "cuda_host_read_only": _BOOLEAN,
    "cudafit_add_repositories": _BOOLEAN,
    "cudafit_allow_reboot": _BOOLEAN,
    "cuda_verify_nx": _BOOLEAN,
    "nvidia_driver_accept_grid_licence": _BOOLEAN,
    "nvidia_driver_add_repos": _BOOLEAN,
    "nvidia_driver_skip_reboot": _BOOLEAN,
    "nvidia_driver_persistence_mode": (
        lambda value: _is_boolean(value) or str(value).lower() in ("auto", "none"),
        "true, false or auto",
    ),
    "nvidia_driver_module_options": (_are_options, "a list such as [NVreg_RestrictProfilingToAdminUsers=0]"),
    "nvidia_driver_module_params": (_is_text, "whole lines for modprobe, as one text"),
    "nvidia_driver_signing_key": (_is_key_pair, "{key: PATH, certificate: PATH}, with absolute paths on the host"),
    "cudafit_max_failures": (_is_count, "a whole number of hosts"),
    "cudafit_rollback": (lambda value: _is_boolean(value) or str(value).lower() == "auto", "true, false or auto"),
    "cudafit_drain_seconds": (_is_count, "a whole number of seconds"),
    "cudafit_drain_node": (lambda value: bool(re.fullmatch(r"(?:\w[\w.-]*)?", str(value))), "the name of one node"),
    "cudafit_drain_from": (_is_text, "the name of a host in the inventory, or localhost"),
    "cudafit_probe_timeout": (_is_duration, "a number of seconds"),
    "cudafit_python_paths": (lambda value: all(map(_is_text, entries(value))), "a list of folders"),
    "cudafit_project_environment": (
        lambda value: isinstance(value, str) and value.strip().lower() in ("", "auto", "update", "none"),
        "auto, update or none",
    ),
    "cudafit_project_dest": (
        lambda value: _is_text(value) and str(value).isprintable() and not re.match(r"~[^/]", str(value)),
        "a folder on the host: an absolute path, or one from the home of the project's user",
    ),
    "cudafit_project_user": (_is_text, "a user's name"),
    "cudafit_bundle": (_is_text, "the path of a folder"),
    "cudafit_report_dir": (_is_text, "the path of a folder"),
    "cudafit_snapshot": (_is_text, "the path of a file"),
    "cuda_verify_user": (_is_text, "a user's name"),
}
# With these, a key that is given and left empty says nothing.
_MAY_BE_EMPTY = ("nvidia_driver_persistence_mode", "cudafit_probe_timeout", "cudafit_max_failures", "cudafit_rollback")


def faults(values: Mapping[str, Any]) -> Iterator[Finding]:
    for name, (holds, wanted) in _RULES.items():
        value = values.get(name)
        if value is not None and not holds(value) and not (value == "" and name in _MAY_BE_EMPTY):
            # A key may have been pasted in the place of its path.
            shown = "not valid" if name == "nvidia_driver_signing_key" else quoted(value)
            yield Finding("bad-setting", f"{name} is {shown}.", f"set it to {wanted}.")


def removed_layers(value: object, layers: Sequence[str]) -> list[str]:
    """An empty text is what a shell makes of an unset variable, so it must not stand for all."""
    names = [word for entry in entries(value) for word in str(entry).lower().replace("-", "_").split()]
    if not set(names) <= set(layers) or not (names or value == []):
        fix = f"name some of {', '.join(layers)}, or leave the variable out to remove them all."
        raise BadSetting(f"cudafit_uninstall_layers is {quoted(value)}.", fix)
    return names


def updated_layers(value: object) -> tuple[str, ...]:
    words = {word for entry in entries(value) for word in normalize_setting(entry).split()} - {"none", "false", "no"}
    if value is True or words & {"all", "true", "yes"}:
        return STACK
    words = {"toolkit" if word == "cuda" else word for word in words}
    if not words <= set(STACK):
        raise BadSetting(f"cudafit_update is {quoted(value)}.", f"name some of {', '.join(STACK)}, or all.")
    return tuple(layer for layer in STACK if layer in words)


def lost_zero(name: str, number: float, source: str) -> Finding | None:
    """`source` is the text that `number` was read from. Only there do 12.10 and 12.1 differ."""
    written = re.findall(rf"""(?<![\w."'=]){re.escape(str(number))}0*(?![\w."'])""", source.replace("=", "= "))
    if number.is_integer() or not written or str(number) in written:
        return None
    message = f"{name} has {written[0]} without quotes, which Ansible reads as the number {number}."
    fix = f"""quote it: "{written[0]}". On a host line of an INI inventory, write '"{written[0]}"'."""
    return Finding("bad-setting", message, fix)
