"""The checks that need a real GPU: the probe, the proof, a planted fault, and the GEMM beside PyTorch's.

It needs only CuPy and nvidia-ml-py, and no network. Without PyTorch, the comparison is left out.
"""

from __future__ import annotations

import argparse
import importlib
import importlib.util
import json
import multiprocessing
import statistics
import sys
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from typing import Any

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "plugins/module_utils"))
TARGET = 0.97


def ours(name: str) -> Any:
    return importlib.import_module(f"cudafit.{name}")


def apart(work: Callable[..., Any], *arguments: Any) -> Any:
    """CuPy and PyTorch each get a process, because they may bring different CUDA libraries."""
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        return pool.submit(work, *arguments).result()


def misses_planted_fault(kind: str) -> bool:
    product = ours("proof.on_gpu.product").Product(kind, 512)
    product.load(exact=True)
    product.run(1)
    product.check()
    wrong = product._out.get()
    wrong[100, 200] += 1
    product._out.set(wrong)
    try:
        product.check()
    except ours("proof.faults").Fault:
        return False
    return True


def torch_tflops(kind: str, size: int, seconds: float) -> float:
    import torch

    torch.backends.cuda.matmul.allow_tf32 = kind == "tf32"
    stored = {"fp64": torch.float64, "fp16": torch.float16}.get(kind, torch.float32)
    left, right, out = (torch.empty(size, size, dtype=stored, device="cuda").uniform_(-1, 1) for _ in range(3))

    def launch_seconds(launches: int) -> float:
        start, end = (torch.cuda.Event(enable_timing=True) for _ in range(2))
        start.record()
        for _ in range(launches):
            torch.matmul(left, right, out=out)
        end.record()
        end.synchronize()
        return float(start.elapsed_time(end)) / 1000 / launches

    launch_seconds(1)
    launches, end = max(1, round(0.02 / launch_seconds(3))), time.monotonic() + seconds
    samples: list[float] = []
    while len(samples) < 6 or time.monotonic() < end:
        samples.append(launch_seconds(launches))
    return 2 * size**3 / statistics.median(samples[len(samples) // 5 :]) / 1e12


def prove(toolkit: str | None, seconds: float) -> dict[str, Any]:
    snapshot = ours("probe.host").probe()
    print(f"Probe: {json.dumps({key: snapshot.get(key) for key in ('gpus', 'driver', 'toolkits', 'cudnn')})}")
    pairing = ours("rules.judge").judge(snapshot, {"found_frameworks": "warning"})
    print(f"Pairing: {pairing['summary']}")
    active = next((it["path"] for it in snapshot["toolkits"] if it.get("active")), "")
    settings = ours("proof.settings").Settings(
        sys.executable, toolkit=active if toolkit is None else toolkit, seconds=seconds
    )
    started = time.monotonic()
    steps = [ours("proof.device_check").check_devices(settings, expected=snapshot.get("gpus", ()))]
    gpus = steps[0]["gpus"]
    if any(it.get("on_loader_path") for it in snapshot["cudnn"]):
        steps.append(ours("proof.cudnn_check").check_cudnn(settings, None, gpus))
    else:
        print("cuDNN: none on the loader's path, so not checked.")
    steps.append(ours("proof.benchmark").benchmark(settings, gpus))
    print(*(json.dumps(step) for step in steps), sep="\n")
    passed = pairing["verdict"] != "broken" and steps[-1]["complete"]
    return {"passed": passed, "proof_seconds": round(time.monotonic() - started, 1), "gpus": steps[-1]["gpus"]}


def main() -> int:
    parser = argparse.ArgumentParser("scripts/test --gpu", description=__doc__)
    parser.add_argument("--toolkit", help="the toolkit to prove; '' where CuPy has its libraries from pip")
    parser.add_argument("--seconds", type=float, default=8, help="the GEMM's time budget (%(default)s)")
    options = parser.parse_args()
    try:
        proof = prove(options.toolkit, options.seconds)
    except ours("base.findings").CudafitError as error:
        print(error)
        return 1
    if not proof["gpus"]:
        print("No GPU was free for the GEMM.")
        return 1
    first = proof["gpus"][0]
    missed = [kind for kind in first["types"] if apart(misses_planted_fault, kind)]
    print(f"A planted wrong element was {f'MISSED in {missed}' if missed else 'found in every type'}.")
    print(f"{first['name']}, proof in {proof['proof_seconds']} s:")
    for kind, it in first["types"].items():
        beside = "no PyTorch to compare with"
        if importlib.util.find_spec("torch"):
            theirs = apart(torch_tflops, kind, it["size"], options.seconds / len(first["types"]))
            ratio = it["tflops"] / theirs
            beside = f"{ratio:.3f} of PyTorch's {theirs:.4g}; target {TARGET}: {'met' if ratio >= TARGET else 'MISSED'}"
        print(f"  {kind} at size {it['size']}: {it['tflops']:g} TFLOP/s, {beside}")
    return 0 if proof["passed"] and not missed else 1


if __name__ == "__main__":
    sys.exit(main())
