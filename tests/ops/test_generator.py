"""claret.random. The C library's tests check the generators and their distributions."""

import pickle

import claret
import numpy as np
import pytest
from checks import same
from claret.random import BitGenerator, default_rng


def test_the_published_first_block():
    """Random123's known answer for Philox4x32-10, with a key and a counter of zero."""
    bits = BitGenerator(0).fill_bits(claret.empty(4, "u4"))
    same(bits, np.uint32([0x6627E8D5, 0xE169C58D, 0xBC57AC4C, 0x9B00DBD8]))


def test_distributions():
    rng, n = default_rng(1), 20000
    uniform, normal = rng.uniform(2, 4, n, "f4").get(), rng.normal(5, 3, n, "f4").get()
    assert 2 <= uniform.min() < 2.01
    assert 3.99 < uniform.max() < 4
    assert (normal.mean(), normal.std()) == pytest.approx((5, 3), abs=0.1)
    assert set(rng.integers(3, size=100).tolist()) == {0, 1, 2}
    assert set(rng.integers(-1, 1, 100, endpoint=True).tolist()) == {-1, 0, 1}
    assert rng.random(dtype="f4").shape == ()
    assert rng.integers(2**64, size=0, dtype="u8").dtype == np.uint64


def test_a_seed_or_a_pickle_repeats_the_numbers():
    first = default_rng(7).random(5, "f4").get()
    claret.random.seed(7)
    same(claret.random.rand(5, dtype="f4"), first)
    rng, out = default_rng(7), claret.empty(5, "f4")
    assert rng.random(out=out) is out
    same(out, first)
    twin = pickle.loads(pickle.dumps(rng))
    assert twin.bit_generator.state == (7, 0, 2, "philox")
    same(twin.random(5, "f4"), rng.random(5, "f4").get())
    assert default_rng().bit_generator.state != default_rng().bit_generator.state


def test_permutations():
    rng, x = default_rng(3), claret.arange(100)
    rng.shuffle(x)
    for order in x.tolist(), rng.permutation(100).tolist(), rng.choice(x, 100, False).tolist():
        assert order != sorted(order) == list(range(100))
    assert set(rng.choice([5, 9], 50).tolist()) == {5, 9}


def test_mistakes():
    rng = default_rng(0)
    for call, error in [
        (lambda: default_rng(-1), ValueError),
        (lambda: default_rng(1.5), TypeError),
        (lambda: rng.integers(3, 3), ValueError),
        (lambda: rng.normal(0, -1), ValueError),
        (lambda: rng.random(2, "i4"), TypeError),
        (lambda: rng.random(2, out=claret.empty(3)), ValueError),
        (lambda: rng.choice(3, 4, False), ValueError),
        (lambda: rng.shuffle((1, 2)), TypeError),
    ]:
        with pytest.raises(error):
            call()
