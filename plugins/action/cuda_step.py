"""Runs a module that may take long, and shows its progress. Each such module has a link to this file."""

from __future__ import annotations

import uuid
from contextlib import suppress
from typing import Any

from ansible.plugins.action import ActionBase
from ansible.utils.display import Display

# The modules that follow the driver in site.yml.
_LATER = (
    *("nvidia_kernel_module", "cuda_config", "cuda_download", "cuda_pairing", "cuda_proof_env"),
    *("cuda_verify_command", "cuda_device_check", "cudnn_check", "gemm_benchmark"),
)


class ActionModule(ActionBase):  # type: ignore[misc]
    _supports_check_mode = True

    def run(self, tmp: str | None = None, task_vars: dict[str, Any] | None = None) -> dict[str, Any]:
        super().run(tmp, task_vars)
        host = (task_vars or {}).get("inventory_hostname")
        arguments = {**self._task.args, "job": uuid.uuid4().hex}
        to_pack = list(_LATER) if arguments.get("meanwhile") else []
        try:
            while True:
                # Or the WSL connection, while it sends the module again, waits forever for the last call's sudo prompt.
                if self._connection.become:
                    self._connection.become.prompt = ""
                result: dict[str, Any] = self._execute_module(module_args=dict(arguments), task_vars=task_vars)
                if not result.get("running"):
                    break
                Display().display(f"running: [{host}] {self._task.name}: {_printable(result['progress'])}")
                while to_pack:
                    self._pack(to_pack.pop(0), task_vars)
        finally:
            self._remove_tmp_path(self._connection._shell.tmpdir)
        for note in result.get("notes", []):
            Display().display(f"note: [{host}] {_printable(note)}")
        return result

    def _pack(self, module: str, task_vars: dict[str, Any] | None) -> None:
        """Ansible packs a module at its first use in a run, in most of a second. During a build that costs nothing."""
        # The method is not public, and the run can do without it.
        with suppress(Exception):
            self._configure_module(module, {}, task_vars)


def _printable(text: str) -> str:
    """Text from a host must not drive the terminal."""
    return "".join(sign if sign.isprintable() else " " for sign in text)
