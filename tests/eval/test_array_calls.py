"""Masks, index arrays and the functions on whole arrays, against Python with NumPy."""

import claret
import numpy as np
import pytest
from reference import ERRORS, assert_like_exec, assert_same, cases, evaluate, evaluate_all, place_of


@pytest.fixture
def operands(rng):
    """All int64, so that the texts share their kernels."""
    return {
        "a": rng.integers(-99, 99, 40),
        "b": rng.integers(0, 9, 40),
        "i": rng.integers(-40, 40, 40),
        "t": rng.integers(-99, 99, (5, 8)),
    }


@pytest.mark.parametrize(
    "text",
    [
        "d = array([10, 20, 30, 40]); r = d[d > 25]",
        "r = a[a > 0]; s = sum(r); n = len(r); none = a[a > 999]",
        "r = (a + b)[a > 0]; s = t[t > 0]",
        "r = a[i]; s = a[i][i]; u = a[i[i]]",
        "r = a[[3, -1, 3]]; s = a[[]]; u = t[[0, 4], [1, 2]]; v = t[(1, 2)]",
        "r = t[t[:, 0] > 0]; s = t[None, [1, 0], 2:]",
        "r = t[nonzero(t > 0)]; y, x = where(t > 0); k, = (a > 0).nonzero()",
        "r = flatnonzero(t > 0); s = nonzero(t > 0)[-1]; n = len(nonzero(t > 0))",
        "k = argmax(a); r = a[k]; s = a[:k]; u = arange(k); a[k] = 0",
    ],
)
def test_reading(text, operands):
    assert_like_exec(text, **operands)


@pytest.mark.parametrize(
    "text",
    [
        "a[a > 0] = 0",
        "a[a > 0] += 2; a[a > 0] = 2.9",
        "m = a > 0; a[m] = b[m]",
        "a[a > 0] += b[a > 0]",
        "a[i] = b",
        "a[i] += 1",
        "a[i] = a; r = a + b",
        "i[i] = 0; a[i] = 1",
        "a[::-1][[0, 2]] = [7, 8]; a[:2] = [5, 6]",
        "t[[0, 1], [2, 3]] += 1",
        "r = a + b; a[i] = 0; s = r + a",
        "_r = a + b; _r[i] = 0; _r[_r > 0] = 0; s = _r + a",
        "r = a[i]; r += b; s = a[a > 0]; s[...] = 0",
        "a.sort(); r = a[0]; b[5:].sort()",
        "r = a + b; r.sort(); t.sort(axis=0)",
    ],
)
def test_writing(text, operands):
    assert_like_exec(text, **operands)


@pytest.mark.parametrize(
    "text",
    [
        "r = cumsum(arange(8)[5:]); s = a.cumsum(); u = cumsum(t, axis=0); v = np.cumprod(b[:9])",
        "r = sort(array([3, -1, 2, -5])); s = sort(t); u = sort(t, axis=None)",
        "r = b.argsort(kind='stable'); s = a[argsort(b, stable=True)]",
        "s = sort(b); l = searchsorted(s, b); r = s.searchsorted(b, side='right')",
        "r = searchsorted(b, [2, 5], 'right', argsort(b)); k = searchsorted(sort(b), 4)",
        "r = bincount(b); s = bincount(b, float32(a), minlength=12)",
        "n, edges = histogram(a); r = histogram(a, 4, (-50, 50.5))[0]; w = diff(edges)",
        "n, edges = histogram(a, bins=[-50, 0, 10], weights=b)",
        "n, edges = histogram(a, range=(b[0], 50), density=True)",
        "r = arange(5); s = arange(9, 2, -3); u = arange(0.5, 2, 0.25); v = arange(3, dtype=float)",
        "r = linspace(0, 1); s = linspace(-1, 2, num=7, endpoint=False); u = linspace(0, 1, 1)",
        "r = take(a, i); s = t.take([9, -1], axis=1, mode='clip')",
        "r = unique(b); v, first, n = unique(b, True, return_counts=True)",
        "r = concatenate((a, b + a, [1])); s = concatenate([t, t], axis=None)",
        "r = stack((a, b), axis=1); s = array([[1, 2], [3, a[0]]]); u = array([1, 2.5, 3j])",
        "r = t.repeat(2, axis=0); s = roll(a, 3); u = roll(t, (1, -2), (0, 1))",
    ],
)
def test_functions(text, operands):
    assert_like_exec(text, **operands)


