"""The checks of cudafit's variables that need no Ansible, so that the command and the playbooks refuse alike."""

from __future__ import annotations

import functools
import os
from collections.abc import Callable, Iterator, Mapping
from pathlib import Path
from typing import Any

import yaml

from ..module_utils.cudafit.base.findings import CudafitError, Finding
from ..module_utils.cudafit.model import additions, drain, settings, values
from ..module_utils.cudafit.model.fields import quoted
from ..module_utils.cudafit.proof import settings as proof

ROOT = Path(__file__).resolve().parents[2]
_PROOF = ("seconds", "size", "min_share", "min_tflops", "timeout")


@functools.cache
def known() -> frozenset[str]:
    """The variables of every role and playbook."""
    names: set[str] = set()
    for path in (ROOT / "meta/playbook_variables.yml", *ROOT.glob("roles/*/meta/argument_specs.yml")):
        specs = yaml.load(path.read_text(), getattr(yaml, "CSafeLoader", yaml.SafeLoader))["argument_specs"]
        names |= {name for entry in specs.values() for name in entry.get("options", {})}
    return frozenset(names)


def faults(given: Mapping[str, Any]) -> Iterator[Finding]:
    yield from values.faults(given)
    yield from refusals(values.updated_layers, given.get("cudafit_update"))
    yield from drain.faults(given)
    for name in drain.TASK_FILES:
        if given.get(name) and not os.path.isfile(os.path.expanduser(str(given[name]))):
            fix = "give the path of a file of Ansible tasks, on the machine that runs cudafit."
            yield Finding("bad-setting", f"{name} is {quoted(given[name])}, which is not a file.", fix)
    yield from refusals(settings.container_toolkit, given.get("nvidia_container_toolkit_version"))
    for option, variable in additions.VARIABLES.items():
        yield from refusals(additions.read_additions, {option: given.get(variable)})
    yield from refusals(additions.livebook_port, given.get("cudafit_livebook_port"))
    for name in _PROOF:
        yield from refusals(proof.Settings.of, {name: given.get(f"cuda_verify_{name}")})


def refusals(check: Callable[[Any], object], value: object) -> tuple[Finding, ...]:
    try:
        check(value)
    except CudafitError as error:
        return error.findings
    return ()
