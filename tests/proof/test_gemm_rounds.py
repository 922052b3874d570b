"""A GPU that stops computing must not pass with a result that it left in memory earlier.

These run in this process on a clock of their own, since the checks of a long run are ten seconds apart.
"""

import importlib
import sys
from types import SimpleNamespace

import numpy
import pytest
from cudafit.proof.faults import Fault

ON_GPU = "cudafit.proof.on_gpu"


class Array:
    def __init__(self, shape, dtype):
        self.values = numpy.zeros(shape, dtype)
        self.nbytes = self.values.nbytes
        self.data = self

    def memset(self, value, size):
        self.values.reshape(-1).view(numpy.uint8)[:size] = value

    def set(self, values):
        self.values[...] = values

    def get(self):
        return self.values.copy()


class Gpu:
    """Stands in for CuPy. Each launch takes a second, and writes nothing once `computes` is false."""

    empty = Array

    def __init__(self):
        self.computes, self.clock = True, 0.0
        event = SimpleNamespace(record=lambda: None, synchronize=lambda: None)
        self.cuda = SimpleNamespace(Event=lambda: event, get_elapsed_time=lambda start, end: 1000)

    def dot(self, left, right, out):
        self.clock += 1
        if self.computes:
            out.set(left.values @ right.values)


@pytest.fixture
def gpu(monkeypatch):
    monkeypatch.setitem(sys.modules, "cupy", Gpu())
    return sys.modules["cupy"]


@pytest.fixture
def gemm(gpu, monkeypatch):
    module = importlib.import_module(f"{ON_GPU}.gemm")
    monkeypatch.setattr(module, "monotonic", lambda: gpu.clock)
    yield module
    # They hold on to this test's CuPy.
    for name in ("gemm", "product"):
        del sys.modules[f"{ON_GPU}.{name}"]
        delattr(sys.modules[ON_GPU], name)


def measure_for_a_minute(gemm, as_a_round_ends):
    return gemm._measure(gemm.Product("fp32", 64, through_dot=True), 60, as_a_round_ends)


def test_a_working_gpu_passes_every_round(gemm):
    assert measure_for_a_minute(gemm, dict)["checks"] > 3


@pytest.mark.parametrize("good_rounds", [1, 3])
def test_a_gpu_that_stops_computing_fails_the_next_round(gemm, gpu, good_rounds):
    ended = []

    def stop_in_time():
        ended.append(gpu.clock)
        gpu.computes = len(ended) < good_rounds
        return {}

    with pytest.raises(Fault) as caught:
        measure_for_a_minute(gemm, stop_in_time)
    assert (caught.value.kind, len(ended)) == ("nan", good_rounds + 1)


def test_loading_a_problem_spoils_the_result_of_the_last_one(gemm, gpu):
    product = gemm.Product("fp32", 64, through_dot=True)
    gemm._exact(product)
    gpu.computes = False
    with pytest.raises(Fault) as caught:
        gemm._exact(product)
    assert caught.value.kind == "nan"
