"""Every public name of NumPy is in Claret with a line in the table, or is listed as unsupported."""

import ast
import functools
import importlib
import inspect

import claret
import numpy as np
import pytest
from call_table import read_lines
from claret._unsupported import UNSUPPORTED, reason_for

MODULES = ["", "fft", "linalg", "random", "emath", "lib.stride_tricks", "lib.array_utils"]
SCIPY_MODULES = ["ndimage", "signal", "sparse", "sparse.linalg", "special"]
TREES = [ast.parse(line.text) for line in read_lines()]
ATTRIBUTES = [node for tree in TREES for node in ast.walk(tree) if isinstance(node, ast.Attribute)]


def resolve(module, path):
    return functools.reduce(getattr, filter(None, path.split(".")), module)


def public_names(module):
    return [name for name in getattr(module, "__all__", dir(module)) if not name.startswith("_")]


def without_a_line(prefix, ours, names):
    """Two names of one object need one line."""
    used = [node.attr for node in ATTRIBUTES if ast.unparse(node.value) == prefix]
    covered = [getattr(ours, name) for name in used]
    own = [name for name in names if not inspect.ismodule(getattr(ours, name))]
    return [name for name in own if not any(getattr(ours, name) is other for other in covered)]


@pytest.mark.parametrize("path", MODULES)
def test_each_of_numpys_names_has_a_line_or_a_reason(path):
    ours, theirs = resolve(claret, path), resolve(np, path)
    names = [name for name in public_names(theirs) if not reason_for(f"{path}.{name}".lstrip("."))]
    assert [name for name in names if not hasattr(ours, name)] == []
    own = [name for name in names if getattr(ours, name) is not getattr(theirs, name)]
    assert without_a_line(f"np.{path}".rstrip("."), ours, own) == []


@pytest.mark.parametrize("path", SCIPY_MODULES)
def test_each_of_scipys_names_that_claret_has_has_a_line(path):
    ours, theirs = (importlib.import_module(f"{top}.{path}") for top in ("claret.scipy", "scipy"))
    names = [name for name in public_names(theirs) if name in vars(ours)]
    assert names
    assert without_a_line(path, ours, names) == []


def test_each_member_of_ndarray_has_a_line_or_a_reason():
    names = [name for name in public_names(np.ndarray) if not reason_for(f"ndarray.{name}")]
    assert [name for name in names if not hasattr(claret.Array, name)] == []
    used = {node.attr for node in ATTRIBUTES if ast.unparse(node.value) != "np"}
    assert [name for name in names if name not in used] == []


@pytest.mark.parametrize("name", [name for names in UNSUPPORTED.values() for name in names])
def test_an_unsupported_name_is_absent(name):
    with pytest.raises(AttributeError, match=None if "." in name else reason_for(name)):
        resolve(claret, name)


def test_numpys_own_modules_import_from_claret():
    from claret.exceptions import AxisError
    from claret.polynomial.legendre import leggauss
    from claret.testing import assert_allclose
    from claret.typing import NDArray

    assert (AxisError, NDArray) == (np.exceptions.AxisError, np.typing.NDArray)
    assert (leggauss, assert_allclose) == (
        np.polynomial.legendre.leggauss,
        np.testing.assert_allclose,
    )
    series = claret.polynomial.Chebyshev([1, 2, 3])
    assert_allclose(
        claret.polynomial.chebyshev.chebval(claret.arange(3.0), series.coef), series(np.arange(3.0))
    )
