"""Each distribution of claret.random beside scipy.stats, on both sides of each change of method.

Several sets of parameters are rows of one draw, so that a distribution costs one kernel."""

import os

import claret
import numpy as np
import pytest
from checks import kernels_launched, run_python, same
from claret.random import default_rng
from scipy import special, stats

COUNT = 50_000
UNLIKELY = 1e-5  # there are some hundreds of tests, and all are seeded

CONTINUOUS = {
    "beta": (stats.beta, [(0.5, 0.5), (0.01, 3), (0.99, 1), (2, 7), (1e6, 3e6), (4, 0.6)]),
    "chisquare": (stats.chi2, [(0.1,), (1.99,), (2,), (30,)]),
    "exponential": (lambda scale: stats.expon(0, scale), [(1,), (1e-3,)]),
    "f": (stats.f, [(0.5, 1), (2, 2), (10, 300)]),
    "gamma": (
        lambda shape, scale: stats.gamma(shape, 0, scale),
        [(0.02, 1), (0.5, 3), (0.999, 1), (1, 1), (1.5, 2), (40, 0.1), (1e5, 1)],
    ),
    "gumbel": (stats.gumbel_r, [(0, 1), (-3, 2)]),
    "laplace": (stats.laplace, [(0, 1), (5, 0.1)]),
    "logistic": (stats.logistic, [(0, 1), (5, 3)]),
    "lognormal": (lambda mean, sigma: stats.lognorm(sigma, 0, np.exp(mean)), [(0, 1), (-9, 5)]),
    "noncentral_chisquare": (stats.ncx2, [(0.5, 3), (1, 19), (1, 400), (1.01, 2), (6, 50)]),
    "noncentral_f": (stats.ncf, [(0.8, 4, 3), (5, 20, 10)]),
    "normal": (stats.norm, [(0, 1), (7, 0.01)]),
    "pareto": (stats.lomax, [(0.3,), (5,), (1e12,)]),
    "power": (stats.powerlaw, [(0.2,), (5,)]),
    "rayleigh": (lambda scale: stats.rayleigh(0, scale), [(1,), (9,)]),
    "standard_cauchy": (stats.cauchy, [()]),
    "standard_t": (stats.t, [(0.5,), (2,), (100,)]),
    "triangular": (
        lambda a, b, c: stats.triang((b - a) / (c - a), a, c - a),
        [(0, 0, 1), (-2, 1, 5), (1, 3, 3)],
    ),
    "uniform": (lambda low, high: stats.uniform(low, high - low), [(0, 1), (-7, 2)]),
    "vonmises": (
        lambda mu, kappa: stats.vonmises(kappa),
        [(0, 1e-9), (0, 0.39), (0, 0.4), (0, 4), (0, 1e7)],
    ),
    "wald": (
        lambda mean, scale: stats.invgauss(mean / scale, 0, scale),
        [(1, 1), (3, 0.01), (0.5, 40)],
    ),
    "weibull": (stats.weibull_min, [(0.2,), (1,), (7,)]),
}
DISCRETE = {
    "binomial": (
        stats.binom,
        [
            *[(1, 0.5), (19, 0.5), (20, 0.5), (21, 0.51), (99, 0.1), (101, 0.1), (50, 0.97)],
            *[(1000, 0.7), (10**12, 3e-12), (10**12, 2e-11), (10**12, 0.3)],
        ],
    ),
    "geometric": (stats.geom, [(0.9,), (0.3,), (1e-5,)]),
    "hypergeometric": (
        lambda good, bad, sample: stats.hypergeom(good + bad, good, sample),
        [
            *[(1, 1, 1), (5, 9, 4), (9, 5, 11), (19, 21, 20), (20, 20, 20), (300, 100, 350)],
            *[(99, 901, 100), (101, 899, 100), (4000, 3000, 2000), (900_000, 7, 400_000)],
        ],
    ),
    "integers": (stats.randint, [(0, 2), (-5, 12), (0, 129), (-(2**40), 2**41 + 5)]),
    "logseries": (stats.logser, [(0.1,), (0.7,), (0.99,)]),
    "negative_binomial": (stats.nbinom, [(0.3, 0.2), (1, 0.5), (8, 0.4), (500, 0.01)]),
    "poisson": (stats.poisson, [(0.01,), (1,), (9.99,), (10,), (10.7,), (33.3,), (1e4,), (1e9,)]),
    "zipf": (stats.zipf, [(2,), (2.7,), (6,)]),
}


