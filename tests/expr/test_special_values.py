"""The special functions' values: beside mpmath over their range, and beside SciPy at its edges."""

import itertools
import subprocess
import sys

import claret
import numpy as np
import pytest
import scipy.special
from reference import SCALE, SCIPY_OPERATIONS, make_complex, quiet
from special_cases import CASES, arguments_of, errors, on_device, worst
from tool import ROOT

QUICK = "float32-j1|float64-erfc|float32-gammaincc"
# In units of epsilon; 1e-13 is 450 of float64's.
LIMITS = {"float32": 4, "float64": 64}
LONG_RECURRENCES = {"jv": 24, "spherical_jn": 12, "spherical_jn_derivative": 12}
SEVERAL_STEPS = {name: 10 for name in CASES if name.startswith(("beta", "gammainc", "voigt"))}


def limit_of(name, dtype):
    return max(LIMITS[dtype], (LONG_RECURRENCES | SEVERAL_STEPS).get(name, 0))


@pytest.fixture(params=["float32", "float64"])
def dtype(request):
    if request.param == "float64" and not claret.get_queue().device.fp64:
        pytest.skip("needs float64")
    return request.param


def test_every_operation_has_a_case():
    assert set(CASES) == {*SCIPY_OPERATIONS, "erf", "erfc", "gamma"}


def scipys(name):
    if name.startswith("sici"):
        return lambda x: scipy.special.sici(x)[name == "sici_ci"]
    if name.startswith("spherical"):
        return lambda n, x: scipy.special.spherical_jn(n, x, name.endswith("derivative"))
    return getattr(scipy.special, name)


def edges_of(name, dtype):
    info, inf, nan = np.finfo(dtype), np.inf, np.nan
    usual = [-inf, -3, -2, -1.5, -1, -0.0, 0, 0.5, 1, 2, inf, nan]
    columns = [usual] * len(arguments_of(name, dtype, 1))
    if name == "wofz":
        return [make_complex(*np.array(list(itertools.product(usual, usual)), dtype).T)]
    if name.startswith("spherical"):
        columns[0] = [0, 1, 2, 5, 20] + [-1] * (name == "spherical_jn")
    elif name in ("gammaincinv", "gammainccinv"):  # at -0.0, SciPy takes any probability
        columns[0] = [a for a in usual if str(a) != "-0.0"]
    elif name == "voigt_profile":
        columns[1:] = [[0, 0.5, 2, inf, nan]] * 2
    elif len(columns) == 1 and name not in ("j0", "j1", "y0", "y1"):  # SciPy loses their phase
        columns = [[*usual, -info.max, -1e4, -200.5, -info.tiny, info.tiny, 200.5, 1e4, info.max]]
    return list(np.array(list(itertools.product(*columns)), dtype).T)


@pytest.mark.shapes
@pytest.mark.full(but=QUICK)
@pytest.mark.parametrize("name", CASES)
@pytest.mark.parametrize("dtype", ["float32", "float64"], indirect=True, ids=str)
def test_function(dtype, name):
    """Edges and ordinary arguments share a call, in which none may disturb its neighbours."""
    ordinary, edges = arguments_of(name, dtype, round(4 + 4 * SCALE)), edges_of(name, dtype)
    both = [np.concatenate(pair) for pair in zip(ordinary, edges, strict=True)]
    results, count = on_device(name, both), len(ordinary[0])
    assert results.dtype == both[0].dtype
    assert max(errors(name, ordinary, results[:count])) <= limit_of(name, dtype)

    order = np.random.default_rng(1).permutation(results.size)
    np.testing.assert_array_equal(on_device(name, [x[order] for x in both]), results[order])

    with quiet():
        expected = scipys(name)(*(x.astype(np.result_type(x, float)) for x in edges))
        expected = expected.astype(results.dtype)
    info = np.finfo(dtype)
    close = np.isclose(results[count:], expected, 200 * info.eps, 4 * info.tiny, equal_nan=True)
    wrong = [
        (*(x[i].item() for x in edges), results[count + i].item(), expected[i].item())
        for i in np.flatnonzero(~close)
    ]
    assert not wrong, wrong


def test_the_measure_of_error_sees_a_wrong_value():
    x = [np.float32([0.5, 2.4048, 40])]
    spoiled = on_device("j1", x) + np.float32(1e-6)
    assert min(errors("j1", x, spoiled)) > LIMITS["float32"]
    assert worst("j1", "float32", 2)[0] <= LIMITS["float32"]


@pytest.mark.full
def test_factorials_and_other_exact_values(dtype):
    count = {"float32": 14, "float64": 23}[dtype]
    whole = np.arange(1, count + 1, dtype=dtype)
    np.testing.assert_array_equal(on_device("gamma", [whole]), np.cumprod(np.maximum(whole - 1, 1)))
    for name, x, value in [
        ("j0", 0, 1),
        ("i0", 0, 1),
        ("erfc", 0, 1),
        ("ndtr", 0, 0.5),
        ("ndtri", 0.5, 0),
        ("expit", 0, 0.5),
        ("gammaln", 1, 0),
        ("gammaln", 2, 0),
    ]:
        assert (on_device(name, [np.full(count, x, dtype)]) == value).all(), name


@pytest.mark.full
def test_parameters_so_large_that_their_powers_overflow(dtype):
    a = np.finfo(dtype).max ** np.linspace(0.4, 0.99, 9).astype(dtype)
    np.testing.assert_allclose(on_device("gammainc", [a, a]), 0.5, rtol=1e-6)
    np.testing.assert_allclose(on_device("gammaincinv", [a, np.full_like(a, 0.1)]), a, rtol=1e-6)
    np.testing.assert_array_equal(on_device("gammaincc", [a, a / 2]), 1)
    np.testing.assert_array_equal(on_device("beta", [a, a / 2]), 0)
    np.testing.assert_array_equal(on_device("jv", [a, a / 2]), 0)


@pytest.mark.full
def test_jv_at_the_turning_point_of_a_high_order(dtype):
    """It is computed up to a limit, past which the recurrence would take too long."""
    limit = {"float32": 2.0**24, "float64": 2.0**40}[dtype]
    x = np.array([limit, limit * 2], dtype)
    below, beyond = on_device("jv", [x, x])
    leading_term = np.cbrt(2 / 9 / limit) / scipy.special.gamma(2 / 3)
    assert below == pytest.approx(leading_term, 5000 * float(np.finfo(dtype).eps), 0)
    assert np.isnan(beyond)


@pytest.mark.full
def test_the_tables_are_what_the_script_writes(tmp_path):
    script = ROOT / "scripts/special_coefficients.py"
    subprocess.run([sys.executable, script, "--into", tmp_path], check=True)
    written, committed = (
        {file.name: file.read_text() for file in folder.iterdir()}
        for folder in (tmp_path, ROOT / "src/program/headers/special/tables")
    )
    assert written == committed
