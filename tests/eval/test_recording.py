"""A text's statements go to the graph: what that costs, and what a failure leaves."""

import claret
import numpy as np
import pytest
from checks import same

HOST = np.arange(1024, dtype="i4")
STEP = "_f = -4 * x; v += _f; x += v; x[1:] += 1"


@pytest.fixture(params=["deferred", "exposed", "cutting"])
def xv(request):
    """Two arrays, on a default queue with a pool of its own."""
    with claret.Queue(pool=claret.Pool()) as queue:
        queue.defers = request.param != "cutting"
        arrays = {name: claret.asarray(HOST) for name in "xv"}
        if request.param == "exposed":
            assert all(array.buffer.handle for array in arrays.values())
        yield arrays


def cost(text, arrays):
    """The kernels that a text takes, and its blocks of memory."""

    def counts():
        stats = queue.pool.stats
        return np.array([queue.kernel_count, stats.reuses + stats.driver_allocations])

    queue = claret.get_queue()
    before = counts()
    result = claret.eval(text, **arrays)
    queue.finish()
    del result
    return tuple(counts() - before)


def test_old_versions_cost_nothing(xv):
    assert cost("_f = -4 * x; v += _f; x += v", xv) == (1, 0)
    same(xv["x"], -2 * HOST)


def test_a_last_write_by_indices_holds_no_old_version(xv):
    xv["i"] = claret.asarray([3, 1])
    cost("x[i] = 0", xv)  # the range of the indices is known from here on
    kernels, blocks = cost("x[i] = 0", xv)
    assert cost("x[i] = 0; x", xv)[1] == blocks + 1
    assert cost("_k = 0; x[i] = _k", xv) == (kernels, blocks)


def test_a_temporary_is_dropped_after_its_last_use(xv):
    assert cost("_a = x + v; _b = _a * 2; _c = _b - x; cumsum(_c)", xv) == cost(
        "_c = (x + v) * 2 - x; cumsum(_c)", xv
    )


@pytest.mark.parametrize(
    "middle",
    ["", "_s = cumsum(x)", "_s = v[:argmax(x)]", "x[[0, 5]] = v[:2]", "v.sort()", "x += v;" * 600],
    ids=lambda text: text[:20],
)
def test_a_failure_leaves_the_arguments_as_they_were(xv, middle):
    with pytest.raises(IndexError):
        claret.eval(f"{STEP}; {middle}; {STEP}; x[[1024]] = 0", **xv)
    same(xv["x"], HOST)
    same(xv["v"], HOST)


def test_a_failure_is_undone_for_others_before_it_is_raised():
    x = claret.asarray(HOST)
    other = claret.Buffer.from_handle(x.buffer.handle).as_array(x.dtype)
    with pytest.raises(NameError):
        claret.eval("x += 1; _s = cumsum(x); missing", x=x)
    same(other, HOST)


def test_a_negative_power_is_a_mistake_at_its_statement(xv):
    with pytest.raises(ValueError, match="line 2, .* negative powers"):
        claret.eval("x -= 5\nv **= x", **xv)
    same(xv["x"], HOST)


def test_a_refused_write_needs_no_undoing():
    x = claret.asarray(HOST)
    with x.map("r"), pytest.raises(ValueError, match="mapped") as caught:
        claret.eval("x += 1; x", x=x)
    assert "undone" not in str(caught.value)


def test_only_results_come_from_a_users_allocator():
    def allocate(nbytes, queue):
        sizes.append(nbytes)
        return claret.Buffer(nbytes, queue=queue)

    sizes = []
    x = claret.asarray(HOST, device=claret.Queue(allocator=allocate))
    result = claret.eval("t = 2 * x; x += t; u = t + x; u", x=x)
    assert sizes == [HOST.nbytes] * 2
    same(result, 5 * HOST)


def test_a_temporary_may_be_larger_than_memory():
    x = claret.asarray(HOST, device=claret.Queue(pool=claret.Pool(limit=1 << 20)))
    same(claret.eval("_d = x[:, None] - x; max(_d, axis=1)", x=x), HOST)
    with pytest.raises(MemoryError):
        claret.eval("_d = x[:, None] - x; _d", x=x)
