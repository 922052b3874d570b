"""Checks every variable of every role and playbook on the controller, so that none is refused late or ignored."""

from __future__ import annotations

import functools
import os
import sys
from collections.abc import Iterator, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

from ansible import constants, context
from ansible.errors import AnsibleError
from ansible.module_utils.common.validation import check_type_dict, check_type_list
from ansible.module_utils.parsing.convert_bool import boolean

from ..module_utils.cudafit.base.findings import CudafitError, Finding, Severity
from ..module_utils.cudafit.model import command_line, values, variable_names
from ..module_utils.cudafit.proof import commands
from ..module_utils.cudafit.workloads import frameworks
from . import variable_checks, written

ROOT = variable_checks.ROOT
# Read here, before Ansible forks a worker for each host.
_KNOWN = variable_checks.known()
_VERSIONS = (
    *("nvidia_driver_version", "cuda_toolkit_version", "cudnn_version"),
    *("cudafit_workloads", "cudafit_elixir", "cudafit_livebook"),
)
_READ_ONLY_BY = {"cudafit_os": "plan", "cudafit_snapshot": "doctor", "cudafit_uninstall_layers": "uninstall"}


class RunSettings:
    """The variables and the command line, as one host's task sees them."""

    def __init__(self, task: Any, templar: Any, variables: Mapping[str, Any]) -> None:
        self._task, self._templar, self._variables = task, templar, variables
        self._manager = task.get_variable_manager()
        self.playbook = _started_playbook()
        # With someone else's playbook, what came with -e may be for their own tasks.
        self.typed: Mapping[str, Any] = self._manager.extra_vars if self.playbook else {}

    def check(self, *more: Finding, strict: bool = False) -> list[str]:
        """Raises every error at once, and returns the warnings."""
        found = [*self._names(strict), *self._values(), *self._play_keywords(), *self._command_line(), *more]
        if errors := [finding for finding in found if finding.severity is Severity.ERROR]:
            raise CudafitError(*errors)
        return [*(f"{it.message} Fix: {it.fix}" for it in found), *variable_names.unused(self._variables)]

    @functools.cached_property
    def given(self) -> dict[str, Any]:
        """Less those that are made from a fact that is not there yet. Their own steps check them."""
        found = {}
        for name in sorted({*_KNOWN, *variable_names.ADOPTED} & set(self._variables)):
            with suppress(AnsibleError):
                found[name] = self._templar.template(self._variables[name])
        return found

    @property
    def tags(self) -> tuple[list[str], list[str]]:
        return list(self._variables.get("ansible_run_tags", ())), list(self._variables.get("ansible_skip_tags", ()))

    @property
    def inventory_is_default(self) -> bool:
        """Whether the host is this machine only because ansible.cfg says so."""
        named = any(word.startswith(("-i", "--inventory")) for word in sys.argv) or context.CLIARGS.get("subset")
        source = Path(str(self._variables.get("inventory_file"))).resolve()
        return source == ROOT / "inventory/local.yml" and not (named or os.environ.get("ANSIBLE_INVENTORY"))

    @property
    def _only_reads(self) -> bool:
        declared = boolean(self.given.get("cuda_host_read_only"), strict=False)
        return self.playbook in ("plan", "doctor", "status") or bool(declared)

    def _names(self, strict: bool) -> Iterator[Finding]:
        known = {*_KNOWN, *variable_names.FACTS}
        used = variable_names.mentioned([self._variables.get(name) for name in _KNOWN])
        names = [name for name in self._variables if name not in used and name not in constants.INTERNAL_STATIC_VARS]
        return variable_names.mistakes(names, known, self.typed, strict=strict)

    def _values(self) -> Iterator[Finding]:
        given = dict(self.given)
        # Modules take `-e name=a=1,b=2` as a mapping.
        with suppress(KeyError, TypeError):
            given["nvidia_driver_signing_key"] = check_type_dict(given["nvidia_driver_signing_key"])
        yield from variable_checks.faults(given)
        yield from variable_checks.refusals(_check_commands, given.get("cuda_verify_commands"))
        for name in _VERSIONS:
            for number in written.numbers(given.get(name)):
                yield from filter(None, [values.lost_zero(name, number, written.source(number, name))])

    def _play_keywords(self) -> Iterator[Finding]:
        """Ansible chooses a play's hosts and batches before it reads any variable of the inventory."""
        if not self.playbook:
            return
        seen, given = self._manager.get_vars(play=self._task.get_play()), self.given
        unmet = []
        if "cudafit_hosts" in given and "cudafit_hosts" not in seen:
            matching = self._manager._inventory.get_hosts(given["cudafit_hosts"], ignore_limits=True)
            unmet += ["cudafit_hosts"] * (self._variables["inventory_hostname"] not in [it.name for it in matching])
        if self.playbook == "site" and given.get("cudafit_batch") and "cudafit_batch" not in seen:
            size, count = str(given["cudafit_batch"]), len(self._variables["ansible_play_hosts_all"])
            unmet += ["cudafit_batch"] * (count > (int(size) if size.isdigit() else 1))
        for name in unmet:
            message = f"{name} is set in the inventory, which Ansible reads too late for it, so it would be ignored."
            yield Finding("bad-setting", message, f"pass it as -e {name}=VALUE, or in a file that -e @FILE names.")

    def _command_line(self) -> Iterator[Finding]:
        yield from command_line.left_over(self._manager.extra_vars, _KNOWN, frameworks.names())
        if self.playbook == "site":
            yield from command_line.site_tags(*self.tags)
        if "cudafit_os" in self.given and self.inventory_is_default and not self._only_reads:
            message = "cudafit_os asks for a plan with no host, but with no -i this run would change this machine."
            yield Finding("bad-setting", message, "run playbooks/plan.yml, or leave cudafit_os out.")
        for name, reader in _READ_ONLY_BY.items():
            if name in self.typed and self.playbook != reader:
                message = f"{self.playbook}.yml does not read {name}."
                yield Finding("unknown-variable", message, f"give it to playbooks/{reader}.yml.", Severity.WARNING)


def _check_commands(given: object) -> None:
    try:
        listed = check_type_list(given) if given else []
    except TypeError:
        fix = "give a list, and start each command with a dash."
        raise CudafitError(Finding("bad-setting", "cuda_verify_commands is not a list.", fix)) from None
    commands.parse_commands(listed)


def _started_playbook() -> str | None:
    """Which of cudafit's playbooks the command line names, if it names nothing else."""
    paths = [*ROOT.glob("playbooks/*.yml"), ROOT / "site.yml"]
    ours = {key: path.stem for path in paths for key in (str(path), f"cudafit.stack.{path.stem}")}
    given = context.CLIARGS.get("args") or ()
    named = [ours.get(name.removesuffix(".yml")) or ours.get(os.path.realpath(name)) for name in given]
    return named[0] if len(named) == 1 else None
