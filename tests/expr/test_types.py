"""Result dtypes, plain and typed numbers, and casts."""

import itertools

import claret
import numpy as np
import pytest
from checks import DTYPES
from reference import (
    OPERATIONS,
    arity,
    assert_expressions,
    assert_same,
    edge_values,
    evaluate,
    evaluate_each,
    numpy_function,
    operate,
    outcome,
    quiet,
    random_values,
    traced_type,
    type_of,
)

PLAIN = [True, 1, 1.5, 1j]
INTEGERS = [dtype for dtype in DTYPES if dtype.kind in "iu"]
COMPARISONS = ["==", "!=", "<", "<=", ">", ">="]


@pytest.fixture(scope="module")
def arrays():
    """An array of each dtype, as (host, device). The device's is empty, to compile nothing."""
    return [(np.ones(2, dtype), claret.empty(0, dtype)) for dtype in DTYPES]


def assert_same_types(op, combinations):
    wrong = []
    for operands in combinations:
        hosts, devices = zip(*operands, strict=True)
        want = outcome(lambda *xs: np.asarray(numpy_function(op)(*xs)), *hosts)
        want = type_of(want[:0] if np.ndim(want) else want)
        got = traced_type(operate, op, *devices)
        if got != want:
            names = [getattr(x, "dtype", x) for x in hosts]
            wrong.append(f"{op}{names}: got {got}, want {want}")
    assert not wrong, "\n".join([f"{len(wrong)} differ", *wrong[:20]])


@pytest.mark.parametrize("op", OPERATIONS)
def test_result_dtype_of_arrays_and_plain_numbers(op, arrays):
    operands = arrays + [(number, number) for number in PLAIN]
    first = arrays if op == "clip" else operands  # NumPy makes a plain number an array there
    assert_same_types(op, itertools.product(first, *[operands] * (arity(op) - 1)))


@pytest.mark.parametrize("op", ["add", "divide", "power", "less", "arctan2", "left_shift"])
def test_typed_numbers_promote_like_arrays(op, arrays):
    typed = [(dtype.type(1), dtype.type(1)) for dtype in DTYPES]
    assert_same_types(op, itertools.product(arrays, typed))
    assert_same_types(op, itertools.product(typed, [(number, number) for number in PLAIN]))


@pytest.mark.parametrize(
    "op",
    [
        "add",
        "subtract",
        "divide",
        "floor_divide",
        "power",
        "bitwise_and",
        "left_shift",
        "maximum",
        "less",
        "equal",
        "hypot",
    ],
)
def test_plain_integers_must_fit_where_numpy_says_so(op, arrays):
    limits = [(np.iinfo(dtype).min, np.iinfo(dtype).max) for dtype in INTEGERS]
    numbers = {x for low, high in limits for x in (low - 1, low, high, high + 1)}
    pairs = [(x, x) for x in sorted(numbers) if -(2**63) <= x < 2**64]
    numeric = arrays[1:]  # NumPy cannot compare bool with 2 ** 63, and we can
    assert_same_types(op, itertools.product(numeric, pairs))
    assert_same_types(op, itertools.product(pairs, numeric))


def test_comparisons_with_integers_out_of_range():
    operands = {name: np.resize(edge_values(name), 32) for name in ("u1", "i8", "u8")}
    numbers = [-(2**63), -1, 256, 2**63]
    texts = [f"{name} {sign} {n}" for name in operands for n in numbers for sign in ("<", "==")]
    assert_expressions([*texts, "300 > u1", "-1 >= u8", "u1 != -1"], **operands)


def test_int64_and_uint64_compare_exactly():
    signed = np.array([-(2**63), -1, 0, 2**53, 2**53 + 1, 2**63 - 2, 2**63 - 1], np.int64)
    unsigned = np.array([0, 2**53, 2**53 + 1, 2**63 - 1, 2**63, 2**64 - 1], np.uint64)
    s, u = (x.ravel() for x in np.meshgrid(signed, unsigned))
    texts = [f"{a} {sign} {b}" for sign in COMPARISONS for a, b in ("su", "us")]
    assert_expressions([*texts, "int8(s) < u", "s + u", "maximum(s, u)"], s=s, u=u)


