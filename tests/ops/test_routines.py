"""Each routine passes its arguments on as NumPy means them. The C library's tests go deeper."""

import claret
import numpy as np
import pytest
from checks import same

V = np.float32([3, 1, 2, 1, 0, 5])
M = V.reshape(2, 3)
I = np.array([2, 0, 2])  # noqa: E741
CALLS = [
    "arange(5)",
    "arange(7, 1, -2)",
    "arange(0, 1, 0.25, 'f4')",
    "linspace(0, 1, 5, False)",
    "eye(2, 3, k=1, dtype='f4')",
    "identity(2, 'f4')",
    "meshgrid(v[:2], v)",
    "meshgrid(v[:2], v, v[:1], indexing='ij', sparse=True)",
    "broadcast_arrays(v[:3], m)",
    "concat([m, m], axis=1)",
    "concatenate((m, v), None)",
    "concatenate([v, v], out=zeros(12, 'f4'))",
    "stack([v, v[::-1]], -1)",
    "hstack([v, v[0]]), vstack([v[:3], m]), column_stack([v[:2], m])",
    "m.repeat(2, 0)",
    "tile(v, (2, 1))",
    "roll(m, 1), roll(m, (1, -1), (0, 1))",
    "tril(m, -1), triu(m, k=1)",
    "diff(v, 2), diff(v, prepend=v[:1], append=v[:2])",
    "v.take(i), take(v, i + 5, mode='wrap'), take(m, i, 1)",
    "take_along_axis(m, i.reshape(1, 3), 1)",
    "v.put(i[:2], [8, 9]) or v",
    "put_along_axis(m, i[None, :1], 7, 1) or m",
    "cumsum(m), m.cumsum(1), cumulative_sum(v, include_initial=True)",
    "cumprod(v), cumulative_prod(v)",
    "nonzero(m), where(v), flatnonzero(v)",
    "where(v > 1, v, 0)",
    "sort(v), sort(m, None), argsort(v, kind='stable')",
    "v.sort() or v",
    "searchsorted(sort(v), v, 'right'), v.searchsorted(v, sorter=argsort(v))",
    "unique(v), unique(v, True, True, True)",
    "isin(v, v[:2]), isin(v, v[:2], invert=True)",
    "outer(v, v[:2]), trace(m, 1)",
    "allclose(v, v + 0.1, 0.06), allclose(v, v, 0.06), array_equal(v, m), array_equal(v, v)",
    "isclose(array([nan, inf, 1, 1]), [nan, inf, inf, 1 + 1e-9], equal_nan=True)",
    "copyto(v, v[::-1], where=v > 1) or v",
    "bincount(i), bincount(i, v[:3], 5)",
    "histogram(v, 3), histogram(v, 2, (0, 4), True, v)",
    "m @ m.T, matmul(v[:2], m), m.dot(v[:3]), dot(v, 2), dot(m, m.T[None])",
    "m.__imatmul__(eye(3, k=1, dtype='f4'))",
    "tensordot(m, m), tensordot(m, m.T, 1), tensordot(m, m, (1, 1)), tensordot(v, v, 0)",
    "vecdot(m, m), vecdot(m, m, axis=0), vdot(m, v)",
    "fft.fftfreq(5, 0.1), fft.rfftfreq(4), fft.fftshift(m), fft.ifftshift(m, 1)",
    "ascontiguousarray(m.T), array(v), shape(m), ndim(m), size(m), size(m, 1)",
]


def compare(ours, theirs):
    if isinstance(theirs, np.ndarray | np.generic):
        same(ours, theirs, 1e-5)
    elif isinstance(theirs, tuple | list):
        for pair in zip(ours, theirs, strict=True):
            compare(*pair)
    else:
        assert (ours, type(ours)) == (theirs, type(theirs))


def check(call):
    def run(xp):
        arrays = {"v": xp.array(V), "m": xp.array(M), "i": xp.array(I)}
        return eval(call, vars(xp) | arrays | {"fft": xp.fft})

    compare(run(claret), run(np))


@pytest.mark.parametrize("call", CALLS)
def test_as_numpy(call):
    check(call)


def test_transforms():
    """All of one length, so that they share their plans."""
    try:
        check(
            "fft.fft(z := v.astype('c8')), fft.ifft(z, norm='ortho'), fft.fftn(z[None], [6], [1])"
        )
    except claret.UnsupportedError as error:
        pytest.skip(str(error))
    check("fft.irfft(z := fft.rfft(v), 6), fft.hfft(z), fft.ihfft(v)")
    same(claret.fft.fft2(claret.empty((0, 2, 3), "c8")), np.empty((0, 2, 3), "c8"))


def test_sorts_that_numpy_lacks():
    keys = claret.asarray(V)
    same(claret.argsort(keys, descending=True), [5, 0, 2, 1, 3, 4])
    sorted_keys, carried = claret.sort_by_key(keys, claret.arange(6))
    same(sorted_keys, np.sort(V))
    same(carried, np.argsort(V, stable=True))


@pytest.mark.parametrize(
    ("call", "error", "message"),
    [
        ("cumulative_sum(m)", ValueError, "needs an axis"),
        ("cumsum(v, out=m)", ValueError, "shape"),
        ("sort(v, 1)", np.exceptions.AxisError, "axis 1"),
        ("sort(v, kind='bogo')", ValueError, "'bogo' is not one of 'stable'"),
        ("take(v, [0], mode=1)", TypeError, "mode must be a str"),
        ("concatenate([])", ValueError, "."),
        ("concatenate([v, m])", ValueError, "."),
        ("concatenate(3)", TypeError, "iterable"),
        ("nonzero(v[0])", ValueError, "dimension"),
        ("arange(0, 1, 0)", ValueError, "step"),
        ("arange('a')", TypeError, "start must be a number"),
        ("meshgrid(v, indexing='yx')", ValueError, "'yx'"),
        ("copyto(v, 1j)", TypeError, "same_kind"),
    ],
)
def test_mistakes(call, error, message):
    with pytest.raises(error, match=message):
        eval(call, vars(claret) | {"v": claret.array(V), "m": claret.array(M)})


def test_host_data_follows_an_array_into_its_context():
    x = claret.asarray(V, device=claret.Queue(context=claret.Context(claret.Device())))
    for result in V - x, claret.hstack([V, x]), claret.full(6, x), claret.ones_like(x):
        assert result.queue == x.queue
    assert claret.allclose(x, V)
    with pytest.raises(ValueError, match="another context"):
        x - claret.asarray(V)
    with pytest.raises(ValueError, match="needs a copy"):
        claret.asarray(x, device=claret.get_queue(), copy=False)
    same(x.to_device(claret.get_queue()) - claret.asarray(V), V - V)
