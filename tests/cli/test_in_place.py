"""Writing a result over an input keeps all that was not assigned, or is refused."""

import gzip
import zipfile
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_array_equal
from tool import failure, output, write

CURVE = "q,I\n0.1,40\n0.2,10.5\n"
DOUBLED = "q,I\n0.1,80.0\n0.2,21.0\n"
REPORT = "Größe 7\r\n# note\r\nrun;q (1/A);I\r\n"
REPORT += '"A; 1";0,10;{} # odd\r\n\r\nB;0,20;{}\r\n\r\nPoints: 2\r\n'


@pytest.fixture(autouse=True)
def in_scratch(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize(
    ("old", "text", "options", "new"),
    [
        (CURVE, "I *= 2", "", DOUBLED),
        (CURVE, "c1 = 2 * I", "", DOUBLED),
        (CURVE, "f_I *= 2", "", DOUBLED),
        (CURVE, "f[:, 1] *= 2", "", DOUBLED),
        (CURVE, "y *= 2", "--columns x,y", DOUBLED),
        (CURVE[:-1], "I *= 2", "", DOUBLED),
        (CURVE, "f * 2", "", "q,I\n0.2,80.0\n0.4,21.0\n"),
        (CURVE, "y = I * 2", "", "q,I,y\n0.1,40,80.0\n0.2,10.5,21.0\n"),
        (CURVE, "q = q[1:]; I = I[1:]", "", "q,I\n0.2,10.5\n"),
        ("x\n1\nEND\n", "concatenate([x, x])", "", "x\n1\n1\nEND\n"),
        ("# a b\n1  2\n3  4\n", "b *= 2; c = a", "", "# a b c\n1  4 1.0\n3  8 3.0\n"),
        ("a,b,\n1,,\n3,4,\n", "b *= 2; c = a", "--missing", "a,b,c,\n1,,1.0,\n3,8,3.0,\n"),
        ("1 2\nnext\n3 4\n", "c1 *= 2", "--lines 3:", "1 2\nnext\n3 8\n"),
        ('a,b\n"0,5","0,5625"\n', "b *= 2", "", 'a,b\n"0,5","1,1250"\n'),
        (REPORT.format("1.500,5", 3), "I *= 2", "", REPORT.format("3001,0", "6,0")),
    ],
)
def test_a_table_keeps_the_rest(old, text, options, new):
    path = write(Path("f.csv"), old)
    output("eval", text, path, *options.split(), "-o", path)
    assert path.read_bytes() == new.encode()


@pytest.mark.parametrize("encoding", ["latin-1", "utf-8-sig", "utf-16", "utf-16-be"])
def test_the_encoding_is_kept(encoding):
    path = write(Path("f.txt"), REPORT.format(1, 2).encode(encoding))
    output("eval", "I *= 2", path, "-o", path)
    assert path.read_bytes() == REPORT.format(2, 4).encode(encoding)


def test_the_input_is_known_under_any_name():
    path = write(Path("f.csv.gz"), gzip.compress(CURVE.encode()))
    Path("link.csv.gz").symlink_to(path)
    with path.open() as stream:
        output("eval", "I *= 2", "-", "-o", "./link.csv.gz", stdin=stream)
    assert gzip.decompress(path.read_bytes()).decode() == DOUBLED


@pytest.mark.parametrize(
    ("old", "text", "message"),
    [
        (CURVE, "I * 2", "no name, and is not all 2 columns"),
        (CURVE, "I = I[1:]", "column q keeps its 2"),
        (CURVE, "I *= 2; n = I[0]", "n is not one real number for each of 2 rows"),
        (CURVE, "I = q; c1 = q * 2", "the same column"),
        (CURVE, "f *= 2; I *= 2", "both the whole table and a column"),
        ("a\tb\n0,5\t1.500\n", "a = a > 0", "would change how the others are read"),
    ],
)
def test_what_would_be_lost_is_refused(old, text, message):
    path = write(Path("f.csv"), old)
    assert message in failure("eval", text, path, "-o", path)
    assert (path.read_text(), list(Path().iterdir())) == (old, [path])


def test_an_archive_keeps_the_rest():
    x = np.array([1.0, 2.0])
    np.savez_compressed("f.npz", q=x, I=x, names=["a", "b"])
    with zipfile.ZipFile("f.npz", "a") as archive:
        archive.writestr("notes.txt", "precious")
    output("eval", "f_I *= 2; y = q", "f.npz", "-o", "f.npz")
    with np.load("f.npz") as new:
        assert list(new) == ["q", "I", "names", "notes.txt", "y"]
        assert [new[name].tolist() for name in ("q", "I", "names")] == [[1, 2], [2, 4], ["a", "b"]]
        assert new["notes.txt"] == b"precious"
        assert new.zip.getinfo("q.npy").compress_type == zipfile.ZIP_DEFLATED
    Path("f.npz").rename("f.csv")
    assert "names another format" in failure("eval", "I *= 2", "f.csv", "-o", "f.csv")


def test_a_kernel_keeps_the_rest():
    write(
        Path("k.cl"), "kernel void k(global float *q, global float *I) {I[get_global_id(0)] *= 2;}"
    )
    path = write(Path("f.csv"), "run,q,I\nA,0.123456789012,1.5\n")
    output("run", "k.cl", "k", path, "-o", path)
    assert path.read_text() == "run,q,I\nA,0.123456789012,3.0\n"
    np.savez("f.npz", q=np.float32([1]), I=np.float32([2]), other=[7])
    output("run", "k.cl", "k", "f.npz", "-o", "f.npz")
    with np.load("f.npz") as new:
        assert_array_equal([new["q"], new["I"], new["other"]], [[1], [4], [7]])
