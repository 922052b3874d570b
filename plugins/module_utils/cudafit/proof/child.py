"""Running a job in a child process, so that a library that crashes or hangs costs a finding and not the run."""

from __future__ import annotations

import json
import os
import signal
import sys
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any, TypeVar

from ..base.findings import CudafitError, Finding
from .account import Ended, account
from .faults import Fault
from .on_gpu import worker
from .settings import Settings
from .sources import sources

Item = TypeVar("Item")
Result = TypeVar("Result")

# The source comes in on standard input: the child's user may not read Ansible's payload.
_BOOTSTRAP = """
import importlib.util, json, sys
request = json.load(sys.stdin)
files = request.pop("files")
class Importer:
    def find_spec(self, name, path=None, target=None):
        stem = name.replace(".", "/")
        for file in (stem + ".py", stem + "/__init__.py"):
            if file in files:
                return importlib.util.spec_from_loader(name, self, origin=file, is_package=file != stem + ".py")
    def create_module(self, spec):
        return None
    def exec_module(self, module):
        file = module.__spec__.origin
        exec(compile(files[file], file, "exec"), vars(module))
sys.meta_path.insert(0, Importer())
from cudafit.proof.on_gpu.worker import main
main(**request)
"""
# These would change the arithmetic or the timing.
_DROPPED = ("NVIDIA_TF32_OVERRIDE", "CUPY_TF32", "CUDA_LAUNCH_BLOCKING", "CUPY_GPU_MEMORY_LIMIT")


def run_job(
    settings: Settings, job: str, arguments: dict[str, Any], *, seconds: float = 0, **variables: str
) -> dict[str, Any]:
    """The job's result, or a Fault. `seconds` is how long the job is meant to work."""
    user = account(settings.user)
    env = {key: value for key, value in user.environment.items() if key not in _DROPPED}
    if settings.toolkit:
        env.setdefault("CUDA_PATH", settings.toolkit)
    # The user's PYTHONPATH and own packages are meant for the user's Python, not for the proof's.
    isolated = ["-I"] if settings.python != sys.executable or sys.flags.isolated else []
    request = {"files": sources(), "job": job, "arguments": arguments, "patience": settings.timeout}
    try:
        ended = user.run(
            [settings.python, *isolated, "-B", "-c", _BOOTSTRAP],
            2 * seconds + 5 * settings.timeout + 10,
            env={**env, **variables},
            stdin=json.dumps(request),
        )
    except OSError as error:
        message = f"{settings.python} does not start: {error.strerror}."
        raise CudafitError(Finding("proof-environment", message, "run site.yml or verify.yml to rebuild it.")) from None
    return _answer(ended, settings.timeout)


def _answer(ended: Ended, timeout: float) -> dict[str, Any]:
    if ended.status in (None, -signal.SIGALRM):
        raise Fault("hang", f"it made no progress for {timeout:g} s")
    marked = ended.out.rpartition(worker.MARK)
    if ended.status != 0 or not marked[1]:
        raise Fault("crash", f"{ending(ended.status or 0)}: {ended.tail()}")
    answer = json.loads(marked[2])
    if "fault" in answer:
        raise Fault(**answer["fault"])
    return dict(answer["result"])


def ending(status: int) -> str:
    if status >= 0:
        return f"it exited {status}"
    return f"it was killed by signal {-status} ({signal.strsignal(-status)})"


def in_parallel(work: Callable[[Item], Result], items: Sequence[Item]) -> list[Result]:
    with ThreadPoolExecutor(max(1, len(items))) as pool:
        return list(pool.map(work, items))


def threads_for(workers: int) -> str:
    """NumPy would start a thread for every core in every child."""
    return str(max(1, min(4, (os.cpu_count() or 1) // (2 * workers))))
