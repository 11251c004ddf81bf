"""Users' snippets in the five patterns."""

import claret
import numpy as np
import pytest
from checks import same


@pytest.fixture
def host(rng):
    return rng.integers(-50, 50, 1000, "i4")


def test_map(host):
    scale = claret.Map(
        "int a, const int *x, int *out", "out[i] = F(a) * x[i]", defines={"F(v)": "-v"}
    )
    assert (scale.kind, scale.dtype, scale.parameters[2].writes) == ("map", None, True)
    x = claret.asarray(host)
    for where, options in [
        (slice(None), {}),
        (slice(10), {"length": 10}),
        (slice(3, 90, 7), {"range": range(3, 90, 7)}),
        (slice(-5, None), {"slice": slice(-5, None)}),
    ]:
        expected = np.zeros_like(host)
        out = claret.asarray(expected)
        assert scale(3, x, out=out, **options) is None
        expected[where] = -3 * host[where]
        same(out, expected)
    with pytest.raises(TypeError, match=r"int \*out"):
        scale(3, x)
    with pytest.raises(TypeError, match="range must be a range"):
        scale(3, x, x, range=3)


def test_reduce(host):
    dot = claret.Reduce("const int *x, const int *y", "i8", "x[i] * y[i]")
    x, out, gate = claret.asarray(host), claret.asarray(0), claret.Event()
    same(dot(x, x), host.astype("i8") @ host)
    total, event = dot(x, y=x, out=out, length=2, after=gate, event=True)
    assert total is out
    assert not event.done
    gate.complete()
    same(out, host[:2].astype("i8") @ host[:2])


def test_scan(host):
    highest = claret.Scan("int *x", "i4", "x[i]", "x[i] = item", "max(a, b)", "INT_MIN")
    x = claret.asarray(host)
    highest(x, event=True).wait()
    same(x, np.maximum.accumulate(host))


def test_sort(host):
    by_size = claret.Sort("const int *x", "u4", "abs(x[i])")
    x = claret.asarray(host)
    keys, values = by_size(x, carry=x, key_bits=6)
    same(keys, np.sort(abs(host)).astype("u4"))
    same(values, host[np.argsort(abs(host), kind="stable")])
    same(by_size(x, carry=[x], descending=True)[1], host[np.argsort(-abs(host), kind="stable")])


def test_histogram(host):
    count = claret.Histogram("const int *x", "x[i]")
    x, bins = claret.asarray(host), claret.asarray(np.ones(50, "i4"))
    assert count(x, bins=bins) is bins
    same(bins, 1 + np.bincount(host[host >= 0], minlength=50).astype("i4"))
    with pytest.raises(TypeError, match="bins="):
        count(x)


def test_faults_in_a_definition(host):
    with pytest.raises(TypeError, match="prelude"):
        claret.Map("int *x", "x[i] = 0", prelude="")
    with pytest.raises(claret.BuildError, match="no_such_name"):
        claret.Map("int *x", "x[i] = no_such_name")(claret.asarray(host))
