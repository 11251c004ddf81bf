"""errstate and seterr raise where NumPy's do, and only there."""

import threading

import claret
import numpy
import pytest

LINES = """\
x / zero
1 / zero
numpy.float64(1) / zero
numpy.log(zero)
np.divide([1.0], 0)
np.divide(x, zero, where=zero != 0, out=x)
np.divide(x, zero, x)
np.sqrt(-x)
np.sqrt(nan)
np.exp(-huge)
np.divmod(x, zero)
x * zero
x + nan
inf - inf
inf + 1
-inf < x
huge**2
huge *= huge
x /= zero
x /= x
single += huge
huge.sum() + huge.prod()
huge @ huge
huge.dot(huge)
np.outer(huge, huge)
np.multiply.accumulate(huge)
np.multiply.at(huge, [0, 0], 1e200)
np.std(inf)
np.nanmean(nan)
np.isclose(inf, inf)
k // (k - 1)
k % 2
k * 2**62
nan.astype(int)
x.astype(int)
huge.astype("float32")
x / "text"
x / x[:1, None].repeat(3, 1)
""".splitlines()


def outcome(np, line, **modes):
    given = {"x": [1.0, 2], "zero": [1.0, 0], "huge": [1e200, 1], "k": [1, 4]}
    given |= {"nan": [numpy.nan, 1], "inf": [numpy.inf, 1], "single": numpy.ones(2, "f4")}
    names = {name: np.array(values) for name, values in given.items()}
    try:
        with np.errstate(**modes):
            exec(line, {"np": np, "numpy": numpy}, names)
    except FloatingPointError as error:
        return str(error)
    except (TypeError, ValueError) as error:
        return isinstance(error, TypeError)
    return repr([values.tolist() for values in names.values()])


@pytest.mark.full(but=r"x / zero|np.sqrt.nan.|x /= .*|k // .*|inf \+ 1")
@pytest.mark.parametrize("line", LINES)
def test_a_line_raises_as_in_numpy(line):
    for modes in {"all": "raise"}, {"all": "ignore", "over": "raise"}:
        assert outcome(claret, line, **modes) == outcome(numpy, line, **modes)


def test_the_checks_end_with_the_setting_and_work_fuses_again():
    x, queue = claret.asarray([1.0, 0]), claret.get_queue()

    def launches():
        before = queue.kernel_count
        (x + 1) / (x + 1)
        return queue.kernel_count - before

    old = claret.seterr(divide="raise", invalid="ignore")
    try:
        assert launches() > 0
        with claret.errstate(divide="ignore"):
            assert launches() == 0
        with pytest.raises(FloatingPointError):
            x /= x * 0
        assert x.tolist() == [1, 0]
        others = []
        thread = threading.Thread(target=lambda: others.append((1 / x).tolist()))
        thread.start()
        thread.join()
        assert others == [[1, numpy.inf]]
    finally:
        claret.seterr(**old)
    assert launches() == 0


def test_a_handler_is_called_once_and_the_result_is_given():
    calls = []

    @claret.errstate(divide="call", call=lambda kind, flag: calls.append(kind))
    def invert(x):
        return claret.divide(1, x)

    assert invert(claret.asarray([1.0, 0])).tolist() == [1, numpy.inf]
    assert invert(0.0) == numpy.inf
    assert calls == ["divide by zero"] * 2
