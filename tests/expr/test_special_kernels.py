"""The special functions in texts, patterns and users' kernels, and what goes into a program."""

import claret
import numpy as np
import pytest
import scipy.special
from numpy.testing import assert_allclose, assert_array_equal

X = np.linspace(0.1, 30, 77, dtype=np.float32)
# Its macros have names that the header uses too.
SOURCE = """
#define PI 3
#define Real int
#include <claret/special.cl>
kernel void apply(global const real *x, global real *y, global double_or_float *precise)
{
    size_t i = get_global_id(0);
    Real three = PI;
    y[i] = claret_j1(x[i]) * three + claret_gammaincc((real)2.5, x[i]) +
           claret_wofz((real2)(x[i], 1)).x;
    precise[i] = claret_k0e((double_or_float)x[i]);
}
"""


@pytest.mark.full(but="float32")
@pytest.mark.parametrize("real", ["float32", "float64"])
def test_a_users_kernel_includes_them(real):
    """A program's chosen precision leaves the header's float64 coefficients alone."""
    widest = "float64" if claret.get_queue().device.fp64 else "float32"
    if real == "float64" != widest:
        pytest.skip("needs float64")
    defines = {"double_or_float": {"float32": "float", "float64": "double"}[widest]}
    y, precise = claret.empty(X.size, real), claret.empty(X.size, widest)
    claret.Program(SOURCE, real=real, defines=defines).apply(claret.asarray(X, real), y, precise)
    x = X.astype(float)
    expected = 3 * scipy.special.j1(x) + scipy.special.gammaincc(2.5, x)
    assert_allclose(y.get(), expected + scipy.special.wofz(x + 1j).real, 0, 40 * np.finfo(real).eps)
    assert_allclose(precise.get(), scipy.special.k0e(x), 20 * np.finfo(widest).eps)


@pytest.mark.full
def test_a_snippet_includes_them():
    run = claret.Map(
        "float *y, const float *x",
        "y[i] = claret_erfcx(x[i])",
        preamble="#include <claret/special.cl>",
    )
    y = claret.empty(X.size, "float32")
    run(y, claret.asarray(X))
    assert_allclose(y.get(), scipy.special.erfcx(X), 1e-6)


def test_a_text_may_use_their_names_for_its_variables():
    result = claret.eval("y0 + beta * j0(k0) - sici(k0)[1]", y0=1.0, beta=2.0, k0=claret.asarray(X))
    assert_allclose(result.get(), 1 + 2 * scipy.special.j0(X) - scipy.special.sici(X)[1], 0, 1e-6)


@pytest.mark.full
@pytest.mark.shapes
@pytest.mark.parametrize("text", ["voigt_profile(x, 2, 1)", "imag(wofz(x))", "jv(1.5, x)"])
def test_a_scan_or_a_transpose_of_one_has_the_same_bits(text):
    """These go through the patterns, whose packs have other numbers of lanes."""
    x = claret.asarray(np.resize(X, (70, 70)))
    stored = claret.eval(text, x=x)
    plain = stored.get()
    assert_array_equal(claret.eval(f"cumsum({text})", x=x).get(), claret.cumsum(stored).get())
    assert_array_equal(claret.eval(f"{text} + transpose(x)", x=x).get(), plain + x.get().T)


@pytest.mark.full
@pytest.mark.shapes
def test_in_a_loop_of_stencils():
    ours, theirs = claret.asarray(np.resize(X, (40, 40))), np.resize(X, (40, 40))
    for _ in range(12):
        ours[1:-1] = claret.eval("voigt_profile(u[2:] - u[:-2], 1, 1) + erf(u[1:-1])", u=ours)
        bump = scipy.special.voigt_profile(theirs[2:] - theirs[:-2], 1, 1)
        theirs[1:-1] = bump + scipy.special.erf(theirs[1:-1])
    assert_allclose(ours.get(), theirs, 1e-5)
