"""Operators, elementwise functions and reductions, against NumPy."""

import itertools
import operator

import claret
import numpy as np
import pytest
from checks import DTYPES, random_view, same, sample

UFUNCS = sorted(
    name
    for name, value in vars(np).items()
    if isinstance(value, np.ufunc) and not value.signature and hasattr(claret, name)
)
OPERATORS = "add sub mul truediv floordiv mod pow lshift rshift and_ or_ xor lt le eq ne gt ge"
NUMBERS = [True, 3, -3, 300, 2**63, 2.5, 1j, np.int8(3), np.float32(2), np.float64(2)]


def outcome(function, *operands):
    """The dtype of each result, or the kind of error."""
    try:
        result = function(*operands)
        return [x.dtype for x in result] if isinstance(result, tuple) else result.dtype
    except (TypeError, OverflowError) as error:
        return TypeError if isinstance(error, TypeError) else OverflowError


@pytest.fixture
def empties():
    pairs = [(np.empty(0, dtype), claret.empty(0, dtype)) for dtype in DTYPES]
    before = claret.get_queue().kernel_count
    yield pairs
    assert claret.get_queue().kernel_count == before


def test_each_function_is_numpys_of_that_name(empties):
    assert len(UFUNCS) > 85
    for name in UFUNCS:
        theirs, ours = getattr(np, name), getattr(claret, name)
        for pairs in itertools.product(empties, repeat=theirs.nin):
            hosts, arrays = zip(*pairs, strict=True)
            assert outcome(ours, *arrays) == outcome(theirs, *hosts), (name, hosts)


@pytest.mark.parametrize("name", OPERATORS.split())
def test_types_of_operators_with_numbers(empties, name):
    forward, in_place = getattr(operator, name), getattr(operator, "i" + name.strip("_"), None)
    for (host, x), number in itertools.product(empties, NUMBERS):
        if name == "pow" and number == -3:
            continue  # an error for integers, which NumPy raises only when there are elements
        if host.dtype == bool and number == 2**63:
            continue  # NumPy refuses to compare these, and Claret compares them exactly
        case = host.dtype, number
        assert outcome(forward, x, number) == outcome(forward, host, number), case
        assert outcome(forward, number, x) == outcome(forward, number, host), case
        if in_place and name not in ("lt", "le"):
            assert outcome(in_place, x, number) == outcome(in_place, host, number), case


def test_types_of_reductions(empties):
    for name in "sum", "prod", "min", "max", "argmin", "argmax", "any", "all", "mean", "var", "std":
        for host, x in empties:
            expected = getattr(host.reshape(0, 2), name)(1)
            same(getattr(x.reshape(0, 2), name)(1), expected)
            same(getattr(claret, name)(x.reshape(0, 2), axis=1, keepdims=True), expected[:, None])


def test_each_name_reaches_its_own_function():
    """In few kernels, as the results share them. The C library's tests cover the numerics."""
    names = {getattr(np, name).__name__: getattr(np, name) for name in UFUNCS}
    reals, wholes = (
        (np.array([0.25, 0.75, -1.5, 2.5]), np.array([3.0, -0.5, 2, 2.5])),
        (
            np.array([6, -7, 0, 12]),
            np.array([3, 2, 1, 0]),
        ),
    )
    cases = [
        (name, (reals if outcome(f, *reals[: f.nin]) is not TypeError else wholes)[: f.nin])
        for name, f in names.items()
    ]
    on_device = {id(host): claret.asarray(host) for host in (*reals, *wholes)}
    results = [getattr(claret, n)(*(on_device[id(h)] for h in hosts)) for n, hosts in cases]
    for (name, hosts), result in zip(cases, results, strict=True):
        np.testing.assert_allclose(result, names[name](*hosts), rtol=1e-13, err_msg=name)
    for name in UFUNCS:
        assert getattr(claret, name).__name__ in (
            getattr(np, name).__name__,
            "deg2rad",
            "rad2deg",
        )


def test_each_operator_reaches_its_own_function():
    a, b = np.array([6, 7, 1, 12]), np.array([3, 2, 1, 5])

    def everything(a, b):
        binary = [getattr(operator, name) for name in OPERATORS.split()]
        in_place = [
            getattr(operator, "i" + n.strip("_")) for n in OPERATORS.split()[:12] if n != "truediv"
        ]
        unary = [
            -a,
            +a,
            ~a,
            abs(-a),
            a**2,
            *divmod(a, b),
            20 - a,
            a.clip(2),
            a.clip(max=2),
            a.round(-1),
        ]
        return unary + [f(a, b) for f in binary] + [f(+a, b) for f in in_place]

    results = everything(claret.asarray(a), claret.asarray(b))
    for ours, theirs in zip(results, everything(a, b), strict=True):
        same(ours, theirs)


def test_any_strides_and_broadcasts(rng):
    for _ in range(60):
        shape = int(rng.integers(0, 6)), int(rng.integers(2, 6))
        a, x = random_view(rng, shape, "f4")
        b, y = random_view(rng, (1, shape[1]), "f4")
        same(x - y, a - b)


