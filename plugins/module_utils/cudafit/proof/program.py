"""Installing cudafit-verify: a zip of this package that the proof's Python runs."""

from __future__ import annotations

import io
import json
import zipfile
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from ..base.findings import CudafitError, Finding
from ..install.state import replace_file
from .cli import COMMANDS, FORMAT
from .commands import parse_commands
from .settings import PROOF_PYTHON, Settings
from .sources import sources

PATH = Path("/usr/local/bin/cudafit-verify")
_MAIN = """\
import json, sys
from cudafit.proof.cli import main
sys.exit(main(json.loads({stored!r})))
"""


def program(stored: Mapping[str, Any], python: str = PROOF_PYTHON) -> bytes:
    """The same bytes for the same settings, so that a second run changes nothing."""
    buffer = io.BytesIO()
    buffer.write(f"#!{python} -I\n".encode())
    with zipfile.ZipFile(buffer, "a") as archive:
        for name, text in {"__main__.py": _MAIN.format(stored=json.dumps(stored, sort_keys=True)), **sources()}.items():
            archive.writestr(zipfile.ZipInfo(name), text, zipfile.ZIP_DEFLATED)
    return buffer.getvalue()


def install(stored: Mapping[str, Any], commands: Sequence[Any], check_mode: bool) -> bool:
    # An image build runs no proof, and its instances should not be the first to meet a bad setting.
    settings = Settings.of(stored)
    stored = {**stored, **{name: getattr(settings, name) for name in ("seconds", "size", "min_share", "timeout")}}
    parse_commands(commands)
    listed = json.dumps({"format": FORMAT, "commands": commands}, sort_keys=True).encode() if commands else None
    try:
        # The commands may hold secrets.
        return any([_ensure(PATH, program(stored), 0o755, check_mode), _ensure(COMMANDS, listed, 0o600, check_mode)])
    except OSError as error:
        message = f"cudafit-verify could not be installed: {error}."
        raise CudafitError(Finding("install-failed", message, "correct that cause and run again, as root.")) from None


def _ensure(path: Path, content: bytes | None, mode: int, check_mode: bool) -> bool:
    present = (path.read_bytes(), path.stat().st_mode & 0o777) if path.exists() else None
    changed = present != (None if content is None else (content, mode))
    if changed and not check_mode:
        if content is None:
            path.unlink()
        else:
            replace_file(path, content, mode)
            path.chmod(mode)
    return changed
