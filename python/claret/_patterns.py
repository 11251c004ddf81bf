"""The classes Map, Reduce, Scan, Sort and Histogram. Calling one goes straight to the extension."""

from __future__ import annotations

from typing import Any, Self

from numpy.typing import DTypeLike

from claret._core import Pattern


class Map(Pattern):
    """Runs statements of OpenCL C for each index `i`.

        saxpy = claret.Map("float a, const float *x, float *y", "y[i] += a * x[i]")
        saxpy(2, x, y)

    `parameters` declares the arguments of a call, and `operation` holds the statements. `options`
    are those of Pattern.
    """

    def __new__(cls, parameters: str, operation: str, **options: Any) -> Self:
        return super().__new__(cls, "map", parameters, operation=operation, **options)


class Reduce(Pattern):
    """Combines an expression of OpenCL C over every index `i`. A call gives the total.

        dot = claret.Reduce("const float *x, const float *y", "float32", "x[i] * y[i]")

    `parameters` declares the arguments of a call, `dtype` is that of the total, and `input` is the
    expression. `combine` joins two totals `a` and `b`, and `neutral` is the value that it ignores;
    only `a + b` and its like have a default, 0. `options` are those of Pattern.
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
    """Computes running totals of an expression of OpenCL C, and runs statements with each.

        cumsum = claret.Scan("const int *x, int *y", "int32", "x[i]", "y[i] = item")

    `parameters`, `dtype`, `input`, `combine` and `neutral` are as for Reduce. The statements of
    `output` see the total up to index `i` as `item`, the one before as `prev_item`, and the last as
    `last_item`. `options` are those of Pattern, and `segment`, an expression that is true where the
    totals start again.
    """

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
    """A stable sort by `key`, an expression of OpenCL C for each index `i`, of this `dtype`.

    `parameters` declares the arguments of a call. That also takes `carry`, `descending` and
    `key_bits`, and gives the sorted keys, followed by each array of `carry` in their order.
    `options` are those of Pattern.
    """

    def __new__(cls, parameters: str, dtype: DTypeLike, key: str, **options: Any) -> Self:
        return super().__new__(cls, "sort", parameters, dtype, key=key, **options)


class Histogram(Pattern):
    """Counts each index `i` into the bin that `bin`, an expression of OpenCL C, gives for it.

    `parameters` declares the arguments of a call, which adds to the array that it is given as
    `bins`. A bin out of range is skipped. `options` are those of Pattern, and `weight`, an
    expression to add instead of 1.
    """

    def __new__(cls, parameters: str, bin: str, **options: Any) -> Self:
        return super().__new__(cls, "histogram", parameters, bin=bin, **options)
