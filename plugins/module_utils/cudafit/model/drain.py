"""The variables that say how a host is taken out of service. Pure."""

from __future__ import annotations

import re
import shlex
from collections.abc import Iterator, Mapping
from typing import Any

from ..base.findings import Finding
from . import spelling
from .fields import quoted
from .spelling import BadSetting
from .target import entries

METHODS = ("none", "wait", "slurm", "kubernetes")
TASK_FILES = ("cudafit_drain_tasks", "cudafit_resume_tasks")
_OTHER_NAMES = {"k8s": "kubernetes", "kubectl": "kubernetes", "scontrol": "slurm", "false": "none", "no": "none"}
_UNIT = re.compile(r"\w[\w.:@\\-]*", re.ASCII)


def method(value: object) -> str:
    word = spelling.normalize_setting(value)
    if value is True:
        raise BadSetting("cudafit_drain is true, which does not say how.", f"set it to one of: {', '.join(METHODS)}.")
    return spelling.choice(_OTHER_NAMES.get(word, word), "cudafit_drain", METHODS)


def scheduler(value: object) -> str:
    return chosen if (chosen := method(value)) in METHODS[2:] else ""


def services(value: object) -> list[str]:
    """To systemctl, a * would stand for many units."""
    names = [word for entry in entries(value) for word in str(entry).split()]
    if not all(map(_UNIT.fullmatch, names)):
        raise BadSetting(f"cudafit_gpu_services is {quoted(value)}.", "name systemd units, such as triton.")
    return [name if re.search(r"\.(service|socket|timer|target)$", name) else f"{name}.service" for name in names]


def words(value: object, variable: str) -> list[str]:
    """A list, or one text as a shell would split it."""
    try:
        return [str(it) for it in value] if isinstance(value, (list, tuple)) else shlex.split(str(value or ""))
    except ValueError:
        raise BadSetting(f"{variable} has a quote that is never closed.", "close it, or give a list.") from None


def faults(given: Mapping[str, Any]) -> Iterator[Finding]:
    try:
        method(given.get("cudafit_drain"))
        services(given.get("cudafit_gpu_services"))
        for name in ("cudafit_kubectl", "cudafit_drain_options"):
            words(given.get(name), name)
    except BadSetting as error:
        yield from error.findings
    if bool(given.get(TASK_FILES[0])) != bool(given.get(TASK_FILES[1])):
        yield Finding("bad-setting", f"Only one of {' and '.join(TASK_FILES)} is set.", "set both, or neither.")
