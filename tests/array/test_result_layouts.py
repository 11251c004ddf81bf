"""A result lies in memory as NumPy's does, which decides whether a later reshape is a view."""

import itertools

import claret
import numpy as np
import pytest
from checks import same, sample
from reference import SCALE

# These mean the same in Python and in a text.
EVERYWHERE = """
x + y; x * y[0]; x + y[:, :1]; np.where(x > 0, x, y); x.astype(float); np.copy(x); x.copy()
np.array(x); x.sum(1); x.argmax(0); np.cumsum(x, 0); np.sort(x, 0); np.sort(x); np.argsort(x, 0)
np.concatenate([x, y], 0); np.concatenate([x, x], 2); np.stack([x, x], 1); np.stack([x, y], 3)
np.roll(x, 1, 0); np.roll(x, 1); np.diff(x, 1, 0); np.diff(x, 0); np.diff(x, prepend=x[..., :1])
np.repeat(x, 2, 0); np.take(x, [0, 1], 1); x[[0, 1]]; x[:, [0, 1]]; x[:, [0, 1], [0, 1]]
x[[0, 1], :, [0, 1]]; x[0, 0][x * 0]; np.round(x, -1); np.unique(x, axis=1); np.ravel(x)
np.ravel(x[:, :1, 0]); x.reshape(12, 5); x.real; x.conj(); np.conj(x)
"""
PYTHON_ONLY = """
np.zeros_like(x); np.zeros_like(x, shape=(2, 3, 4)); np.tril(x); np.tile(x, 1); np.tile(x, 2)
np.take_along_axis(x, x * 0, 1); np.vecdot(x, y); np.stack([x, x]).swapaxes(0, 1) @ y[0].T
np.fft.fft(x, axis=0); np.fft.rfft(x, axis=1); np.fft.irfft(x, axis=1); np.asarray(host)
np.broadcast_to(x[0], x.shape).astype("f8"); np.broadcast_to(x[0], x.shape) + x * 1.0
"""


def listed(text):
    return [item.strip() for item in text.strip().replace("\n", ";").split(";")]


def laid_out(rng, order):
    host = sample(rng, [(3, 4, 5)[axis] for axis in order], "i4")
    back = [int(axis) for axis in np.argsort(order)]
    return host.transpose(back), claret.asarray(host).transpose(back)


def layout(result, operand):
    axes = [axis for axis, length in enumerate(result.shape) if length > 1]
    order = sorted(axes, key=lambda axis: -abs(result.strides[axis]))
    return order, result.flags.c_contiguous, np.shares_memory(result, operand)


@pytest.mark.parametrize("expression", listed(EVERYWHERE) + listed(PYTHON_ONLY))
def test_layout(rng, expression):
    orders = list(itertools.permutations(range(3)))
    for first, second in zip(orders, orders[2:] + orders[:2], strict=True):
        (x, device_x), (y, device_y) = laid_out(rng, first), laid_out(rng, second)
        expected = eval(expression, {"np": np, "x": x, "y": y, "host": x.copy("K")})
        results = [eval(expression, {"np": claret, "x": device_x, "y": device_y, "host": x})]
        if expression in listed(EVERYWHERE):
            results.append(claret.eval(expression, x=device_x, y=device_y))
        for result in results:
            # Each order has kernels of its own, which a result that is not read never needs.
            if SCALE >= 1 or first == (1, 2, 0):
                same(result, expected, 1e-12 if "fft" in expression else 0)
            assert layout(result, device_x) == layout(expected, x), (first, second)
