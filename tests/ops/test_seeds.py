"""NumPy's kinds of seed, spawning, states, and the older interface of claret.random."""

import copy
import inspect
import pickle

import claret
import numpy as np
import pytest
from claret import random
from claret.random import PCG64, Generator, RandomState, SeedSequence, default_rng


def first(rng):
    return tuple(rng.random(4, "f4").tolist())


def test_every_name_and_parameter_of_numpys_is_there():
    assert set(np.random.__all__) <= set(dir(random))
    for name in ("Generator", "RandomState"):
        ours, theirs = getattr(random, name), getattr(np.random, name)
        assert {each for each in dir(theirs) if each[0] != "_"} <= set(dir(ours))
        for method in filter(callable, (getattr(theirs, n) for n in dir(theirs) if n[0] != "_")):
            try:
                wanted = list(inspect.signature(method).parameters)
            except ValueError:  # older NumPy gives no signatures
                continue
            given = list(inspect.signature(getattr(ours, method.__name__)).parameters)
            assert "args" in wanted or given[: len(wanted)] == wanted, method.__name__


def test_each_kind_of_seed_repeats_and_differs_from_the_others():
    makers = [
        *[lambda: 1, lambda: 2**64 + 1, lambda: [1, 2], lambda: np.arange(3)],
        *[lambda: SeedSequence(1, spawn_key=(0,)), lambda: PCG64(1), lambda: PCG64(1).jumped()],
        *[lambda: random.MT19937(1), lambda: random.Philox(key=1), lambda: random.SFC64(1)],
        *[lambda: np.random.default_rng(2), lambda: np.random.RandomState(1)],
    ]
    draws = [first(default_rng(make())) for make in makers]
    assert draws == [first(default_rng(make())) for make in makers]
    assert len(set(draws)) == len(makers)
    for seed in (np.int32(1), SeedSequence(1), RandomState(1), claret.asarray(1)):
        assert first(default_rng(seed)) == draws[0]
    shared = PCG64(1)
    assert draws[5] == first(Generator(shared)) != first(Generator(shared))


def test_spawned_generators_are_all_different_and_follow_the_seed():
    rng = default_rng(1)
    children = [*rng.spawn(2), *pickle.loads(pickle.dumps(rng)).spawn(1)]
    draws = [first(child) for child in children]
    assert draws == [first(default_rng(child)) for child in SeedSequence(1).spawn(3)]
    others = rng, *children[0].spawn(2), Generator(rng.bit_generator.jumped())
    assert len({*draws, *map(first, others)}) == 7


def test_states_are_saved_and_restored():
    rng = default_rng(1)
    state, twin = rng.bit_generator.state, copy.deepcopy(rng)
    drawn = first(rng)
    rng.bit_generator.state = state
    assert first(rng) == first(twin) == drawn
    with pytest.raises(ValueError, match="algorithm"):
        rng.bit_generator.state = (*state[:3], "threefry")
    for source in (random, RandomState(2**64 - 1)):
        for state in (source.get_state(), source.get_state(legacy=False), np.random.get_state()):
            source.set_state(state)
            drawn = first(source)
            source.set_state(state)
            assert drawn == first(source) != first(source)
    assert first(pickle.loads(pickle.dumps(source))) == first(source)


def test_lists_and_strings_stay_on_the_host():
    rng, letters = default_rng(0), list("abcdefghijkl")
    mixed, host = letters.copy(), np.arange(12)
    rng.shuffle(mixed)
    rng.shuffle(host)
    for order in (mixed, rng.permutation(letters).tolist(), [letters[i] for i in host]):
        assert order != sorted(order) == letters
    assert rng.choice(letters) in letters
    assert len(set(rng.bytes(33))) > 20


def test_the_older_functions():
    state = RandomState(0)
    random.set_bit_generator(random.BitGenerator(4))
    assert random.get_bit_generator().state == (4, 0, 0, "philox")
    assert first(random.mtrand._rand) == first(default_rng(4))
    assert 1 <= float(state.uniform(3, 1, dtype="f4")) <= 3
    with pytest.deprecated_call():
        assert set(state.random_integers(3, size=100).tolist()) == {1, 2, 3}
    assert int(state.tomaxint(100).max()) > 2**62
    assert random.choice(np.ones((2, 5)), 3, axis=1).shape == (2, 3)
    out = claret.zeros(50)
    assert random.standard_exponential(out=out) is out
    assert out.get().all()
