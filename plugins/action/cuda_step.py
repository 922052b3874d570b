"""Runs a module that may take long, and shows its progress. meta/runtime.yml routes such modules here."""

from __future__ import annotations

import uuid
from typing import Any

from ansible.plugins.action import ActionBase
from ansible.utils.display import Display
from ansible_collections.cudafit.stack.plugins.plugin_utils.transfers import forget_prompt


class ActionModule(ActionBase):  # type: ignore[misc]
    _supports_check_mode = True

    def run(self, tmp: str | None = None, task_vars: dict[str, Any] | None = None) -> dict[str, Any]:
        super().run(tmp, task_vars)
        host = (task_vars or {}).get("inventory_hostname")
        arguments = {**self._task.args, "job": uuid.uuid4().hex}
        changed = False
        try:
            while True:
                forget_prompt(self._connection)
                result: dict[str, Any] = self._execute_module(module_args=dict(arguments), task_vars=task_vars)
                if not result.get("running"):
                    break
                # A module that waits in several calls has changed the host in its first.
                changed = changed or bool(result.get("changed"))
                arguments.update(result.get("again", {}))
                Display().display(f"running: [{host}] {self._task.name}: {_printable(result['progress'])}")
        finally:
            self._remove_tmp_path(self._connection._shell.tmpdir)
        for note in result.get("notes", []):
            Display().display(f"note: [{host}] {_printable(note)}")
        return {**result, "changed": True} if changed else result


def _printable(text: str) -> str:
    """Text from a host must not drive the terminal."""
    return "".join(sign if sign.isprintable() else " " for sign in text)
