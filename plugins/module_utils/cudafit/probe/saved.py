"""Reading a snapshot that was saved, mailed and perhaps edited: JSON or YAML, in any editor's encoding."""

from __future__ import annotations

import codecs
import json
import os
from typing import Any, NoReturn

from ..base.findings import CudafitError, Finding
from ..base.stored_formats import SNAPSHOT_SCHEMA

MOST_BYTES = 5_000_000
_MOST_DEPTH = 20
_KEYS = {"os", "wsl", "kernel", "gpus", "driver", "toolkits", "cudnn", "python_environments"}
_SAVE_AGAIN = "save it again with playbooks/doctor.yml, or correct it. docs/doctor.md has the format."


def load(path: str) -> dict[str, Any]:
    def refuse(problem: str, fix: str = _SAVE_AGAIN) -> NoReturn:
        raise CudafitError(Finding("bad-snapshot", f"{path} {problem}.", fix))

    if not os.path.isfile(path):
        refuse("is not a file", "give the path of a snapshot that playbooks/doctor.yml saved.")
    try:
        with open(path, "rb") as handle:
            data = handle.read(MOST_BYTES + 1)
        if len(data) > MOST_BYTES:
            refuse(f"has {os.path.getsize(path):,} bytes, but a snapshot has a few thousand, and 5 MB at most")
        snapshot = _plain(_parse(_decode(data)))
    except (OSError, ValueError, RecursionError) as error:
        refuse(f"cannot be read: {' '.join(str(error).split())[:300]}")
    if isinstance(snapshot, dict) and isinstance(snapshot.get("snapshot"), dict):
        snapshot = snapshot["snapshot"]
    schema = str(snapshot.get("schema", SNAPSHOT_SCHEMA)) if isinstance(snapshot, dict) else str(SNAPSHOT_SCHEMA)
    if not (schema.isascii() and schema.isdecimal() and len(schema) < 10 and int(schema) > 0):
        refuse(f"has the schema {schema[:40]!r}, which is not a whole number from 1 up")
    if int(schema) > SNAPSHOT_SCHEMA:
        refuse(f"has schema {schema}, but this cudafit reads schema {SNAPSHOT_SCHEMA}", "update cudafit.")
    if not isinstance(snapshot, dict) or not _KEYS & set(snapshot):
        refuse(f"is not a snapshot: it has none of the keys {', '.join(sorted(_KEYS))}")
    return {**snapshot, "schema": int(schema)}


def _decode(data: bytes) -> str:
    if data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return data.decode("utf-16")
    if b"\0" in data[:2]:
        return data.decode("utf-16-be" if data[0] == 0 else "utf-16-le")
    return data.decode("utf-8-sig")


def _parse(text: str) -> Any:
    """A number with a point stays text, because cuDNN 9.10 is not 9.1."""
    try:
        return json.loads(text, parse_float=str, parse_constant=str)
    except ValueError:
        return _parse_yaml(text)


def _parse_yaml(text: str) -> Any:
    try:
        # Every controller has it, and only a controller reads saved snapshots.
        import yaml
    except ImportError as error:
        raise ValueError("it is not JSON, and this Python has no PyYAML") from error

    loader: Any = type("Loader", (getattr(yaml, "CSafeLoader", yaml.SafeLoader),), {})
    for tag in ("float", "timestamp"):
        loader.add_constructor(f"tag:yaml.org,2002:{tag}", lambda _, node: node.value)
    try:
        depth = 0
        for event in yaml.parse(text, loader):
            depth += isinstance(event, yaml.CollectionStartEvent) - isinstance(event, yaml.CollectionEndEvent)
            # With either, a small file can take all memory or overflow the parser's stack.
            if depth > _MOST_DEPTH or isinstance(event, yaml.AliasEvent):
                raise ValueError("it is nested too deeply, or uses YAML aliases")
        return yaml.load(text, loader)
    except (yaml.YAMLError, LookupError) as error:
        raise ValueError(f"it is neither JSON nor YAML ({error})") from error


def _plain(value: Any, depth: int = 0) -> Any:
    """With keys in lower case, but for paths."""
    if depth > _MOST_DEPTH:
        raise ValueError("it is nested too deeply")
    if isinstance(value, dict):
        return {key if "/" in str(key) else str(key).lower(): _plain(item, depth + 1) for key, item in value.items()}
    if isinstance(value, list):
        return [_plain(item, depth + 1) for item in value]
    return value if value is None or isinstance(value, (str, int)) else str(value)
