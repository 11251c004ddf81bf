"""Test inputs, NumPy's answers for them, and the comparison with ours."""

import contextlib
import math
import os
import warnings

import binding
import numpy as np
import pytest
from binding import ClaretError, Status

SCALE = float(os.environ.get("CLARET_TEST_SCALE", "1"))
SPECIAL = {"erf": math.erf, "erfc": math.erfc, "gamma": math.gamma, "lgamma": math.lgamma}
# NumPy's AxisError is both an IndexError and a ValueError, so the order matters.
STATUS_OF = {
    IndexError: Status.INDEX,
    OverflowError: Status.OVERFLOW,
    TypeError: Status.TYPE,
    ValueError: Status.VALUE,
    ZeroDivisionError: Status.VALUE,
    NameError: Status.NAME,
}


def cases(count):
    """The numbers of the random cases; CLARET_TEST_SCALE multiplies them for long runs."""
    return range(max(1, round(count * SCALE)))


@contextlib.contextmanager
def raises(status, match=None):
    with pytest.raises(ClaretError, match=match) as caught:
        yield caught
    assert caught.value.status == status, caught.value


@contextlib.contextmanager
def quiet():
    with warnings.catch_warnings(), np.errstate(all="ignore"):
        warnings.simplefilter("ignore")
        yield


def outcome(function, *arguments, **keywords):
    """The result of a call of ours or of NumPy's, or the status that its failure amounts to."""
    try:
        with quiet():
            return function(*arguments, **keywords)
    except ClaretError as error:
        return error.status
    except tuple(STATUS_OF) as error:
        return next(status for kind, status in STATUS_OF.items() if isinstance(error, kind))


def type_of(result):
    return result if isinstance(result, Status) else (result.dtype, result.shape)


def make_complex(real, imag):
    """Unlike real + 1j * imag, this keeps infinities and the signs of zeros."""
    with quiet():
        size = np.hypot(real, imag)
    result = np.empty(size.shape, np.result_type(size, np.complex64))
    result.real, result.imag = real, imag
    return result


def special_function(name):
    """One that NumPy lacks, from Python's math module, with the types of NumPy's cbrt."""

    def scalar(x):
        try:
            return SPECIAL[name](x)
        except OverflowError:
            return math.copysign(math.inf, x if name == "gamma" else 1)
        except ValueError:
            if name == "lgamma":
                return math.inf
            return math.copysign(math.inf, x) if x == 0 else math.nan

    return lambda x: np.vectorize(scalar, [float])(x).astype(np.cbrt(x).dtype)


def numpy_function(name):
    if name in SPECIAL:
        return special_function(name)
    if name in ("real", "imag"):
        return lambda x: getattr(np.asarray(x), name)
    return make_complex if name == "complex" else getattr(np, name)


def numpy_names():
    """The names that a text may use, for eval and exec."""
    names = {name: getattr(np, name) for name in np.__all__ if name != "bool"}
    return names | {"np": np, "bool": np.bool_, "complex": make_complex}


