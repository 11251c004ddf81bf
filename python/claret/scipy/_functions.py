"""The special functions: a ufunc for each of the library's, spherical_jn and logsumexp."""

from typing import TYPE_CHECKING, Any

import numpy as np

from claret import _core
from claret._core import Array, ufunc
from claret._operands import as_operands, available, is_number, queue_of, with_axes

if TYPE_CHECKING:
    from claret._core import _Operand


_HOME = "claret.scipy.special"


def _ufunc(name: str, doc: str) -> ufunc[Any]:
    return _core._ufunc(name, name, _HOME, doc)


class _NoHalf:
    """One of the ufuncs that are typed as sin is, but with SciPy's float32 in place of float16."""

    def __init__(self, name: str, doc: str) -> None:
        self.__wrapped__ = _ufunc(name, doc)
        self.__doc__, self.__module__ = self.__wrapped__.__doc__, _HOME

    def __call__(self, x: Any, /, *out: Any, **options: Any) -> Any:
        if type(x) is Array and x.itemsize > 2:
            return self.__wrapped__(x, *out, **options)
        x = x if is_number(x) else _core.asarray(x)
        is_narrow = isinstance(x, bool) or getattr(x, "dtype", np.dtype(float)).char in "?bBe"
        if is_narrow and "signature" not in options and options.get("dtype") is None:
            options["dtype"] = np.float32
        return self.__wrapped__(x, *out, **options)

    def __getattr__(self, name: str) -> Any:
        return getattr(self.__wrapped__, name)

    def __dir__(self) -> list[str]:
        return dir(self.__wrapped__)

    def __reduce__(self) -> str:
        return self.__wrapped__.__name__

    def __repr__(self) -> str:
        return repr(self.__wrapped__)


j0 = _ufunc("j0", "The Bessel function of the first kind and of order 0.")
j1 = _ufunc("j1", "The Bessel function of the first kind and of order 1.")
jv = jn = _ufunc("jv", "The Bessel function of the first kind, of the real order x1, at x2.")
y0 = _ufunc("y0", "The Bessel function of the second kind and of order 0.")
y1 = _ufunc("y1", "The Bessel function of the second kind and of order 1.")
i0 = _ufunc("i0", "The modified Bessel function of the first kind and of order 0.")
i1 = _ufunc("i1", "The modified Bessel function of the first kind and of order 1.")
k0 = _ufunc("k0", "The modified Bessel function of the second kind and of order 0.")
k1 = _ufunc("k1", "The modified Bessel function of the second kind and of order 1.")
i0e = _ufunc("i0e", "The scaled function `exp(-abs(x)) * i0(x)`, which never overflows.")
i1e = _ufunc("i1e", "The scaled function `exp(-abs(x)) * i1(x)`, which never overflows.")
k0e = _ufunc("k0e", "The scaled function `exp(x) * k0(x)`, which never underflows.")
k1e = _ufunc("k1e", "The scaled function `exp(x) * k1(x)`, which never underflows.")
_spherical = _ufunc("spherical_jn", ""), _ufunc("spherical_jn_derivative", "")

erf = _NoHalf("erf", "The error function of each element.")
erfc = _NoHalf("erfc", "The complementary error function, `1 - erf(x)`, accurate for large x.")
erfcx = _ufunc("erfcx", "The scaled function `exp(x ** 2) * erfc(x)`, which does not underflow.")
erfi = _ufunc("erfi", "The imaginary error function, `-1j * erf(1j * x)`.")
dawsn = _ufunc("dawsn", "Dawson's integral, `sqrt(pi) / 2 * exp(-x ** 2) * erfi(x)`.")
erfinv = _ufunc("erfinv", "The inverse of the error function, for x from -1 to 1.")
erfcinv = _ufunc("erfcinv", "The inverse of `erfc`, for x from 0 to 2.")
ndtr = _ufunc("ndtr", "The standard normal distribution's probability of less than x.")
log_ndtr = _ufunc("log_ndtr", "The logarithm of `ndtr`, accurate in both tails.")
ndtri = _ufunc("ndtri", "The standard normal quantile, which is the inverse of `ndtr`.")
wofz = _ufunc("wofz", "The Faddeeva function, `exp(-x ** 2) * erfc(-1j * x)`.")
voigt_profile = _ufunc(
    "voigt_profile",
    "At x1, a Gaussian of deviation x2 convolved with a Lorentzian of half width x3.",
)

