"""Other libraries take Claret's arrays, scalars and tables as they take NumPy's."""

import numbers
import os

import claret
import numpy as np
import pandas as pd
import pytest
from checks import run_python, same
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure

HOST = np.random.default_rng(0).normal(size=(50, 2))


def test_a_scalar_passes_for_numpys():
    x = claret.arange(4)
    count, mean, truth = x.sum(), x.mean(), x.any()
    assert all(isinstance(count, kind) for kind in (np.int64, np.integer, numbers.Integral))
    assert all(isinstance(mean, kind) for kind in (float, np.floating, numbers.Real, claret.Scalar))
    assert isinstance(truth, np.bool)
    assert not isinstance(count, float | np.floating)
    assert not isinstance(x, np.ndarray | np.generic)


def test_the_class_of_an_array_can_be_assigned():
    class One(claret.Array):
        pass

    class Other(claret.Array):
        pass

    x = One(claret.zeros(2))
    x.__class__ = Other
    assert type(x) is x.__class__ is Other
    with pytest.raises(TypeError):
        x.__class__ = dict


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("check", ["assert_equal", "assert_almost_equal", "assert_allclose"])
def test_numpys_assertions(check):
    check, x = getattr(np.testing, check), claret.asarray(HOST)
    for right, wrong in [(x.copy(), x + 1), (HOST, HOST + 1)]:
        check(x, right)
        with pytest.raises(AssertionError):
            check(x, wrong)
    check(x * 0, 0)
    check(x[0, 0], HOST[0, 0])
    with pytest.raises(AssertionError):
        check(x[0, 0], x[0, 1])


def draw(m):
    figure = Figure((4, 3), 50)
    a, b, c, d = figure.subplots(2, 2).flat
    x, y = m.T
    a.hist(m)
    a.axvline(x.mean())
    b.bar(x, y, width=abs(x).min(), yerr=abs(y))
    b.boxplot(m)
    c.imshow(m.T, vmin=m.min(), extent=(x[0], x[1], y[0], y[1]))
    d.scatter(x, y, c=y)
    d.fill_between(x, y, where=y > 0)
    return FigureCanvasAgg(figure).print_to_buffer()[0]


def test_matplotlib_draws_the_same_picture():
    assert draw(claret.asarray(HOST)) == draw(HOST)


def test_pandas():
    m = claret.asarray(HOST)
    columns = {"x": HOST[:, 0], "id": np.arange(50)}
    pd.testing.assert_frame_equal(pd.DataFrame(m), pd.DataFrame(HOST))
    pd.testing.assert_frame_equal(
        pd.DataFrame(claret.ParticleTable(columns)), pd.DataFrame(columns)
    )
    series = pd.Series(m[:, 0])
    pd.testing.assert_series_equal(series[m[:, 1] > 0], series[HOST[:, 1] > 0])
    series.iloc[0] = 7
    assert series.iloc[0] == 7
    same(m, HOST)
    same(claret.asarray(series), series.to_numpy())


def on_the_device(source):
    """Runs the source's `work` on both kinds of array. It may not copy more than single numbers."""
    harness = """
        import claret, numpy as np
        host = np.random.default_rng(0).normal(size=(60, 4))
        expected = work(host)
        def forbid(name, method):
            def checked(self, *args, **kwargs):
                assert self.size <= 1, f"{name} copied an array of shape {self.shape}"
                return method(self, *args, **kwargs)
            return checked
        names = "get", "__array__", "tolist", "tobytes"
        methods = {name: getattr(claret.Array, name) for name in names}
        for name in names:
            setattr(claret.Array, name, forbid(name, methods[name]))
        actual = work(claret.asarray(host))
        for number, (ours, theirs) in enumerate(zip(actual, expected, strict=True)):
            assert isinstance(ours, claret.Array), (number, type(ours))
            np.testing.assert_allclose(methods["get"](ours), theirs, 1e-9, 1e-12, err_msg=number)
        """
    run_python(
        source + harness, env={**os.environ, "SCIPY_ARRAY_API": "1", "CLARET_FALLBACK": "error"}
    )


@pytest.mark.full
def test_xarray():
    on_the_device("""
        import xarray as xr
        def work(m):
            a = xr.DataArray(m, dims=("t", "x"), coords={"t": range(60), "x": list("abcd")})
            holes = a.where(a > -1)
            results = [
                (a - a.mean("t")) / a.std("t"),
                holes.mean("t"),
                holes.median("x"),
                holes.fillna(0).cumsum("t"),
                a.sel(t=slice(3, 9), x="b"),
                a.isel(t=[4, 1]),
                a.T.diff("t"),
                np.exp(a).dot(a, dim="t"),
                xr.concat([a, a], "t").max("x"),
                a.rolling(t=3).mean(),
                a.coarsen(t=5).sum(),
                a.shift(t=2),
                a.groupby(a.t % 3).mean(),
                a.quantile(0.3, "t"),
                a.integrate("t"),
            ]
            return [result.data for result in results]
        """)


@pytest.mark.full
def test_dask():
    on_the_device("""
        import dask, dask.array as da
        def work(m):
            a = da.from_array(m, chunks=(20, 2))
            return dask.compute(
                (a - a.mean(0)) / a.std(0),
                a.T @ a,
                da.sin(a).sum(1),
                a[::2].max(0),
                a.cumsum(0),
                da.concatenate([a, a]).rechunk(-1),
                da.where(a > 0, a, 0),
                a.argmax(0),
                a.map_overlap(lambda block: block * 2, depth=1, boundary="reflect"),
            )
        """)


@pytest.mark.full
def test_scipy():
    on_the_device("""
        from scipy import cluster, fft, integrate, special, stats
        from scipy.spatial.transform import Rotation
        def work(m):
            return [
                fft.rfft(m, axis=0),
                fft.fftshift(m),
                special.logsumexp(m, axis=0),
                special.softmax(m, axis=1),
                special.erf(m),
                special.j1(m),
                stats.zscore(m),
                stats.skew(m),
                stats.sem(m),
                stats.pearsonr(m[:, 0], m[:, 1]).statistic,
                cluster.vq.whiten(m),
                integrate.trapezoid(m, axis=0),
                integrate.cumulative_trapezoid(m, axis=0),
                Rotation.from_quat(m).apply(m[:, :3]),
            ]
        """)


@pytest.mark.full
def test_scikit_learn():
    on_the_device("""
        import sklearn
        from sklearn import decomposition, discriminant_analysis, linear_model
        from sklearn import metrics, preprocessing
        sklearn.set_config(array_api_dispatch=True)
        def work(m):
            x, y = m[:, :3], m[:, 3]
            labels = (y > 0) * 1
            return [
                preprocessing.StandardScaler().fit_transform(x),
                preprocessing.MinMaxScaler().fit_transform(x),
                decomposition.PCA(2, svd_solver="covariance_eigh").fit_transform(x),
                linear_model.Ridge(solver="svd").fit(x, y).predict(x),
                discriminant_analysis.LinearDiscriminantAnalysis().fit(x, labels).predict(x),
                metrics.pairwise.rbf_kernel(x),
            ]
        """)
