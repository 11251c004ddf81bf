"""The distributions that Generator and RandomState have in common."""

from __future__ import annotations

import math
import operator
import warnings
from collections.abc import MutableSequence
from typing import TYPE_CHECKING, Any, Literal, TypeAlias

import numpy as np
from numpy.typing import DTypeLike

from claret import _core
from claret._core import Array
from claret.random._bits import BitGenerator, Size

if TYPE_CHECKING:
    from claret._core import _DeviceLike

Operand: TypeAlias = Any
Dtype: TypeAlias = DTypeLike | None


def _as_count(x: Any) -> int | None:
    """None for an array that has slices to draw from."""
    is_number = isinstance(x, int | float) or getattr(x, "ndim", None) == 0
    return operator.index(x) if is_number else None


def _drawn(array: Array, size: Size) -> Array:
    return array[()] if size is None and not array.ndim else array


def _on_host(x: Any) -> np.ndarray[Any, Any] | None:
    """x as NumPy's array, if it holds what no device can, such as strings."""
    if isinstance(x, Array) or (isinstance(x, list | tuple) and x and isinstance(x[0], Array)):
        return None
    host = np.asarray(x)
    return host if host.dtype.kind in "OSUTMm" else None


class Distributions:
    """What Generator and RandomState share."""

    _bit_generator: BitGenerator
    _device: _DeviceLike = None

    def _draw(self, name: str, size: Size, dtype: Dtype, *parameters: Operand) -> Array:
        array = self._bit_generator.draw(name, size, dtype, self._device, False, *parameters)
        return _drawn(array, size)

    def _fill(
        self, name: str, size: Size, dtype: Dtype, out: Array | None, *parameters: Operand
    ) -> Array:
        if out is None:
            return self._draw(name, size, dtype, *parameters)
        if not isinstance(out, Array):
            raise TypeError(f"out must be a claret.Array, not {type(out).__name__}")
        if size is not None and np.broadcast_shapes(size) != out.shape:
            raise ValueError(f"size {size} is not the shape of out, {out.shape}")
        if dtype is not None and dtype != out.dtype:
            raise TypeError(f"dtype {np.dtype(dtype)} is not that of out, {out.dtype}")
        if name in ("uniform", "normal"):  # whose fills take vectors too
            return getattr(self._bit_generator, "fill_" + name)(out)  # type: ignore[no-any-return]
        out[...] = self._bit_generator.draw(
            name, out.shape, out.dtype, out.queue, False, *parameters
        )
        return out

    def _array(self, x: Operand, *others: Operand) -> Array:
        queues = [each.queue for each in (x, *others) if isinstance(each, Array)]
        return _core.asarray(x, device=queues[0] if queues else self._device)

    def _integers(
        self, low: Operand, high: Operand, size: Size, dtype: Dtype, endpoint: bool
    ) -> Array:
        low, high = (0, low) if high is None else (low, high)
        if isinstance(high, int) and high == 2**64 and not endpoint:  # which no uint64 could say
            high, endpoint = high - 1, True
        if any(isinstance(end, int) and not -(2**63) <= end < 2**64 for end in (low, high)):
            raise ValueError("integers: low or high is out of bounds for every dtype")
        array = self._bit_generator.draw("integers", size, dtype, self._device, endpoint, low, high)
        return _drawn(array, size)

    def random(self, size: Size = None, dtype: Dtype = None, out: Array | None = None) -> Array:
        """Uniform floats from 0 up to, but never, 1."""
        return self._fill("uniform", size, dtype, out)

    def standard_normal(
        self, size: Size = None, dtype: Dtype = None, out: Array | None = None
    ) -> Array:
        """Gaussian numbers, of mean 0 and deviation 1."""
        return self._fill("normal", size, dtype, out)

    def standard_exponential(
        self,
        size: Size = None,
        dtype: Dtype = None,
        method: Literal["zig", "inv"] = "zig",
        out: Array | None = None,
    ) -> Array:
        """Exponential waiting times whose mean is 1. Both methods give the same numbers."""
        return self._fill("exponential", size, dtype, out)

    def standard_gamma(
        self, shape: Operand, size: Size = None, dtype: Dtype = None, out: Array | None = None
    ) -> Array:
        """Draws from the gamma distribution of this shape, with a scale of 1."""
        return self._fill("gamma", size, dtype, out, shape)

    def dirichlet(self, alpha: Operand, size: Size = None, dtype: Dtype = None) -> Array:
        """Shares that sum to 1 along a last axis, with means in proportion to alpha."""
        if (alpha := self._array(alpha)).ndim != 1:
            raise ValueError("dirichlet: alpha must have one axis")
        return self._draw("dirichlet", size, dtype, alpha)

    def multivariate_normal(
        self,
        mean: Operand,
        cov: Operand,
        size: Size = None,
        check_valid: Literal["warn", "raise", "ignore"] = "warn",
        tol: float = 1e-8,
        *,
        method: Literal["svd", "eigh", "cholesky"] = "svd",
    ) -> Array:
        """Gaussian points along a last axis, with this mean and covariance matrix."""
        if method not in ("svd", "eigh", "cholesky"):
            raise ValueError("method must be 'svd', 'eigh' or 'cholesky'")
        if check_valid not in ("warn", "raise", "ignore"):
            raise ValueError("check_valid must be 'warn', 'raise' or 'ignore'")
        by_cholesky = method == "cholesky"
        tolerance = None if by_cholesky or check_valid == "ignore" else tol
        points, is_valid = self._bit_generator.multivariate_normal(
            self._array(mean, cov), self._array(cov, mean), size, by_cholesky, tolerance
        )
        if not is_valid:
            complaint = "covariance is not symmetric positive-semidefinite."
            if check_valid == "raise":
                raise ValueError(complaint)
            warnings.warn(complaint, RuntimeWarning, stacklevel=2)
        return points

    def bytes(self, length: int) -> bytes:
        """Waits for `length` random bytes, and gives them as Python's bytes."""
        target = _core._empty_deferred(operator.index(length), np.uint8, device=self._device)
        return self._bit_generator.fill_bits(target).get().tobytes()

    def _order(self, count: int, device: _DeviceLike = None) -> Array:
        return self._bit_generator.permutation(count, device=device or self._device)

    def permutation(self, x: Operand, axis: int = 0) -> Array:
        """The numbers below x, or the slices of x along an axis, in a random order."""
        if isinstance(x, int | np.integer | _core.Scalar):
            return self._order(max(operator.index(x), 0))
        if (host := _on_host(x)) is not None:
            order = self._order(len(np.moveaxis(host, axis, 0)))
            return host.take(order.get(), axis)  # type: ignore[return-value]
        x = self._array(x)
        taken: Array = x.take(
            self._order(len(_core.moveaxis(x, axis, 0)), x.queue), axis, mode="clip"
        )
        return taken

    def shuffle(self, x: Operand, axis: int = 0) -> None:
        """Puts an array's slices along an axis, or a list's items, in a random order."""
        if not isinstance(x, Array | np.ndarray | MutableSequence) or getattr(x, "ndim", 1) == 0:
            raise TypeError("shuffle needs a list, or an array that has an axis")
        if isinstance(x, Array):
            x[...] = self.permutation(x, axis)
        elif isinstance(x, np.ndarray):
            x[...] = x.take(self._order(len(np.moveaxis(x, axis, 0))).get(), axis)
        elif axis:
            raise NotImplementedError("only an array can be shuffled along another axis")
        else:
            for place, item in enumerate([x[i] for i in self._order(len(x)).tolist()]):
                x[place] = item

    def _indices(
        self, population: int, size: Size, replace: bool, p: Array | None, device: _DeviceLike
    ) -> Array:
        shape = () if size is None else np.broadcast_shapes(size)
        count = math.prod(shape)
        if population <= 0 and count:
            raise ValueError("choice: there is nothing to choose from")
        if p is not None and p.shape != (population,):
            raise ValueError(f"choice: p must have shape ({population},), not {p.shape}")
        if p is not None:
            return self._bit_generator.choice(p, shape, replace)
        if replace:
            return self._bit_generator.draw("integers", shape, None, device, False, 0, population)
        return self._bit_generator.sample(population, count, device=device).reshape(shape)

    def choice(
        self,
        a: Operand,
        size: Size = None,
        replace: bool = True,
        p: Operand = None,
        axis: int = 0,
        shuffle: bool = True,
    ) -> Array:
        """Numbers below a, or slices of a along an axis, equally likely or with the chances p.
        The order is random whatever `shuffle` says."""
        p = None if p is None else self._array(p, a)
        try:
            population = _as_count(a)
        except TypeError:
            raise ValueError("choice: a must be a sequence or an integer") from None
        if population is not None:
            return _drawn(self._indices(population, size, replace, p, self._device), size)
        if (host := _on_host(a)) is not None:
            indices = self._indices(len(np.moveaxis(host, axis, 0)), size, replace, p, self._device)
            return host.take(indices.get(), axis)  # type: ignore[return-value]
        a = self._array(a, p)
        indices = self._indices(len(_core.moveaxis(a, axis, 0)), size, replace, p, a.queue)
        taken: Array = a.take(indices, axis, mode="clip")
        return taken

    def beta(self, a: Operand, b: Operand, size: Size = None, dtype: Dtype = None) -> Array:
        """Numbers from 0 to 1, with a density in proportion to x**(a - 1) * (1 - x)**(b - 1)."""
        return self._draw("beta", size, dtype, a, b)

    def binomial(self, n: Operand, p: Operand, size: Size = None, dtype: Dtype = None) -> Array:
        """The numbers of successes in `n` trials, each with the chance `p`."""
        return self._draw("binomial", size, dtype, n, p)

    def chisquare(self, df: Operand, size: Size = None, dtype: Dtype = None) -> Array:
        """Sums of the squares of df standard normal variates."""
        return self._draw("chisquare", size, dtype, df)

    def exponential(self, scale: Operand = 1.0, size: Size = None, dtype: Dtype = None) -> Array:
        """Exponential waiting times whose mean is `scale`."""
        return self._draw("exponential", size, dtype, scale)

    def f(self, dfnum: Operand, dfden: Operand, size: Size = None, dtype: Dtype = None) -> Array:
        """Ratios of two chi-square variates, each over its degrees of freedom."""
        return self._draw("f", size, dtype, dfnum, dfden)

    def gamma(
        self, shape: Operand, scale: Operand = 1.0, size: Size = None, dtype: Dtype = None
    ) -> Array:
        """Numbers with a density in proportion to x**(shape - 1) * exp(-x / scale)."""
        return self._draw("gamma", size, dtype, shape, scale)

    def geometric(self, p: Operand, size: Size = None, dtype: Dtype = None) -> Array:
        """The numbers of trials up to and including the first success, whose chance is `p`."""
        return self._draw("geometric", size, dtype, p)

    def gumbel(
        self, loc: Operand = 0.0, scale: Operand = 1.0, size: Size = None, dtype: Dtype = None
    ) -> Array:
        """Draws from Gumbel's distribution of maxima, with its mode at `loc`."""
        return self._draw("gumbel", size, dtype, loc, scale)

    def hypergeometric(
        self,
        ngood: Operand,
        nbad: Operand,
        nsample: Operand,
        size: Size = None,
        dtype: Dtype = None,
    ) -> Array:
        """The good items among nsample that are taken without replacement."""
        return self._draw("hypergeometric", size, dtype, ngood, nbad, nsample)

    def laplace(
        self, loc: Operand = 0.0, scale: Operand = 1.0, size: Size = None, dtype: Dtype = None
    ) -> Array:
        """Exponential distances to either side of loc."""
        return self._draw("laplace", size, dtype, loc, scale)

    def logistic(
        self, loc: Operand = 0.0, scale: Operand = 1.0, size: Size = None, dtype: Dtype = None
    ) -> Array:
        """Numbers whose cumulative distribution is the logistic function."""
        return self._draw("logistic", size, dtype, loc, scale)

    def lognormal(
        self, mean: Operand = 0.0, sigma: Operand = 1.0, size: Size = None, dtype: Dtype = None
    ) -> Array:
        """Numbers whose logarithms are normal, with this mean and deviation."""
        return self._draw("lognormal", size, dtype, mean, sigma)

    def logseries(self, p: Operand, size: Size = None, dtype: Dtype = None) -> Array:
        """Positive integers, with chances in proportion to p**k / k."""
        return self._draw("logseries", size, dtype, p)

    def multinomial(
        self, n: Operand, pvals: Operand, size: Size = None, dtype: Dtype = None
    ) -> Array:
        """How many of n trials fall in each category, along the last axis of pvals."""
        return self._draw("multinomial", size, dtype, n, pvals)

    def negative_binomial(
        self, n: Operand, p: Operand, size: Size = None, dtype: Dtype = None
    ) -> Array:
        """The numbers of failures before success number `n`, where each has the chance `p`."""
        return self._draw("negative_binomial", size, dtype, n, p)

    def noncentral_chisquare(
        self, df: Operand, nonc: Operand, size: Size = None, dtype: Dtype = None
    ) -> Array:
        """Sums of df squared normal variates, whose squared means sum to nonc."""
        return self._draw("noncentral_chisquare", size, dtype, df, nonc)

    def noncentral_f(
        self, dfnum: Operand, dfden: Operand, nonc: Operand, size: Size = None, dtype: Dtype = None
    ) -> Array:
        """Draws as `f` does, but with a numerator whose noncentrality is `nonc`."""
        return self._draw("noncentral_f", size, dtype, dfnum, dfden, nonc)

    def normal(
        self, loc: Operand = 0.0, scale: Operand = 1.0, size: Size = None, dtype: Dtype = None
    ) -> Array:
        """Gaussian numbers, of mean loc and deviation scale."""
        return self._draw("normal", size, dtype, loc, scale)

    def pareto(self, a: Operand, size: Size = None, dtype: Dtype = None) -> Array:
        """Draws from Pareto's distribution of the second kind, which starts at 0."""
        return self._draw("pareto", size, dtype, a)

    def poisson(self, lam: Operand = 1.0, size: Size = None, dtype: Dtype = None) -> Array:
        """Poisson counts of independent events, whose mean is `lam`."""
        return self._draw("poisson", size, dtype, lam)

    def power(self, a: Operand, size: Size = None, dtype: Dtype = None) -> Array:
        """Numbers from 0 to 1, with a density in proportion to x**(a - 1)."""
        return self._draw("power", size, dtype, a)

    def rayleigh(self, scale: Operand = 1.0, size: Size = None, dtype: Dtype = None) -> Array:
        """The lengths of vectors of two normal variates, each of deviation scale."""
        return self._draw("rayleigh", size, dtype, scale)

    def standard_cauchy(self, size: Size = None, dtype: Dtype = None) -> Array:
        """Numbers from a Lorentzian of half-width 1."""
        return self._draw("standard_cauchy", size, dtype)

    def standard_t(self, df: Operand, size: Size = None, dtype: Dtype = None) -> Array:
        """Draws from Student's t distribution, with `df` degrees of freedom."""
        return self._draw("standard_t", size, dtype, df)

    def triangular(
        self, left: Operand, mode: Operand, right: Operand, size: Size = None, dtype: Dtype = None
    ) -> Array:
        """Numbers whose density rises from left to mode, and falls to right."""
        return self._draw("triangular", size, dtype, left, mode, right)

    def uniform(
        self, low: Operand = 0.0, high: Operand = 1.0, size: Size = None, dtype: Dtype = None
    ) -> Array:
        """Equally likely floats from low up to high."""
        return self._draw("uniform", size, dtype, low, high)

    def vonmises(
        self, mu: Operand, kappa: Operand, size: Size = None, dtype: Dtype = None
    ) -> Array:
        """Angles from -pi to pi, with a density in proportion to exp(kappa * cos(x - mu))."""
        return self._draw("vonmises", size, dtype, mu, kappa)

    def wald(self, mean: Operand, scale: Operand, size: Size = None, dtype: Dtype = None) -> Array:
        """Draws from the inverse Gaussian distribution of this mean and scale."""
        return self._draw("wald", size, dtype, mean, scale)

    def weibull(self, a: Operand, size: Size = None, dtype: Dtype = None) -> Array:
        """Draws from Weibull's distribution: exponential numbers to the power `1 / a`."""
        return self._draw("weibull", size, dtype, a)

    def zipf(self, a: Operand, size: Size = None, dtype: Dtype = None) -> Array:
        """Positive integers, with chances in proportion to k**-a."""
        return self._draw("zipf", size, dtype, a)
