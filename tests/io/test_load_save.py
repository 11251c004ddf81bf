"""The parts of <claret/io.h> that the tool does not call."""

import ctypes as c
import locale
import shutil
import subprocess

import numpy as np
import pytest
from binding import (
    Array,
    Bundle,
    ClaretError,
    Handle,
    Status,
    call,
    get,
    lib,
    queue,
    size_t,
    sized,
    struct,
    upload,
)
from numpy.testing import assert_array_equal

X = np.array([[0.5, 1.25], [2.5, -3e-9]])


def load(path):
    bundle = Bundle.made_by("load", queue(), bytes(path), None)
    return [(name, array.get().tolist()) for name, array in bundle.items()]


def load_array(path):
    return Array.made_by("load_array", queue(), bytes(path), None).get()


def test_a_table_gives_names_and_then_positions(tmp_path):
    path = tmp_path / "t.csv"
    path.write_text("q,note,x,x\n1,a,2,3\n4,b,5,6\n")
    assert load(path) == [("q", [1, 4]), ("c2", [2, 5]), ("c3", [3, 6]), ("c0", [1, 4])]


@pytest.mark.parametrize(
    ("text", "status"),
    [
        ("x,x,c1\n1,2,3\n", Status.FORMAT),
        (f"1 {10**25 + 1}\n", Status.OVERFLOW),
        ("1 " * 16385, Status.LIMIT),
    ],
    ids=["clash", "rounding", "width"],
)
def test_load_leaves_out_no_column_of_numbers(tmp_path, text, status):
    (tmp_path / "t.txt").write_text(text)
    with pytest.raises(ClaretError) as caught:
        load(tmp_path / "t.txt")
    assert caught.value.status == status


def test_numpy_files_give_bundles(tmp_path):
    np.save(tmp_path / "x.npy", X)
    np.savez(tmp_path / "f.npz", b=X[0], a=X[1])
    assert load(tmp_path / "x.npy") == [("data", X.tolist())]
    assert load(tmp_path / "f.npz") == [("b", X[0].tolist()), ("a", X[1].tolist())]


@pytest.mark.parametrize("extension", ["npy", "npz", "txt", "csv", "tsv"])
def test_one_array_round_trips(tmp_path, extension):
    path = tmp_path / f"x.{extension}"
    call("save_array", bytes(path), upload(X)[::-1], None)
    assert_array_equal(load_array(path), X[::-1], strict=True)


def test_the_limit_covers_all_the_members_of_a_load(tmp_path):
    path = bytes(tmp_path / "f.npz")
    np.savez_compressed(tmp_path / "f.npz", a=np.zeros(1000), b=np.zeros(1000))
    options = struct("Options", size=size_t, limit=c.c_uint64)
    Bundle.made_by("load", queue(), path, c.byref(sized(options, limit=16256)))
    with pytest.raises(ClaretError, match="LIMIT.*members unpack to 16256 bytes"):
        Bundle.made_by("load", queue(), path, c.byref(sized(options, limit=16255)))


def test_parsing_memory_keeps_a_copy(tmp_path):
    np.save(tmp_path / "x.npy", X)
    content = (tmp_path / "x.npy").read_bytes()
    memory = c.create_string_buffer(content)
    file = get(Handle, "file_parse", memory, size_t(len(content)), None)
    c.memset(memory, 0, len(content))
    assert_array_equal(Array.made_by("file_load", queue(), file, size_t(0)).get(), X)
    with pytest.raises(ClaretError, match="INDEX"):
        Array.made_by("file_load", queue(), file, size_t(1))
    lib.claret_file_release(file)


@pytest.fixture
def decimal_comma_locale(tmp_path, monkeypatch):
    if not shutil.which("localedef"):
        pytest.skip("localedef is needed to make a locale with decimal commas")
    codes = "".join(f"<U{code:04X}> \\x{code:02x}\n" for code in range(128))
    (tmp_path / "map").write_text(f"<code_set_name> ASCII\nCHARMAP\n{codes}END CHARMAP\n")
    (tmp_path / "source").write_text(
        'LC_NUMERIC\ndecimal_point ","\nthousands_sep "."\ngrouping 3\nEND LC_NUMERIC\n'
    )
    # Its status is 1 for the categories that are left out.
    command = ["localedef", "-c", "-f", "./map", "-i", "./source", "./comma"]
    subprocess.run(command, cwd=tmp_path, capture_output=True, check=False)
    monkeypatch.setenv("LOCPATH", str(tmp_path))
    old = locale.setlocale(locale.LC_NUMERIC)
    locale.setlocale(locale.LC_NUMERIC, "comma")
    yield
    locale.setlocale(locale.LC_NUMERIC, old)


def test_the_locale_changes_nothing(tmp_path, decimal_comma_locale):
    assert locale.localeconv()["decimal_point"] == ","
    call("save_array", bytes(tmp_path / "x.csv"), upload(X), None)
    assert (tmp_path / "x.csv").read_text() == "0.5,1.25\n2.5,-3e-09\n"
    assert_array_equal(load_array(tmp_path / "x.csv"), X)