def draw_rows(name, cases, count=COUNT, **options):
    columns = [np.array(column)[:, None] for column in zip(*cases, strict=True)]
    return getattr(default_rng(len(name)), name)(*columns, size=(len(cases), count), **options)


def chi_square(sample, law):
    """The chance of so poor a fit, over up to 60 bins that each expect many."""
    edges = np.unique(np.quantile(sample[:2000], np.linspace(0.01, 0.99, 60), method="lower"))
    edges = edges[law.cdf(edges) < 1 - 1e-3]
    edges = edges if edges.size else np.array([sample.min()])
    expected = np.diff(law.cdf(edges), prepend=0, append=1) * sample.size
    found = np.bincount(np.searchsorted(edges, sample), minlength=expected.size)
    return stats.chisquare(found, expected).pvalue


@pytest.mark.shapes
@pytest.mark.full(but="gamma")
@pytest.mark.parametrize("name", CONTINUOUS)
def test_a_continuous_distribution(name):
    law, cases = CONTINUOUS[name]
    for case, sample in zip(cases, draw_rows(name, cases).get(), strict=True):
        assert stats.kstest(sample, law(*case).cdf).pvalue > UNLIKELY, case


@pytest.mark.shapes
@pytest.mark.full(but="poisson")
@pytest.mark.parametrize("name", DISCRETE)
def test_a_discrete_distribution(name):
    law, cases = DISCRETE[name]
    for case, sample in zip(cases, draw_rows(name, cases, 4 * COUNT).get(), strict=True):
        low, high = law(*case).support()
        assert low <= sample.min() <= sample.max() <= high, case
        assert chi_square(sample, law(*case)) > UNLIKELY, case


@pytest.mark.full
@pytest.mark.parametrize("name", ["beta", "gamma", "vonmises", "logistic"])
def test_float32_is_computed_in_float32(name):
    law, cases = CONTINUOUS[name]
    cases = [case for case in cases if all(value == 0 or 0.3 < abs(value) < 1e6 for value in case)]
    drawn = draw_rows(name, cases, dtype="f4").get()
    assert drawn.dtype == np.float32
    for case, sample in zip(cases, drawn, strict=True):
        assert stats.kstest(sample.astype(float), law(*case).cdf).pvalue > UNLIKELY, case


def test_poisson_counts_of_huge_rates_have_every_digit():
    rates = [(0.0,), (1e12,), (1e15,), (9e18,)]
    none, *rows = draw_rows("poisson", rates).get()
    assert not none.any()
    for (rate,), sample in zip(rates[1:], rows, strict=True):
        assert stats.kstest((sample - int(rate)) / rate**0.5, "norm").pvalue > UNLIKELY
        assert stats.chisquare(np.bincount(sample % 16)).pvalue > UNLIKELY


def test_gamma_of_extreme_shapes():
    cases = [(0.0, 1.0), (1e-300, 1.0), (1e-3, 1.0), (1e18, 1.0), (np.nan, 1.0), (np.inf, 1.0)]
    none, tiny, small, huge, undefined, endless = draw_rows("gamma", cases).get()
    assert not none.any()
    assert not tiny.any()
    edges = [0, 1e-300, 1e-200, 1e-100, 1e-10, np.inf]
    expected = np.diff(stats.gamma(1e-3).cdf(edges)) * COUNT
    assert stats.chisquare(np.histogram(small, edges)[0], expected).pvalue > UNLIKELY
    assert stats.kstest((huge - 1e18) / 1e9, "norm").pvalue > UNLIKELY
    assert np.isnan(undefined).all()
    assert np.isposinf(endless).all()


@pytest.mark.full
def test_beta_of_tiny_shapes_is_at_the_ends():
    for sample in draw_rows("beta", [(1e-9, 3e-9), (1e-320, 3e-320)]).get():
        assert set(sample.round(6).tolist()) == {0, 1}
        assert stats.binomtest(int(sample.round().sum()), COUNT, 0.25).pvalue > UNLIKELY


