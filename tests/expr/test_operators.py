"""The value of every elementwise operation in every dtype."""

import claret
import numpy as np
import pytest
from checks import DTYPES
from reference import (
    OPERATIONS,
    SCALE,
    arity,
    assert_expressions,
    assert_same,
    edge_values,
    evaluate_all,
    evaluate_each,
    failed,
    make_complex,
    numpy_function,
    operate,
    outcome,
    quiet,
    random_values,
    traced_type,
    type_of,
)

# OpenCL's bounds on the error of its functions, in ulp. Operations not listed are exact.
ULPS = {
    **dict.fromkeys(["cbrt", "log1p", "deg2rad", "rad2deg"], 2),
    **dict.fromkeys(["exp", "exp2", "expm1", "log", "log2", "log10"], 3),
    **dict.fromkeys(["sin", "cos", "arcsin", "arccos", "sinh", "cosh", "arcsinh", "arccosh"], 4),
    **dict.fromkeys(["hypot", "logaddexp", "logaddexp2", "sinc"], 4),
    **dict.fromkeys(["tan", "arctan", "tanh", "arctanh"], 5),
    **dict.fromkeys(["arctan2", "angle"], 6),
    **dict.fromkeys(["power", "float_power", "erf", "erfc", "gamma", "lgamma"], 16),
}
COMPLEX_ULPS = 8
# These round more than once, so the error in each part is relative to the whole number's size.
COMPLEX_BY_SIZE = {
    "multiply",
    "square",
    "divide",
    "power",
    "float_power",
    "exp2",
    "expm1",
    "log1p",
    "sinc",
}
COMPLEX_INEXACT = {*ULPS, *COMPLEX_BY_SIZE, "reciprocal", "sqrt", "sign", "abs"}
# Which of two equal zeros NumPy picks depends on the processor.
EITHER_ZERO = {"minimum", "maximum", "fmin", "fmax", "clip"}


def make_operands(dtype):
    """x, y and z: every pair of edge values (a sample, if complex), among random values."""
    rng = np.random.default_rng(DTYPES.index(dtype))
    edges = edge_values(dtype)
    others = edges if dtype.kind != "c" else rng.choice(edges, 8 * len(edges))
    x = np.repeat(edges, len(edges) if dtype.kind != "c" else 8)
    columns = [x, np.resize(others, x.size), rng.choice(edges, x.size)]
    count = round(1001 * max(SCALE, 1))
    order = rng.permutation(x.size + count)  # vector code can let one element spoil its neighbours
    return [np.append(column, random_values(rng, dtype, count))[order] for column in columns]


def arguments(op, operands):
    x, y, z, exponent = operands
    return [x, exponent] if op == "power" else [x, y, z][: arity(op)]


def call_text(op):
    return f"{op}({', '.join(arguments(op, 'xyzn'))})"


def is_sampled(op, dtype):
    """A float function of integers is a cast and then that function, and is slow to compile, so
    the integer dtypes share these functions among them. A long run tries every pair."""
    if SCALE > 1 or dtype.kind in "fc" or op not in ULPS or op == "power":
        return True
    exact = [dtype for dtype in DTYPES if dtype.kind in "biu"]
    return dtype == exact[list(ULPS).index(op) % len(exact)]


@pytest.fixture(scope="module", params=DTYPES, ids=str)
def computed(request):
    """The operands in one dtype, and our result for each operation that NumPy has for it."""
    x, y, z = make_operands(request.param)
    operands = x, y, z, np.maximum(y, 0) if y.dtype.kind == "i" else y
    texts = [
        call_text(op)
        for op in OPERATIONS
        if is_sampled(op, x.dtype)
        and outcome(numpy_function(op), *arguments(op, operands)) is not TypeError
    ]
    return operands, evaluate_each(texts, **dict(zip("xyzn", operands, strict=True)))


def precisely(op, inputs, dtype):
    """NumPy's answer in its widest type, rounded once, which keeps its own error out of ours."""
    wide = np.clongdouble if inputs[0].dtype.kind == "c" else np.longdouble
    return numpy_function(op)(*(x.astype(wide) for x in inputs)).astype(dtype)


