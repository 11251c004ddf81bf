"""Arguments for each special function, over its whole range, and mpmath's values for them.

Run as a script, it prints the largest error of each function, for docs/reference/scipy.md.
"""

import sys
from functools import partial

import claret
import mpmath as mp
import numpy as np

SQRT2 = mp.sqrt(2, dps=60)


class Draw:
    """Seeded arguments of one dtype."""

    def __init__(self, dtype, count):
        self.info, self.count = np.finfo(dtype), count
        self.rng = np.random.default_rng(count)
        self.tiny, self.huge = float(self.info.tiny), float(self.info.max) / 4
        self.log_huge = np.log(self.huge)

    def between(self, low, high):
        return self.rng.uniform(low, high, self.count)

    def decades(self, low, high):
        return np.exp(self.between(np.log(low), np.log(high)))

    def around(self, *switches):
        """Both sides of each place where the method changes."""
        return np.outer(switches, 1 + self.info.eps * np.array([-1, 0, 1])).ravel()

    def positive(self, high, *switches):
        ranges = (self.tiny, 1e-3), (1e-3, 3), (3, min(high, 1e6)), (3, high)
        spread = [self.decades(*ends) for ends in ranges]
        return np.concatenate([*spread, self.between(0, min(high, 16)), self.around(*switches)])

    def signed(self, high, *switches):
        x = self.positive(high, *switches)
        return x * self.rng.choice([-1, 1], x.size)

    def probability(self):
        ends = self.decades(self.tiny, 1e-3), self.decades(1e-20, 0.5)
        middle = 0.5 + self.decades(1e-7, 0.1), self.between(0, 1)
        return np.concatenate([*ends, *middle, 1 - self.decades(self.info.eps, 0.5)])


def joined(*groups):
    return [np.concatenate(column) for column in zip(*groups, strict=True)]


def orders_and_arguments(d):
    large, ratio = d.decades(10, 300), d.decades(0.5, 3)
    turning = large + d.between(-10, 10) * np.cbrt(large)
    return joined(
        (d.between(0, 6), d.between(0, 30)),
        (d.between(-8, 8).round(), d.between(-30, 30)),
        (d.between(0, 3), d.decades(d.tiny**0.3, 1)),
        (d.between(-20, 20), d.decades(20, d.huge)),
        (d.between(-25, 0), d.decades(0.5, 40)),
        (d.between(0, 40), d.decades(1, 60)),
        (large, large * ratio),
        (-large, large * ratio),
        (turning, large),
        (-turning, large),
    )


