"""The GEMM on one GPU: choose a size that fits time and memory, time it, and check it."""

from __future__ import annotations

import statistics
from collections.abc import Callable, Sequence
from time import monotonic
from typing import Any

import cupy
import numpy

from ..faults import Fault, runtime_fault
from ..peaks import kinds
from . import bindings as c
from .matrices import ARITHMETIC, tolerance
from .nvml import Nvml
from .product import Product

SMALLEST = 256
LARGEST = 8192
_SAMPLE_SECONDS = 0.02
_FEWEST_SAMPLES = 5
_SECONDS_BETWEEN_CHECKS = 10


def benchmark(gpu: dict[str, Any], seconds: float, size: int, dot_sizes: Sequence[int]) -> dict[str, Any]:
    try:
        return _benchmark(gpu, seconds, size, dot_sizes)
    except cupy.cuda.memory.OutOfMemoryError as error:
        raise Fault("memory", str(error)) from None
    except cupy.cuda.runtime.CUDARuntimeError as error:
        raise runtime_fault(error.status, "CuPy", gpu["runtime"]) from None
    except cupy.cuda.driver.CUDADriverError as error:
        raise Fault("cuda", "CuPy", error.status) from None
    except cupy.cuda.cublas.CUBLASError as error:
        known = {c.CUBLAS_STATUS_ALLOC_FAILED: "memory", c.CUBLAS_STATUS_ARCH_MISMATCH: "no-code"}
        raise Fault(known.get(error.status, "cublas"), str(error)) from None


def _benchmark(gpu: dict[str, Any], seconds: float, size: int, dot_sizes: Sequence[int]) -> dict[str, Any]:
    read_load = Nvml().load_reader(gpu["bus"])
    # Starting cuBLAS takes time and memory that no type should be charged for.
    _exact(Product("fp32", 64))
    room = cupy.cuda.Device().mem_info[0] // (4 if gpu["busy"] else 2)
    wanted = kinds(gpu["compute_capability"], gpu["name"], gpu["runtime"] or cupy.cuda.runtime.runtimeGetVersion())
    end = monotonic() + seconds
    results = {}
    for done, kind in enumerate(wanted):
        deadline = monotonic() + max(end - monotonic(), 0) / (len(wanted) - done)
        if _bytes(kind, size or SMALLEST) > room:
            needed = _bytes(kind, size or SMALLEST) / 2**20
            raise Fault("memory", f"{kind} needs {needed:.1f} MiB, and {room / 2**20:.1f} MiB can be spared")
        results[kind] = _measure(_sized(kind, size, room, deadline), deadline, read_load)
        cupy.get_default_memory_pool().free_all_blocks()
    return {
        "types": results,
        "dot_seconds": {str(n): _time_dot(n, min(seconds / 80, 0.1)) for n in dot_sizes if _bytes("fp32", n) <= room},
        "libraries": c.mapped("libcublas", "libcublasLt", "libcudart"),
        "cupy": cupy.__version__,
    }


def _bytes(kind: str, size: int) -> int:
    return 3 * size * size * int(numpy.dtype(ARITHMETIC[kind].stored).itemsize)


def _exact(product: Product) -> tuple[float, float]:
    """Check a product of whole numbers. Returns the wall seconds of all the rest, and of one launch."""
    started = monotonic()
    product.load(exact=True)
    # The first launch at a size loads its kernel, which would make the GPU look slow.
    product.run(1)
    loaded = monotonic()
    product.run(1)
    launch = monotonic() - loaded
    product.check()
    return monotonic() - started - launch, launch


def _sized(kind: str, fixed: int, room: int, deadline: float) -> Product:
    """Double the size while both checks and the timing would still fit. Every size on the way is checked exactly."""
    size = fixed or SMALLEST
    # cuBLAS loads each type's code on first use.
    _exact(Product(kind, 64))
    while True:
        product = Product(kind, size)
        preparing, launch = _exact(product)
        checks, timing = 2 * 4 * preparing, (_FEWEST_SAMPLES + 2) * 8 * launch
        left = deadline - monotonic()
        if fixed or size >= LARGEST or _bytes(kind, 2 * size) > room or checks + max(timing, left / 4) > left:
            return product
        del product
        cupy.get_default_memory_pool().free_all_blocks()
        size *= 2


def _batch(product: Product, seconds: float) -> int:
    """Warm up for `seconds`. Returns how many launches make a sample long enough to hide the cost of its events."""
    launches, end = 1, monotonic() + seconds
    while True:
        started = monotonic()
        product.run(launches)
        if monotonic() >= end:
            return launches
        if monotonic() - started < min(_SAMPLE_SECONDS, seconds) / 2:
            launches *= 2


def _measure(product: Product, deadline: float, read_load: Callable[[], dict[str, Any]]) -> dict[str, Any]:
    started = monotonic()
    product.load(exact=False)
    # Checking takes about twice as long as loading.
    deadline -= 2 * (monotonic() - started)
    launches = _batch(product, min((deadline - monotonic()) / 5, 0.3))
    samples: list[float] = []
    loads: list[dict[str, Any]] = []
    residuals: list[float] = []
    while not residuals or monotonic() < deadline:
        product.spoil()
        pause = min(deadline, monotonic() + _SECONDS_BETWEEN_CHECKS)
        while len(samples) < _FEWEST_SAMPLES or monotonic() < pause:
            samples.append(product.run(launches))
        product.run(launches, lambda: loads.append(read_load()))
        residuals.append(product.check())
    rates = [2 * product.size**3 / sample / 1e12 for sample in samples]
    low, median, high = statistics.quantiles(rates, n=4)
    return {
        "size": product.size,
        "tflops": median,
        "spread": 100 * (high - low) / median,
        "samples": len(samples),
        "checks": len(residuals),
        "residual": max(residuals),
        "tolerance": tolerance(product.kind, product.size),
        "load": {**loads[-1], "throttle": sorted({reason for load in loads for reason in load.get("throttle") or ()})},
    }


def _time_dot(size: int, seconds: float) -> float:
    """cupy.dot in fp32, as a user would call it."""
    product = Product("fp32", size, through_dot=True)
    product.load(exact=False)
    launches = _batch(product, seconds)
    median = statistics.median(product.run(launches) for _ in range(3))
    product.check()
    return median
