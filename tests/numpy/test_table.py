"""Runs each line of the table beside NumPy or SciPy."""

import builtins
import os
import warnings
import zlib

import claret
import numpy as np
import pytest
from call_table import INPUTS, KINDS, compare, host_input, read_lines

SIZE = 1200


def cases():
    """Compiling is the cost, so a line gets as many kinds as the scale says, and empty input."""
    count = max(round(float(os.environ["CLARET_TEST_SCALE"])), 1)
    for line in read_lines():
        key = zlib.crc32(line.text.encode())
        filled = [kind for kind in line.kinds if kind != "empty"]
        turn = key % len(filled)
        chosen = (filled[turn:] + filled[:turn])[:count] + ["empty"] * ("empty" in line.kinds)
        for kind in chosen:
            marks = [pytest.mark.full] if key // len(KINDS) % 16 else []
            yield pytest.param(line, kind, marks=marks, id=f"{line.family}-{kind}-{line.text}")


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize(("line", "kind"), list(cases()))
def test_line(line, kind):
    scope = line.scope("claret", kind, SIZE)
    try:
        expected = line.run(line.scope("numpy", kind, SIZE))
    except Exception as error:
        line.run(line.scope("numpy", "float64", SIZE))  # A line that always raises tests nothing.
        builtin = next(c for c in type(error).__mro__ if hasattr(builtins, c.__name__))
        with pytest.raises(builtin):
            line.run(scope)
        return
    with warnings.catch_warnings():
        warnings.simplefilter("error", claret.FallbackWarning)
        # The manual says which decompositions go to LAPACK.
        warnings.filterwarnings("ignore", "linalg" if line.family == "linalg" else "linalg.eigvals")
        actual = line.run(scope)
    compare(line, kind, actual, expected)
    for name in line.names & INPUTS:
        np.testing.assert_array_equal(scope[name].get(), host_input(name, kind, SIZE), name)
