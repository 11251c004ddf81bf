"""More of the layer's arrays and generators. They build too many programs for every run of CI."""

import numpy as np
import pytest
from layer import queue
from numpy.testing import assert_allclose, assert_array_equal
from pyopencl import algorithm, clmath, clrandom
from pyopencl import array as cla
from pyopencl.bitonic_sort import BitonicSort
from pyopencl.elementwise import ElementwiseTemplate
from pyopencl.reduction import ReductionTemplate
from pyopencl.scan import InclusiveScanKernel, ScanTemplate
from scipy import special

F32, I32 = np.float32, np.int32
KEYS = np.random.default_rng(1).integers(-500, 500, 70_000, I32)


def put(values, dtype=I32):
    return cla.to_device(queue, np.array(values, dtype))


def test_past_two_gibibytes():
    count = 2**31 + 8
    if queue.device.max_mem_alloc_size < count:
        pytest.skip("the device cannot hold it")
    assert cla.sum(cla.empty(queue, count, np.uint8).fill(1), np.int64).get() == count
    queue.pool.free_held()


def test_joins_and_scatters():
    d, indices = put([1, 2, 4], F32), put([2, 0, 1], np.int32)
    assert cla.hstack([d, d[:1]]).get().tolist() == [1, 2, 4, 1]
    assert cla.stack([d, d]).shape == (2, 3)
    assert d.reverse().get().tolist() == [4, 2, 1]
    assert cla.multi_take([d], indices)[0].get().tolist() == [4, 1, 2]
    assert cla.multi_put([d], indices, (3,))[0].get().tolist() == [2, 4, 1]
    assert cla.multi_take_put([d], indices, indices, (3,))[0].get().tolist() == [1, 2, 4]
    assert cla.arange(queue, 1, 7, 2, dtype=F32).get().tolist() == [1, 3, 5]
    assert d.mul_add(2, d, 3).get().tolist() == [5, 10, 20]


def test_complex_parts_are_dense():
    z = put([1 + 2j, 3 + 4j], np.complex64)
    assert z.imag.get().tolist() == [2, 4] and z.real.strides == (4,)


def test_templates():
    x, context = put([1, 2, 3]), queue.context
    scale = ElementwiseTemplate("T *x", "x[i] *= (T)%(by)d", template_processor="printf")
    built = scale.build(context, type_aliases=[("T", I32)], var_values=[("by", 3)])
    assert built is scale.build(context, type_aliases=[("T", I32)], var_values=[("by", 3)])
    built(x)
    total = ReductionTemplate("reduction_t *in", "0", "a + b")
    assert total.build(context, type_aliases={"reduction_t": I32})(x).get() == 18
    shares = ScanTemplate("scan_t *x", "x[i]", "a + b", "0", "x[i] = last_item - prev_item")
    shares.build(context, type_aliases={"scan_t": I32})(x, size=2)
    assert x.get().tolist() == [9, 6, 9]


def test_other_sorts():
    keys, values = put([3, 0, 3, 1]), put([10, 11, 12, 13])
    starts, lists, _ = algorithm.KeyValueSorter(queue.context)(queue, keys, values, 5, np.int64)
    assert (starts.get().tolist(), lists.get().tolist()) == ([0, 1, 2, 2, 4, 4], [11, 13, 10, 12])
    assert BitonicSort(queue.context)(keys, values)[0] is keys
    assert (keys.get().tolist(), values.get().tolist()) == ([0, 1, 3, 3], [11, 13, 10, 12])


def test_bessel_functions():
    if not queue.device.double_fp_config:
        pytest.skip("needs float64")
    # Their integrals, by rules that are exact to rounding for these arguments.
    angles = (np.arange(400) + 0.5)[:, None] * np.pi / 400
    z = np.array([0.01, 1.9, 2.1 + 1j, -7 - 3j, 24, 26 + 2j, 30j, -90.5, 40 - 1j])
    for n in (0, 1, 5, -3, 45):
        expected = np.cos(n * angles - z * np.sin(angles)).mean(0)
        error = abs(clmath.bessel_jn(n, put(z, z.dtype)).get() - expected)
        assert (error < 1e-13 * np.exp(abs(z.imag))).all()
    x = np.array([0.3, 1.9, 2.1, 24, 26, 60])
    nodes, weights = np.polynomial.legendre.leggauss(400)
    t, u = (nodes[:, None] + 1) * np.pi / 2, (nodes[:, None] + 1) * 3
    y0 = weights @ (np.sin(x * np.sin(t)) / 2 - 6 / np.pi * np.exp(-x * np.sinh(u)))
    h0, h1 = (h.get() for h in clmath.hankel_01(put(x, z.dtype)))
    assert_allclose(h0.imag, y0, atol=1e-12)
    assert_allclose(h1.real * h0.imag - h0.real * h1.imag, 2 / np.pi / x, rtol=1e-13)
    for n in (0, 1, 4, -3):
        assert_allclose(clmath.bessel_jn(n, put(x, x.dtype)).get(), special.jv(n, x), rtol=1e-12)
        assert_allclose(clmath.bessel_yn(n, put(x, x.dtype)).get(), special.yn(n, x), rtol=1e-12)


def test_random_integers_and_normals():
    assert set(clrandom.rand(queue, 1000, I32, a=-1, b=2).get()) == {-1, 0, 1}
    host = clrandom.PhiloxGenerator(queue.context, seed=1).normal(queue, 10**5, F32, mu=5).get()
    assert abs(host.mean() - 5) < 0.02 and abs(host.std() - 1) < 0.02


def test_clmath():
    host = np.array([[0.5, 2.5], [-6.25, 9]], F32)
    x = put(host, F32)
    assert clmath.round(x).get().tolist() == [[1, 3], [-6, 9]]
    assert_allclose(clmath.exp(x).get(), np.exp(host), rtol=1e-6)
    significands, exponents = clmath.frexp(x.T)
    assert_array_equal(np.ldexp(significands.get(), exponents.get()), host.T)


def test_scan_without_a_neutral():
    highest = InclusiveScanKernel(queue.context, I32, "max(a, b)")
    x = put(KEYS - 1000)
    assert highest(x) is x
    assert_array_equal(x.get(), np.maximum.accumulate(KEYS - 1000))