def real_expectation(op, inputs, want):
    if op == "reciprocal" and want.dtype.kind in "iu":
        return want, {"where": inputs[0] != 0}  # NumPy converts an infinity to an integer
    if op == "nextafter":  # of two equal float16 zeros, NumPy before 2.5 gives the first
        return np.where(inputs[0] == inputs[1], inputs[1], want).astype(want.dtype), {}
    if op not in ULPS or want.dtype.kind != "f":
        return want, {"signed_zeros": op not in EITHER_ZERO}
    want = precisely(op, [x.astype(want.dtype) for x in inputs], want.dtype)
    tolerance = {"ulps": 1 if want.dtype == np.float16 else ULPS[op]}
    if op in ("lgamma", "logaddexp", "logaddexp2", "sinc"):  # their zeros lie where terms cancel
        tolerance |= {"size": np.maximum(abs(want), 1), "signed_zeros": False}
    if op == "sinc":
        tolerance["where"] = ~(abs(inputs[0].astype(float)) > np.finfo(want.dtype).max / 4)
    return want, tolerance


def complex_expectation(op, inputs, want):
    if op == "clip":  # NumPy overlooks a NaN in the imaginary part of a bound
        return want, {"signed_zeros": False, "where": ~np.isnan(inputs[1]) & ~np.isnan(inputs[2])}
    if op not in COMPLEX_INEXACT:
        return want, {"signed_zeros": op not in EITHER_ZERO}
    x = inputs[0]
    want = precisely(op, inputs, want.dtype)
    if op not in COMPLEX_BY_SIZE:
        # Annex G leaves the sign of a zero open next to a NaN, or for an infinite angle.
        open_sign = np.isnan(x) | np.isnan(want) | (np.isinf(x.real) & np.isinf(x.imag))
        return want, {"ulps": COMPLEX_ULPS, "signed_zeros": ~open_sign}
    size = abs(want).astype(float)
    if op in ("exp2", "sinc"):
        size = np.maximum(size, op == "sinc") * (1 + np.pi * abs(x))
    if op in ("expm1", "log1p"):
        size = np.maximum(size, np.minimum(abs(x), 1))
    if op.endswith("power"):
        size *= 1 + abs(inputs[1]) * (1 + abs(np.log(x)))
    # NumPy's own formulas overflow and lose tiny values, so it is no guide at the extremes.
    ordinary = np.all([(v == 0) | ((abs(v) > 1e-4) & (abs(v) < 1e4)) for v in inputs], axis=0)
    ordinary &= (abs(want) < 1e30) & ((abs(want) > 1e-30) | (x == 0))
    size = np.nan_to_num(size)
    return want, {"ulps": COMPLEX_ULPS, "size": size, "signed_zeros": False, "where": ordinary}


def without_open_signs(result, x):
    """Annex G leaves open the sign of the infinity that these functions give beside a NaN."""
    is_open = (np.isinf(x.real) & np.isnan(x.imag)) | (np.isnan(x.real) & np.isinf(x.imag))
    return np.where(is_open, make_complex(abs(result.real), abs(result.imag)), result)


@pytest.mark.full(but="(int32|float32)-.*")
@pytest.mark.parametrize("op", OPERATIONS)
def test_operation(computed, op):
    operands, results = computed
    inputs = arguments(op, operands)
    want = outcome(numpy_function(op), *inputs)
    nothing = (claret.empty(0, x.dtype) for x in inputs)
    assert traced_type(operate, op, *nothing) == type_of(want if failed(want) else want[:0])
    if want is TypeError or not is_sampled(op, inputs[0].dtype):
        return
    expectation = complex_expectation if inputs[0].dtype.kind == "c" else real_expectation
    with quiet():
        want, tolerance = expectation(op, inputs, want)
    got = results[call_text(op)]
    if op in ("arccos", "arcsin", "arcsinh") and want.dtype.kind == "c":
        got, want = (without_open_signs(values, inputs[0]) for values in (got, want))
    assert_same(got, want, op, inputs=inputs, **tolerance)


