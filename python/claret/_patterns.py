"""The classes Map, Reduce, Scan, Sort and Histogram. Calling one goes straight to the extension."""

from typing import Any, Self

from numpy.typing import DTypeLike

from claret._core import Pattern


class Map(Pattern):
    """Runs the statements of `operation` for each index i."""

    def __new__(cls, parameters: str, operation: str, **options: Any) -> Self:
        return super().__new__(cls, "map", parameters, operation=operation, **options)


class Reduce(Pattern):
    """Joins `input` at every index with `combine`, of a and b. A call gives the total.

    `neutral` is the value that `combine` ignores. Only a + b and its like have a default, 0.
    """

    def __new__(
        cls,
        parameters: str,
        dtype: DTypeLike,
        input: str,
        combine: str = "a + b",
        neutral: str | None = None,
        **options: Any,
    ) -> Self:
        options.update(input=input, combine=combine, neutral=neutral)
        return super().__new__(cls, "reduce", parameters, dtype, **options)


class Scan(Pattern):
    """Runs `output` for each index, with the running totals item, prev_item and last_item."""

    def __new__(
        cls,
        parameters: str,
        dtype: DTypeLike,
        input: str,
        output: str,
        combine: str = "a + b",
        neutral: str | None = None,
        **options: Any,
    ) -> Self:
        options.update(input=input, output=output, combine=combine, neutral=neutral)
        return super().__new__(cls, "scan", parameters, dtype, **options)


class Sort(Pattern):
    """A stable sort by `key`. A call gives the sorted keys, and then each Array of carry=."""

    def __new__(cls, parameters: str, dtype: DTypeLike, key: str, **options: Any) -> Self:
        return super().__new__(cls, "sort", parameters, dtype, key=key, **options)


class Histogram(Pattern):
    """Adds one, or `weight`, to the element `bin` of a call's bins=, for each index."""

    def __new__(cls, parameters: str, bin: str, **options: Any) -> Self:
        return super().__new__(cls, "histogram", parameters, bin=bin, **options)
