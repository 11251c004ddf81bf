"""Loading a whole file, and saving one array, which the tool never does."""

import locale
import shutil
import subprocess

import claret
import numpy as np
import pytest
from numpy.testing import assert_array_equal
from tool import write

X = np.array([[0.5, 1.25], [2.5, -3e-9]])


def load(path):
    return [(name, array.tolist()) for name, array in claret.load_all(path).items()]


def test_a_table_gives_names_and_then_positions(tmp_path):
    path = tmp_path / "t.csv"
    path.write_text("q,note,x,x\n1,a,2,3\n4,b,5,6\n")
    assert load(path) == [("q", [1, 4]), ("c2", [2, 5]), ("c3", [3, 6]), ("c0", [1, 4])]


@pytest.mark.parametrize(
    ("text", "error"),
    [
        ("x,x,c1\n1,2,3\n", ValueError),
        (f"1 {10**25 + 1}\n", OverflowError),
        ("1 " * 16385, ValueError),
    ],
    ids=["clash", "rounding", "width"],
)
def test_load_leaves_out_no_column_of_numbers(tmp_path, text, error):
    (tmp_path / "t.txt").write_text(text)
    with pytest.raises(error):
        load(tmp_path / "t.txt")


def test_numpy_files_give_bundles(tmp_path):
    np.save(tmp_path / "x.npy", X)
    np.savez(tmp_path / "f.npz", b=X[0], a=X[1])
    assert load(tmp_path / "x.npy") == [("data", X.tolist())]
    assert load(tmp_path / "f.npz") == [("b", X[0].tolist()), ("a", X[1].tolist())]


@pytest.mark.parametrize("extension", ["npy", "npz", "txt", "csv", "tsv"])
def test_one_array_round_trips(tmp_path, extension):
    path = tmp_path / f"x.{extension}"
    claret.save(path, claret.asarray(X)[::-1])
    loaded = claret.load(path)
    (array,) = loaded.values() if extension == "npz" else [loaded]
    assert_array_equal(array.get(), X[::-1], strict=True)


def test_the_limit_covers_all_the_members_of_a_load(tmp_path):
    path = tmp_path / "f.npz"
    np.savez_compressed(path, a=np.zeros(1000), b=np.zeros(1000))
    claret.load_all(path, limit=16256)
    with pytest.raises(ValueError, match="members unpack to 16256 bytes"):
        claret.load_all(path, limit=16255)


def test_all_that_is_written_is_read_back(tmp_path):
    """Small values, so that rows often look like counts, sizes and pandas's headings."""
    rng = np.random.default_rng(4)
    pools = [[0, 1, 2, 3], [-1, 5, 100, 234], [0.0, -0.0, 1.0, 2.0, 1.125, np.nan, -np.inf, 1e300]]
    for _ in range(400):
        path = tmp_path / f"t.{rng.choice(['txt', 'csv', 'tsv', 'csv.gz'])}"
        shape = rng.integers(0, 5), rng.integers(1, 5)
        values = rng.choice(pools[rng.integers(3)], shape)
        claret.save(path, claret.asarray(values))
        loaded = claret.load(path).get()
        assert loaded.shape == (shape if shape[1] > 1 else shape[:1])
        assert loaded.tobytes() == values.astype(float).tobytes()


@pytest.mark.parametrize(
    ("headings", "expected"),
    [
        ("c1,c2,c3", {"c1": 1, "c2": 2, "c3": 3, "c0": 1}),
        (",c0,c1", {"c0_": 1, "c0": 2, "c1": 3, "c2": 3}),
        ('T in K,"a ""b""",x', {"T in K": 1, 'a "b"': 2, "x": 3, "c0": 1, "c1": 2, "c2": 3}),
    ],
)
def test_a_heading_beats_a_position(tmp_path, headings, expected):
    path = write(tmp_path / "t.csv", f"{headings}\n1,2,3\n")
    bundle = claret.load_all(path)
    assert {name: array.get()[0] for name, array in bundle.items()} == expected


@pytest.fixture
def decimal_comma_locale(tmp_path, monkeypatch):
    if not shutil.which("localedef"):
        pytest.skip("localedef is needed to make a locale with decimal commas")
    codes = "".join(f"<U{code:04X}> \\x{code:02x}\n" for code in range(128))
    (tmp_path / "map").write_text(f"<code_set_name> ASCII\nCHARMAP\n{codes}END CHARMAP\n")
    (tmp_path / "source").write_text(
        'LC_NUMERIC\ndecimal_point ","\nthousands_sep "."\ngrouping 3\nEND LC_NUMERIC\n'
    )
    # It exits with 1 for the categories that are left out.
    command = ["localedef", "-c", "-f", "./map", "-i", "./source", "./comma"]
    subprocess.run(command, cwd=tmp_path, capture_output=True, check=False)
    monkeypatch.setenv("LOCPATH", str(tmp_path))
    old = locale.setlocale(locale.LC_NUMERIC)
    locale.setlocale(locale.LC_NUMERIC, "comma")
    yield
    locale.setlocale(locale.LC_NUMERIC, old)


def test_the_locale_changes_nothing(tmp_path, decimal_comma_locale):
    assert locale.localeconv()["decimal_point"] == ","
    claret.save(tmp_path / "x.csv", claret.asarray(X))
    assert (tmp_path / "x.csv").read_text() == "0.5,1.25\n2.5,-3e-09\n"
    assert_array_equal(claret.load(tmp_path / "x.csv").get(), X)
