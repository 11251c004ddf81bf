#!/usr/bin/env python3
"""Derive the coefficients of the special functions, and write them as device code.

Each polynomial is a function's Chebyshev series on an interval, cut where its tail falls below
the precision, and rewritten in powers. The files of src/program/headers/special use them.
"""

import argparse
import functools
import textwrap
from collections.abc import Callable, Iterator
from fractions import Fraction
from pathlib import Path
from typing import Any, NamedTuple

import mpmath as mp

TABLES = Path(__file__).parents[1] / "src/program/headers/special/tables"
NODES = {32: 20, 64: 36}
TOLERANCE = {32: 2.0**-25, 64: 2.0**-51}
Number = Any
Function = Callable[[Number], Number]


class Fit(NamedTuple):
    """A polynomial that stands for a function on an interval. It takes x - centre."""

    name: str
    meaning: str
    function: Function
    low: float
    high: float
    centre: float = 0
    scale: float | None = None  # what errors are measured against; by default, its least value


class Table(NamedTuple):
    """Numbers that the device code indexes."""

    name: str
    meaning: str
    values: list[Number]


Entries = Iterator[Fit | Table]


@functools.cache
def cosines(count: int) -> list[list[Number]]:
    """The Chebyshev polynomials at their nodes."""
    turn = [mp.cospi(mp.mpf(i) / (2 * count)) for i in range(4 * count)]
    return [[turn[k * (2 * j + 1) % (4 * count)] for j in range(count)] for k in range(count)]


def product(a: list[Number], b: list[Number]) -> list[Number]:
    """Of two polynomials, each from its constant term up."""
    terms = [0] * (len(a) + len(b) - 1)
    for i, left in enumerate(a):
        for j, right in enumerate(b):
            terms[i + j] += left * right
    return terms


def powers(fit: Fit, bits: int) -> list[Number]:
    """The coefficients, from the constant term up."""
    basis = cosines(NODES[bits])
    middle, half = (mp.mpf(fit.high) + fit.low) / 2, (mp.mpf(fit.high) - fit.low) / 2
    values = [fit.function(middle + half * node) for node in basis[1]]
    series = [2 * mp.fdot(values, row) / len(values) for row in basis]
    series[0] /= 2
    allowed = TOLERANCE[bits] * (fit.scale or min(map(abs, values)))
    while abs(series[-1]) < allowed:
        allowed -= abs(series.pop())
    if len(series) > len(values) - 3:
        raise ArithmeticError(f"{fit.name} needs more nodes for {bits} bits")
    node = [(fit.centre - middle) / half, 1 / half]
    terms, previous, current = [0] * len(series), node, [1]
    for weight in series:
        for i, term in enumerate(current):
            terms[i] += weight * term
        padded = previous + [0] * 2
        previous, current = (
            current,
            [2 * t - padded[i] for i, t in enumerate(product(current, node))],
        )
    return terms


def of_square(function: Function) -> Function:
    """The same function, taking the square of its argument."""
    return lambda z: function(mp.sqrt(z))


def elementary(bits: int) -> Entries:
    """exp, log, atan and sin."""
    yield Fit(
        "exp_rest",
        "(exp(x) - 1 - x) / x^2",
        lambda x: (mp.expm1(x) - x) / x**2,
        -0.35,
        0.35,
        scale=2,
    )
    yield Fit(
        "atanh_rest",
        "(atanh(s) - s - s^3 / 3) / s^5, of x = s^2",
        lambda z: mp.fsum(z**k / (2 * k + 5) for k in range(30)),
        -0.01,
        0.0295,
    )
    yield Fit(
        "log_rest",
        "2 (atanh(s) - s) / s^3, of x = s^2",
        of_square(lambda s: 2 * (mp.atanh(s) - s) / s**3),
        0,
        0.0295,
        scale=10,
    )
    yield Fit(
        "sin_rest",
        "(sin(r) - r) / r^3, of x = r^2",
        of_square(lambda r: (mp.sin(r) - r) / r**3),
        0,
        2.6,
    )


@functools.cache
def hankel(order: int, inverse_square: Number) -> Number:
    """J + iY, less its leading asymptotic term."""
    x = 1 / mp.sqrt(inverse_square)
    return (-2j * x) ** (order + 0.5) * mp.hyperu(order + 0.5, 2 * order + 1, -2j * x)


