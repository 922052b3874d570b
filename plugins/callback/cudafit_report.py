"""Collect what each host's tasks return, and report at the end of the run."""

from __future__ import annotations

DOCUMENTATION = r"""
name: cudafit_report
type: aggregate
short_description: A table of hosts, and report files, after cudafit's site.yml or verify.yml
description:
  - Prints a row for each host, with failed, unreachable and never-reached hosts last, each finding with its fix,
    and the next steps.
  - Writes C(report.json), C(junit.xml) and C(report.html) to the folder in the variable C(cudafit_report_dir),
    by default C(reports) under the working directory. Check mode writes no file.
  - Loads by itself with cudafit's playbooks. Enable it to get a report of your own play with the role C(cuda_verify).
author: cudafit contributors
"""

from typing import Any

from ansible_collections.cudafit.stack.plugins.module_utils.cudafit.report import document, files, terminal
from ansible_collections.cudafit.stack.plugins.module_utils.cudafit.report.record import HostRecord
from ansible_collections.cudafit.stack.plugins.plugin_utils.reporting import PLAYBOOKS, Reporter, groups_of, source


def _proves(play: Any) -> bool:
    ours = source(play) in (PLAYBOOKS / "site.yml", PLAYBOOKS / "verify.yml")
    return ours or any(role.get_name(include_role_fqcn=False) == "cuda_verify" for role in play.get_roles())


def _layer(task: Any) -> str | None:
    """The layer that a step works on, unless it only pretends to."""
    return None if task.check_mode else task.args.get("layer")


class CallbackModule(Reporter):
    CALLBACK_NAME = "cudafit_report"

    def __init__(self) -> None:
        super().__init__()
        self._records: dict[str, HostRecord] = {}
        self._failed: set[str] = set()
        self._unreachable: set[str] = set()
        self._listening = False

    def v2_playbook_on_play_start(self, play: Any) -> None:
        self._listening = _proves(play)
        if self._listening:
            self._play = play
            for host in self._hosts():
                self._records.setdefault(host.name, HostRecord(host.name, groups_of(host)))

    def _record(self, result: Any) -> Any:
        return self._records.get(result.host.name) if self._listening else None

    def v2_runner_on_ok(self, result: Any) -> None:
        if record := self._record(result):
            record.succeeded(result.task.action, result.result, _layer(result.task))

    def v2_runner_on_failed(self, result: Any, ignore_errors: bool = False) -> None:
        if (record := self._record(result)) and not ignore_errors:
            task = result.task
            record.failed(task.action, task.name or task.action, result.result, _layer(task))
            self._failed.add(record.name)

    def v2_runner_on_unreachable(self, result: Any) -> None:
        if (record := self._record(result)) and not result.task.ignore_unreachable:
            record.unreachable(result.result, result.task.action, _layer(result.task))
            self._unreachable.add(record.name)

    def v2_playbook_on_stats(self, stats: Any) -> None:
        records, self._records = self._records, {}
        if not records or not self._is_first_to_report(stats):
            return
        check_mode = bool(self._play.check_mode)
        rows = [
            record.row(
                failed=name in self._failed and bool(stats.failures.get(name)),
                unreachable=name in self._unreachable and bool(stats.dark.get(name)),
                check_mode=check_mode,
                tagged=bool(self._play.skip_tags) or "all" not in self._play.only_tags,
            )
            for name, record in records.items()
        ]
        report = document.build(rows, source(self._play).name)
        self._present("CUDAFIT REPORT", report, terminal.lines(report), files.write, "report.html")