def test_complex_arithmetic_at_the_extremes():
    big, tiny, inf, nan = 1.5e308, 5e-324, np.inf, np.nan
    rows = [  # x, y, x / y, x ** y
        (complex(big, big), complex(big, big), 1, None),
        (complex(3 * tiny, 4 * tiny), complex(0, tiny), 4 - 3j, None),
        (49, 49, 1, None),
        (1 - 1j, 0, complex(inf, -inf), 1),
        (0, 0, complex(nan, nan), 1),
        (0, -1, 0, complex(nan, nan)),
        (1j, inf, 0, None),
        (1 + 1j, 8, 0.125 + 0.125j, 16),
        (2j, -2, -1j, -0.25),
        (inf, 1, complex(inf, nan), inf),
    ]
    x, y, quotient, power = (np.array(column, complex) for column in zip(*rows, strict=True))
    got = evaluate_all("q = x / y; p = x ** y", x=x, y=y)
    assert_same(got["q"], quotient, inputs=(x, y), signed_zeros=False)
    known = np.array([row[3] is not None for row in rows])
    assert_same(got["p"], power, inputs=(x, y), signed_zeros=False, where=known)


def test_negative_integer_exponents_in_an_array_are_refused():
    x = np.array([1, -1, 2], np.int32)
    for _ in range(2):  # The second time, the same call is remembered.
        assert_same(claret.power(x, abs(x)), x ** abs(x))
        with pytest.raises(ValueError, match="negative powers"):
            claret.power(x, x)


@pytest.mark.parametrize("dtype", ["float32", "float64"])
def test_scalar_exponents_that_numpy_treats_specially(dtype):
    """x ** 2 is exactly x * x, and x ** 0.5 is sqrt(x), which differs from pow at -inf and -0."""
    x = make_operands(np.dtype(dtype))[0]
    assert_expressions([f"x ** {n}" for n in (2, 2.0, 0.5, 1, 0, -1)], x=x)
    assert_expressions(["x ** 2.5"], ulps=ULPS["power"], x=x)


@pytest.mark.full
def test_float16_rounds_after_every_operation(rng):
    x, y, z = (random_values(rng, np.float16, 2001) for _ in range(3))
    texts = ["x * y + z", "(x + 2048) - 2048", "x / y * y", "x * 60000 / 60000", "x * 0.1 == y"]
    assert_expressions(
        [*texts, "float32(x * y)", "sqrt(abs(x)) * z", "x + 1e-4 + 1e-4"], x=x, y=y, z=z
    )


def test_small_integers_wrap_after_every_operation(rng):
    operands = {
        name: random_values(rng, name, 501) for name in ("i1", "u1", "i2", "u2", "i4", "i8")
    }
    forms = ["(X + X) // 2", "X * X > X", "(X << 3) >> 3", "-X // 3", "~X / 2", "X + 100 > X"]
    assert_expressions([form.replace("X", name) for name in operands for form in forms], **operands)


def test_products_are_rounded_before_they_are_added(rng):
    x, y = random_values(rng, np.float32, 1001), random_values(rng, np.float64, 1001)
    assert_expressions(["x * x - p", "y * y - q"], x=x, y=y, p=x * x, q=y * y)


@pytest.mark.parametrize("dtype", ["float32", "float64"])
def test_remainders_are_exact_beside_whole_quotients(dtype, rng):
    """There the rounded quotient may be one too large. Large ones take another path."""
    y = rng.uniform(-9, 9, 20000).astype(dtype)
    x = (y * np.rint(rng.choice([-1, 1], y.size) * 2 ** rng.uniform(0, 56, y.size))).astype(dtype)
    x = np.nextafter(x, x * rng.choice([0, 1, 2], y.size).astype(dtype))
    assert_expressions(["x % y", "x // y"], x=x, y=y)
