"""The generators, the algorithms, clmath and clrandom, against NumPy and plain loops."""

import numpy as np
import pytest
from layer import cl, queue
from numpy.testing import assert_allclose, assert_array_equal
from pyopencl import algorithm, clrandom
from pyopencl import array as cla
from pyopencl.elementwise import ElementwiseKernel
from pyopencl.reduction import ReductionKernel
from pyopencl.scan import GenericScanKernel

F32, I32 = np.float32, np.int32
KEYS = np.random.default_rng(1).integers(-500, 500, 70_000, I32)


def put(values, dtype=I32):
    return cla.to_device(queue, np.array(values, dtype))


def test_elementwise():
    kernel = ElementwiseKernel(
        queue.context,
        "int *z, const unsigned int *x, int2 range",
        "if (x[i] == 0) PYOPENCL_ELWISE_CONTINUE; z[i] = twice(x[i]) + range.y * i",
        preamble="int twice(int x) { return 2 * x; }",
    )
    assert "twice" in kernel.get_kernel(False)[0].program.source
    x, pair = put([1, 0, 3, 4, 5]), cl.cltypes.make_int2(0, 100)
    for options, expected in [
        ({}, [2, 0, 206, 308]),
        ({"range": slice(2, 3)}, [0, 0, 206, 0]),
        ({"slice": slice(-1, None)}, [0, 0, 0, 308]),
    ]:
        z = put([0, 0, 0, 0])
        assert isinstance(kernel(z, x, pair, **options), cl.Event)
        assert z.get().tolist() == expected
    grid = put(np.zeros((2, 2))).T
    kernel(grid, x, pair)
    assert grid.get().tolist() == [[2, 206], [0, 308]]
    with pytest.raises(TypeError, match="float32"):
        kernel(z, put(x.get(), F32), pair)
    with pytest.raises(TypeError, match="3 arguments"):
        kernel(z)


def test_a_build_error_is_pyopencls():
    with pytest.raises(cl.RuntimeError, match="nowhere"):
        ElementwiseKernel(queue.context, "int *z", "z[i] = nowhere")(put([1]))


def test_reduction_of_structs():
    fields = np.dtype([("sign", np.int8), ("low", I32)])
    dtype, declaration = cl.tools.match_dtype_to_c_struct(queue.device, "least", fields)
    least = ReductionKernel(
        queue.context,
        cl.tools.get_or_register_dtype("least", dtype),
        neutral="of(INT_MAX)",
        reduce_expr="a.low < b.low ? a : b",
        map_expr="of(x[i])",
        arguments="__global int *x",
        preamble=declaration + "least of(int x) { least made = {x < 0 ? -1 : 1, x}; return made; }",
    )
    total, event = least(put(KEYS), return_event=True)
    assert total.dtype == dtype and total.get().item() == (-1, -500) and total.queue is queue
    assert isinstance(event, cl.Event) and "least of" in least.stage_2_inf.source
    out = cla.zeros(queue, 2, dtype)
    least(put([1, 5, 4]), out=out[1], range=slice(1, 3))
    assert out.get().tolist() == [(0, 0), (1, 4)]


@pytest.mark.parametrize("at_boundary", ["b", "(int2)(b.x, a.y + b.y)"])
def test_segmented_scan(at_boundary):
    scan = GenericScanKernel(
        queue.context,
        cl.cltypes.int2,
        ("int *x", "int2 *before"),
        input_expr="(int2)(here)",
        scan_expr=f"across_seg_boundary ? {at_boundary} : a + b",
        neutral="0",
        output_statement="before[i] = (int2)(prev_item.x, item.y)",
        is_segment_start_expr="a.x - left > 700",
        input_fetch_exprs=[("here", "x", 0), ("left", "x", -1)],
    )
    out = cla.empty(queue, len(KEYS), cl.cltypes.int2)
    scan(put(KEYS), out)
    starts = np.diff(KEYS, prepend=KEYS[0]) > 700
    sums = KEYS.cumsum()
    within = sums - (sums - KEYS)[np.maximum.accumulate(np.arange(len(KEYS)) * starts)]
    assert_array_equal(out.get()["x"], within - KEYS)
    assert_array_equal(out.get()["y"], within if at_boundary == "b" else sums)


def test_selections():
    x, limit = put(KEYS), [("limit", I32(100))]
    for host in (KEYS, KEYS[:0]):
        kept, others, count, _ = algorithm.partition(put(host), "ary[i] > limit", limit)
        assert_array_equal(kept.get()[: count.get()], host[host > 100])
        assert_array_equal(others.get()[: len(host) - count.get()], host[host <= 100])
    kept, count, _ = algorithm.remove_if(x, "ary[i] > limit", limit)
    assert_array_equal(kept.get()[: count.get()], KEYS[KEYS <= 100])
    kept, count, _ = algorithm.unique(put(np.sort(KEYS)))
    assert_array_equal(kept.get()[: count.get()], np.unique(KEYS))