gamma = _NoHalf("gamma", "The gamma function of each real element.")
gammaln = _NoHalf("gammaln", "The logarithm of the gamma function's magnitude.")
gammasgn = _ufunc("gammasgn", "The sign of the gamma function.")
rgamma = _ufunc("rgamma", "The reciprocal of the gamma function, which is 0 at the poles.")
digamma = psi = _ufunc("psi", "The derivative of the gamma function's logarithm.")
beta = _ufunc("beta", "The beta function, `gamma(x1) * gamma(x2) / gamma(x1 + x2)`.")
betaln = _ufunc("betaln", "The logarithm of the beta function's magnitude.")
gammainc = _ufunc("gammainc", "The regularised lower incomplete gamma function, P.")
gammaincc = _ufunc("gammaincc", "The regularised upper incomplete gamma function, `Q = 1 - P`.")
gammaincinv = _ufunc("gammaincinv", "The x for which gammainc(x1, x) is x2.")
gammainccinv = _ufunc("gammainccinv", "The x for which gammaincc(x1, x) is x2.")

sici = _core._ufunc("sici_si", "sici", _HOME, "The sine and cosine integrals.", "sici_ci")
expit = _ufunc("expit", "The logistic function, 1 / (1 + exp(-x)).")
logit = _ufunc("logit", "The log-odds `log(x / (1 - x))`, which is the inverse of `expit`.")
log_expit = _ufunc("log_expit", "The logarithm of `expit`, accurate in both tails.")
xlogy = _ufunc("xlogy", "The product `x1 * log(x2)`, which is 0 where x1 is.")
xlog1py = _ufunc("xlog1py", "The product `x1 * log1p(x2)`, which is 0 where x1 is.")


def spherical_jn(n: "_Operand", z: "_Operand", derivative: bool = False) -> Array:
    """The spherical Bessel function of the first kind and of order n, or its derivative."""
    order, x = as_operands((n, z))
    x = _core.asarray(x, device=queue_of((order, x)))
    dtype = available(np.float64, x.queue)
    if x.dtype.kind != "c":
        x = x.astype(dtype, copy=False)
    order = int(order) if is_number(order) else _core.trunc(order).astype(dtype, copy=False)
    result: Array = _spherical[bool(derivative)](order, x)
    return result


def _terms_and_weights(a: "_Operand", b: "_Operand | None") -> tuple[Array, Any]:
    """In one float dtype, with the terms broadcast to the weights. Those of no weight are -inf."""
    given = as_operands([a] if b is None else [a, b])
    queue = queue_of(given)
    dtype = np.result_type(*(getattr(x, "dtype", x) for x in given), 0.0)
    if dtype.kind == "c":
        raise TypeError(f"logsumexp does not take {dtype}")
    terms, *weights = (_core.asarray(x, available(dtype, queue), device=queue) for x in given)
    if not weights:
        return with_axes(terms, 1), None
    return with_axes(_core.where(weights[0] == 0, -np.inf, terms), 1), weights[0]


def logsumexp(
    a: "_Operand",
    axis: int | tuple[int, ...] | None = None,
    b: "_Operand | None" = None,
    keepdims: bool = False,
    return_sign: bool = False,
) -> Any:
    """Computes `log(sum(b * exp(a)))` over some axes, or all, without overflow on the way.

    With `return_sign`, it gives the logarithm of the sum's magnitude, and the sum's sign.
    """
    terms, weights = _terms_and_weights(a, b)
    if not terms.size:
        empty = _core.sum(terms, axis, keepdims=keepdims) - np.inf
        return (empty, _core.sign(empty)) if return_sign else empty
    top = _core.max(terms, axis, keepdims=True)
    # The largest terms are summed apart, so that a small rest is not rounded away beside them.
    is_top, scaled = terms == top, _core.exp(terms - top)
    if weights is None:
        main = _core.sum(is_top, axis, dtype=terms.dtype, keepdims=True)
    else:
        main, scaled = (
            _core.sum(_core.where(is_top, weights, 0), axis, keepdims=True),
            weights * scaled,
        )
    rest = _core.sum(_core.where(is_top, 0, scaled), axis, keepdims=True)
    if weights is None:
        total, result = main, _core.log1p(rest + (main - 1)) + top
    else:
        total = main + rest
        precise = _core.log(abs(main)) + _core.log1p(rest / main)
        result = _core.where(abs(rest) < abs(main), precise, _core.log(abs(total))) + top
        if not return_sign:
            result = _core.where((total < 0) & (top > -np.inf), np.nan, result)

    def finish(x: Array) -> Array:
        return x if keepdims else _core.squeeze(x, axis)[()]

    if not return_sign:
        return finish(result)
    sign = _core.where(result > -np.inf, _core.sign(total), _core.where(result < 0, 0, result))
    return finish(result), finish(sign)
