"""Texts of several statements: outputs, writes in place, aliasing and fusion."""

import claret
import numpy as np
import pytest
from checks import kernels_launched, programs_built
from reference import (
    assert_like_exec,
    assert_same,
    cases,
    evaluate,
    evaluate_all,
    numbered,
    random_values,
)


@pytest.fixture
def ab(rng):
    return {name: rng.integers(-99, 99, (24, 24), np.int32) for name in "ab"}


@pytest.mark.parametrize(
    "text",
    [
        "t = a + b; a += 1; u = t + a",
        "t = a; t += b; u = a + 1",
        "a = a + 1; a += b",
        "t = a + 1; u = t; t += b; v = u + 1",
        "t = a + 1; v = t[0]; v += 1; u = t + 1",
        "t = a + 1; u = t + 1; t[...] = b",
        "t = a[1:]; a[...] = b; u = t + 1",
        "_t = a + 1; a[...] = b; b[...] = _t",
        "_t = +a; _t += 1; u = _t + a",
        "_t = a.astype(int32); a += 1; u = _t + 1",
        "_t = a + 1; _t[0] = 5; u = _t + 1",
        "a[1:] = a[:-1]; b[...] = a[::-1]",
        "a += a.T; b += a",
        "a += b; b += a.T",
        "t = a.T + 1; a += 1",
        "s = sum(a); a += 1; t = s + sum(a)",
        "s = sum(a); t = s; s += 1",
        "s = a[0, 0]; a += 1; t = s + 1",
        "s = a[0, 0]; s += 1",
        "n = 2; m = n; n += 1; a *= n + m",
        "a -= a[0]; a[0] += a[1]",
        "a[...] = b / 7; b += a",
        "a[...] = 1; a[...] = 2; b += a",
        "a //= 3; a %= 7; a **= 2; a <<= 2; a >>= 1; a |= b; a &= 77; a ^= b; a -= 1; a *= b",
        "z = a + 1j; z.imag[...] = b; w = z.real + z.imag",
    ],
)
def test_aliasing_and_order(text, ab):
    assert_like_exec(text, **ab)


def random_text(rng):
    names, lines = ["a", "b"], []

    def view():
        return rng.choice(names) + rng.choice(["", "", "", ".T", "[::-1]"])

    for _ in range(rng.integers(3, 7)):
        value = rng.choice([view(), f"{view()} - {view()}", f"{view()} + 1"])
        name = str(rng.choice(["a", "t", "u", "_v"]))
        # NumPy's own assignment between overlapping views is safe, so it is the reference.
        forms = [f"{name} = {value}", f"{rng.choice(names)} -= {value}", f"{view()}[...] = {value}"]
        choice = rng.choice(3, p=[0.5, 0.25, 0.25])
        lines.append(forms[choice])
        names += [name] * int(choice == 0)
    return "\n".join(lines)


@pytest.mark.parametrize("case", cases(6))
def test_random_texts(case, rng, ab):
    assert_like_exec(random_text(rng), **ab)


def test_which_names_come_out_and_in_what_order(ab):
    outputs = evaluate_all("z = a; _t = a; b[0] = 0; y = _t; z = b; a", **ab)
    assert list(outputs) == ["z", "b", "y", ""]


def test_a_bare_name_or_slice_is_a_view(ab):
    a = claret.asarray(ab["a"])
    for text in ("a", "a[1:]", "t = a.T; t[0]"):
        assert claret.may_share_memory(evaluate(text, a=a), a), text
    for text in ("+a", "a.astype(int32)"):
        assert not claret.may_share_memory(evaluate(text, a=a), a), text


def test_equal_expressions_give_separate_arrays(ab):
    outputs = evaluate_all("t = a + 1; u = a + 1; v = t", a=ab["a"])
    assert not claret.may_share_memory(outputs["t"], outputs["u"])
    assert claret.may_share_memory(outputs["t"], outputs["v"])


@pytest.mark.parametrize(
    ("error", "mistake"),
    [
        (SyntaxError, "b = ("),
        (NameError, "b = missing"),
        (TypeError, "a += 0.5"),
        (ValueError, "a[0] = a"),
        (ValueError, "b = max(a[:0])"),
        (IndexError, "a[24] = 0"),
        (OverflowError, "a[...] = 2 ** 40"),
    ],
)
def test_a_faulty_text_writes_nothing(error, mistake, ab):
    a = claret.asarray(ab["a"])
    with pytest.raises(error):
        evaluate(f"a += 1; s = sum(a); a[0] = s\n{mistake}", a=a)
    assert_same(a, ab["a"])


def launches(text, **operands):
    before = kernels_launched()
    _results = evaluate_all(text, **operands)  # which would not be computed if they were dropped
    return kernels_launched() - before


def test_elementwise_work_fuses(rng):
    x, v = (claret.asarray(random_values(rng, np.float32, 1000)) for _ in range(2))
    assert launches("_a = -x * 4; v += _a * 0.1; x += v * 0.1; k = v * v / 2", x=x, v=v) == 1
    assert launches("_s = x * x; sum(_s * v + 1)", x=x, v=v) == launches("sum(x)", x=x) > 0


def test_a_new_scalar_or_length_compiles_nothing():
    evaluate("x * s + 1.5", x=numbered((1000,), np.float32), s=2.5).get()
    before = programs_built()
    for length, s, offset in [(1000, 0, 1), (1000, 2, 2), (777, -1.0, 0.25), (5000, np.inf, 0)]:
        x = numbered((length,), np.float32)
        assert_same(evaluate(f"x * s + {offset}", x=x, s=s), x * s + offset)
    assert programs_built() == before


def test_a_shared_value_is_computed_once():
    """Written out as a tree, this would have 2 ** 40 leaves."""
    x = numbered((5,), np.int64)
    assert_same(evaluate("x = x + x\n" * 40, x=x), x << 40)


def test_more_operands_than_a_kernel_can_take():
    operands = {f"x{k}": numbered((5,)) + k for k in range(70)}
    assert_same(evaluate(" + ".join(operands), **operands), sum(operands.values()))
