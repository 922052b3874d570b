"""Runs a step as a module, apart from the connection that started it.

A step that has a job name runs in a detached process. The module returns after a few seconds with the step's
progress, and the action plugin calls it again with the same name. So a lost connection or Ctrl-C never kills dpkg
half way, and a short step costs a single call.
"""

from __future__ import annotations

import errno
import json
import os
import shutil
import threading
import time
import traceback
from collections.abc import Callable, Mapping
from contextlib import nullcontext, suppress
from pathlib import Path
from typing import Any

from ..base.findings import CudafitError, Finding
from ..model import settings as values
from . import background as apart
from .locks import RUN, hold_host, try_lock
from .step import DISK_FULL, Step

Result = dict[str, Any]
Work = Callable[[Step], "Mapping[str, Any] | None"]

ARGUMENTS: dict[str, Any] = {
    "plan": {"type": "dict", "default": {}},
    "job": {"type": "str"},
    "settings": {
        "type": "dict",
        "default": {},
        "options": {
            "mirror": {"type": "str", "no_log": True},
            "pip_index": {"type": "str", "no_log": True},
            "proxy": {"type": "raw", "no_log": True},
            "checksums": {"type": "dict"},
            "signing_keys": {"type": "dict", "no_log": False},
            "add_repositories": {"type": "bool"},
            "cache_dir": {"type": "str"},
            "wait_seconds": {"type": "int"},
            "claim": {"type": "str"},
        },
    },
}
REPORT_SECONDS = 10
_ENVIRONMENT = {
    "LC_ALL": "C",
    "DEBIAN_FRONTEND": "noninteractive",
    # Ubuntu's needrestart would otherwise restart the user's services after every transaction.
    "NEEDRESTART_SUSPEND": "1",
}


def run_module(module: Any, work: Work, *, exclusive: bool = True, background: bool = False) -> None:
    """End the module with the result of `work`, or with its progress if it is still running.

    Nobody waits for a `background` step, and its result is dropped.
    """
    # Ansible has logged the call without the addresses. From here on, messages may show them without their logins.
    module.no_log_values = set(values.secrets(module.params["settings"]))
    try:
        settings = values.parse(module.params["settings"])
    except CudafitError as error:
        module.fail_json(**error.result())
    step = Step(module.params["plan"], settings, module.check_mode)
    os.umask(0o022)
    os.environ.update(_ENVIRONMENT, **settings.proxy)
    os.environ["PATH"] = f"/usr/sbin:/usr/bin:/sbin:/bin:{os.environ.get('PATH', '')}"

    name = module.params["job"]
    if not name or step.check_mode or os.geteuid():
        result = _perform(step, work, exclusive)
    elif background:
        apart.start(step, lambda step: _perform(step, work, exclusive))
        result = {"changed": False}
    else:
        folder = RUN / "jobs" / Path(name).name
        if not folder.exists():
            _detach(folder, step, work, exclusive)
        result = _collect(folder)
    if result.pop("failed", False):
        module.fail_json(**result)
    module.exit_json(**result)


def _perform(step: Step, work: Work, exclusive: bool) -> Result:
    result: Result
    try:
        if os.geteuid() and not step.check_mode:
            raise PermissionError("This step changes the host, but does not run as root.")
        with hold_host(step) if exclusive else nullcontext():
            result = dict(work(step) or {})
    except CudafitError as error:
        result = {"failed": True, **error.result()}
    except OSError as error:
        fix = "run as root (become: true), on a writable file system."
        finding = DISK_FULL if error.errno == errno.ENOSPC else Finding("install-failed", str(error), fix)
        result = {"failed": True, **CudafitError(finding).result()}
    return {"changed": bool(step.diff), "diff": step.diff, "notes": step.notes, **result}


def _detach(folder: Path, step: Step, work: Work, exclusive: bool) -> None:
    RUN.mkdir(mode=0o700, exist_ok=True)
    folder.mkdir(parents=True)
    with open(folder / "alive", "w") as alive:
        try_lock(alive)
        if os.fork():
            return
        try:
            apart.leave_session()
            step.progress = lambda text: _publish(folder / "progress", text)
            _publish(folder / "result", _perform(step, work, exclusive))
        except Exception:
            _publish(folder / "result", {"failed": True, "msg": traceback.format_exc()})
        finally:
            os._exit(0)


def _publish(path: Path, value: object) -> None:
    draft = path.with_suffix(f".{threading.get_ident()}")
    draft.write_text(json.dumps(value))
    draft.replace(path)


def _collect(folder: Path) -> Result:
    deadline = time.monotonic() + REPORT_SECONDS
    with open(folder / "alive") as alive:
        while not try_lock(alive):
            if time.monotonic() > deadline:
                return {"running": True, "progress": _read(folder / "progress") or "working"}
            time.sleep(0.02)
    killed = Finding("install-failed", "The step was killed on the host.", "run again; it continues from there.")
    result: Result = _read(folder / "result") or {"failed": True, **CudafitError(killed).result()}
    shutil.rmtree(folder)
    return result


def _read(path: Path) -> Any:
    with suppress(FileNotFoundError):
        return json.loads(path.read_text())
    return None
