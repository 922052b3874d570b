"""Rounding at the full inner size. Only some rows are rounded as the GPU would: the others are exact."""

import numpy
import pytest
from cudafit.proof.faults import Fault
from cudafit.proof.on_gpu.matrices import Problem, tolerance

FULL = 8192


def to_tf32(values, nearest):
    bits = values.astype(numpy.float32).view(numpy.uint32) + numpy.uint32(0x1000 if nearest else 0)
    return (bits & numpy.uint32(0xFFFFE000)).view(numpy.float32)


def toward_zero(values):
    """Tensor cores cut their running sum instead of rounding it."""
    return (values.view(numpy.uint64) & ~numpy.uint64((1 << 29) - 1)).view(numpy.float64)


@pytest.mark.parametrize("kind", ["fp16", "tf32", "tf32-cut", "fp32"])
def test_honest_rounding_at_the_full_inner_size_stays_well_inside_the_tolerance(kind):
    random = numpy.random.default_rng(1)
    stored = numpy.float16 if kind == "fp16" else numpy.float32
    left, right = (random.uniform(-1, 1, shape).astype(stored) for shape in ((16, FULL), (FULL, 256)))
    exact = left.astype(float) @ right.astype(float)
    if kind.startswith("tf32"):
        left, right = (to_tf32(matrix, nearest=kind == "tf32") for matrix in (left, right))
    total = numpy.zeros_like(exact)
    left, right = left.astype(float), right.astype(float)
    step = 1 if kind == "fp32" else 4
    for k in range(0, FULL, step):
        total = total + left[:, k : k + step] @ right[k : k + step]
        total = total.astype(numpy.float32).astype(float) if kind == "fp32" else toward_zero(total)
    errors = total.astype(stored).astype(float) - exact
    # A residual is FULL such errors with random signs. Six standard deviations are passed once in 500 million.
    assert 0 < 6 * numpy.sqrt(FULL * numpy.mean(errors**2)) < tolerance(kind[:4], FULL)


@pytest.mark.slow
@pytest.mark.parametrize("kind", ["fp16", "tf32"])
def test_a_whole_honest_product_of_the_full_size_passes(kind):
    problem = Problem(kind, FULL, exact=False)
    left, right = (problem.matrix(which) for which in (0, 1))
    widen = (lambda values: values.astype(numpy.float32)) if kind == "fp16" else (lambda values: to_tf32(values, True))
    assert 0.5 < problem.check((widen(left) @ widen(right)).astype(left.dtype)) < tolerance(kind, FULL) / 2


def test_rounding_hides_one_wrong_element_but_the_exact_product_does_not():
    def spoiled(exact):
        problem = Problem("fp16", 1024, exact=exact)
        product = (problem.matrix(0).astype(numpy.float32) @ problem.matrix(1).astype(numpy.float32)).astype("float16")
        assert (problem.check(product) == 0) == exact
        product[700, 5] += 1
        return problem.check(product)

    assert spoiled(exact=False) < tolerance("fp16", 1024)
    with pytest.raises(Fault, match=r"row 700 .* off by 1;"):
        spoiled(exact=True)


def test_a_product_in_the_wrong_order_is_refused():
    problem = Problem("fp64", 128, exact=False)
    with pytest.raises(Fault, match="off by"):
        problem.check(problem.matrix(1) @ problem.matrix(0))
