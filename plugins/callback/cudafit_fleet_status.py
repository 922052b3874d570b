"""Collect each host's status, and list them at the end of the run."""

from __future__ import annotations

DOCUMENTATION = r"""
name: cudafit_fleet_status
type: aggregate
short_description: A table of hosts, and status files, after cudafit's status.yml
description:
  - Prints a row for each host that the module M(cudafit.stack.cuda_status) was run on.
  - Writes C(status.json), C(status.csv) and C(status.html) to the folder in the variable C(cudafit_report_dir),
    by default C(reports) under the working directory. Check mode writes no file.
  - Loads by itself with cudafit's playbooks.
author: cudafit contributors
"""

from typing import Any

from ansible_collections.cudafit.stack.plugins.module_utils.cudafit.report import terminal
from ansible_collections.cudafit.stack.plugins.module_utils.cudafit.report.record import Data, HostRecord
from ansible_collections.cudafit.stack.plugins.module_utils.cudafit.report.status import document, files, table
from ansible_collections.cudafit.stack.plugins.plugin_utils.reporting import Reporter, groups_of


def _is_status(result: Any) -> bool:
    return bool(result.task.action.rpartition(".")[2] == "cuda_status")


class CallbackModule(Reporter):
    CALLBACK_NAME = "cudafit_fleet_status"

    def __init__(self) -> None:
        super().__init__()
        self._rows: dict[str, Data] = {}
        self._current: Any = None

    def v2_playbook_on_play_start(self, play: Any) -> None:
        self._current = play

    def v2_runner_on_ok(self, result: Any) -> None:
        if _is_status(result):
            self._take(document.row(result.host.name, groups_of(result.host), result.result))

    def v2_runner_on_failed(self, result: Any, ignore_errors: bool = False) -> None:
        if _is_status(result) and "pending" in result.result:
            self.v2_runner_on_ok(result)
        elif _is_status(result):
            record = HostRecord(result.host.name, groups_of(result.host))
            record.failed(result.task.action, result.task.name, result.result)
            self._take(document.unread_row(record.name, record.groups, "failed", record.failure))

    def v2_runner_on_unreachable(self, result: Any) -> None:
        if _is_status(result):
            record = HostRecord(result.host.name, groups_of(result.host))
            record.unreachable(result.result)
            self._take(document.unread_row(record.name, record.groups, "unreachable", record.failure))

    def v2_playbook_on_stats(self, stats: Any) -> None:
        rows, self._rows = self._rows, {}
        if rows and self._is_first_to_report(stats):
            status = document.build(list(rows.values()))
            lines = [*table.lines(status), (terminal.counts(status), "")]
            self._present("CUDAFIT STATUS", status, lines, files.write, "status.html")

    def _take(self, row: Data) -> None:
        self._play, self._rows[row["name"]] = self._current, row