def scaled_k(order: int, x: Number) -> Number:
    """sqrt(x) exp(x) K(x), by the trapezoid rule, which converges geometrically here."""
    nodes = [mp.mpf(i) / 8 for i in range(1, 64)]
    terms = (mp.exp(-t * t) * (1 + order * t * t / x) / mp.sqrt(2 + t * t / x) for t in nodes)
    return (mp.sqrt(0.5) + 2 * mp.fsum(terms)) / 8


def regular_part(order: int, z: Number) -> Number:
    """The power series in Y (z = -x^2) and K (z = x^2), with log 2 but not log x (DLMF 10.8.1)."""
    total, term, digammas = 0, mp.mpf(1), order - 2 * mp.euler + 2 * mp.ln2
    for k in range(1, 40):
        total += term * digammas
        term *= z / (4 * k * (k + order))
        digammas += mp.mpf(1) / k + mp.mpf(1) / (k + order)
    return total / 2 ** (order + 1)


def first_kind_rest(order: int, z: Number) -> Number:
    """(2^order I(x) / x^order - 1) / z for z = x^2; J's for z = -x^2."""
    return (mp.hyp0f1(order + 1, z / 4) - 1) / z


def bessel_of_order(n: int, bits: int) -> Entries:
    """J and Y of order n."""
    end = {32: 2.25, 64: 5}[bits] ** 2
    yield Fit(
        f"j{n}_near",
        f"({2**n} J{n}(r) / r^{n} - 1) / x, of x = r^2",
        lambda z: -first_kind_rest(n, -z),
        0,
        end,
    )
    yield Fit(
        f"y{n}_near",
        f"the power series in Y{n}(r) / r^{n}, of x = r^2",
        lambda z: -2 / mp.pi * regular_part(n, -z),
        0,
        end,
        scale=0.2,
    )
    yield Fit(
        f"modulus{n}",
        f"sqrt(r) |J{n}(r) + i Y{n}(r)|, of x = 1 / r^2",
        lambda w: mp.sqrt(2 / mp.pi) * abs(hankel(n, w)),
        0,
        1 / end,
    )
    yield Fit(
        f"phase{n}",
        f"r (arg(J{n}(r) + i Y{n}(r)) - r + {2 * n + 1} pi / 4), of x = 1 / r^2",
        lambda w: mp.arg(hankel(n, w)) / mp.sqrt(w),
        0,
        1 / end,
        scale=end**0.5,
    )


def bessel(bits: int) -> Entries:
    """J and Y of orders 0 and 1."""
    for n in 0, 1:
        yield from bessel_of_order(n, bits)


def modified_bessel_of_order(n: int, bits: int) -> Entries:
    """I and K of order n."""
    end = {32: 6, 64: 14}[bits]
    rest = functools.partial(first_kind_rest, n)
    meaning = f"({2**n} I{n}(r) / r^{n} - 1) / x, of x = r^2"
    yield Fit(f"i{n}_near", meaning, rest, 0, end**2)
    yield Fit(f"i{n}_nearest", meaning, rest, 0, 1)
    yield Fit(
        f"i{n}_far",
        f"sqrt(r) exp(-r) I{n}(r), of x = 1 / r",
        lambda w: mp.besseli(n, 1 / w) * mp.exp(-1 / w) / mp.sqrt(w),
        0,
        1 / end,
    )
    yield Fit(
        f"k{n}_near",
        f"the power series in K{n}(r) / r^{n}, of x = r^2",
        lambda z: (-1) ** n * regular_part(n, z),
        0,
        1,
    )
    yield Fit(
        f"k{n}_far",
        f"sqrt(r) exp(r) K{n}(r), of x = 1 / sqrt(r)",
        lambda u: scaled_k(n, 1 / u**2),
        0,
        1,
        0.5,
    )


def modified_bessel(bits: int) -> Entries:
    """I and K of orders 0 and 1."""
    for n in 0, 1:
        yield from modified_bessel_of_order(n, bits)


def bessel_order(bits: int) -> Entries:
    """Debye's polynomials, by their recurrence (DLMF 10.41.9)."""
    rows = [[Fraction(1)]]
    for k in range({32: 7, 64: 14}[bits]):
        row = [Fraction(0)] * (k + 2)
        for j, c in enumerate(rows[-1]):
            power = k + 2 * j
            row[j] += c * (Fraction(power, 2) + Fraction(1, 8 * (power + 1)))
            row[j + 1] -= c * (Fraction(power, 2) + Fraction(5, 8 * (power + 3)))
        rows.append(row)
    values = [mp.mpf(c.numerator) / c.denominator for row in rows[::-1] for c in row[::-1]]
    yield Table("debye", "Debye's u_k(p) / p^k in falling powers of p^2, for falling k", values)


