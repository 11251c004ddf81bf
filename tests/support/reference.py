"""Test inputs, NumPy's answers for them, and the comparison with ours."""

import contextlib
import math
import os
import re
import warnings

import claret
import numpy as np
from tool import ROOT

SCALE = float(os.environ.get("CLARET_TEST_SCALE", "1"))
SPECIAL = {"erf": math.erf, "erfc": math.erfc, "gamma": math.gamma, "lgamma": math.lgamma}
# NumPy's AxisError is both an IndexError and a ValueError, so the order matters.
ERRORS = (IndexError, OverflowError, TypeError, ValueError, NameError, SyntaxError, MemoryError)


def enumerated(enum):
    """The names of the members of an enum in <claret/operator.h>, as a text spells them."""
    header = (ROOT / "include/claret/operator.h").read_text()
    members = re.search(rf"(?s)enum {enum} {{(.*?)}}", header)[1]
    return [name.lower() for name in re.findall(r"CLARET_(?:OP_)?(\w+) =", members)]


OPERATIONS, REDUCTIONS = enumerated("claret_op"), enumerated("claret_reduction")
# Those from j0 on are SciPy's, which have tests of their own.
OPERATIONS, SCIPY_OPERATIONS = (
    OPERATIONS[: OPERATIONS.index("j0")],
    OPERATIONS[OPERATIONS.index("j0") :],
)
# The operations that are one of the two results of a ufunc.
HALVES = {"frexp_mantissa": 0, "frexp_exponent": 1, "modf_fraction": 0, "modf_whole": 1}


def cases(count):
    """The numbers of the random cases; CLARET_TEST_SCALE multiplies their count."""
    return range(max(1, round(count * SCALE)))


@contextlib.contextmanager
def quiet():
    with warnings.catch_warnings(), np.errstate(all="ignore"):
        warnings.simplefilter("ignore")
        yield


def outcome(function, *arguments, **keywords):
    """The result of a call of ours or of NumPy's, or the class of the error that it raises."""
    try:
        with quiet():
            return function(*arguments, **keywords)
    except ZeroDivisionError:
        return ValueError
    except ERRORS as error:
        return next(kind for kind in ERRORS if isinstance(error, kind))


def failed(result):
    return isinstance(result, type)


def type_of(result):
    return result if failed(result) else (result.dtype, result.shape)


def traced_type(function, *arguments, **keywords):
    """The type_of a call's outcome. A dropped result is never computed, so nothing compiles."""
    return type_of(outcome(function, *arguments, **keywords))


def place_of(error, text):
    """The index in the text of the line and column that an error's message starts with."""
    line, column = map(int, re.match(r"line (\d+), column (\d+): ", str(error)).groups())
    return sum(len(before) + 1 for before in text.split("\n")[: line - 1]) + column - 1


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
    if name in HALVES:
        return lambda x: getattr(np, name.split("_")[0])(x)[HALVES[name]]
    if name in ("real", "imag"):
        return lambda x: getattr(np.asarray(x), name)
    return make_complex if name == "complex" else getattr(np, name)


def arity(name):
    return {"where": 3, "clip": 3, "complex": 2}.get(name, getattr(numpy_function(name), "nin", 1))


def operate(name, *operands):
    """Any of the OPERATIONS. The package has no `complex`, and its `real` and `imag` are views."""
    if name not in ("complex", "real", "imag", *HALVES):
        return getattr(claret, name)(*operands)
    named = dict(zip("xy", operands, strict=False))
    return evaluate(f"{name}({', '.join(named)})", **named)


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
    device = claret.asarray(base)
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
    got = got.get() if isinstance(got, claret.Array) else got
    want = np.asarray(want)
    assert type_of(got) == type_of(want), note
    wrong = np.argwhere(differences(got, want, **tolerance) & where)
    lines = [f"{len(wrong)} of {want.size} elements differ: {note}"]
    for at in map(tuple, wrong[:8].tolist()):
        operands = [np.broadcast_to(x, want.shape)[at].item() for x in inputs]
        lines.append(f"at {at} {operands or ''}: got {got[at]!r}, want {want[at]!r}")
    assert len(wrong) == 0, "\n".join(lines)


def on_device(operands):
    return {k: claret.asarray(x) if isinstance(x, np.ndarray) else x for k, x in operands.items()}


def evaluate(text, /, **operands):
    return claret.eval(text, **on_device(operands))


def evaluate_all(text, /, **operands):
    return claret.eval_all(text, **on_device(operands))


def evaluate_each(expressions, **operands):
    """The value of each expression, from one text, so that those of one shape share a kernel."""
    text = "\n".join(f"r{index} = {expression}" for index, expression in enumerate(expressions))
    results = evaluate_all(text, **operands).values()
    return {expression: got.get() for expression, got in zip(expressions, results, strict=True)}


def assert_expressions(expressions, ulps=0, **operands):
    """Each expression means to us what it means to Python with NumPy."""
    names = numpy_names() | operands
    for expression, got in evaluate_each(expressions, **operands).items():
        with quiet():
            assert_same(got, eval(expression, names), expression, ulps=ulps)


def assert_like_exec(text, **hosts):
    """Every output and every operand ends as it does when Python runs the text with NumPy."""
    devices = on_device(hosts)
    outputs = evaluate_all(text, **devices)
    names = numpy_names() | hosts
    with quiet():
        exec(text, names)
    for name, got in outputs.items():
        assert_same(got, names[name], f"output {name} of\n{text}")
    for name, got in devices.items():
        assert_same(got, hosts[name], f"operand {name} of\n{text}")


def agree(name, *arguments, ulps=0, **keywords):
    """Our function gives what NumPy's of that name gives, or fails in the same way.

    An argument that is a Mirrored is an array on each side.
    """
    ours, theirs = zip(*map(sides, arguments), strict=True)
    got = outcome(getattr(claret, name), *ours, **keywords)
    want = outcome(getattr(np, name), *theirs, **keywords)
    assert_outcome(got, want, f"{name}{theirs} {keywords}", ulps=ulps)


class Mirrored:
    """These values on the host and on the device, with the same random strides and offset."""

    def __init__(self, rng, values):
        self.host, self.device, self.host_base, self.device_base = random_layout(rng, values)

    def assert_equal(self, note=""):
        """Also the elements between and around the view's."""
        assert_same(self.device_base, self.host_base, note)


def sides(argument):
    if isinstance(argument, Mirrored):
        return argument.device, argument.host
    if isinstance(argument, list | tuple):
        return tuple(type(argument)(sides(item)[side] for item in argument) for side in (0, 1))
    return argument, argument


def assert_outcome(got, want, note, **tolerance):
    if failed(got) or failed(want):
        assert failed(got) and got is want, f"{got!r}, not {want!r}: {note}"
    elif want is not None:
        assert_same(got, want, note, **tolerance)
