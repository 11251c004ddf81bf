"""Single expressions: syntax, precedence, numbers, and the errors with their places."""

import claret
import numpy as np
import pytest
from reference import (
    ERRORS,
    assert_expressions,
    assert_same,
    cases,
    evaluate,
    evaluate_all,
    evaluate_each,
    failed,
    numbered,
    numpy_names,
    outcome,
    place_of,
    random_values,
)


@pytest.fixture
def abc(rng):
    return {name: rng.integers(-9, 10, 40, np.int32) for name in "abc"}


def random_expression(rng, depth):
    """Mostly without brackets, so that precedence and associativity decide what it means."""
    if depth == 0:
        return str(rng.choice(["a", "b", "c", "a", "b", "c", "2", "3"]))
    left, right = (random_expression(rng, rng.integers(depth)) for _ in range(2))
    forms = [
        f"{left} {sign} {right}" for sign in ["+", "-", "*", "//", "%", "&", "|", "^", "<<", ">>"]
    ]
    return str(
        rng.choice([*forms, f"-{left}", f"~{left}", f"({left}) ** 2", f"({left} - {right})"])
    )


def test_precedence_is_pythons(abc, rng):
    for _ in cases(2):
        texts = {f"a + {random_expression(rng, 5)}" for _ in range(25)}
        valid = [t for t in sorted(texts) if not failed(outcome(eval, t, dict(abc)))]
        assert_expressions(valid, **abc)
    texts = ["-a ** 2", "a ** 2 ** 2", "a - b - c", "a / 2 / 4", "- - +a"]
    assert_expressions([*texts, "a & b == c", "a + 1 < b | c", "~a * b", "a << 1 + 2"], **abc)
    assert_expressions(["2.0 ** -abs(a) * 8"], ulps=16, **abc)  # OpenCL's bound for pow


def test_logic_and_chains_are_elementwise(abc):
    meanings = {
        "a and b": "logical_and(a, b)",
        "a > 0 or b > 0 and not c > 0": "(a > 0) | ((b > 0) & ~(c > 0))",
        "not a == b": "a != b",
        "a < b <= c": "(a < b) & (b <= c)",
        "-3 < a != b < 5": "(-3 < a) & (a != b) & (b < 5)",
        "a if b > 0 else c + 1": "where(b > 0, a, c + 1)",
        "a if a > 0 else b if b > 0 else 0.5": "where(a > 0, a, where(b > 0, b, 0.5))",
    }
    for text, got in evaluate_each(list(meanings), **abc).items():
        assert_same(got, eval(meanings[text], numpy_names() | abc), text)


def test_calls_methods_and_attributes(rng):
    x, z = random_values(rng, np.float64, (4, 4)), random_values(rng, np.complex64, (4, 4))
    texts = [
        "np.abs(x)",
        "absolute(x,)",
        "x.astype(float32)",
        "x.astype(np.int16)",
        "np.float32(x)",
    ]
    texts += ["x.astype(dtype=float32)", "z.real + z.imag", "z.conj()", "(z + 1).imag", "x.imag"]
    texts += ["x.clip(-1, 1)", "x * x.size + x.ndim", "x / len(x)", "x - x.shape[-1]", "x * np.pi"]
    assert_expressions([*texts, "x.T", "(x + 1).T", "x.real", "x.round()"], x=x, z=z)


def test_arguments_of_reductions():
    texts = ["sum(a)", "np.sum(a, 0)", "a.sum(axis=-1)", "a.sum(1, keepdims=True)", "a.sum(None)"]
    texts += ["sum(a, axis=(0, 1))", "sum(a, axis=(1,), keepdims=False)", "sum(a, dtype=int64)"]
    assert_expressions([*texts, "sum(a, axis=a.ndim - 1)", "a.sum(0)[1:]"], a=numbered((3, 4)))
    assert_expressions(["x.std(ddof=1)"], ulps=4, x=numbered((5,), float))


