"""Convolution by Fourier transforms."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from claret import _core
from claret._core import Array

if TYPE_CHECKING:
    from claret._core import _Operand


def fftconvolve(
    in1: "_Operand", in2: "_Operand", mode: str = "full", axes: int | Sequence[int] | None = None
) -> Array:
    """Convolves two arrays of any number of dimensions by Fourier transforms, along `axes` or all.

    `mode` is "full", "valid", or "same" for the shape of `in1`. The error is relative to the
    largest result, and one NaN may spoil them all.
    """
    return _core._fftconvolve(in1, in2, mode, axes)