def spherical_arguments(d):
    low, high = d.between(0, 10).round(), d.decades(4, 150).round()
    return joined(
        (low, d.between(-12, 12)),
        (low, low + d.between(0, 1)),
        (low // 3, d.decades(d.tiny**0.3, 1)),
        (low, d.decades(10, d.huge**0.9)),
        (high, high * d.decades(0.3, 4)),
    )


def beta_arguments(d):
    return joined(
        (d.between(0, 10), d.between(0, 10)),
        (d.decades(1e-30, 1), d.decades(1e-3, 1e3)),
        (d.decades(1, 1e12), d.between(0, 3)),
        (d.decades(5, 400), d.decades(5, 400)),
        (d.between(-12, 12), d.between(-12, 12)),
    )


def tail_arguments(d):
    large = d.decades(5, 3e3)
    return joined(
        (d.between(0, 3), d.between(0, 5)),
        (d.between(0, 14), d.between(0, 30)),
        (d.decades(1e-20, 1), d.decades(1e-10, 60)),
        (d.decades(0.01, 3), d.decades(d.tiny**0.3, 1)),
        (large, large * d.decades(0.1, 5)),
        (large, abs(large + d.between(-6, 6) * np.sqrt(large))),
    )


def quantile_arguments(d):
    p = d.probability()
    return [
        np.resize([d.decades(0.02, 2), d.between(1, 15), d.decades(10, 3e3)], p.size),
        d.rng.permutation(p),
    ]


def complex_arguments(d):
    x, y = joined(
        (d.between(-8, 8), d.between(0, 8)),
        (d.between(-10, 10), d.decades(1e-25, 1)),
        (d.decades(1e-20, 1), d.decades(1e-3, 20)),
        (d.decades(1, d.huge**0.4), d.decades(1, d.huge**0.4)),
        (d.between(-8, 8), d.between(-8, 0)),
    )
    return [x + 1j * y]


def voigt_arguments(d):
    return joined(
        (d.between(-12, 12), d.between(0.5, 2), d.decades(1e-20, 1)),
        (d.decades(1e-3, 1e5), d.decades(1e-3, 1e3), d.decades(1e-3, 1e3)),
    )


def erfc(x):
    return mp.erfc(x) if abs(x) < 1e6 else erfcx(x) * mp.exp(-x * x)


def erfcx(x):
    return mp.hyperu(0.5, 0.5, x * x) / mp.sqrt(mp.pi) if x > 30 else mp.exp(x * x) * mp.erfc(x)


def erfcinv(y):
    if y > 1e-3:
        return mp.erfinv(1 - y)
    return mp.findroot(lambda x: mp.log(mp.erfc(x) / y), mp.sqrt(-mp.log(y)))


def log_ndtr(x):
    return mp.log1p(-erfc(x / SQRT2) / 2) if x > 0 else mp.log(erfc(-x / SQRT2) / 2)


def wofz(z):
    with mp.workdps(80):
        if abs(z) > 1e3:
            return 1j / mp.sqrt(mp.pi) / z * mp.fsum(mp.rf(0.5, k) / z ** (2 * k) for k in range(5))
        return mp.exp(-z * z) * mp.erfc(-1j * z)


def voigt_profile(x, sigma, gamma):
    return wofz(mp.mpc(x, gamma) / sigma / SQRT2).real / (sigma * mp.sqrt(2 * mp.pi))


def spherical_jn(n, x):
    return mp.sign(x) ** n * mp.sqrt(mp.pi / 2 / abs(x)) * mp.besselj(n + 0.5, abs(x))


def spherical_jn_derivative(n, x):
    return n / x * spherical_jn(n, x) - spherical_jn(n + 1, x)


def lower(a, x):
    return mp.gammainc(a, 0, x, regularized=True) if x < a + 1 else 1 - upper(a, x)


def upper(a, x):
    with mp.workdps(70):
        if x < a + 1:
            return 1 - lower(a, x)
        fraction = 0
        for n in range(int(500 / x + 40 * mp.cbrt(a)) + 40, 0, -1):
            fraction = n * (a - n) / (x - a + 1 + 2 * n + fraction)
        return x**a * mp.exp(-x) * mp.rgamma(a) / (x - a + 1 + fraction)


def quantile(is_upper, a, given):
    """By Newton's method from SciPy's answer."""
    import scipy.special

    start = scipy.special.gammainccinv if is_upper else scipy.special.gammaincinv
    x = mp.mpf(start(float(a), float(given)))
    if given > 0.5:
        is_upper, given = not is_upper, 1 - given
    for _ in range(2 if x > 1e-305 else 0):
        miss = given - upper(a, x) if is_upper else lower(a, x) - given
        x -= miss / (x ** (a - 1) * mp.exp(-x) * mp.rgamma(a))
    return x


def waves(order, x):
    """The envelope of a Bessel function, from about where it starts to oscillate."""
    order, x = abs(order), abs(x)
    return mp.sqrt(2 / mp.pi / mp.sqrt(x * x - order**2 + x ** (4 / 3))) if x > order + 0.5 else 0


def jv_envelope(order, x):
    """At a negative order, J holds a multiple of Y, which has zeros among the orders."""
    if order < 0 and order != int(order) and x <= 0.5 - order:
        return mp.hypot(mp.besselj(-order, x), mp.bessely(-order, x))
    return waves(order, x)


def spherical_envelope(n, x):
    return waves(n + 0.5, x) * mp.sqrt(mp.pi / 2 / abs(x))


def one(sample):
    return lambda d: [sample(d)]


def scaled(function, order, sign):
    return lambda x: function(order, x) * mp.exp(sign * abs(x))


BESSEL = one(lambda d: d.positive(d.huge, 2.25, 5, 2**17, 2**44))
GROWING = one(lambda d: d.signed(d.log_huge + 4, 6, 14))
FALLING = one(lambda d: d.positive(d.log_huge, 1))
GAUSSIAN = one(lambda d: d.signed(d.log_huge**0.5, 1, 3, 6))
GAMMA = one(lambda d: d.signed(35 if d.info.bits == 32 else 171.6, 0.5, 1.5, 2.5, 8.5))
ANY_GAMMA = one(lambda d: np.append(d.positive(d.huge**0.9, 1, 2, 4, 8), -d.decades(1e-9, 1e4)))
WHOLE_LINE = one(lambda d: d.signed(d.huge**0.9, 1, 2, 3, 5, 6, 14))
PROBABILITY = one(Draw.probability)

# Each function's arguments, its value, and its envelope if it has zeros that it cannot resolve.
CASES = {
    "j0": (BESSEL, partial(mp.besselj, 0), partial(waves, 0)),
    "j1": (BESSEL, partial(mp.besselj, 1), partial(waves, 1)),
    "y0": (BESSEL, partial(mp.bessely, 0), partial(waves, 0)),
    "y1": (BESSEL, partial(mp.bessely, 1), partial(waves, 1)),
    "jv": (orders_and_arguments, mp.besselj, jv_envelope),
    "spherical_jn": (spherical_arguments, spherical_jn, spherical_envelope),
    "spherical_jn_derivative": (
        spherical_arguments,
        spherical_jn_derivative,
        lambda n, x: spherical_envelope(max(n - 1, 0), x),
    ),
    **{f"i{n}": (GROWING, partial(mp.besseli, n)) for n in (0, 1)},
    **{f"i{n}e": (WHOLE_LINE, scaled(mp.besseli, n, -1)) for n in (0, 1)},
    **{f"k{n}": (FALLING, partial(mp.besselk, n)) for n in (0, 1)},
    **{f"k{n}e": (BESSEL, scaled(mp.besselk, n, 1)) for n in (0, 1)},
    "erf": (GAUSSIAN, mp.erf),
    "erfc": (GAUSSIAN, erfc),
    "erfcx": (one(lambda d: np.append(*GAUSSIAN(d), d.decades(5, d.huge**0.9))), erfcx),
    "erfi": (GAUSSIAN, mp.erfi),
    "dawsn": (WHOLE_LINE, lambda x: x * mp.hyp1f1(1, 1.5, -x * x)),
    "erfinv": (PROBABILITY, mp.erfinv),
    "erfcinv": (one(lambda d: 2 * d.probability()), erfcinv),
    "ndtr": (one(lambda d: d.signed(38)), lambda x: erfc(-x / SQRT2) / 2),
    "log_ndtr": (one(lambda d: np.append(d.signed(38), -d.decades(9, 1e18))), log_ndtr),
    "ndtri": (PROBABILITY, lambda p: -SQRT2 * erfcinv(2 * p)),
    "gamma": (GAMMA, mp.gamma),
    "gammasgn": (GAMMA, lambda x: mp.sign(mp.gamma(x))),
    "rgamma": (GAMMA, mp.rgamma),
    "gammaln": (ANY_GAMMA, lambda x: mp.loggamma(x).real, lambda x: x < -2),
    "digamma": (ANY_GAMMA, mp.digamma, lambda x: 1 + mp.log(1 - x) if x < 0 else 0),
    "beta": (beta_arguments, mp.beta),
    "betaln": (beta_arguments, lambda a, b: mp.log(abs(mp.beta(a, b))), lambda a, b: 1),
    "gammainc": (tail_arguments, lower),
    "gammaincc": (tail_arguments, upper),
    "gammaincinv": (quantile_arguments, partial(quantile, False)),
    "gammainccinv": (quantile_arguments, partial(quantile, True)),
    "wofz": (complex_arguments, wofz, lambda z: abs(mp.exp(-z * z)) if z.imag < 0 else 0),
    "voigt_profile": (voigt_arguments, voigt_profile),
    "sici_si": (WHOLE_LINE, mp.si),
    "sici_ci": (WHOLE_LINE, lambda x: mp.ci(abs(x)), lambda x: 1 / (1 + abs(x))),
    "expit": (GROWING, mp.sigmoid),
    "log_expit": (GROWING, lambda x: -mp.log1p(mp.exp(-x))),
    "logit": (PROBABILITY, lambda p: mp.log(p / (1 - p))),
    "xlogy": (lambda d: [d.signed(9), d.positive(d.huge)], lambda x, y: x * mp.log(y)),
    "xlog1py": (lambda d: [d.signed(9), d.positive(d.huge) - 1e-9], lambda x, y: x * mp.log1p(y)),
}


def arguments_of(name, dtype, count):
    columns = CASES[name][0](Draw(dtype, count))
    kind = np.result_type(dtype, 1j) if name == "wofz" else dtype
    order = np.random.default_rng(0).permutation(len(columns[0]))  # so that neighbours differ
    return [column.astype(kind)[order] for column in columns]


def on_device(name, arguments):
    names = dict(zip("abc", map(claret.asarray, arguments), strict=False))
    return claret.eval(f"{name}({', '.join(names)})", **names).get()


def errors(name, arguments, results):
    """Relative to the value or to the envelope, in units of the dtype's epsilon."""
    _, function, *envelope = CASES[name]
    info = np.finfo(results.dtype)
    for got, *given in zip(results.tolist(), *(a.tolist() for a in arguments), strict=True):
        with mp.workdps(50):
            point = [mp.mpmathify(x) for x in given]
            try:
                want = function(*point)
            except ValueError:  # a pole
                yield 0
                continue
            size = max(abs(want), float(info.tiny), *(f(*point) for f in envelope))
            if name.endswith("cinv") and len(point) == 2:  # x goes as the power 1 / a of P
                size /= min(point[0], 1)
            if abs(want) > float(info.max):
                yield 0 if np.isinf(got) and got * want > 0 else np.inf
            else:
                yield np.nan_to_num(float(abs(got - want) / size) / float(info.eps), nan=np.inf)


def worst(name, dtype, count):
    """The largest error, and the arguments that have it."""
    arguments = arguments_of(name, dtype, count)
    found = list(errors(name, arguments, on_device(name, arguments)))
    return max(found), [a[np.argmax(found)].item() for a in arguments]


if __name__ == "__main__":
    for function_name in sys.argv[2:] or CASES:
        for precision in np.float32, np.float64:
            error, where = worst(function_name, precision, int(sys.argv[1]))
            print(f"{function_name:24}{precision.__name__} {error:9.1f} eps at {where}", flush=True)
