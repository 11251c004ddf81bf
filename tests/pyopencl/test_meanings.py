"""Masks, memory order, work-items and events' times, as programs for PyOpenCL count on them."""

import numpy as np
import pytest
from layer import cl, context, queue
from numpy.testing import assert_allclose, assert_array_equal
from pyopencl import array as cla
from pyopencl import clmath, clrandom
from pyopencl.algorithm import RadixSort
from pyopencl.elementwise import ElementwiseKernel
from pyopencl.reduction import ReductionKernel
from pyopencl.scan import GenericScanKernel, InclusiveScanKernel

GRID = np.arange(6, dtype="i4").reshape(2, 3)


def put(values, order="C"):
    return cla.to_device(queue, np.array(values, "i4", order=order))


def test_arithmetic_on_masks_never_gathers():
    d = put([1, 2, 3])
    for truths in ((d > 1) * (d < 9), (d > 1) + (d > 2), 1 - (d < 2), cla.maximum(d > 1, d > 2)):
        with pytest.raises(TypeError, match="truth values or positions"):
            d[truths]
        with pytest.raises(TypeError, match="truth values or positions"):
            d[truths] = 0
        assert d[truths != 0].get().tolist() == [2, 3]
    mask = d > 1
    mask += d > 2
    assert d[mask].get().tolist() == [2, 3]
    many = put(np.ones(300))
    both = (many > 0) * (many < 9)
    assert (cla.sum(both).get(), cla.dot(both, both).get()) == (300, 300)


def test_i_counts_through_each_arrays_memory():
    x, y, in_memory = put(GRID, "F"), put(0 * GRID), GRID.ravel("F")
    ElementwiseKernel(context, "int *x, int *y", "y[i] = x[i]")(x, y)
    assert_array_equal(y.get().ravel(), in_memory)
    dot = ReductionKernel(context, "i4", "0", "a + b", "x[i] * y[i]", "int *x, int *y")
    assert dot(x, put(GRID)).get() == in_memory @ GRID.ravel()
    InclusiveScanKernel(context, "i4", "a + b", "0")(x, y)
    assert_array_equal(y.get().ravel(), np.cumsum(in_memory))
    (carried,), _ = RadixSort(context, "int *x, int *y", "5 - x[i]", ["y"])(x, put(-GRID, "F"))
    assert_array_equal(carried.get(), -GRID.ravel()[::-1])


@pytest.mark.parametrize("orders", ["CF", "FC"])
def test_functions_of_arrays_match_indices(orders):
    y, x = (put(v, order).astype("f4") for v, order in zip((GRID, 9 - GRID), orders, strict=True))
    assert_allclose(clmath.atan2pi(y, x).get(), np.arctan2(GRID, 9 - GRID) / np.pi, rtol=1e-5)


@pytest.mark.parametrize("operation", ["y[i] = get_global_id(0)", "y[i] = work_group_start + lid"])
def test_an_elementwise_kernel_knows_its_work_item(operation):
    kernel = ElementwiseKernel(context, "int *y", operation)
    for count, options, expected in [
        (64, {}, range(64)),
        (0, {}, []),
        (5, {"range": slice(1, 5, 2)}, [-1, 0, -1, 1, -1]),
        (5, {"slice": slice(None, None, -2)}, [2, -1, 1, -1, 0]),
    ]:
        y = put(np.full(count, -1))
        kernel(y, **options)
        assert y.get().tolist() == list(expected)


def test_the_loops_own_parts_run_once_for_each_work_item():
    kernel = ElementwiseKernel(
        context,
        "int *x, int *totals",
        "own += x[i]",
        loop_prep="int own = 0",
        after_loop="atomic_add(totals, own); atomic_inc(totals + 1); totals[2] = size()",
        preamble="int size() { return get_global_size(0); }",
    )
    totals = put([0, 0, 0])
    kernel(put(np.ones(1_000_003)), totals)
    total, calls, items = totals.get()
    assert (total, calls) == (1_000_003, items)


def test_the_loop_takes_what_a_pattern_takes():
    kernel = ElementwiseKernel(
        context,
        "cfloat_t *z, cfloat_t w, int2 v, unsigned int *x, long n",
        "z[i] = cfloat_mulr(w, x[i] + v.y * lid + n)",
    )
    z = cla.zeros(queue, 4, "c8")
    kernel(z[1:], 1j, cl.cltypes.make_int2(0, 10), put([1, 2, 3]), 100)
    assert z.get().tolist() == [0, 101j, 112j, 123j]


def test_work_items_in_reductions_and_scans():
    ids = ReductionKernel(context, "i4", "0", "a + b", "x[i] * get_global_id(0)", "int *x")
    assert ids(put(np.ones(64))).get() == sum(range(64))
    with pytest.raises(cl.Error, match="work-item"):
        GenericScanKernel(context, "i4", "int *x", "get_local_id(0)", "a + b", "0", "x[i] = item")(
            put([1])
        )


def test_events_time_their_work():
    timed = cl.CommandQueue(context, properties=cl.command_queue_properties.PROFILING_ENABLE)
    x = cla.zeros(timed, 1 << 20, "i4")
    total = ReductionKernel(context, "i4", "0", "a + b", "x[i]", "int *x")
    for event in [
        ElementwiseKernel(context, "int *x", "x[i] = 1")(x),
        total(x, return_event=True)[1],
        GenericScanKernel(context, "i4", "int *x", "x[i]", "a + b", "0", "x[i] = item")(x),
        cla.cumsum(x, return_event=True)[0],
        clrandom.PhiloxGenerator(context).fill_uniform(x, 0, 9),
        RadixSort(context, "int *x", "x[i]", ["x"])(x)[1],
    ]:
        profile = event.profile
        assert profile.queued <= profile.start < profile.end
