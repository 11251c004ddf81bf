"""claret.scipy.special beside SciPy's: dtypes, keywords, logsumexp, and SciPy's own calls."""

import itertools
import os
import pickle
import subprocess
import sys

import claret
import numpy as np
import pytest
import scipy.special
from claret.scipy import special
from numpy.testing import assert_allclose
from reference import outcome, traced_type, type_of

UFUNCS = sorted(set(special.__all__) - {"logsumexp", "spherical_jn"})
needs_float64 = pytest.mark.skipif(not claret.get_queue().device.fp64, reason="needs float64")


def on_device(operands):
    return [claret.asarray(x) if isinstance(x, np.ndarray) else x for x in operands]


def first_result(function):
    return lambda *operands: r[0] if isinstance(r := function(*operands), tuple) else r


@needs_float64
@pytest.mark.parametrize("name", [*UFUNCS, "spherical_jn"])
def test_dtypes(name):
    ours, theirs = getattr(special, name), getattr(scipy.special, name)
    # Where a ufunc lists its float64 form first, as most did before SciPy 1.18, casts go there.
    if name != "spherical_jn" and theirs.types[0][0] in "dD":
        if name in ("wofz", "voigt_profile"):
            pytest.skip("needs SciPy 1.18")
        theirs = scipy.special.jv if theirs.nin == 2 else scipy.special.ndtri
    choices = [*(np.ones(2, code) for code in "?bHiqefd"), 1, 1.5, np.float32(1)]
    choices = choices[name == "spherical_jn" :]  # SciPy's negates its argument, which bool refuses
    for operands in itertools.product(choices, repeat=getattr(ours, "nin", 2)):
        if any(isinstance(x, np.ndarray) for x in operands):
            expected = type_of(outcome(first_result(theirs), *operands))
            assert traced_type(first_result(ours), *on_device(operands)) == expected, operands


@pytest.mark.parametrize("name", sorted(set(special.__all__) - {"wofz"}))
def test_complex_operands_are_refused(name):
    function, z = getattr(special, name), claret.empty(2, "complex64")
    count = getattr(function, "nin", 1 + (name == "spherical_jn"))
    with pytest.raises(TypeError, match="complex"):
        function(*[1] * (count - 1), z)


@pytest.mark.parametrize("name", UFUNCS)
def test_scipys_own_stay_on_the_device(name):
    theirs, x = getattr(scipy.special, name), claret.empty(3, "float32")
    assert type(first_result(theirs)(*[x] * theirs.nin)) is claret.Array
    assert pickle.loads(pickle.dumps(getattr(special, name))) is getattr(special, name)


def test_out_where_and_outer():
    host = np.float32([0.5, 1, 7])
    x, out = claret.asarray(host), claret.zeros(3, "float32")
    assert scipy.special.xlogy(x, x, out=out, where=x > 0.7) is out
    assert_allclose(out.get(), np.where(host > 0.7, scipy.special.xlogy(host, host), 0), 1e-6)
    pair = special.sici(x, out=(out, None))
    assert pair[0] is out
    assert_allclose([part.get() for part in pair], scipy.special.sici(host), 0, 1e-6)
    assert_allclose(special.xlogy.outer(x, x).get(), scipy.special.xlogy.outer(host, host), 1e-6)


def test_scipy_is_never_imported():
    program = "import sys, claret.scipy.special; assert 'scipy' not in sys.modules"
    subprocess.run([sys.executable, "-c", program], check=True)


@pytest.mark.full
def test_scipys_array_api_mode():
    program = """
import claret, numpy, scipy.special
x = claret.asarray([1, 2], "float32")
for name in "j1", "erf", "logsumexp":
    result = getattr(scipy.special, name)(x)
    assert isinstance(result, claret.Array), name
    assert numpy.allclose(result.get(), getattr(scipy.special, name)(x.get())), name
"""
    environment = os.environ | {"SCIPY_ARRAY_API": "1"}
    subprocess.run([sys.executable, "-c", program], check=True, env=environment)


def assert_logsumexp(a, b=None, **options):
    expected = scipy.special.logsumexp(a, b=b, **options)
    actual = special.logsumexp(*on_device([a]), b=on_device([b])[0], **options)
    pairs = (
        zip(actual, expected, strict=True) if options.get("return_sign") else [(actual, expected)]
    )
    for ours, theirs in pairs:
        assert type_of(ours) == type_of(theirs)
        assert_allclose(ours.get(), theirs, 1e-5)


def edge_rows():
    values = [-np.inf, -1000, -40, 0, 1, 1000, np.inf, np.nan]
    return np.array(list(itertools.product(values, repeat=2)), np.float32)


def test_logsumexp_keeps_small_terms_and_infinities():
    assert_logsumexp(edge_rows(), axis=1)


@pytest.mark.full
@pytest.mark.parametrize("return_sign", [False, True])
def test_logsumexp_with_weights(return_sign):
    rows = edge_rows()
    for b in [1, 1], [2, -1], [-1, -3], [1, -1], [0, 1], [0, 0]:
        # With other weights, SciPy's answers for extreme terms come from an overflow.
        chosen = rows[(abs(rows) < 50).all(1) | all(weight > 0 for weight in b)]
        assert_logsumexp(chosen, np.float32(b), axis=-1, return_sign=return_sign)
    assert special.logsumexp(np.float32([np.nan, np.inf, 2]), b=np.float32([0, 0, 1])) == 2


@pytest.mark.full
@needs_float64
def test_logsumexp_shapes_and_dtypes():
    a = np.random.default_rng(0).normal(size=(3, 4, 5))
    assert_logsumexp(a, axis=(0, 2), keepdims=True)
    assert_logsumexp(a.astype(np.float32), 2.0)
    assert_logsumexp(a[0, 0], abs(a), axis=1)
    assert_logsumexp(np.arange(4), return_sign=True)
    assert_logsumexp(np.array(2.0), keepdims=True)
    assert_logsumexp([1.0, 2.0])
    assert_logsumexp(a[:, :0], axis=1, return_sign=True)
    with pytest.raises(np.exceptions.AxisError):
        special.logsumexp(a, axis=3)


@needs_float64
def test_numpys_i0_has_numpys_dtypes():
    for code in "?bqefdF":
        x = np.ones(2, code)
        assert traced_type(claret.i0, claret.asarray(x)) == type_of(outcome(np.i0, x))