@pytest.mark.full
def test_the_ends_of_the_parameters():
    for name, cases, expected in [
        ("binomial", [(0, 0.3), (7, 0.0), (2**63 - 1, 1.0)], [0, 0, 2**63 - 1]),
        ("hypergeometric", [(0, 0, 0), (5, 0, 3), (0, 5, 3), (40, 50, 90)], [0, 3, 0, 40]),
        ("geometric", [(1.0,), (1e-300,)], [1, 2**63 - 1]),
        ("logseries", [(0.0,), (1e-300,)], [1, 1]),
        ("negative_binomial", [(3.0, 1.0), (1e-300, 0.5)], [0, 0]),
        ("zipf", [(2000.0,), (np.inf,)], [1, 1]),
        ("weibull", [(0.0,), (np.inf,)], [0, 1]),
        ("vonmises", [(1.0, np.inf), (1 - 8 * np.pi, np.inf)], [1, 1]),
    ]:
        drawn = draw_rows(name, cases, 100).get()
        np.testing.assert_allclose(drawn, np.array(expected)[:, None] + 0 * drawn, err_msg=name)


@pytest.mark.full
def test_large_urns_and_heavy_tails():
    law = stats.hypergeom(19 * 10**8, 9 * 10**8, 12 * 10**8)
    urn = draw_rows("hypergeometric", [(9 * 10**8, 10**9 - 1, 12 * 10**8)] * 2).get().ravel()
    deviation = np.sqrt(12e8 * 9 / 19 * 10 / 19 * 7 / 19)
    assert stats.kstest((urn - law.mean()) / deviation, "norm").pvalue > UNLIKELY
    edges = np.array([1, 2, 3, 10, 1e3, 1e6, 1e12, 2.0**63])
    chances = -np.diff(special.zeta(1.02, edges))
    found = np.histogram(draw_rows("zipf", [(1.02,)] * 2).get(), edges)[0]
    assert stats.chisquare(found, chances / chances.sum() * 2 * COUNT).pvalue > UNLIKELY


@pytest.mark.full
@pytest.mark.parametrize("name", ["beta", "noncentral_chisquare", "vonmises", "wald"])
def test_nan_parameters_give_nan(name):
    cases = [(np.nan, 2.0), (2.0, np.nan), (0.5, np.nan)]
    assert np.isnan(draw_rows(name, cases, 100).get()).all()


INVALID = [
    *[("beta", 0, 1), ("binomial", -1, 0.5), ("binomial", 3, 1.5), ("binomial", 3, np.nan)],
    *[("chisquare", 0), ("exponential", -1), ("f", 1, 0), ("gamma", -1), ("geometric", 0)],
    *[("hypergeometric", 3, 4, 8), ("hypergeometric", 10**9, 4, 8), ("integers", 4, 4)],
    *[("logseries", 1), ("negative_binomial", 1e18, 1e-3), ("noncentral_f", 1, 1, -1)],
    *[("normal", 0, -1), ("poisson", -1), ("poisson", np.nan), ("poisson", 1e19), ("zipf", 1)],
    *[("triangular", 2, 1, 3), ("triangular", 1, 1, 1), ("uniform", 2, 1), ("wald", 1, 0)],
]


@pytest.mark.parametrize("wrap", [np.float64, pytest.param(list, marks=pytest.mark.full)])
def test_what_numpy_refuses_is_a_value_error_and_uses_no_numbers(wrap):
    for name, *parameters in INVALID[:: 3 if wrap is list else 1]:
        given = [[value] * 3 if wrap is list else value for value in parameters]
        for rng in (np.random.default_rng(0), default_rng(0)):
            with pytest.raises(ValueError, match=name if hasattr(rng, "_device") else None):
                getattr(rng, name)(*given)
        assert rng.bit_generator.state[2] == 0


def test_shapes_and_types_of_parameters():
    rng = default_rng(0)
    assert rng.poisson(np.ones((3, 1)), (2, 3, 4)).shape == (2, 3, 4)
    assert rng.gamma(np.ones((3, 1)), np.ones(0)).shape == (3, 0)
    assert type(rng.poisson()) is claret.Scalar
    assert type(rng.poisson(size=())) is claret.Array
    for call, error in [
        (lambda: rng.poisson(np.ones(3), 4), ValueError),
        (lambda: rng.poisson(np.ones((1, 3)), 3), ValueError),
        (lambda: rng.poisson(np.ones(3), ()), ValueError),
        (lambda: rng.poisson(1j), TypeError),
        (lambda: rng.binomial(np.ones(3), 0.5), TypeError),
        (lambda: rng.gamma(1, dtype="i4"), TypeError),
        (lambda: rng.uniform(0, np.inf), OverflowError),
    ]:
        with pytest.raises(error):
            call()