def test_indexing():
    keys = ["1", "-1, 2", "1:", "::-1, ::2", "..., 0", "None, :, 1", "5:2", ":, None", "1, 2, 3"]
    keys += ["...", "n:n + 1", "-n", ":len(a) // 2", "None:2", "0,", "np.newaxis", "()"]
    texts = [f"a[{key}]" for key in keys]
    assert_expressions([*texts, "a[1][2]", "a.T[0]", "(a + 1)[1, ::2]"], a=numbered((3, 4, 5)), n=1)


def test_an_empty_index_reads_and_writes_a_single_element():
    got = evaluate_all("old = a[()]; a[()] = 5", a=np.array(3))
    assert (got["old"].get(), got["a"].get()) == (3, 5)


def test_round_with_decimals(rng):
    x, z = random_values(rng, np.float64, 301) * 100, random_values(rng, np.complex128, 301)
    x[:4], z[0] = [np.inf, np.nan, -0.004, 250], complex(np.inf, 0.125)
    k = rng.integers(-30_000, 30_000, 301, np.int16)
    texts = ["round(x, 2)", "np.around(x, decimals=-2)", "x.round(0)", "round(x, 25)"]
    texts += ["round(x, 400)", "round(z, 2)", "round(k, 1)", "round(k, -2)", "round(2.567, 2)"]
    assert_expressions([*texts, "round(float16(x), 1)", "round(1250, -2)"], x=x, z=z, k=k)
    assert_expressions(["round(x, 3)"], ulps=3, x=x.astype(np.float32))


NUMBERS = """
    7; 1_000; 0x1F; 0o17; 0b101; 1.; .5; 1e3; 1.5E-3; 1_0.0_1; 2j; 1.5e1J; 1e400; 0.1; 00; True
    pi; np.e; inf; -inf; nan; -0.0; 9223372036854775807; -9223372036854775808; 18446744073709551615
    7 // -2; -7 % 3; 7.5 // 2; -7.5 % 2; 1 / 3; 2 ** 10; 2 ** -1; 2 ** 0.5; (-8) ** 2; 2 ** 63
    1 << 62; -9 >> 1; 1 >> 100; ~5; 6 & 3; -6 | 3; 6 ^ -3; True + True; -True; True & False
    1 < 2; 2 == 2.0; 1j ** 3; (1 + 1j) ** -4; (1 + 2j) * (3 - 1j); 1j ** 2; 1 / 2j
    2 ** 63 - 1; -2 ** 63; 2 ** 63 + (2 ** 63 - 1); 1j == 1j; (1 + 2j).imag; 0 ** 0
"""


def test_operators_on_plain_numbers_are_pythons():
    texts = [text.strip() for line in NUMBERS.strip().splitlines() for text in line.split(";")]
    assert_expressions(texts)


def test_plain_numbers_follow_numpy_where_python_raises_or_turns_complex():
    wanted = {"1 / 0": np.inf, "1 // 0": 0, "1 % 0": 0, "(-8) ** 0.5": np.nan, "2 ** 200": 2.0**200}
    for text, got in evaluate_each(list(wanted)).items():
        assert_same(got, wanted[text], text)
    with pytest.raises(OverflowError):
        evaluate("2 ** 64")


def test_operators_keep_numbers_plain_and_functions_do_not():
    texts = [
        "x * (1 / 3)",
        "x + 2 ** 3",
        "x * -pi",
        "x * sqrt(2)",
        "x + add(1, 2)",
        "x * float32(2)",
    ]
    texts += ["k + (1 + 2)", "k + abs(-3)", "k * len(k)", "k + k.size", "k + (2 > 1)"]
    assert_expressions(texts, x=numbered((5,), np.float32), k=numbered((5,), np.int8))


def test_spacing_comments_and_continued_lines():
    text = "\n# about\n\tb = (a +  # inside ; brackets\n  1) ;c = b \\\n * 2;\r\n\r\nc # last\n\n"
    assert_same(evaluate(text, a=numbered((3,))), (numbered((3,)) + 1) * 2)


