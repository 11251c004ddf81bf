"""Samples without replacement, and generators in forked workers."""

import pickle

import claret
import numpy as np
import pytest
from checks import run_python, same
from claret.random import default_rng

SMALL = 1 << 14  # up to here, a population is shuffled whole


def is_uniform(counts):
    """Pearson's statistic is within five deviations of its mean."""
    freedom, mean = counts.size - 1, counts.mean()
    return abs(((counts - mean) ** 2 / mean).sum() - freedom) < 5 * np.sqrt(2 * freedom)


@pytest.mark.parametrize(
    ("population", "count"),
    [
        *[(1, 1), (SMALL, 3), (SMALL + 1, 3), (SMALL + 1, SMALL + 1), (10**10, 3), (2**63 - 1, 9)],
        *[(40_000, 10_000), (40_004, 10_000), (10**10, 200_000)],
    ],
)
def test_a_sample_is_of_different_numbers_and_repeats_with_its_seed(population, count):
    queue = claret.Queue(pool=claret.Pool(limit=(1 << 22) + 200 * count))
    sample = default_rng(1, device=queue).choice(population, count, replace=False).get()
    assert (sample.dtype, len(set(sample.tolist()))) == (np.int64, count)
    assert 0 <= sample.min() <= sample.max() < population
    same(default_rng(1).choice(population, count, replace=False), sample)


def test_a_sparse_sample_is_the_first_draws_that_are_new():
    population, count, lengths_used = SMALL + 1, 150, set()
    for seed in range(60):
        rng = default_rng(seed)
        sample = rng.choice(population, count, replace=False)
        twin, length = default_rng(seed), count + 1
        while (
            len(new := list(dict.fromkeys(twin.integers(population, size=length).tolist()))) < count
        ):
            length = count + 2 * (length - count) + 8
        same(sample, np.array(new[:count]))
        lengths_used.add(length)
    assert len(lengths_used) > 1  # some had too many repeats, and drew again


@pytest.mark.parametrize("population", [1 << 14, 20_480, 10 << 40])
def test_every_number_is_as_likely_in_every_place(population):
    rng, count, parts = default_rng(population), 4096, 16
    samples = np.array([rng.choice(population, count, replace=False).get() for _ in range(40)])
    values = samples // (population // parts)
    places = np.broadcast_to(np.arange(count) // (count // parts), values.shape)
    assert is_uniform(np.bincount((places * parts + values).ravel(), minlength=parts**2))
    assert is_uniform(np.bincount((values[:, ::2] * parts + values[:, 1::2]).ravel()))
    low_bits = samples % parts
    assert is_uniform(np.bincount((places * parts + low_bits).ravel()))


def test_sizes_and_populations_are_numpys():
    ours, theirs = default_rng(0), np.random.default_rng(0)
    for a, size in [(0, 0), ([], 0), (np.array(5), 2), (10**10, (2, 3)), (10**10, None)]:
        for replace in (True, False):
            assert ours.choice(a, size, replace).shape == np.shape(theirs.choice(a, size, replace))


@pytest.mark.parametrize(
    "call",
    [
        lambda rng: rng.choice(5, (2**32, 2**32), replace=False),
        lambda rng: rng.choice(2**64 + 5, 2, replace=False),
        lambda rng: rng.choice(5.0),
        lambda rng: rng.choice(0),
        lambda rng: rng.random(True),
        lambda rng: rng.uniform(0, None),
        lambda rng: rng.normal(None),
        lambda rng: rng.permutation(np.array(3)),
        lambda rng: rng.integers(2**63 + 1),
        lambda rng: type(rng)(5),
    ],
)
def test_what_numpy_refuses_is_refused(call):
    for rng in (np.random.default_rng(0), default_rng(0)):
        with pytest.raises((TypeError, ValueError, OverflowError, AttributeError)):
            call(rng)


def test_a_mean_that_the_dtype_cannot_hold_is_refused():
    with pytest.raises(OverflowError, match="float32"):
        default_rng(0).normal(1e39, dtype="f4")


def test_unseeded_generators_differ_between_forked_workers_and_seeded_ones_repeat():
    program = """
        import multiprocessing, claret
        unseeded, seeded = claret.random.default_rng(), claret.random.default_rng(5)
        restored = claret.random.default_rng(claret.BitGenerator(*unseeded.bit_generator.state))
        def draw(_):
            sources = claret.random, unseeded, seeded, restored
            return [tuple(source.random(4, "f4").tolist()) for source in sources]
        for seed in (None, 7):
            if seed:
                claret.random.seed(seed)
            with multiprocessing.get_context("fork").Pool(3, maxtasksperchild=1) as workers:
                print(*(len(set(draws)) for draws in zip(*workers.map(draw, range(3), 1))))
    """
    assert run_python(program).splitlines() == ["3 3 1 1", "1 3 1 1"]


def test_the_modules_functions_are_pickled_without_their_state():
    draw = pickle.dumps(claret.random.random)
    assert pickle.loads(draw)(4, "f4").tolist() != pickle.loads(draw)(4, "f4").tolist()


@pytest.mark.shapes
@pytest.mark.full
@pytest.mark.parametrize("count", [(1 << 16) - 1, 1 << 16, 1_000_003])
def test_a_permutation_is_the_order_of_its_words(count):
    words = claret.random.BitGenerator(2).random_raw(count).get()
    assert (
        count < 10**6 or np.unique(words >> 32).size < count - 50
    )  # some tie in their high halves
    same(default_rng(2).permutation(count), words.argsort(kind="stable"))