def test_radix_sort():
    sort = algorithm.RadixSort(queue.context, "int *ids, int *x", "x[i]", ["x", "ids"])
    (keys, ids), event = sort(put(range(4)), put([3, -1, 2, -5]))
    assert (keys.get().tolist(), ids.get().tolist()) == ([-5, -1, 2, 3], [3, 1, 2, 0])
    assert isinstance(event, cl.Event) and keys.queue is queue
    (_, ids), _ = sort(put(range(len(KEYS))), put(KEYS), key_bits=3)
    assert_array_equal(ids.get(), np.argsort(KEYS & 7, kind="stable"))


def test_radix_sort_takes_a_scans_preamble():
    class WithHelper(algorithm.GenericScanKernel):
        def __init__(self, *args, **kwargs):
            kwargs["preamble"] += "WITHIN_KERNEL uint cell(int x) { return abs(x) / 10; }"
            super().__init__(*args, **kwargs)

    sort = algorithm.RadixSort(queue.context, "int *x", "cell(x[i])", ["x"], scan_kernel=WithHelper)
    (x,), _ = sort(put(KEYS), key_bits=6)
    assert_array_equal(x.get(), KEYS[np.argsort(abs(KEYS) // 10, kind="stable")])


def test_lists_of_lists():
    builder = algorithm.ListOfListsBuilder(
        queue.context,
        [("owners", I32), ("places", F32)],
        """void generate(LIST_ARG_DECL USER_ARG_DECL index_type i)
        {
            for (int j = 0; j < counts[i]; j++) { APPEND_owners(i); APPEND_places(j + shift); }
        }""",
        "int *counts, float shift",
        count_sharing={"places": "owners"},
        eliminate_empty_output_lists=["owners"],
    )
    built, _ = builder(queue, 4, put([2, 0, 1, 0]).data, 0.5)
    owners, places = built["owners"], built["places"]
    assert (owners.count, owners.lists.get().tolist()) == (3, [0, 0, 2])
    assert (owners.num_nonempty_lists, owners.nonempty_indices.get().tolist()) == (2, [0, 2])
    assert owners.starts.get().tolist() == [0, 2, 3]
    assert places.starts.get().tolist() == [0, 2, 2, 3, 3]
    assert places.lists.get().tolist() == [0.5, 1.5, 0.5]
    built, _ = builder(queue, 0, put([]), 0.5, omit_lists=["places"])
    assert list(built) == ["owners"] and built["owners"].starts.get().tolist() == [0]


@pytest.mark.parametrize("kind", [clrandom.PhiloxGenerator, clrandom.ThreefryGenerator])
def test_random_numbers(kind):
    x = kind(queue.context, seed=3).uniform(queue, 100_000, F32, a=2, b=4)
    again = cla.empty_like(x)
    assert isinstance(kind(queue.context, seed=3).fill_uniform(again, 2, 4), cl.Event)
    host = x.get()
    assert_array_equal(host, again.get())
    assert host.min() >= 2 and host.max() < 4 and abs(host.mean() - 3) < 0.01
    # Where rounding would most often reach the end.
    assert kind(queue.context).uniform(queue, 1000, F32, a=1, b=1 + 2**-23).get().max() == 1


def test_headers():
    unary = ["exp", "log", "sqrt", "sin", "cos", "tan", "sinh", "cosh", "tanh", "conj"]
    calls = {f"{name}(z)": getattr(np, name) for name in unary} | {
        "mul(z, w)": lambda z: z * w,
        "divide(w, z)": lambda z: w / z,
        "rdivide(2, z)": lambda z: 2 / z,
        "pow(z, w)": lambda z: z**w,
        "rpow(2, z)": lambda z: 2**z,
        "fma(z, w, z)": lambda z: z * w + z,
    }
    statements = [f"out[{k} * n + i] = cfloat_{call};" for k, call in enumerate(calls)]
    kernel = ElementwiseKernel(
        queue.context,
        "cfloat_t *x, cfloat_t *out, cfloat_t w, uint *bits",
        "cfloat_t z = x[i]; philox4x32_ctr_t c = {{0}}; philox4x32_key_t k = {{0}};"
        "bits[i] = philox4x32(c, k).v[i];" + "".join(statements),
        preamble="#include <pyopencl-random123/philox.cl>",
    )
    z, w = np.array([1 + 2j, -3 + 0.5j, -0.25 - 2j, 2 - 0j], np.complex64), 0.5 - 1j
    out, bits = cla.empty(queue, (len(calls), 4), z.dtype), cla.empty(queue, 4, np.uint32)
    kernel(put(z, z.dtype), out, np.complex64(w), bits)
    assert_allclose(out.get(), [function(z) for function in calls.values()], rtol=1e-5)
    assert bits.get().tolist() == [0x6627E8D5, 0xE169C58D, 0xBC57AC4C, 0x9B00DBD8]  # Random123's
