"""Faults in what surrounds the stack: Python environments and apt's sources."""

from __future__ import annotations

import re
from collections.abc import Iterator

from ..base.findings import Finding, Severity
from ..model.snapshot import Environment, Snapshot
from .contents import cures

_CUPY = re.compile(r"cupy(-cuda[0-9]+x?|-rocm-[0-9-]+)?")


def cupy_conflict(environment: Environment) -> Iterator[Finding]:
    names = sorted(filter(_CUPY.fullmatch, environment.packages))
    if len(names) > 1:
        yield Finding(
            "cupy-conflict",
            f"{environment.path} has {' and '.join(names)}, which overwrite each other's files.",
            cures.fix(
                "remove them all, then install only the one for your toolkit", cures.uninstall(environment, *names)
            ),
        )


def shadowed(host: Snapshot) -> Iterator[Finding]:
    for environment in host.environments:
        for shadow in environment.shadowed:
            folder = shadow.by or "a toolkit's folder"
            yield Finding(
                "library-shadowed",
                f"{shadow.library or 'A library'} in {folder} hides the one that {shadow.package or 'a wheel'} "
                f"brings in {environment.path}.",
                f"take {folder} out of LD_LIBRARY_PATH in {shadow.file or 'the start-up files of the shell'}.",
                Severity.WARNING,
            )


def apt_sources(host: Snapshot) -> Iterator[Finding]:
    for problem in host.apt_problems:
        files, uri = " and ".join(problem.files) or "apt's sources", problem.uri or "NVIDIA's repository"
        if problem.kind == "retired-key":
            message = f"apt has only NVIDIA's retired key for {uri} ({files}), so `apt-get update` fails for it."
            fix = "run site.yml, or install NVIDIA's cuda-keyring package."
        elif problem.kind == "earlier-release":
            message = f"{uri} ({files}) is for an earlier Debian. apt now refuses its key, so `apt-get update` fails."
            fix = "run site.yml, or remove that entry."
        else:
            message = f"{uri} is listed with different keys in {files}, which stops all of apt."
            fix = "run site.yml, or keep only one of the entries."
        yield Finding("apt-source", message, fix, Severity.WARNING)