@pytest.mark.parametrize(
    "text",
    [
        "a += b; r = cumsum(a); a += b; s = cumsum(a)",
        "r = cumsum(a); a += b",
        "b += a; r = cumsum(a); s = cumsum(b)",
        "_t = a + b; a += b; r = cumsum(_t)",
        "_t = cumsum(a); _t += b; r = cumsum(_t[1:])",
        "a[...] = cumsum(a); a[...] = cumsum(a)",
        "k = searchsorted(sort(b), 4); j = k; k += 1",
    ],
)
def test_calls_keep_the_order_of_statements(text, operands):
    assert_like_exec(text, **operands)


def test_a_text_that_ends_with_a_histogram_gives_its_counts(operands):
    a = operands["a"]
    assert_same(evaluate("histogram(a)", a=a), np.histogram(a)[0])
    assert_same(evaluate("nonzero(a > 0)", a=a), np.nonzero(a > 0)[0])
    assert_same(evaluate("sort(a, descending=True)", a=a), np.sort(a)[::-1])


# The dollar sign marks the place that the error must point to.
MISTAKES = [
    (SyntaxError, "r = ($"),
    (SyntaxError, "r$, s += histogram(a)"),
    (SyntaxError, "r, $1 = histogram(a)"),
    (NameError, "r = $missing"),
    (NameError, "r = $cumsum"),
    (NameError, "r = cumsum(a, dtype=$'long')"),
    (TypeError, "r = $histogram(a)"),
    (TypeError, "r = $[1, 2] * 2"),
    (TypeError, "r = histogram(a, $'auto')[0]"),
    (TypeError, "r = histogram(a, range=$3)[0]"),
    (TypeError, "r = concatenate($a)"),
    (TypeError, "r = a.$sort()"),
    (TypeError, "r = $where(a, 1)"),
    (ValueError, "r, s $= a"),
    (TypeError, "a$[i][0] = 1"),
    (TypeError, "a[a > 0] $+= 0.5"),
    (TypeError, "a[i] $+= 0.5"),
    (ValueError, "r, s, u $= histogram(a)"),
    (ValueError, "r = searchsorted(a, 1, $'up')"),
    (ValueError, "r = $bincount([-1])"),
    (ValueError, "r = a[a > 9999] $+ b"),
    (ValueError, "a[i] $= b[:2]"),
    (IndexError, "r = a[:8]$[[8]]"),
    (IndexError, "a[[0, 40]] $= 1"),
    (IndexError, "r = a$[b[1:] > 0]"),
    (IndexError, "r = a[a > 9999]$[0]"),
    (OverflowError, "a[a > 0] $= 2 ** 63"),
]


@pytest.mark.parametrize(("error", "marked"), MISTAKES, ids=repr)
def test_a_mistake_after_work_has_run_leaves_the_arguments_as_they_were(error, marked, operands):
    writes = "a[:9] += b[:9]; _c = cumsum(a); a[i] = _c // 99; b += b; t[0] = 1; b.sort(); a += b\n"
    devices = {name: claret.asarray(host) for name, host in operands.items()}
    text = writes + marked.replace("$", "")
    with pytest.raises(error) as caught:
        claret.eval(text, **devices)
    assert place_of(caught.value, text) == len(writes) + marked.index("$"), caught.value
    for name, device in devices.items():
        assert_same(device, operands[name], name)


def test_an_output_that_cannot_be_an_array_stops_a_last_write(operands):
    a = claret.asarray(operands["a"])
    with pytest.raises(OverflowError):
        evaluate_all("k = 2 ** 64; a[[0]] = 1", a=a)
    assert_same(a, operands["a"])


def test_arguments_that_share_memory_are_restored(operands):
    a = claret.asarray(operands["a"])
    with pytest.raises(NameError):
        evaluate("x += x; _s = cumsum(x); y += y; _s = cumsum(y); z", x=a[:30], y=a[10:])
    assert_same(a, operands["a"])


def test_random_tokens_give_a_value_or_an_error(rng):
    tokens = "a a a 1 0 -1 None True ( ) ( ) [ ] [ ] , , : . = += 'left' axis range "
    calls = "cumsum sort searchsorted bincount histogram nonzero take stack repeat roll diff array"
    tokens = [*tokens.split(), *(name + "(" for name in calls.split())]
    a = claret.empty((0,), np.int64)
    for _ in cases(5000):
        text = " ".join(rng.choice(tokens, rng.integers(1, 9))) + ")" * rng.integers(2)
        with pytest.raises(ERRORS) as caught:
            evaluate(f"{rng.choice(['b = ', 'a[', 'b, '])}{text}\nmissing", a=a)
        assert not isinstance(caught.value, MemoryError), text