def edge_values(dtype):
    """The values at which arithmetic in this dtype tends to go wrong."""
    dtype = np.dtype(dtype)
    if dtype.kind == "b":
        return np.array([False, True])
    if dtype.kind in "iu":
        info = np.iinfo(dtype)
        near = [0, 1, 2, 3, 7, 10, 100, info.bits - 1, info.bits, info.bits + 1, info.max // 2 + 1]
        values = [*near, *(-x for x in near), info.max - 1, info.max, info.min, info.min + 1]
        return np.array(sorted({x for x in values if x >= info.min}), dtype)
    info = np.finfo(dtype)
    sizes = [0, info.smallest_subnormal, info.eps, 0.5, 1, 2, 3, 100, info.max, np.inf]
    if dtype.kind == "f":
        sizes += [
            info.tiny,
            0.1,
            0.5 - info.epsneg / 2,
            1 - info.epsneg,
            1.5,
            2.5,
            49,
            1 / info.eps,
        ]
    values = np.array([*sizes, *(-float(x) for x in sizes), np.nan], info.dtype)
    return values if dtype.kind == "f" else make_complex(values[:, None], values).ravel()


def random_values(rng, dtype, shape):
    """Integers over their whole range; floats of either sign, over a few decades."""
    dtype = np.dtype(dtype)
    if dtype.kind == "b":
        return np.asarray(rng.random(shape) < 0.5)
    if dtype.kind in "iu":
        info = np.iinfo(dtype)
        return rng.integers(info.min, info.max, shape, dtype, endpoint=True)
    if dtype.kind == "c":
        parts = (random_values(rng, np.finfo(dtype).dtype, shape) for _ in range(2))
        return make_complex(*parts)
    return np.asarray(rng.normal(size=shape) * 10 ** rng.uniform(-2, 1, shape)).astype(dtype)


def numbered(shape, dtype=np.int32):
    return np.arange(math.prod(shape)).astype(dtype).reshape(shape)


def random_layout(rng, host):
    """Host and device arrays with these values and the same random strides and offset.

    Gives (host view, device view, host base, device base).
    """
    order = rng.permutation(host.ndim)
    steps = rng.choice([1, 1, 1, -1, 2, -3], host.ndim).tolist()
    margins = rng.choice([0, 0, 1, 3], host.ndim).tolist()
    spans = [host.shape[axis] * abs(step) for axis, step in zip(order, steps, strict=True)]
    base = random_values(
        rng, host.dtype, tuple(np.add(spans, margins, dtype=int, casting="unsafe"))
    )

    def view(array):
        array = array[(*(slice(margin, None) for margin in margins), ...)]
        return array[(*(slice(None, None, step) for step in steps), ...)].transpose(
            np.argsort(order)
        )

    view(base)[...] = host
    device = binding.upload(base)
    return view(base), view(device), base, device


def scattered(rng, host):
    """These values on the device, with random strides and offset."""
    return random_layout(rng, host)[1]


def differences(got, want, ulps=0, size=None, signed_zeros=True):
    """Where two arrays of one dtype differ by more than `ulps` of `size` (default: of `want`)."""
    if want.dtype.kind == "c":
        return differences(got.real, want.real, ulps, size, signed_zeros) | differences(
            got.imag, want.imag, ulps, size, signed_zeros
        )
    if want.dtype.kind == "b":
        return got.view(np.uint8) != want
    if want.dtype.kind != "f":
        return got != want
    info = np.finfo(want.dtype)
    got, want = got.astype(float), want.astype(float)
    size = abs(want) if size is None else np.minimum(size, info.max).astype(float)
    ulp = np.maximum(size * float(info.eps), float(info.smallest_subnormal))
    with quiet():
        close = (got == want) | (np.isfinite(want) & (abs(got - want) <= ulps * ulp))
    close &= ~(signed_zeros & (got == 0) & (want == 0) & (np.signbit(got) != np.signbit(want)))
    return ~(close | (np.isnan(got) & np.isnan(want)))


def assert_same(got, want, note="", *, inputs=(), where=True, **tolerance):
    """The same dtype, shape and values, NaN and the signs of zeros included."""
    got = got.get() if isinstance(got, binding.Array) else got
    want = np.asarray(want)
    assert type_of(got) == type_of(want), note
    wrong = np.argwhere(differences(got, want, **tolerance) & where)
    lines = [f"{len(wrong)} of {want.size} elements differ: {note}"]
    for at in map(tuple, wrong[:8].tolist()):
        operands = [np.broadcast_to(x, want.shape)[at].item() for x in inputs]
        lines.append(f"at {at} {operands or ''}: got {got[at]!r}, want {want[at]!r}")
    assert len(wrong) == 0, "\n".join(lines)


def evaluate_each(expressions, **operands):
    """The value of each expression, from one text, so that those of one shape share a kernel."""
    text = "\n".join(f"r{index} = {expression}" for index, expression in enumerate(expressions))
    results = binding.evaluate_all(text, **operands).values()
    return {expression: got.get() for expression, got in zip(expressions, results, strict=True)}


def assert_expressions(expressions, ulps=0, **operands):
    """Each expression means to us what it means to Python with NumPy."""
    names = numpy_names() | operands
    for expression, got in evaluate_each(expressions, **operands).items():
        with quiet():
            assert_same(got, eval(expression, names), expression, ulps=ulps)


def assert_like_exec(text, **hosts):
    """Every output and every operand ends as it does when Python runs the text with NumPy."""
    devices = {name: binding.upload(host) for name, host in hosts.items()}
    outputs = binding.evaluate_all(text, **devices)
    names = numpy_names() | hosts
    with quiet():
        exec(text, names)
    for name, got in outputs.items():
        assert_same(got, names[name], f"output {name} of\n{text}")
    for name, got in devices.items():
        assert_same(got, hosts[name], f"operand {name} of\n{text}")
