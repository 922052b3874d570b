"""One matrix product on the GPU, with everything allocated, cast and copied beforehand."""

from __future__ import annotations

import functools
from collections.abc import Callable
from typing import Any

import cupy
import numpy

from . import bindings as c
from . import watchdog
from .matrices import ARITHMETIC, Problem


class Product:
    def __init__(self, kind: str, size: int, *, through_dot: bool = False) -> None:
        self.kind, self.size = kind, size
        stored = ARITHMETIC[kind].stored
        self._left, self._right, self._out = (cupy.empty((size, size), stored) for _ in range(3))
        self._scalars = numpy.array([1, 0], numpy.float64 if kind == "fp64" else numpy.float32)
        self._launch = (
            functools.partial(cupy.dot, self._left, self._right, self._out) if through_dot else self._cublas()
        )

    def _cublas(self) -> Callable[[], Any]:
        """cupy.matmul would choose the arithmetic from the environment, and in old releases allocate the result."""
        cublas, n = cupy.cuda.cublas, self.size
        start = (cupy.cuda.Device().cublas_handle, c.CUBLAS_OP_N, c.CUBLAS_OP_N, n, n, n)
        alpha, beta = self._scalars.ctypes.data, self._scalars[1:].ctypes.data
        # cuBLAS reads columns, so rows in this order give left times right.
        a, b, out = self._right.data.ptr, self._left.data.ptr, self._out.data.ptr
        if self.kind in ("fp32", "fp64"):
            gemm = cublas.sgemm if self.kind == "fp32" else cublas.dgemm
            return functools.partial(gemm, *start, alpha, a, n, b, n, beta, out, n)
        if self.kind == "tf32":
            stored, compute = c.CUDA_R_32F, c.CUBLAS_COMPUTE_32F_FAST_TF32
        else:
            stored = c.CUDA_R_16F
            compute = c.CUBLAS_COMPUTE_32F if cupy.cuda.runtime.runtimeGetVersion() >= 11000 else c.CUDA_R_32F
        operands = (alpha, a, stored, n, b, stored, n, beta, out, stored, n)
        return functools.partial(cublas.gemmEx, *start, *operands, compute, c.CUBLAS_GEMM_DEFAULT_TENSOR_OP)

    def load(self, *, exact: bool) -> None:
        self._problem = Problem(self.kind, self.size, exact=exact)
        self._left.set(self._problem.matrix(0))
        self._right.set(self._problem.matrix(1))
        self.spoil()

    def spoil(self) -> None:
        """Fill the result with NaN, so that a launch that writes nothing cannot pass on an earlier result."""
        self._out.data.memset(0xFF, self._out.nbytes)

    def run(self, launches: int, meanwhile: Callable[[], None] = lambda: None) -> float:
        """Seconds for one launch, by the GPU's own clock. `meanwhile` is called while the GPU works."""
        start, end, launch = cupy.cuda.Event(), cupy.cuda.Event(), self._launch
        start.record()
        for _ in range(launches):
            launch()
        end.record()
        meanwhile()
        end.synchronize()
        watchdog.progress()
        # A launch that does nothing can take no time at all.
        return max(float(cupy.cuda.get_elapsed_time(start, end)) / 1000, 1e-9) / launches

    def check(self) -> float:
        residual = self._problem.check(self._out.get())
        watchdog.progress()
        return residual
