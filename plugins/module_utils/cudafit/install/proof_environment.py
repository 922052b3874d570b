"""The virtual environment that holds CuPy and pynvml for the proof, apart from every environment of the user's."""

from __future__ import annotations

import json
import os
import shutil
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

from ..base.findings import CudafitError, Finding
from ..packages import session
from ..catalog import pythons
from ..base.version import Version
from . import download, downloads, state
from .step import Step, failure

FOLDER = Path(pythons.HOME, "proof")
_MARKER = FOLDER / "cudafit.json"
# The proof's own code runs there too.
_OLDEST = Version("3.9")


def ensure(step: Step, cupy: Mapping[str, Any]) -> None:
    with downloads.lock_head_start(step):
        if _is_intact(_marker(cupy)):
            return
        _announce(step, cupy)
        if step.check_mode:
            return
        _fill(step, cupy, _begin(step, cupy))
    downloads.discard(step)


def begin_first(step: Step, cupy: Mapping[str, Any]) -> Path | None:
    """The Python for a host's first environment. One that exists stays in use until `ensure`."""
    if FOLDER.exists():
        return None
    python = _begin(step, cupy)
    _announce(step, cupy)
    return python


def finish_first(step: Step, cupy: Mapping[str, Any], python: Path) -> None:
    """Touches neither the host's packages nor its record, so it can run beside other steps."""
    if not FOLDER.exists():
        _fill(step, cupy, python)


def _marker(cupy: Mapping[str, Any]) -> dict[str, Any]:
    return {"format": 1, "requirements": list(cupy["requirements"])}


def _announce(step: Step, cupy: Mapping[str, Any]) -> None:
    step.record(str(FOLDER), "", "".join(f"{requirement}\n" for requirement in cupy["requirements"]))


def _begin(step: Step, cupy: Mapping[str, Any]) -> Path:
    python = _base_python(step, cupy["python"])
    state.remember(step, "trees", "proof", [str(FOLDER)])
    return python


def _fill(step: Step, cupy: Mapping[str, Any], python: Path) -> None:
    work = step.settings.cache / "proof"
    shutil.rmtree(work, ignore_errors=True)
    work.mkdir(parents=True)
    step.progress(f"making {FOLDER}")
    step.run([python, "-I", "-m", "venv", "--clear", FOLDER])
    environment = {
        "TMPDIR": str(work),
        **({"PIP_INDEX_URL": step.settings.pip_index} if step.settings.pip_index else {}),
    }
    # Wheels only: no package's build script runs as root.
    options = ["--only-binary=:all:", "--no-cache-dir", "--no-input", "--disable-pip-version-check"]
    command = [f"{FOLDER}/bin/python", "-I", "-m", "pip", "install", *options, "--", *cupy["requirements"]]
    status, output = step.attempt(command, on_line=lambda line: step.progress(line.strip()), cwd="/", **environment)
    if status:
        fix = "check the host's network, cudafit_proxy and cudafit_pip_index, then run again."
        raise failure(f"pip could not install {cupy['package']}", output, "download-failed", fix)
    state.replace_file(_MARKER, json.dumps(_marker(cupy)).encode())


def _is_intact(marker: Mapping[str, Any]) -> bool:
    with suppress(OSError, ValueError):
        # A release upgrade replaces the Python that the environment was made for.
        packages = FOLDER / "lib" / (FOLDER / "bin/python").resolve(strict=True).name / "site-packages"
        whole = (packages / "cupy").is_dir() and (packages / "numpy").is_dir() and any(packages.glob("pynvml*"))
        return whole and json.loads(_MARKER.read_text()) == marker
    return False


def _base_python(step: Step, limits: Mapping[str, str]) -> Path:
    def fits(minor: str) -> bool:
        return max(_OLDEST, Version(limits["min"])) <= Version(minor) <= Version(limits["max"])

    system = Path("/usr/bin/python3")
    status, output = step.attempt([system, "-I", "-c", "import sys; print(*sys.version_info[:2], sep='.')"])
    if not status and fits(minor := output.strip()):
        if step.attempt([system, "-I", "-c", "import ensurepip"])[0] and shutil.which("apt-get"):
            step.plan = {"platform": {"manager": "apt"}, **step.plan}
            session.ensure(step, "proof", [], [f"python{minor}-venv"])
        if not step.attempt([system, "-I", "-c", "import ensurepip"])[0]:
            return system
    for minor in filter(fits, pythons.RELEASES):
        return _standalone(step, minor)
    message = f"CuPy needs Python {limits['min']} to {limits['max']}, and there is none."
    raise CudafitError(Finding("no-python", message, "choose another cuda_toolkit_version."))


def _standalone(step: Step, minor: str) -> Path:
    folder = Path(pythons.folder(minor))
    if step.attempt([folder / "bin/python3", "-I", "-c", "import ensurepip"])[0]:
        source = pythons.archive(step.settings, minor, os.uname().machine)
        archive = download.fetch(step, source.url, source.sha256)
        draft = folder.with_name(f".{folder.name}~")
        shutil.rmtree(draft, ignore_errors=True)
        draft.mkdir(parents=True)
        step.run(["tar", "--extract", "--file", archive, "--no-same-owner", "--strip-components=1", "-C", draft])
        shutil.rmtree(folder, ignore_errors=True)
        draft.rename(folder)
    return folder / "bin/python3"
