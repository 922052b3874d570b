"""One convolution through cuDNN's C API, in the calls that cuDNN 7, 8 and 9 share."""

from __future__ import annotations

import ctypes
from collections.abc import Sequence
from ctypes import c_int, c_size_t, c_void_p
from typing import Any

import numpy
from numpy.typing import NDArray

from ..faults import Fault
from . import bindings as c
from .driver import Driver

# No two sides are equal, so that a swapped axis shows.
IMAGES = (2, 8, 30, 28)
FILTERS = (16, 8, 3, 5)
PAD = (1, 2)


class Cudnn(c.Library):
    def fault(self, name: str, status: int) -> Fault:
        # By name, because cuDNN 9 renumbered its statuses.
        text = (self.attempt("cudnnGetErrorString", status) or b"").decode(errors="replace")
        kind = "cudnn-gpu" if "ARCH_MISMATCH" in text else "memory" if "ALLOC" in text else "cudnn"
        return Fault(kind, f"{name} gave {status}, {text}")

    def version(self) -> str:
        parts = (c.MAJOR_VERSION, c.MINOR_VERSION, c.PATCH_LEVEL)
        return ".".join(str(self.get(c_int, "cudnnGetProperty", part, last=True)) for part in parts)

    def describe(self, result_shape: Sequence[int]) -> tuple[int, int, int, int]:
        """Descriptors of the images, the filters, the convolution and the result."""
        images, result = (self.get(c_void_p, "cudnnCreateTensorDescriptor") for _ in range(2))
        filters = self.get(c_void_p, "cudnnCreateFilterDescriptor")
        operation = self.get(c_void_p, "cudnnCreateConvolutionDescriptor")
        self.call("cudnnSetTensor4dDescriptor", images, c.CUDNN_TENSOR_NCHW, c.CUDNN_DATA_FLOAT, *IMAGES)
        self.call("cudnnSetTensor4dDescriptor", result, c.CUDNN_TENSOR_NCHW, c.CUDNN_DATA_FLOAT, *result_shape)
        self.call("cudnnSetFilter4dDescriptor", filters, c.CUDNN_DATA_FLOAT, c.CUDNN_TENSOR_NCHW, *FILTERS)
        mode = c.CUDNN_CROSS_CORRELATION
        self.call("cudnnSetConvolution2dDescriptor", operation, *PAD, 1, 1, 1, 1, mode, c.CUDNN_DATA_FLOAT)
        return images, filters, operation, result


def convolve(majors: Sequence[int]) -> dict[str, Any]:
    # Small whole numbers are exact in any order of summing, and in TF32, which cuDNN may choose.
    random = numpy.random.default_rng()
    images, filters = (random.integers(-4, 5, shape).astype(numpy.float32) for shape in (IMAGES, FILTERS))
    expected = reference(images, filters)
    driver = Driver()
    driver.open_context()
    cudnn = Cudnn([f"libcudnn.so.{major}" for major in majors], c.CUDNN)
    handle = cudnn.get(c_void_p, "cudnnCreate")
    x, w, operation, y = cudnn.describe(expected.shape)
    algorithm = c.CUDNN_CONVOLUTION_FWD_ALGO_IMPLICIT_GEMM
    room = cudnn.get(
        c_size_t, "cudnnGetConvolutionForwardWorkspaceSize", handle, x, w, operation, y, algorithm, last=True
    )
    one, zero = ctypes.c_float(1), ctypes.c_float(0)
    out = driver.upload(numpy.full_like(expected, 0.5).tobytes())
    inputs = (x, driver.upload(images.tobytes()), w, driver.upload(filters.tobytes()))
    method = (operation, algorithm, driver.upload(bytes(room)) if room else None, room)
    cudnn.call("cudnnConvolutionForward", handle, ctypes.byref(one), *inputs, *method, ctypes.byref(zero), y, out)
    got = numpy.frombuffer(driver.download(out, expected.nbytes), numpy.float32).reshape(expected.shape)
    if not numpy.isfinite(got).all():
        raise Fault("nan", f"in cuDNN {cudnn.version()}'s convolution")
    if wrong := int((got != expected).sum()):
        raise Fault("wrong", f"{wrong} of {expected.size} values from cuDNN {cudnn.version()} differ from NumPy's")
    return {"version": cudnn.version(), "library": next(iter(c.mapped("libcudnn").values()), None), "values": got.size}


def reference(images: NDArray[Any], filters: NDArray[Any]) -> NDArray[Any]:
    padded = numpy.pad(images, ((0, 0), (0, 0), (PAD[0], PAD[0]), (PAD[1], PAD[1])))
    windows = numpy.lib.stride_tricks.sliding_window_view(padded, filters.shape[2:], axis=(2, 3))
    return numpy.ascontiguousarray(numpy.einsum("nchwrs,kcrs->nkhw", windows, filters))
