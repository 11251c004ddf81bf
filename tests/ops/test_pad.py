"""pad, compared with NumPy's bit for bit."""

import claret
import numpy as np
import pytest
from checks import sample
from reference import Mirrored, agree, assert_same, cases, numbered, random_values

COPYING = ["constant", "edge", "wrap", "reflect", "symmetric"]
COMPUTING = ["linear_ramp", "maximum", "minimum", "mean", "median"]
VARIANTS = {mode: {"mode": mode} for mode in COPYING + COMPUTING} | {
    f"odd-{mode}": {"mode": mode, "reflect_type": "odd"} for mode in ("reflect", "symmetric")
}
KEYWORDS = {"constant": "constant_values", "linear_ramp": "end_values"} | dict.fromkeys(
    ["maximum", "minimum", "mean", "median"], "stat_length"
)


def for_each_side(rng, ndim, choices):
    """Some of the choices, in one of the forms that NumPy broadcasts to a pair for each axis."""
    shapes = [(), (1,), (2,), (1, 2), (ndim, 1), (ndim, 2), (ndim, 2)]
    return rng.choice(choices, shapes[rng.integers(len(shapes))]).tolist()


@pytest.mark.full(but="constant|reflect")
@pytest.mark.parametrize("variant", VARIANTS)
def test_random_cases(rng, variant):
    options = dict(VARIANTS[variant])
    for _ in cases(20):
        shape = tuple(rng.choice([1, 2, 3, 5], rng.integers(1, 3)).tolist())
        # The order of a float sum is not NumPy's, and that of an integer one does not matter.
        values = random_values(rng, np.int32 if variant == "mean" else np.float32, shape)
        if variant in KEYWORDS:
            choices = [1, 2, 9] if KEYWORDS[variant] == "stat_length" else [0, 0.3, -7]
            options[KEYWORDS[variant]] = for_each_side(rng, len(shape), choices)
        widths = for_each_side(rng, len(shape), [0, 1, 2, 4, 11])
        agree("pad", Mirrored(rng, values), widths, **options)


@pytest.mark.full(but="odd-reflect|wrap")
@pytest.mark.parametrize(
    "variant", ["wrap", "reflect", "symmetric", "odd-reflect", "odd-symmetric"]
)
def test_a_border_of_many_periods(rng, variant):
    agree("pad", random_values(rng, np.float64, (3,)), (1000, 37), **VARIANTS[variant])


@pytest.mark.full
@pytest.mark.parametrize("variant", VARIANTS)
@pytest.mark.parametrize("dtype", ["bool", "uint8", "int64", "float16", "float64", "complex64"])
def test_dtypes(rng, variant, dtype):
    values = sample(rng, (4,), dtype) if variant == "mean" else random_values(rng, dtype, (4,))
    agree("pad", values, (3, 2), **VARIANTS[variant])


@pytest.mark.full(but="edge")
@pytest.mark.parametrize("mode", ["constant", "edge", "wrap", "maximum"])
def test_more_axes_than_one_round_takes(mode):
    agree("pad", numbered((2, 3, 2, 3)), [(1, 0), (0, 1), (1, 2), (2, 1)], mode=mode)


@pytest.mark.full(but="float64")
@pytest.mark.parametrize("dtype", ["float64", "complex128"])
def test_ramps_round_as_numpys_do(rng, dtype):
    values = random_values(rng, dtype, (40, 2))
    values[7, 0] = 0  # One flat ramp changes the rounding of all on its side.
    agree("pad", values, [(0, 0), (7, 7)], mode="linear_ramp")


def test_widths_by_axis():
    agree("pad", numbered((2, 3)), {-1: (1, 2)})
    agree("pad", numbered((2, 3)), {0: 1})
    agree("pad", numbered((2, 3)), np.array([[1], [2]]))


@pytest.mark.parametrize("variant", VARIANTS)
def test_empty_axes_and_single_elements(variant):
    for widths in ([(0, 0), (1, 2)], 1):
        agree("pad", numbered((0, 3)), widths, **VARIANTS[variant])
    agree("pad", numbered(()), 2, **VARIANTS[variant])


def test_the_empty_mode_keeps_the_middle():
    padded = claret.pad(numbered((2, 3)), (1, 2), "empty")
    assert padded.shape == (5, 6)
    assert_same(padded[1:3, 1:4], numbered((2, 3)))


def test_a_mean_of_nothing_is_nan():
    agree("pad", numbered((3,), np.float32), 1, mode="mean", stat_length=(0, 2))


@pytest.mark.parametrize("mode", ["constant", "wrap"])
def test_structs(mode):
    records = np.array([(1, 2.5), (3, 4.5)], [("count", "i4"), ("mass", "f4")])
    assert claret.pad(records, 3, mode).get().tolist() == np.pad(records, 3, mode).tolist()
    with pytest.raises(TypeError, match="needs numbers"):
        claret.pad(records, 1, "mean")


def test_the_result_is_new_and_lies_as_numpys_does():
    for view in (lambda m: m, lambda m: m.T, lambda m: m.T[::2], lambda m: m[:1].T):
        host, x = view(numbered((3, 4))), view(claret.asarray(numbered((3, 4))))
        assert claret.pad(x, 1).strides == np.pad(host, 1).strides
        assert not claret.shares_memory(claret.pad(x, 0, "edge"), x)


def test_numpy_hands_over_and_a_constant_may_stay_on_the_device():
    host = numbered((5,))
    x = claret.asarray(host)
    padded = np.pad(x, pad_width=2, constant_values=x.max())
    assert isinstance(padded, claret.Array)
    assert_same(padded, np.pad(host, 2, constant_values=4))


@pytest.mark.parametrize(
    ("widths", "options", "error", "words"),
    [
        (1, {"mode": "mirror"}, ValueError, "mode must be one of constant, .*, not 'mirror'"),
        (1, {"mode": "edge", "stat_length": 1}, ValueError, "'edge' does not take stat_length"),
        (1, {"mode": "reflect", "reflect_type": "Odd"}, ValueError, "'even' or 'odd'"),
        (1, {"mode": "maximum", "stat_length": 0}, ValueError, "stat length of 0"),
        (1, {"mode": "mean", "stat_length": -1}, ValueError, "cannot be negative"),
        (1, {"constant_values": [1, 2, 3]}, ValueError, r"constant_values has shape \(3,\)"),
        (1, {"constant_values": np.nan}, ValueError, "NaN"),
        ((1, -2), {}, ValueError, "widths cannot be negative, as -2 is"),
        (1.0, {}, TypeError, "must hold integers"),
        ([(1, 1)] * 3, {}, ValueError, r"pad_width has shape \(3, 2\)"),
        ({2: 1}, {}, IndexError, "axis 2"),
        (2**40, {"mode": "wrap"}, (ValueError, MemoryError), "too large"),
    ],
)
def test_mistakes(widths, options, error, words):
    with pytest.raises(error, match=words):
        claret.pad(numbered((2, 3)), widths, **options)
