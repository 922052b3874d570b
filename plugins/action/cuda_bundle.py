"""Moves files between a bundle on the controller and a host."""

from __future__ import annotations

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from ansible.plugins.action import ActionBase
from ansible.utils.display import Display
from ansible_collections.cudafit.stack.plugins.module_utils.cudafit.base.findings import CudafitError, Finding
from ansible_collections.cudafit.stack.plugins.module_utils.cudafit.model.kit import Kind, Kit, best_for, read_kit
from ansible_collections.cudafit.stack.plugins.plugin_utils.bundle import Bundle
from ansible_collections.cudafit.stack.plugins.plugin_utils.transfers import forget_prompt

# The login user's temporary folder holds this much at a time, or one larger file.
_BATCH_BYTES = 512 << 20


class _ModuleFailed(Exception):
    pass


class ActionModule(ActionBase):  # type: ignore[misc]
    _supports_check_mode = True

    def run(self, tmp: str | None = None, task_vars: dict[str, Any] | None = None) -> dict[str, Any]:
        super().run(tmp, task_vars)
        _, given = self.validate_argument_spec(
            {
                "state": {"required": True, "choices": ["stored", "chosen", "delivered", "absent"]},
                "settings": {"type": "dict", "required": True},
                "host": {"type": "dict"},
                "collected": {"type": "dict"},
            },
            required_if=[
                ("state", "stored", ["collected"]),
                *(("state", it, ["host"]) for it in ("chosen", "delivered")),
            ],
        )
        self._variables, self._settings = task_vars or {}, given["settings"]
        try:
            return {"changed": False, **self._perform(given, Bundle(given["settings"].get("bundle") or ""))}
        except CudafitError as error:
            return {"failed": True, **error.result()}
        except _ModuleFailed as failure:
            return dict(failure.args[0])
        except OSError as error:
            fix = "check cudafit_bundle, and that its disk has room."
            return {"failed": True, **CudafitError(Finding("bad-setting", f"{error}.", fix)).result()}
        finally:
            self._remove_tmp_path(self._connection._shell.tmpdir)

    def _perform(self, given: dict[str, Any], bundle: Bundle) -> dict[str, Any]:
        state = given["state"]
        if state in ("chosen", "delivered"):
            host = given["host"]
            kit = best_for(Kind.of(host["snapshot"], host["wishes"], host.get("project")), bundle.kits())
            bundle.require_whole(kit)
            if state == "delivered" and not self._task.check_mode:
                self._deliver(bundle, kit)
            return {"available": kit.available(has_index=bool(self._settings.get("pip_index")))}
        if self._task.check_mode:
            return {}
        return self._store(bundle, given["collected"]) if state == "stored" else self._call("absent")

    def _deliver(self, bundle: Bundle, kit: Kit) -> None:
        lacking = self._call("delivered", kit=kit.as_dict())["lacking"]
        total, sent = sum(kit.files[name].size for name in lacking), 0
        for batch in _batches(kit, lacking):
            self._report(f"{sent >> 20} of {total >> 20} MiB")
            folder = self._make_tmp_path()
            arrived = {
                name: self._connection._shell.join_path(folder, str(number)) for number, name in enumerate(batch)
            }
            for name, remote in arrived.items():
                forget_prompt(self._connection)
                self._transfer_file(str(bundle.file(kit, name)), remote)
            self._call("delivered", kit=kit.as_dict(), arrived=arrived)
            self._remove_tmp_path(folder)
            sent += sum(kit.files[name].size for name in batch)

    def _store(self, bundle: Bundle, collected: dict[str, Any]) -> dict[str, Any]:
        kit = read_kit(collected["kit"], "The host's list of files")

        def fetch(name: str, target: Path) -> None:
            forget_prompt(self._connection)
            self._connection.fetch_file(f"{collected['folder']}/{name}", str(target))

        return {"changed": bool(bundle.add(collected["name"], kit, fetch))}

    def _call(self, state: str, **more: Any) -> dict[str, Any]:
        forget_prompt(self._connection)
        # The others may hold passwords, and are of no use there.
        settings = {name: self._settings.get(name) for name in ("cache_dir", "wait_seconds")}
        arguments = {"state": state, "settings": settings, **more}
        result: dict[str, Any] = self._execute_module(module_args=arguments, task_vars=self._variables)
        if result.get("failed"):
            raise _ModuleFailed({key: value for key, value in result.items() if key != "invocation"})
        return result

    def _report(self, progress: str) -> None:
        Display().display(f"running: [{self._variables.get('inventory_hostname')}] {self._task.name}: {progress}")


def _batches(kit: Kit, names: list[str]) -> Iterator[list[str]]:
    batch: list[str] = []
    for name in names:
        if batch and sum(kit.files[it].size for it in (*batch, name)) > _BATCH_BYTES:
            yield batch
            batch = []
        batch.append(name)
    yield from [batch] if batch else []
