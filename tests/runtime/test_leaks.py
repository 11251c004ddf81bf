"""No call keeps a reference, an object or device memory, whether it succeeds or fails."""

import contextlib
import gc
import pickle  # noqa: F401 - for the calls
import sys

import claret
import numpy as np
import pytest

SUCCEED = [
    "x - x, x - number, host - x, x - items, -x, divmod(x[:0], big)",
    "x.__isub__(x), claret.subtract(x, x, out=x), mine - mine",
    "x[1:], x[0], x[None, ...], x[items], x.T, x.real, list(x), x.reshape(shape)",
    "x.__setitem__(..., host), x.__setitem__(0, number), x.__setitem__(items, x[0])",
    "x.shape, x.dtype, x.strides, x.flags, x.device.name, x.queue, len(x)",
    "x.get(), x.get(host), x.tolist(), float(x[0]), bool(x[0]), np.asarray(x), repr(x)",
    "claret.asarray(host), claret.asarray(items, dtype), claret.asarray(x, device=queue)",
    "claret.empty(shape, dtype, device=queue), claret.zeros_like(x)",
    "claret.full(shape, number, dtype)",
    "x.sum(0, keepdims=True), np.sum(x), claret.concatenate([x, host] * 9)",
    "claret.eval(text, a=x, k=number), claret.eval_all(text, a=x, k=number)",
    "fused(x, mine)",
    "claret.from_dlpack(x), claret.from_dlpack(host)",
    "x.__dlpack__(), x.__dlpack__(max_version=(1, 0))",
    "pickle.loads(pickle.dumps(x)), Mine(x).rebind(mine)",
    "claret.nonzero(x), claret.sort_by_key(x, x), claret.random.default_rng(1).random(2, dtype)",
    "queue.__exit__(queue.__enter__()), claret.Device(queue), claret.devices()",
]
FAIL = [
    "x + x[:2]",
    "x[items, 0]",
    "x.__setitem__(..., [number] * 9)",
    "x.sum(axis=shape, unknown=number)",
    "claret.concatenate([x, host, text])",
    "claret.empty(shape, text)",
    "claret.eval(text, a=x, k=host)",
    "claret.load(text)",
    "fused(x, x[:2])",
    "x.astype('i4', copy=False)[:0] + big",
]

# These keep the names of attributes.
clear_caches = getattr(sys, "_clear_internal_caches", None) or sys._clear_type_cache


class Mine(claret.Array):
    pass


def fused(a, b):
    a -= a - a
    return a - b


def references(values):
    return [sys.getrefcount(value) for value in values]


@pytest.mark.parametrize("source", SUCCEED + FAIL)
def test_nothing_is_kept(source):
    pool = claret.Pool()
    queue, host = claret.Queue(pool=pool), np.float32([1, 2, 3])
    x = claret.asarray(host, device=queue)
    names = {
        "x": x,
        "mine": Mine(x),
        "host": host,
        "queue": queue,
        "dtype": host.dtype,
        "number": float("2.5"),
        "big": 10**30,
        "items": [0, 1, 2],
        "shape": (len(host),),
        "text": "r = a - k",
    }
    watched = [*names.values(), Mine, claret.Array, claret.Queue, claret.Device]
    code, scope = compile(source, "<test>", "eval"), globals() | names
    errors = TypeError, ValueError, IndexError, OverflowError, OSError

    def repeat(times):
        for turn in range(times):
            with pytest.raises(errors) if source in FAIL else contextlib.nullcontext():
                results = eval(code, scope)
                # Results are computed in every other turn, and dropped while pending in the rest.
                if turn % 2:
                    queue.flush()
                    claret.get_queue().flush()
                del results
        queue.finish()
        gc.collect()
        clear_caches()
        return (
            [*references(watched), pool.stats.active_blocks],
            sys.getallocatedblocks(),
            sys.getrefcount(None),
        )

    repeat(60)
    before, after = repeat(1), repeat(200)
    if after[1] - before[1] >= 100:
        # pytest's own thread allocates when it is sent more tests, but a leak would grow again.
        before, after = after, repeat(200)
    assert after[0] == before[0]
    assert after[1] - before[1] < 100
    assert abs(after[2] - before[2]) < 100