@pytest.mark.full
def test_integers_between_arrays_of_bounds():
    rng = default_rng(2)
    wide = rng.integers(np.full(1000, -(2**63)), 2**63 - 1, endpoint=True).get()
    assert wide.min() < -(2**62) < 2**62 < wide.max()
    assert rng.integers(np.full(9, 2**64 - 1, "u8"), 2**64, dtype="u8").tolist() == [2**64 - 1] * 9
    small = rng.integers([-128, 126], [-126, 128], (200, 2), "i1").get()
    assert (small.dtype, set(small.ravel().tolist())) == (np.int8, {-128, -127, 126, 127})
    assert rng.integers([3.5, 7.0], [4.0, 8.9]).tolist() == [3, 7]
    for low, high in [([-129, 0], [0, 5]), ([0, 0], [5, 129])]:
        with pytest.raises(ValueError, match="out of bounds"):
            rng.integers(low, high, dtype="i1")


def test_an_element_depends_on_no_other_and_draws_fuse():
    rates = np.linspace(0, 40, 1000)
    others = np.where(np.arange(1000) % 7 == 0, rates, 1e6)
    first, second = (default_rng(5).poisson(each) for each in (rates, others))
    same(first[::7], second.get()[::7])
    del first, second
    for _ in range(5):  # new work may be fused only once it recurs
        before = kernels_launched()
        shifted = (default_rng(5).exponential(2.0, 10**6) + 1).get()
    assert kernels_launched() == before + 1
    assert shifted.mean() == pytest.approx(3, rel=0.01)


@pytest.mark.full
def test_the_bits_are_the_same_in_each_kernel_shape_and_at_each_cut():
    program = """
        import hashlib, claret, numpy as np
        for defers in (True, False):
            claret.get_queue().defers = defers
            rng = claret.random.default_rng(9)
            means = np.geomspace(0.01, 1e4, 1001)
            drawn = rng.poisson(means), rng.beta(means, 0.7), rng.binomial(50, 0.3, 1001)
            print(hashlib.sha1(b"".join(each.get().tobytes() for each in drawn)).hexdigest())
    """
    settings = [os.environ | {"CLARET_KERNEL_SHAPE": shape} for shape in ("cpu", "gpu")]
    lines = [run_python(program, env=setting).split() for setting in settings]
    assert len({*lines[0], *lines[1]}) == 1


@pytest.mark.full
def test_multinomial_and_multivariate_hypergeometric_counts():
    rng, chances, colors = default_rng(4), np.array([0.1, 0, 0.45, 0.05, 0.4]), [10, 0, 45, 5, 40]
    for drawn, laws in [
        (rng.multinomial(60, chances, COUNT), [stats.binom(60, p) for p in chances]),
        (
            rng.multivariate_hypergeometric(colors, 60, COUNT),
            [stats.hypergeom(100, good, 60) for good in colors],
        ),
    ]:
        assert drawn.flags.c_contiguous
        counts = drawn.get()
        assert (counts.sum(1) == 60).all()
        assert not counts[:, 1].any()
        for k in (0, 2, 3, 4):
            assert chi_square(counts[:, k], laws[k]) > UNLIKELY
    assert chi_square(counts[:, 0] + counts[:, 4], stats.hypergeom(100, 50, 60)) > UNLIKELY


@pytest.mark.full
def test_multinomial_broadcasts_and_takes_many_categories():
    rng = default_rng(4)
    counts = rng.multinomial([[5], [900]], [[1.0, 0], [0, 0.2], [0.5, 0.5]]).get()
    assert counts.shape == (2, 3, 2)
    assert counts[:, :2].tolist() == [[[5, 0], [0, 5]], [[900, 0], [0, 900]]]
    chances = np.arange(1, 38) / 703
    assert stats.chisquare(rng.multinomial(10**9, chances).get(), 1e9 * chances).pvalue > UNLIKELY
    for pvals in [[0.7, 0.7, 0], [0.5, -0.1, 0.6], [], 0.5]:
        with pytest.raises(ValueError, match="pvals"):
            rng.multinomial(3, pvals)


@pytest.mark.full
def test_dirichlet():
    rng = default_rng(6)
    shares = rng.dirichlet([0.3, 0, 2, 5], COUNT).get()
    np.testing.assert_allclose(shares.sum(1), 1)
    assert not shares[:, 1].any()
    for k, alpha in [(0, 0.3), (2, 2), (3, 5)]:
        assert stats.kstest(shares[:, k], stats.beta(alpha, 7.3 - alpha).cdf).pvalue > UNLIKELY
    corners = rng.dirichlet([1e-9, 0, 2e-9, 1e-9], COUNT).get()
    np.testing.assert_allclose(corners.mean(0), [0.25, 0, 0.5, 0.25], atol=0.01)


