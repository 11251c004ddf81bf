"""The keywords, edge cases and errors of the building, indexing and numerical routines.

Each case is run as a line of the table is, beside NumPy, on a few small arrays.
"""

import builtins
import os
import zlib
from pathlib import Path

import claret
import numpy as np
import pytest
from call_table import Line, compare
from checks import run_python, same
from tool import BUILD

pytestmark = pytest.mark.filterwarnings("ignore::DeprecationWarning", "ignore::RuntimeWarning")

_rng = np.random.default_rng(21)
ARRAYS = {
    "x": _rng.normal(0, 3, 12),
    "f": _rng.normal(0, 3, 12).astype(np.float32),
    "z": _rng.normal(0, 3, 12) + 1j * _rng.normal(0, 3, 12),
    "m": _rng.normal(0, 3, (4, 6)),
    "t": _rng.normal(0, 3, (3, 4, 5)),
    "k": _rng.integers(0, 5, 12),
    "b": _rng.random(12) < 0.5,
}


def read_cases(kind):
    text = (Path(__file__).parent / f"edge_cases/building_{kind}.txt").read_text()
    return [line for line in text.splitlines() if not line.startswith("#")]


def run(text, library):
    arrays = {name: library.array(values) for name, values in ARRAYS.items()}
    return Line("", text, {}).run({"np": library, **arrays})


def value_cases():
    """Compiling is the cost, so the scale says how many run: all of them from 2 on."""
    for text in read_cases("values"):
        percentile = zlib.crc32(text.encode()) % 100
        if percentile < 50 * float(os.environ["CLARET_TEST_SCALE"]):
            yield pytest.param(text, marks=[pytest.mark.full] if percentile >= 4 else [])


@pytest.mark.parametrize("text", list(value_cases()), ids=lambda text: text[:60])
def test_values(text):
    compare(Line("", text, {"tol": "1e-10"}), "float64", run(text, claret), run(text, np))


@pytest.mark.full
@pytest.mark.parametrize("text", read_cases("errors"))
def test_errors(text):
    with pytest.raises(Exception) as expected:
        run(text, np)
    with pytest.raises(next(c for c in expected.type.__mro__ if hasattr(builtins, c.__name__))):
        run(text, claret)


def test_an_index_out_of_range_is_named():
    rows = claret.asarray([0, 1, 2])
    with pytest.raises(ValueError, match="index 2 is out of range for a length of 2"):
        claret.ravel_multi_index((rows, rows), (3, 2))
    with pytest.raises(ValueError, match="index -1 is out of range for a length of 6"):
        claret.unravel_index(rows - 1, (3, 2))


@pytest.mark.full
def test_triangles_of_every_shape():
    for rows, columns in [(0, 3), (3, 0), (1, 1), (5, 5), (3, 8), (9, 4)]:
        for k in range(-10, 10):
            for name in "tril_indices", "triu_indices":
                actual = getattr(claret, name)(rows, k, columns)
                for pair in zip(actual, getattr(np, name)(rows, k, columns), strict=True):
                    same(*pair)


@pytest.mark.shapes
@pytest.mark.full
@pytest.mark.parametrize(("rows", "k", "columns"), [(6000, 0, 6000), (3, 2**23, 2**23 + 9)])
def test_a_large_triangle_has_more_places_than_float32_can_count(rows, k, columns):
    for pair in zip(
        claret.tril_indices(rows, k, columns), np.tril_indices(rows, k, columns), strict=True
    ):
        assert np.array_equal(pair[0].get(), pair[1])


@pytest.mark.full
def test_a_triangle_whose_indices_need_64_bits():
    side = 2**40
    rows, columns = claret.tril_indices(side, 2 - side)
    same(rows, [side - 2, side - 1, side - 1])
    same(columns, [0, 0, 1])
    rows, columns = claret.triu_indices(side, side - 2)
    same(rows, [0, 0, 1])
    same(columns, [side - 2, side - 1, side - 1])


@pytest.mark.shapes
@pytest.mark.full(but="big-bool")
@pytest.mark.parametrize("dtype", ["bool", "uint8", "int16"])
@pytest.mark.parametrize("bitorder", ["big", "little"])
def test_bits_as_words_and_one_by_one(rng, bitorder, dtype):
    host = (rng.choice([0, 0, 1, 2, 128, 255], (9, 48)) * (256 if dtype == "int16" else 1)).astype(
        dtype
    )
    flags = claret.asarray(host)
    for key, axis in [(np.s_[:], None), (np.s_[:, :43], 1), (np.s_[:, 1:], 1), (np.s_[::-1], 0)]:
        packed = np.packbits(host[key], axis, bitorder)
        same(claret.packbits(flags[key], axis, bitorder), packed)
        for count in [None, 3, -3, 999] if dtype == "uint8" else [None]:
            expected = np.unpackbits(packed, axis, count, bitorder)
            same(claret.unpackbits(packed, axis, count, bitorder), expected)


@pytest.mark.full
@pytest.mark.filterwarnings("default")
def test_warnings():
    with pytest.warns(np.exceptions.RankWarning):
        claret.polyfit([1, 1, 1], [1, 2, 3], 2)
    with pytest.warns(RuntimeWarning, match="Degrees of freedom"):
        claret.cov([1.0])


@pytest.mark.full
def test_a_vector_of_two_components_lies_in_the_plane():
    flat, full = np.array([[1, 2], [3, 5]]), np.array([[7, 1, 4], [2, 9, 6]])
    raised = np.pad(flat, ((0, 0), (0, 1)))
    same(claret.cross(flat, full, axisc=0), np.cross(raised, full).T)
    same(claret.cross(full, flat), np.cross(full, raised))
    same(claret.cross(flat, flat[::-1]), np.cross(raised, raised[::-1])[:, 2])


def test_numpys_arrays_are_written_in_place():
    host, mask = np.zeros((2, 2)), claret.asarray([[False, True], [True, False]])
    claret.fill_diagonal(host, claret.asarray([1.0, 2.0]))
    claret.putmask(host, mask, 3)
    claret.place(host[0], mask[0], claret.asarray([4.0]))
    assert host.tolist() == [[1, 4], [3, 2]]


@pytest.mark.full
def test_a_device_without_float64_gets_float32():
    card = BUILD / "tests/libsmall_device.so"
    if not card.exists():
        pytest.skip("the simulated card needs the tests' build")
    program = """
        import claret as np
        x = np.linspace(0, 1, 5)
        results = [
            np.mgrid[0:1:3j, :2], np.r_[x, 1, 0.5], np.append(x, 1), np.tri(3), np.vander(x),
            np.geomspace(1, 8, 4), np.hanning(4), np.gradient([1, 2, 4]), np.trapezoid([1, 2]),
            np.average([1, 2]), np.cov(x), np.polyval([1, 2], x), np.polyint([1, 2]),
            np.polyder(x), np.select([x > 0], [1.5]), np.cross([1, 0, 0], x[:3]),
        ]
        print({str(result.dtype) for result in results})
    """
    small = {**os.environ, "LD_PRELOAD": str(card), "CLARET_SMALL_DEVICE": "no-fp64"}
    assert run_python(program, env=small) == "{'float32'}\n"