def test_overlapping_writes_read_first(rng):
    for _ in range(60):
        host = sample(rng, 40, "f4")
        x = claret.asarray(host)
        length, steps = int(rng.integers(2, 10)), rng.choice([-2, -1, 2], 3)
        keys = [
            slice(s, s + length * step, step)
            for s, step in zip(rng.permutation([19, 20, 21]), steps, strict=True)
        ]
        np.subtract(host[keys[0]], host[keys[1]], out=host[keys[2]])
        target = x[keys[2]]
        assert claret.subtract(x[keys[0]], x[keys[1]], out=target) is target
        host[keys[0]], x[keys[0]] = host[keys[1]].copy(), x[keys[1]]
        same(x, host)


def test_out_and_where():
    x, out = claret.asarray(np.float32([1, 2, 3])), claret.zeros(3, "f4")
    claret.subtract(x, x[::-1], out, where=[True, False, True])
    same(out, np.float32([-2, 0, 2]))
    same(x.sum(out=out[1, ...]), np.float32(6))
    same(out, np.float32([-2, 6, 2]))
    for call, error, message in [
        (lambda: claret.add(x, x, out=claret.empty(3, "i4")), TypeError, "float32 .* int32"),
        (lambda: claret.add(x, x, out=out[:2]), ValueError, r"\(3,\)"),
        (lambda: claret.add(x, x, out=[0, 0, 0]), TypeError, "out must be a claret.Array"),
        (lambda: claret.add(x, x, out=claret.broadcast_to(x[0], 3)), ValueError, "read-only"),
        (lambda: x.sum(out=out), ValueError, "shape"),
        (lambda: x.sum(1), np.exceptions.AxisError, "axis 1"),
        (x[:0].max, ValueError, "max"),
        (lambda: x.var(ddof=1, correction=1), ValueError, "give one"),
        (lambda: x + x[:2], ValueError, r"\(3,\).*\(2,\)"),
        (lambda: x + "a", TypeError, "unsupported operand"),
        (lambda: claret.add(x, None), TypeError, "x2 must be an array or a number"),
    ]:
        with pytest.raises(error, match=message):
            call()


def test_arguments_of_reductions():
    host = np.float32([[1, 0, 4], [2, 5, 0]])
    x = claret.asarray(host)
    same(x.var(None, None, None, 1, True), host.var(None, None, None, 1, True), 1e-6)
    same(claret.std(x, correction=1), host.std(ddof=1), 1e-6)
    same(x.sum(()), host)
    same(x.sum(-2), host.sum(-2))
    same(claret.count_nonzero(x), np.int64(4))


def test_integers_of_any_size():
    real, whole = claret.asarray(np.float32([1])), claret.asarray([1])
    same(real - 10**30, np.float32([1]) - 10**30)
    same(whole < 10**30, [True])
    same(whole.clip(-(10**30), 10**30), [1])
    for call in (lambda: whole + 10**30), (lambda: whole.fill(10**30)), (lambda: real + 10**400):
        with pytest.raises(OverflowError):
            call()


def test_parts_of_complex_numbers_are_views():
    z = claret.asarray(np.complex64([1 + 2j, 3 + 4j]))
    z.real[0] = 5
    z.imag = z.imag[::-1]
    same(z, np.complex64([5 + 4j, 3 + 2j]))
    assert claret.may_share_memory(claret.imag(z), z)
    real = z.real
    assert real.real is real
    with pytest.raises(TypeError, match="no imaginary"):
        real.imag = 1


def test_the_imaginary_parts_of_real_numbers_are_one_zero():
    for host in np.ones((3, 4), "f4"), np.ones(0, "i2"), np.array(True):
        zeros = claret.asarray(host).imag
        same(zeros, host.imag)
        assert not any(zeros.strides[: zeros.size]) and not zeros.flags.writeable


def test_another_type_gets_its_turn():
    class Other:
        def __radd__(self, other):
            return "theirs"

    x = claret.empty(0)
    assert x + Other() == "theirs"
    same(x == "text", np.empty(0, bool))
    with pytest.raises(TypeError, match="unhashable"):
        hash(x)


def test_results_keep_a_subclass():
    class Mine(claret.Array):
        pass

    mine, plain = Mine(claret.empty((0, 2))), claret.empty((0, 2))
    for result in plain + mine, -mine, mine[1:], mine.T, mine.sum(1), claret.zeros_like(mine):
        assert type(result) is Mine


def test_numbers_from_arrays():
    x = claret.asarray([2, 0])
    assert (int(x[0]), float(x[0]), complex(x[0]), bool(x[1]), x[:1].item()) == (
        2,
        2.0,
        2,
        False,
        2,
    )
    assert ("abc"[x[0]], x.tolist(), f"{x[0]:03d}", x.tobytes()) == (
        "c",
        [2, 0],
        "002",
        x.get().tobytes(),
    )
    for convert, error in (bool, ValueError), (int, TypeError), (claret.Array.item, ValueError):
        with pytest.raises(error, match="2 elements"):
            convert(x)
    with pytest.raises(TypeError):
        operator.index(claret.asarray(2.0))
