"""UEFI firmware with Secure Boot on, and one key enrolled as its owner would with mokutil at the console."""

import os
import shutil
import sys
import uuid
from pathlib import Path

from .. import fetch

CODE = Path("/usr/share/OVMF/OVMF_CODE_4M.ms.fd")
_VARIABLES = Path("/usr/share/OVMF/OVMF_VARS_4M.ms.fd")
_EDITOR = "virt-firmware==26.10"


def write_variables(path, certificate):
    edit = ["--input", _VARIABLES, "--output", path, "--add-mok", uuid.uuid4(), certificate]
    editor = fetch.cached("vm", _EDITOR, lambda folder: shutil.unpack_archive(fetch.wheel(_EDITOR), folder, "zip"))
    environment = {**os.environ, "PYTHONPATH": str(editor)}
    fetch.run(sys.executable, "-m", "virt.firmware.vars", *edit, env=environment)