@pytest.mark.full
@pytest.mark.parametrize("method", ["svd", "cholesky"])
def test_multivariate_normal(method):
    rng, mean = default_rng(7), np.array([1.0, -2, 30])
    cov = np.array([[2, 0.9, -0.3], [0.9, 1, 0], [-0.3, 0, 0.5]])
    points = rng.multivariate_normal(mean, cov, (5, COUNT // 5), method=method).get()
    assert points.shape == (5, COUNT // 5, 3)
    white = np.linalg.solve(np.linalg.cholesky(cov), (points.reshape(-1, 3) - mean).T)
    assert stats.kstest((white**2).sum(0), stats.chi2(3).cdf).pvalue > UNLIKELY
    np.testing.assert_allclose(np.cov(white), np.eye(3), atol=0.03)


@pytest.mark.full
def test_covariances_that_are_singular_or_invalid():
    rng = default_rng(7)
    x, y = rng.multivariate_normal([0, 0], [[1, 1], [1, 1]], 10, check_valid="raise").get().T
    np.testing.assert_allclose(x, y, atol=1e-7)
    with pytest.warns(RuntimeWarning, match="positive-semidefinite"):
        rng.multivariate_normal([0, 0], [[1, 2], [2, 1]], 10)
    with pytest.raises(ValueError, match="symmetric"):
        rng.multivariate_normal([0, 0], [[1, 0.5], [0, 1]], 10, check_valid="raise")
    with pytest.raises(ValueError, match="square matrix"):
        rng.multivariate_normal([0, 0, 0], np.eye(2))


@pytest.mark.full
def test_weighted_choices():
    rng, p = default_rng(8), np.array([0, 0.1, 0.6, 0, 0.3, 0])
    counts = np.bincount(rng.choice(6, COUNT, p=p).get(), minlength=6)
    assert not counts[p == 0].any()
    assert stats.chisquare(counts[p > 0], p[p > 0] * COUNT).pvalue > UNLIKELY
    pairs = [tuple(rng.choice(6, 2, False, p).tolist()) for _ in range(600)]
    chances = {(a, b): p[a] * p[b] / (1 - p[a]) for a in (1, 2, 4) for b in (1, 2, 4) if a != b}
    found = [pairs.count(pair) for pair in chances]
    assert stats.chisquare(found, 600 * np.array([*chances.values()])).pvalue > UNLIKELY
    for wrong in [p * 2, p - [0.1, 0, 0, -0.1, 0, 0], p * np.nan, p[:5]]:
        with pytest.raises(ValueError, match="choice: p"):
            rng.choice(6, 2, p=wrong)
    with pytest.raises(ValueError, match="too few"):
        rng.choice(6, 4, False, p)


@pytest.mark.full
@pytest.mark.parametrize("heaviest", [0, 0.999])
def test_a_sparse_weighted_sample_is_the_start_of_a_dense_one(heaviest):
    p = np.arange(20_000.0)
    p *= (1 - heaviest) / p.sum()
    p[1] += heaviest
    few, many = (default_rng(1).choice(p.size, count, False, p) for count in (2499, 2500))
    same(few, many.get()[:-1])
    assert len(set(many.tolist()) - {0}) == many.size


@pytest.mark.full
@pytest.mark.shapes
@pytest.mark.parametrize("shape", [(16, 4095), (16, 4096), (4, 2**17)])
def test_permuted_rows_do_not_depend_on_their_axis(shape):
    """Only rows along the last axis are sorted by halves of their keys. The longest have ties."""
    x = claret.arange(shape[0] * shape[1]).reshape(shape)
    want = default_rng(3).permuted(x[..., None], axis=1).get()[..., 0]
    same(default_rng(3).permuted(x, axis=1), want)


@pytest.mark.full
def test_permuted():
    rng, x = default_rng(3), claret.arange(4 * 6000).reshape(6000, 4)
    rows = rng.permuted(x, axis=1).get()
    same(x, np.sort(rows))
    assert stats.chisquare(np.unique(rows % 4, axis=0, return_counts=True)[1]).pvalue > UNLIKELY
    assert rng.permuted(x, out=x) is x
    assert sorted(x.ravel().tolist()) == list(range(x.size)) != np.sort(x.get()).ravel().tolist()
