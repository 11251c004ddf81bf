"""The random generators of the C API, through ctypes."""

import ctypes as c

from binding import Counted, as_value, call, lib, struct

ALGORITHMS = ["philox", "threefry"]
State = struct("State", seed=c.c_uint64, stream=c.c_uint64, counter=c.c_uint64)
lib.claret_generator_state.restype = State


class Generator(Counted):
    """Each method fills its target and returns it."""

    noun = "generator"

    @classmethod
    def start(cls, seed, stream=0, counter=0, algorithm="philox"):
        generator = cls.made_by("generator_create", ALGORITHMS.index(algorithm), c.c_uint64(seed))
        if stream or counter:
            lib.claret_generator_set_state(generator, State(seed, stream, counter))
        return generator

    @property
    def counter(self):
        return lib.claret_generator_state(self).counter

    def bits(self, target):
        call("random_bits", target, self)
        return target

    def uniform(self, target, low=0, high=1):
        call("random_uniform", target, self, c.c_double(low), c.c_double(high))
        return target

    def normal(self, target, mean=0, deviation=1):
        call("random_normal", target, self, c.c_double(mean), c.c_double(deviation))
        return target

    def integers(self, target, low, high, endpoint=False):
        call("random_integers", target, self, as_value(low), as_value(high), c.c_bool(endpoint))
        return target
