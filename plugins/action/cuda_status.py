"""All of a host's status in one task: a task costs the controller about as much as the reading costs the host."""

from __future__ import annotations

import os
from datetime import date
from typing import Any

from ansible_collections.cudafit.stack.plugins.action import cuda_python
from ansible_collections.cudafit.stack.plugins.module_utils.cudafit.base.findings import CudafitError
from ansible_collections.cudafit.stack.plugins.module_utils.cudafit.rules import pending


class ActionModule(cuda_python.ActionModule):
    def run(self, tmp: str | None = None, task_vars: dict[str, Any] | None = None) -> dict[str, Any]:
        self.validate_argument_spec({})
        variables = task_vars or {}
        try:
            found = self._find({"settings": self._download_settings(variables), "as_root": False}, variables)
            if found.get("failed"):
                return found
            answer = self._read(found, variables)
            if answer.get("failed"):
                return answer
            pins = {name: self._templar.template(variables[name]) for name in pending.VARIABLES if name in variables}
            waiting = pending.of_host(answer, pins, f"{date.today():%Y-%m}")
        except CudafitError as error:
            return {"failed": True, **error.result()}
        finally:
            self._remove_tmp_path(self._connection._shell.tmpdir)
        return {**answer, "pending": [it.as_dict() for it in waiting], "warnings": found["warnings"]}

    def _download_settings(self, variables: dict[str, Any]) -> dict[str, Any]:
        """For a host with no Python."""
        given = {name: variables.get(f"cudafit_{name}") for name in ("mirror", "bundle", "checksums")}
        given["proxy"] = variables.get("cudafit_proxy", variables.get("proxy_env"))
        settings = self._templar.template(given)
        bundle = str(settings["bundle"] or "")
        return {**settings, "bundle": bundle and os.path.realpath(os.path.expanduser(bundle))}

    def _read(self, found: dict[str, Any], variables: dict[str, Any]) -> dict[str, Any]:
        try:
            with_python = {**variables, "ansible_python_interpreter": found["python"]}
            answer: dict[str, Any] = self._execute_module(module_args={}, task_vars=with_python)
        finally:
            if found["temporary"]:
                self._dispose("released", found["temporary"], become=False)
        return answer