def erfcx(x: Number) -> Number:
    """exp(x^2) erfc(x)."""
    return mp.exp(x * x) * mp.erfc(x)


def error(bits: int) -> Entries:
    """erf and erfcx."""
    end = {32: 4, 64: 6}[bits]
    yield Fit(
        "erf_exponent",
        "-log(erfc(x)) / x - 1",
        lambda x: -mp.log(mp.erfc(x)) / x - 1,
        0,
        end,
        scale=1,
    )
    yield Fit(
        "erfcx_ratio",
        "(r + 3) erfcx(r), of x = r / (r + 3)",
        lambda t: 3 / (1 - t) * erfcx(3 * t / (1 - t)),
        0,
        1,
        0.5,
    )


def dawson(bits: int) -> Entries:
    """Dawson's integral."""

    def integral(x: Number) -> Number:
        return x * mp.hyp1f1(1, 1.5, -x * x)

    yield Fit(
        "dawson_near",
        "(D(r) / r - 1) / x, of x = r^2",
        of_square(lambda x: (integral(x) / x - 1) / x**2),
        0,
        1,
    )
    yield Fit("dawson_inner", "D(x)", integral, 1, 3, 2)
    yield Fit("dawson_outer", "D(x)", integral, 3, 6, 4.5)
    yield Fit(
        "dawson_far", "r D(r), of x = 1 / r^2", of_square(lambda u: integral(1 / u) / u), 0, 1 / 36
    )


def inverse_erf(w: Number) -> Number:
    """The r for which -log(1 - erf(r)^2) is w."""
    x = mp.sqrt(-mp.expm1(-w))
    target, r = -w - mp.log1p(x), mp.sqrt(w)
    for _ in range(7):
        scaled = erfcx(r)
        r += (mp.log(scaled) - r * r - target) * scaled * mp.sqrt(mp.pi) / 2
    return r


def error_inverse(bits: int) -> Entries:
    """The inverse of erf, in terms of w = -log(1 - erf(r)^2)."""
    yield Fit(
        "erfinv_centre",
        "r / erf(r), of x = w",
        lambda w: inverse_erf(w) / mp.sqrt(-mp.expm1(-w)),
        0,
        6.25,
        3,
    )
    for name, low, high, centre in ("tail", 1 / 6, 0.4, 0.25), ("far", 1 / 27.5, 1 / 6, 0.125):
        yield Fit(
            f"erfinv_{name}",
            "r / sqrt(w), of x = 1 / sqrt(w)",
            lambda u: u * inverse_erf(1 / u**2),
            low,
            high,
            centre,
        )


def gamma(bits: int) -> Entries:
    """The gamma function and its logarithmic derivative."""

    def stirling(x: Number) -> Number:
        return mp.loggamma(x) - (x - 0.5) * mp.log(x) + x - mp.log(2 * mp.pi) / 2

    root = mp.findroot(mp.digamma, 1.46) - 1
    with mp.workprec({32: 24, 64: 53}[bits]):
        rounded = +root
    yield Fit(
        "rgamma_rest", "(1 / gamma(1 + x) - 1) / x", lambda t: (mp.rgamma(1 + t) - 1) / t, -0.5, 0.5
    )
    yield Fit(
        "stirling_rest",
        "r times what Stirling's formula lacks of log(gamma(r)), of x = 1 / r^2",
        of_square(lambda u: stirling(1 / u) / u),
        0,
        1 / 64,
        scale=1,
    )
    yield Table("digamma_root", "The zero of digamma(1 + x), as a sum", [rounded, root - rounded])
    yield Fit(
        "digamma_near",
        "digamma(1 + x) / (x - its zero)",
        lambda t: mp.digamma(1 + t) / (t - root),
        0,
        1,
        0.5,
    )
    yield Fit(
        "digamma_far",
        "r^2 (log(r) - 1 / (2 r) - digamma(r)), of x = 1 / r^2",
        of_square(lambda u: (-mp.log(u) - u / 2 - mp.digamma(1 / u)) / u**2),
        0,
        1 / 16,
        scale=8,
    )


