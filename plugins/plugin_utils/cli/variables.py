"""A run's variables: those of cudafit.yml, then those of -e, then the flags."""

from __future__ import annotations

import os
import re
import shlex
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from ...module_utils.cudafit.base.findings import CudafitError, Finding, Severity

_FILE_NAMES = ("cudafit.yml", "cudafit.yaml")
_WITH_NO_HOST = ("cudafit_os", "cudafit_snapshot")
_TASK_FILES = ("cudafit_drain_tasks", "cudafit_resume_tasks")
_PATHS = ("cudafit_project", "cudafit_report_dir", "cudafit_snapshot", "cudafit_bundle", *_TASK_FILES)
# These choose what runs on this machine, or on a host that was not named.
_ONLY_ON_PURPOSE = (*_TASK_FILES, "cudafit_kubectl", "cudafit_drain_options", "cudafit_drain_from")


@dataclass(frozen=True)
class Variables:
    file: Path | None = None
    from_file: Mapping[str, Any] = field(default_factory=dict)
    extra: Sequence[str] = ()  # as typed after -e
    flags: Mapping[str, Any] = field(default_factory=dict)

    @classmethod
    def gather(cls, flags: Mapping[str, Any], extra: Sequence[str], named_file: str | None) -> Variables:
        file = Path(named_file) if named_file is not None else _nearest_file(flags.get("cudafit_project"))
        from_file = _settings_in(file) if file else {}
        if named_file is None and (names := [name for name in _ONLY_ON_PURPOSE if name in from_file]):
            message = f"{file} sets {', '.join(names)}, which a file that cudafit merely found may not."
            raise CudafitError(Finding("bad-setting", message, f"if you trust the file, add --settings {file}."))
        return cls(file, from_file, extra, flags)

    def from_file_for(self, playbook: str) -> dict[str, Any]:
        """One file serves every subcommand, so each passes over what is meant for another."""
        others = {"cudafit_project"} if playbook == "uninstall.yml" else {"cudafit_uninstall_layers"}
        return {name: value for name, value in self.from_file.items() if name not in {*others, *_WITH_NO_HOST}}

    def is_typed(self, name: str) -> bool:
        """Whether the command line gives it, as far as that can be told without Ansible, which may open a vault."""
        try:
            return name in self.flags or name in _extra_variables(self.extra)
        except CudafitError:
            return False

    def sets(self, name: str) -> bool:
        return self.is_typed(name) or self.from_file.get(name) is not None

    def merged(self) -> dict[str, Any]:
        """For an answer without Ansible, with the checks that a playbook would make."""
        extra = _extra_variables(self.extra)
        given = {**self.from_file, **extra, **self.flags}
        if given:
            _refuse(_faults(given, extra))
        return given


def _nearest_file(project: str | None) -> Path | None:
    folders = [Path(), *([Path(re.sub(r"\[[^/]*\]$", "", project))] if project else [])]
    return next((it for folder in folders for name in _FILE_NAMES if os.path.isfile(it := folder / name)), None)


def _settings_in(file: Path) -> dict[str, Any]:
    """Anyone may have written the folder's file, so it can set cudafit's variables and nothing else."""
    from ...module_utils.cudafit.model import variable_names
    from .. import variable_checks
    from . import settings_file

    given, known = settings_file.read(file), {*variable_checks.known(), *variable_names.ADOPTED}
    found = []
    for name in sorted(set(given) - known):
        fix = "remove it. This file takes the names in docs/variables.md; others go in an inventory, or after -e."
        other = Finding("unknown-variable", f"{name} is not a cudafit variable.", fix)
        mistake = next(variable_names.mistakes([name], variable_checks.known(), [name], strict=True), other)
        found.append(Finding("unknown-variable", f"{file}: {mistake.message}", mistake.fix))
    _refuse(iter(found))
    for name in _PATHS:
        if isinstance(given.get(name), str) and given[name]:
            given[name] = os.path.abspath(file.parent / os.path.expanduser(given[name]))
    return given


def _extra_variables(texts: Sequence[str]) -> dict[str, Any]:
    """The three forms of Ansible's -e: @FILE, a YAML or JSON mapping, and NAME=VALUE pairs."""
    if not texts:
        return {}
    from . import settings_file

    found: dict[str, Any] = {}
    for text in texts:
        if text.startswith("@"):
            found |= settings_file.read(Path(os.path.expanduser(text[1:])))
        elif text.startswith(("{", "[")):
            found |= settings_file.parse(text, "-e")
        else:
            found |= _pairs(text)
    return found


def _pairs(text: str) -> dict[str, str]:
    try:
        words = [word.partition("=") for word in shlex.split(text)]
    except ValueError:
        raise CudafitError(Finding("bad-setting", "-e has a quote that is never closed.", "close it.")) from None
    stray = " ".join(name + sign + value for name, sign, value in words if not (name and sign))
    return {name: value for name, sign, value in words if name and sign} | ({"_raw_params": stray} if stray else {})


def _faults(given: Mapping[str, Any], extra: Mapping[str, Any]) -> Iterator[Finding]:
    from ...module_utils.cudafit.model import command_line, variable_names
    from ...module_utils.cudafit.workloads import frameworks
    from .. import variable_checks

    known = variable_checks.known()
    yield from variable_names.mistakes(extra, known, extra, strict=True)
    yield from command_line.left_over(extra, known, frameworks.names())
    yield from variable_checks.faults(given)
    for name in known & set(extra):
        if variable_names.mentioned(extra[name]):
            message = f"{name} holds a template, and this command answers without Ansible, which would fill it in."
            yield Finding("bad-setting", message, "give the value itself, or run the playbook.")


def _refuse(findings: Iterator[Finding]) -> None:
    if errors := [finding for finding in findings if finding.severity is Severity.ERROR]:
        raise CudafitError(*errors)
