"""Runs a step as a module.

The step runs in a detached process. Given a job name, the module returns after a few seconds with its progress, and
the action plugin calls it again with the same name. So a short step costs a single call.
"""

from __future__ import annotations

from collections.abc import Callable, Mapping
from contextlib import nullcontext, suppress
from typing import Any

from ..base import paths
from ..base.findings import CudafitError, Finding
from ..base.redaction import HIDDEN, queries, redact
from ..host import detached, history, locks, maintenance, process_setup
from ..host.detached import Result
from ..host.failures import write_failure
from ..model import settings
from . import arguments
from .context import InstallContext

Work = Callable[[InstallContext], "Mapping[str, Any] | None"]


def run_module(
    module: Any, work: Work, *, exclusive: bool = True, background: bool = False, of_stack: bool = False
) -> None:
    """End the module with the result of `work`, or with its progress. Nobody waits for a `background` step.

    `of_stack` marks a change to the driver, toolkit or cuDNN, whose failure is a reason to go back.
    """
    # Ansible has logged the call without the addresses. From here on, messages may show them without their logins.
    module.no_log_values = {*settings.secrets(module.params["settings"]), *queries(str(module.params.get("plan")))}
    try:
        context = arguments.context(module.params, check_mode=module.check_mode)
    except CudafitError as error:
        module.fail_json(**error.result())
    if "contents" in module.params:
        # The result repeats the arguments.
        module.params["contents"] = HIDDEN
    process_setup.for_changes(context.host.settings.proxy)

    def perform() -> Result:
        return _perform(context, work, exclusive, of_stack)

    if module.check_mode or not process_setup.is_root():
        result = perform()
    elif background:
        detached.start_in_background(perform)
        result = {"changed": False}
    else:
        result = detached.start_or_follow(context.host, module.params["job"], perform)
    if result.pop("failed", False):
        module.fail_json(**result)
    module.exit_json(**result)


def _perform(context: InstallContext, work: Work, exclusive: bool, of_stack: bool) -> Result:
    host = context.host
    result: Result
    try:
        if not process_setup.is_root() and not host.check_mode:
            raise PermissionError("This step changes the host, but does not run as root.")
        _check_places(context)
        with locks.hold_host(host) if exclusive else nullcontext():
            result = _noted(context, work, of_stack)
    except CudafitError as error:
        result = {"failed": True, **error.result()}
    except OSError as error:
        result = {"failed": True, **write_failure(error).result()}
    return {**host.result(), "notes": [redact(note) for note in host.notes], **result}


def _noted(context: InstallContext, work: Work, of_stack: bool) -> Result:
    host = context.host
    causes: tuple[Finding, ...] = ()
    try:
        return dict(work(context) or {})
    except CudafitError as error:
        causes = error.findings
        raise
    finally:
        # Not after a whole removal, and never at the cost of the step's own result.
        if host.is_folder(paths.STATE):
            with suppress(OSError, CudafitError):
                history.add_changes(host)
                maintenance.note_failure(host, causes, of_stack=of_stack)


def _check_places(context: InstallContext) -> None:
    """Every step asks, so that the first one refuses before any has changed the host."""
    host, toolkit = context.host, context.plan.toolkit
    host.check_cache()
    if toolkit:
        # A tree that is in the way of a new one is moved aside, whoever owns it.
        place = toolkit.path if toolkit.kept else toolkit.path.parent
        host.require_trusted(place, "keep the system's toolkit in")
    if toolkit or context.plan.cupy:
        host.require_trusted(paths.HOME, "keep its own programs in", to_be_made=True)