def incomplete_gamma(bits: int) -> Entries:
    """The series of eta / m, where eta^2 / 2 = m - log(1 + m), from m m' = eta (1 + m)."""
    count = {32: 14, 64: 28}[bits]
    m = [mp.mpf(0), mp.mpf(1)]
    for n in range(2, count + 2):
        m.append(m[n - 1] / (n + 1) - mp.fsum(m[k] * m[n + 1 - k] for k in range(2, n)) / 2)
    inverse = [mp.mpf(1)]
    for n in range(1, count + 1):
        inverse.append(-mp.fsum(m[k + 1] * inverse[n - k] for k in range(1, n + 1)))
    yield Table("temme", "The series of eta / (x / a - 1), in rising powers of eta", inverse)


def faddeeva(bits: int) -> Entries:
    """The weights of the trapezoid and midpoint rules, which alternate."""
    step, count = {32: (0.75, 12), 64: (0.5, 26)}[bits]
    weights = [2 * step / mp.pi * mp.exp(-((k * step / 2) ** 2)) for k in range(count)]
    weights[0] /= 2
    yield Table(
        "gauss_weights", f"2 h exp(-t^2) / pi at t = k h / 2, for h = {step}; half at 0", weights
    )


def trigonometric_integrals(bits: int) -> Entries:
    """Si and Ci, and their auxiliary functions f and g."""

    def auxiliary(u: Number) -> Number:
        return 1j / u * mp.expj(1 / u) * mp.e1(1j / u)

    end = {32: 2, 64: 5}[bits]
    yield Fit(
        "si_near",
        "(Si(r) / r - 1) / x, of x = r^2",
        of_square(lambda x: (mp.si(x) / x - 1) / x**2),
        0,
        end**2,
    )
    yield Fit(
        "ci_near",
        "Ci(r) - log(r), of x = r^2",
        of_square(lambda x: mp.ci(x) - mp.log(x)),
        0,
        end**2,
        scale=0.2,
    )
    yield Fit(
        "sici_modulus",
        "r |f(r) + i g(r)|, of x = 1 / r",
        lambda u: abs(auxiliary(u)),
        0,
        1 / end,
        0.125,
    )
    yield Fit(
        "sici_phase",
        "arg(f(r) + i g(r)), of x = 1 / r",
        lambda u: mp.arg(auxiliary(u)),
        0,
        1 / end,
        0.125,
        scale=1,
    )


def wrapped(start: str, text: str, indent: str) -> str:
    """Lines of at most 100 columns."""
    return textwrap.fill(
        text, 100, initial_indent=start, subsequent_indent=indent, break_on_hyphens=False
    )


def literals(values: list[Number], bits: int) -> str:
    """With the digits that fix each one."""
    return ", ".join(f"{float(v):.8e}f" if bits == 32 else f"{float(v):.16e}" for v in values)


def device_code(entry: Fit | Table, bits: int) -> str:
    """A function for a fit, or a constant array for a table."""
    if isinstance(entry, Table):
        values = wrapped("    ", literals(entry.values, bits) + "};", "    ")
        return f"/* {entry.meaning}. */\nconstant Scalar OWN({entry.name})[] = {{\n{values}\n"
    comment = f"{entry.meaning}, for x from {entry.low:.4g} to {entry.high:.4g}."
    comment += f" It takes x - {entry.centre}." if entry.centre else ""
    values = wrapped(" " * 8, literals(powers(entry, bits), bits) + "};", " " * 8)
    return (
        f"{wrapped('/* ', comment + ' */', ' * ')}\nSHORT Real clr_{entry.name}(Real x)\n{{\n"
        f"    const Scalar terms[] = {{\n{values}\n    RETURN_POLYNOMIAL(terms, x);\n}}\n"
    )


FAMILIES = (
    elementary,
    bessel,
    modified_bessel,
    bessel_order,
    error,
    dawson,
    error_inverse,
    gamma,
    incomplete_gamma,
    faddeeva,
    trigonometric_integrals,
)


def main() -> None:
    """Write a file for each family."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--into", type=Path, default=TABLES, help="the folder to write in")
    parser.add_argument("families", nargs="*", help="only these")
    arguments = parser.parse_args()
    mp.mp.dps = 40
    for family in FAMILIES:
        name = family.__name__
        if arguments.families and name not in arguments.families:
            continue
        single, double = ("\n".join(device_code(e, bits) for e in family(bits)) for bits in NODES)
        (arguments.into / f"{name}_tables.cl").write_text(
            f"/* The coefficients of {name}.cl, written by scripts/{Path(__file__).name}. */\n"
            f"/* clang-format off */\n#if SINGLE\n\n{single}\n#else\n\n{double}\n#endif\n"
        )


if __name__ == "__main__":
    main()
