"""The arguments that the modules share, and their typed forms."""

from __future__ import annotations

import base64
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from ..base.paths import HostPath
from ..host.changes import Host
from ..host.machine import Machine
from ..host.owned import WantedFile
from ..model import settings
from ..model.plan import read_cupy, read_plan
from ..model.project import read_request
from .context import InstallContext, Options, SigningKey

STEP: dict[str, Any] = {
    # A download's address may be signed.
    "plan": {"type": "dict", "default": {}, "no_log": True},
    "job": {"type": "str"},
    "settings": {
        "type": "dict",
        "default": {},
        "no_log": True,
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
            "bundle": {"type": "str"},
        },
    },
}
FILES: dict[str, Any] = {
    "files": {
        "type": "list",
        "elements": "dict",
        "default": [],
        "options": {"path": {"type": "path", "required": True}, "content": {"type": "str"}, "target": {"type": "path"}},
        "required_one_of": [("content", "target")],
    }
}
# For an option that is accepted and ignored.
RETIRED = {"removed_in_version": "1.0.0", "removed_from_collection": "cudafit.stack"}
INSTALLER: dict[str, Any] = {
    "signing_key": {"type": "dict", "no_log": False},
    "meanwhile": {
        "type": "list",
        "elements": "str",
        "choices": ["toolkit", "cudnn", "proof"],
        "default": [],
        **RETIRED,
    },
}


def context(given: Mapping[str, Any], *, check_mode: bool) -> InstallContext:
    """`given` is any module's arguments. Each module has only some of those that are read here."""
    plan = read_plan(given.get("plan"))
    if "cupy" in given:
        plan = replace(plan, cupy=read_cupy(given["cupy"]))
    host = Host(Machine(), settings.parse(given.get("settings") or {}), plan.platform, check_mode=check_mode)
    return InstallContext(host, plan, options(given))


def options(given: Mapping[str, Any]) -> Options:
    key, persistence = given.get("signing_key"), str(given.get("persistence_mode", "auto")).lower()
    return Options(
        signing_key=SigningKey(key.get("key") or "", key.get("certificate") or "") if key else None,
        persistence_mode=None if persistence == "auto" else persistence in ("true", "yes", "on", "1"),
        module_options=given.get("module_options") or (),
        module_params=given.get("module_params") or "",
        container_toolkit=given.get("container_toolkit", given.get("version")),
        controller_boot_id=given.get("controller_boot_id"),
        may_reboot=bool(given.get("may_reboot")),
        drained_later=bool(given.get("drained_later")),
        project=read_request(given["project"]) if given.get("project") else None,
        project_files={name: base64.b64decode(data) for name, data in (given.get("contents") or {}).items()},
    )


def files(given: Mapping[str, Any]) -> list[WantedFile]:
    return [
        WantedFile(HostPath(it["path"]), it["content"] or "", HostPath(it["target"]) if it["target"] else None)
        for it in given["files"]
    ]