def test_plain_numbers_take_the_precision_of_the_array(rng):
    operands = {name: random_values(rng, name, 101) for name in ("f2", "f4", "f8", "c8", "i2")}
    operands["f4"][0] = 0.1
    forms = ["X + 0.1", "X == 0.1", "X - 16777217", "X + 1e300", "X + 0.1j", "X + float64(0.1)"]
    texts = [form.replace("X", name) for name in ("f2", "f4", "f8", "c8") for form in forms]
    texts += ["i2 < 2.5", "i2 * 0.1", "i2 / 100000", "i2 ** 2", "where(i2 > 0, f4, 0.1)"]
    texts += [
        "clip(i2, -100000, 100000)",
        "clip(i2, 5, 100000)",
        "clip(i2, -100000, 5)",
        "logical_and(i2, 65536)",
    ]
    texts += ["logical_or(f2, 1e-30)", "where(1e-60, f4, 0)"]
    assert_expressions(texts, **operands)


def test_numbers_as_arguments(rng):
    x = random_values(rng, np.float32, 11)
    numbers = {"b": True, "i": -3, "u": 2**63 + 1, "f": 0.1, "z": 1 - 2j}
    typed = {"h": np.float16(0.1), "d": np.float64(0.1), "k": np.int8(-3), "w": np.complex64(0.1j)}
    assert_expressions([f"x + {name}" for name in numbers | typed], x=x, **numbers, **typed)


def fits(values, dtype):
    """Where a cast is defined: NumPy leaves floats that overflow an integer to the processor."""
    if values.dtype.kind not in "fc" or dtype.kind not in "iu":
        return True
    whole, info = np.trunc(values.real.astype(float)), np.iinfo(dtype)
    return (whole >= float(info.min)) & (whole < float(info.max + 1))


def awkward_to_round(dtype):
    """Values just beside a tie of a narrower float, which rounding twice gets wrong."""
    if dtype.kind in "iu":
        return [x for x in (2049, 65519, 65520, 2**60 + 2**36 + 1) if x <= np.iinfo(dtype).max]
    ties = [1 + 2**-11, 1 + 3 * 2**-11, 2**-25, 65520, 1 + 2**-24]
    return [tie * factor for tie in ties for factor in (1 - 2**-40, 1, 1 + 2**-40)]


@pytest.mark.full(but="bi|f")
@pytest.mark.parametrize("kinds", ["bi", "u", "f", "c"])
def test_casts_between_every_pair(kinds, rng):
    sources = {}
    for dtype in (dtype for dtype in DTYPES if dtype.kind in kinds):
        with quiet():
            special = np.append(edge_values(dtype), np.array(awkward_to_round(dtype), dtype))
        sources[f"from_{dtype}"] = np.append(special, random_values(rng, dtype, 601 - special.size))
    casts = {f"astype({name}, {to})": (x, to) for name, x in sources.items() for to in DTYPES}
    for text, got in evaluate_each(list(casts), **sources).items():
        x, to = casts[text]
        with quiet():
            assert_same(got, x.astype(to), text, inputs=[x], where=fits(x, to))


def test_any_nonzero_byte_is_true():
    flags = claret.asarray(np.array([0, 1, 2, 128, 255], np.uint8)).view(bool)
    got = evaluate_each(["b + 0", "~b", "b == True", "b & True"], b=flags)
    truth = np.array([False, True, True, True, True])
    for result, want in zip(got.values(), [truth + 0, ~truth, truth, truth], strict=True):
        assert_same(result, want)


def test_writing_in_place_follows_the_same_kind_rule():
    """The arrays are empty, so that the types are checked and nothing is compiled."""
    for to, source in itertools.product(DTYPES, [*DTYPES, *PLAIN]):
        target = np.empty(0, to)
        other = np.empty(0, source) if isinstance(source, np.dtype) else source
        refused = outcome(np.add, target, other, out=target) is TypeError
        want = TypeError if refused else type_of(target)
        device = claret.asarray(target)
        assert type_of(outcome(claret.add, device, other, out=device)) == want, (to, source)
        assert type_of(outcome(evaluate, "a += b", a=device, b=other)) == want, (to, source)


@pytest.mark.parametrize("dtype", DTYPES, ids=str)
def test_assigning_a_plain_number(dtype):
    for number in [True, 1, -1, 300, 2**63, 2.75, -2.75, 1e30, np.inf, np.nan, 1j]:
        want = np.zeros(3, dtype)
        failure = outcome(want.__setitem__, ..., number)
        got = outcome(claret.full, (3,), number, dtype)
        if failure:
            assert got is failure, number
        else:
            assert_same(got, want, number)


def test_a_negative_scalar_exponent_of_an_integer_is_refused():
    for exponent in (-1, np.int8(-1)):
        with pytest.raises(ValueError, match="negative"):
            claret.power(np.arange(3), exponent)
