"""A sort in place along an axis. It is Claret's sort, so it is stable and takes any length."""

import claret

from ._array.array import Array
from ._runtime.contexts import CommandQueue, Context
from ._runtime.events import Event, Stopwatch, WaitList


class BitonicSort:
    """Sorts an array in place along an axis when called, stably and at any length."""

    def __init__(self, context: Context) -> None:
        self.context = context

    def __call__(
        self,
        arr: Array,
        idx: Array | None = None,
        queue: CommandQueue | None = None,
        wait_for: WaitList = None,
        axis: int = 0,
    ) -> tuple[Array, Event]:
        """Moves the elements of idx along with those of arr."""
        keys = arr._on(queue, wait_for)
        watch = Stopwatch(keys._heritage.claret_queue)
        targets = [keys] if idx is None else [keys, idx._at(keys._heritage)]
        for target, result in zip(targets, claret.sort_by_key(*targets, axis=axis), strict=True):
            claret.Array.__setitem__(target, ..., result)
        return arr, watch.stop()