def test_operands_hide_constants_and_never_meet_device_code():
    names = ["e", "pi", "sum", "float", "kernel", "i", "n", "v0"]
    operands = {name: numbered((3,)) * k for k, name in enumerate(names)}
    assert_same(evaluate(" + ".join(names), **operands), sum(operands.values()))


# The dollar sign marks the place that the error must point to.
MISTAKES = {
    SyntaxError: [
        *[
            "$",
            "a +$",
            "a + $* a",
            "(a + 1$",
            "a$)",
            "a $a",
            "a $? 1",
            "a[1$",
            "a[$]",
            "hypot(a,$,)",
        ],
        *["a.$", "a if a$", "$1e", "$0x", "$1__0", "$012", "$2a", "a = $= 1", "b = 1\nb +$\nb"],
        *["sum(axis=0, $a)", "a $! a", "a + $'x", "a + $\u00e9", "$a + 1; a", "a $+ 1 = 2"],
    ],
    NameError: ["a + $missing", "$missing(a)", "a.$missing", "b = a\n$c += b", "$c[0] = 1"],
    TypeError: [
        *["x $& 1", "$~x", "a $+= 0.5", "a $/= 2", "1 + $floor(1j * x)", "sin(a, $a)", "$sin()"],
        *["a + $None", "a[$1.5]", "sum(a, $wrong=1)", "sum(a, axis=$0.5)", "astype(a, $3)"],
        *["$len(3)", "1.5 $<< 1", "sum(a, 0, $axis=0)", "round(x, $1.5)", "$round(a > 0, 1)"],
    ],
    ValueError: [
        "a $+ x[:2]",
        "a $** -1",
        "$min(a[:0])",
    ],
    IndexError: ["a$[3]", "a$[0, 0]", "$sum(a, axis=1)", "a.shape$[1]"],
    OverflowError: [
        "a $+ 3000000000",
        "$int8(300)",
    ],
}


@pytest.mark.parametrize(
    ("error", "marked"), [(error, text) for error in MISTAKES for text in MISTAKES[error]], ids=repr
)
def test_an_error_gives_its_place(error, marked):
    with pytest.raises(error) as caught:
        evaluate(marked.replace("$", ""), a=numbered((3,)), x=numbered((3,), np.float32))
    assert place_of(caught.value, marked.replace("$", "")) == marked.index("$"), caught.value


@pytest.mark.parametrize("piece", ["(", "-", "sin(", "a[", "not ", "a ** ", "a if a else "])
def test_endless_nesting_is_refused(piece):
    with pytest.raises(ValueError, match="nests"):
        evaluate(piece * 20_000 + "a", a=numbered((3,)))


@pytest.mark.parametrize("piece", [" + a", ".T", "[:]", " < a", " and a", "; a = a + a"])
def test_endless_chains_never_overflow_the_stack(piece):
    """The array is empty, so a chain that is accepted compiles nothing."""
    result = outcome(evaluate, "a = a" + piece * 20_000, a=numbered((0,)))
    assert result is ValueError or result.shape == (0,)


def test_random_tokens_give_a_value_or_an_error_with_a_place(rng):
    tokens = "a a x 1 0 -1 2.5 1j None True ( ) ( ) [ ] , : ... . = += + - * ** // < == & ~ ; \n "
    tokens = (tokens + "not and if else sin sum where astype float32 len T shape axis np").split(
        " "
    )
    operands = {"a": claret.empty((0,), np.int32), "x": claret.empty((0, 0), np.float32)}
    for _ in cases(5000):
        # The last statement always fails, so the rest is checked but never compiled.
        text = " ".join(rng.choice(tokens, rng.integers(1, 9)))
        text = f"b = {text}\nmissing"
        with pytest.raises(ERRORS) as caught:
            evaluate(text, **operands)
        assert not isinstance(caught.value, MemoryError), text
        assert 0 <= place_of(caught.value, text) <= len(text), text
