"""The rule for a table's lines: no row is left out, and none taken in, without a word."""

import gzip
import io
import re

import numpy as np
import pytest
from numpy.testing import assert_array_equal
from tool import failure, output, printed, run, write


def rows(count, width=2, separator=" ", start=0):
    cells = (np.arange(start, start + count * width) + 0.25).reshape(count, width)
    return "".join(separator.join(map(str, row)) + "\n" for row in cells)


SETTINGS = "Sample 7\nILL SANS D22\n12 0 3 1\n" + rows(2, 5)

# The text, and the shape and first line of its table.
READ = {
    "settings that touch the rows": (SETTINGS + rows(30, 3), 30, 3, 6),
    "settings above few rows": (SETTINGS + rows(3, 3), 3, 3, 6),
    "one wide line of settings": ("Title\n12 0 3 1\n" + rows(1, 5) + rows(9, 3), 9, 3, 4),
    "settings above integers": (SETTINGS + "1 2 4\n" * 9, 9, 3, 6),
    "atoms": ("3\nwater\nO 0.0 0.0 0.1\nH 0.7 0.5 0.0\nH -0.7 0.5 0.0\n", 3, 4, 3),
    "named settings": ("Wavelength,6.0\nDistance,14.5\n\nq,I\n" + rows(3, 2, ","), 3, 2, 5),
    "a date for a title": ("2021-12-06 12:30\n" + rows(4), 4, 2, 2),
    "a footer": (rows(4) + "\nScan finished after 12 s\nPoints: 4\n", 4, 2, 1),
    "spaces, then tabs": (rows(40) + rows(44, 2, "\t"), 84, 2, 1),
    "tabs, then spaces": (rows(44, 2, "\t") + rows(40), 84, 2, 1),
    "tabs, and a row of both": (rows(9, 3, "\t") + "1.5\t2.5 3.5\n", 10, 3, 1),
    "tabs that pad": ("q\t\tI\n1.5\t\t2.5\n3.5\t\t4.5\n", 2, 2, 2),
    "units that repeat": ("q,I\ncounts,counts\n" + rows(3, 2, ","), 3, 2, 3),
    "bars": ("q|I\n" + rows(3, 2, "|"), 3, 2, 2),
    "a comment among commas": (rows(2, 2, ",") + "# beam lost\n" + rows(40, 2, ","), 42, 2, 1),
    "a comment under plain headings": ("q I\n" + rows(2) + "# beam lost\n" + rows(2), 4, 2, 2),
    "a row put out of use": ("q,I\n1.5,2\n#2.5,3\n3.5,4\n", 2, 2, 2),
    "a mark within a label": ("run #1,1.5\nrun #2,2.5\n", 2, 2, 1),
    "a line end in a cell": ('x,note\n1.5,"two\nlines"\n2.5,"and\r\nagain"\n', 2, 2, 2),
    "a line end in a heading": ('"T\n(K)",x\n1.5,2\n2.5,3\n', 2, 2, 3),
    "ditto marks": ('A,1.5\n",2.5\n",3.5\nB,4.5\n', 4, 2, 1),
    "inches": ('5" pipe,1.5\n6" pipe,2.5\n', 2, 2, 1),
    "an open quote in a title": ('"Title\n1.5,2\n2.5,3\n\nthe "end"\n', 2, 2, 2),
    "integers that count": ("0,1,2\n3,4,5\n", 2, 3, 1),
    "a curve from zero": ("0 0\n0.5 0.48\n1 0.84\n", 3, 2, 1),
    "a curve from one": ("0 1\n0.5 0.61\n1 0.37\n", 3, 2, 1),
    "counting under headings": ("a,b,c\n0,1,2\n0.5,1.5,2.5\n", 2, 3, 2),
    "files that were joined": ("\ufeff1.5,2\n\ufeff2.5,3\n", 2, 2, 1),
    "a form feed": ("1.5 2\n\f\n2.5 3\n", 2, 2, 1),
    "Shift JIS": (("試料\nq,I\n" + rows(2, 2, ",")).encode("shift-jis"), 2, 2, 3),
    "headings alone": ("q,I,err\n", 0, 3, 1),
}


@pytest.mark.parametrize("case", READ)
def test_files_that_need_no_option(tmp_path, case):
    text, height, width, first = READ[case]
    assert f"table ({height}, {width}), lines {first}:" in output(
        "info", write(tmp_path / "t.txt", text)
    )


LABELS = "run,I\nA1,1.5\n{}\nA3,3.5\n"
BLOCKS = "# q I\n" + rows(2) + "# t T\n" + rows(2)
PANDAS = "0,1,2\n" + rows(3, 3, ",")

# The text, the line at fault, and options that settle it with the number of rows that they give.
REFUSED = {
    "a message after two rows": (rows(2) + "beam lost\n" + rows(40), 3, {"--lines 4:": 40}),
    "a message after one row": ("q I\n" + rows(1) + "beam lost\n" + rows(40), 3, {}),
    "a long message": ("Title\n" + rows(1) + "beam lost\nat noon\nsorry\n" + rows(40), 3, {}),
    "a message after whole numbers": ("Title\n0 0\n1 5\nbeam lost\n" + rows(40), 4, {}),
    "a message under settings": ("T\n3 0 0 1\nq I\n" + rows(2) + "lost\n" + rows(40), 6, {}),
    "a message after a cut row": ("q,I,e\n0.1,5\nrestarted\n" + rows(40, 3, ","), 2, {}),
    "a message before the last rows": (rows(40) + "beam lost\n" + rows(2), 41, {"--lines :40": 40}),
    "a short row under settings": (SETTINGS + "0.5 1.5\n" + rows(30, 3), 6, {"--lines 7:": 30}),
    "counts as wide as the rows": ("T\n9 0 0 1 9\n0 0 0\n" + rows(9, 3), 2, {"--lines 4:": 9}),
    "a column that starts late": ("Log\n1 2\n3 4\n" + "5 6 7\n" * 9, 3, {}),
    "a triangle": ("Title\n1\n1 2\n1 2 3\n1 2 3\n", 3, {}),
    "a small table first": ("t T x\n" + rows(3, 3) + "q I\n" + rows(40), 2, {"--lines 5:": 40}),
    "a label like a comment": (
        LABELS.format("#2,2.5"),
        3,
        {"--comments none": 3, "--comments #": 2},
    ),
    "a label like a per cent": (LABELS.format("%B,2.5"), 3, {"--comments #": 3}),
    "such a label first": ("run,I\n#1,1.5\nA2,2.5\nA3,3.5\n", 2, {"--comments none": 3}),
    "such a label last": ("run I\nA1 1.5\nA2 2.5\n!3 3.5\n", 4, {"--comments none": 3}),
    "no value in the first row": ("run,I\nA1,\nA2,2.5\nA3,3.5\n", 2, {"--missing": 3}),
    "no value in the last row": ("run,I\nA1,1.5\nA2,2.5\nA3,NA\n", 4, {"--missing": 3}),
    "a word for the first value": ("run,I\nAnn,failed\nBob,2.5\nCy,3.5\n", 2, {}),
    "a label alone": ("run,I\nAnn\nBob,2.5\nCy,3.5\n", 2, {}),
    "words for a first row": ("q,I\nERR,ERR\n" + rows(3, 2, ","), 2, {}),
    "words for a last row": (rows(3, 3) + "ERR ERR ERR\n", 4, {}),
    "a word beside a whole number": ("q I\nERR 0\n" + rows(3), 2, {}),
    "a word beside nan": ("q I\nnan oops\n" + rows(3), 2, {}),
    "a setting under labels": ("A 1.5\nB 2.5\nPoints: 2\n", 3, {"--lines :2": 2, "--lines :3": 3}),
    "a title above labels": ("Run 42\nA 1.5\nB 2.5\n", 1, {"--lines 2:": 2}),
    "two tables under comments": (BLOCKS, 4, {"--lines :3": 2, "--comments #": 4}),
    "a second table under a comment": (rows(40) + "# t T\n" + rows(40), 41, {}),
    "a second table of commas": ("q,I\n1.5,2\n# t,T\n2.5,3\n", 3, {}),
    "a second scan": ("#S 1\n#L q I\n" + rows(3) + "\n#S 2\n#L q I\n" + rows(3), 7, {}),
    "such a label with no value": (LABELS.format("#2,"), 3, {"--comments none --missing": 3}),
    "a cut row above a comment": ("Title\n5.5\n# restarted\n" + rows(9), 2, {}),
    "a first row of stars": ("**** ****\n" + rows(3), 1, {}),
    "a first value of None": ("x\nNone\n1.5\n2.5\n", 2, {"--missing": 3}),
    "counts under a title": ("Title\n9 0 0\n" + rows(9, 3), 2, {"--lines 3:": 9}),
    "spaced thousands alone": ("x\n1 234,5\n2 000,5\n", 2, {"--separator tab": 2}),
    "pandas's headings": (PANDAS, 1, {"--lines 2:": 3, "--lines 1:": 4}),
    "pandas's heading of one column": ("0\n" + rows(3, 1), 1, {}),
    "pandas's headings of two types": ("0,1\n7,0.5\n8,1.5\n", 1, {}),
    "pandas's headings and index": (",0,1\na,5,6\nb,7,9\n", 1, {"--lines 2:": 2}),
    "years for headings": ("land,2019,2020\nA,1.5,2.5\nB,3.5,4.5\n", 1, {}),
    "wavelengths for headings": ("400 450 500\n" + rows(3, 3), 1, {}),
    "the size, as wide as the rows": ("3 2\n" + rows(3), 1, {"--lines 2:": 3}),
    "thousands between tabs": ("0,1\t1 234,5\n0,2\t2 000,5\n", 1, {"--separator tab": 2}),
    "labels and decimal commas": ("a 1,5 2,5\nb 3,5 4,5\n", 1, {"--separator space": 2}),
    "thousands in one column": ("x\n1,234.5\n2,345.5\n", 2, {"--separator space": 2}),
    "points between semicolons": ("a;b\n1;1.234\n2;2.345\n", 2, {"--decimal ,": 2}),
    "points beside whole numbers": ("a\tb\n1\t3\n2\t45.000\n", 3, {"--decimal .": 2}),
    "tabs, and cells left empty": ("a\tb\tc\n1\t\t3\n4\t5\n", 2, {}),
    "zeros within a number": ("A,1.5\nB,2.\0\0\nC,3.5\nD,4.5\n", 2, {}),
    "a dash of Windows": (b"1.5 2\n\x962.5 3\n3.5 4\n", 2, {}),
}


@pytest.mark.parametrize("case", REFUSED)
def test_lines_that_can_be_read_in_two_ways(tmp_path, case):
    text, line, ways_out = REFUSED[case]
    path = write(tmp_path / "t.txt", text)
    message = failure("info", path, errors="replace")
    assert f"t.txt: line {line}: " in message
    for options, height in ways_out.items():
        assert re.search(r"(\w+) option", message)
        assert f"table ({height}, " in output("info", path, *options.split())


def test_no_stray_line_loses_a_row(tmp_path):
    rng = np.random.default_rng(3)
    strays = ["beam lost", "timeout", "ERR 7", "---", "T = 300", "# paused", "7", "1 2 3 4 5 6 7"]
    paths = []
    for case in range(1500):
        separator, width = rng.choice([" ", "\t", ",", ";"]), rng.integers(2, 5)
        form = rng.choice(["{:.0f}", "{:.2f}", "{:.3e}"])
        numbers = rng.uniform(10, 99, (12, width))
        lines = [separator.join(map(form.format, row)) for row in numbers]
        if rng.random() < 0.3:
            lines = [f"run{i}{separator}{line}" for i, line in enumerate(lines)]
        for _ in range(rng.integers(1, 3)):
            lines.insert(rng.choice([1, 2, 6, 11]), rng.choice(strays))
        head = rng.choice(["", "A title\n", separator.join("abcd"[:width]) + "\n"])
        paths.append(write(tmp_path / f"{case}.txt", head + "\n".join(lines) + "\n"))
    done = run("info", *paths)
    read = re.findall(r"(\S+): table \((\d+),", done.stdout)
    assert [path for path, height in read if height != "12"] == []
    assert len(read) + len(re.findall(r"\.txt: line \d+: ", done.stderr)) == len(paths)


def test_thousands_between_tabs(tmp_path):
    path = write(tmp_path / "t.tsv", "q\tI\n0,1\t1 234,5\n0,2\t2 000,5\n")
    assert output("eval", "I", path).split() == ["1234.5", "2000.5"]
    path = write(tmp_path / "t.tsv", "0,1\t234,5\n0,2\t2\xa0000,5\n".encode("latin-1"))
    assert output("eval", "c1", path).split() == ["234.5", "2000.5"]


def test_empty_cells_make_a_row_when_they_are_wanted(tmp_path):
    path = write(tmp_path / "t.csv", "a,b\n1,2\n,\n3,4\n")
    assert_array_equal(printed("a", path, "--missing"), [1, np.nan, 3])


def test_long_integers_do_not_wrap_unasked(tmp_path):
    big = 2**53 + 1
    path = write(tmp_path / "t.csv", f"N\n3\n{big}\n")
    assert re.search("N holds .*--dtype float64 .*--exact", failure("eval", "sum(N*N)", path))
    assert float(output("eval", "sum(N*N)", path, "--dtype", "float64")) == 9 + 2.0**106
    assert int(output("eval", "sum(N*N)", path, "--exact")) == (9 + big * big) % 2**64
    assert output("eval", "N & 1", path).split() == ["1", "1"]


def test_gzip(tmp_path):
    text = ("q,I\n" + rows(30_000, 2, ",")).encode()
    packed = gzip.compress(text[:1001]) + gzip.compress(text[1001:])
    expected = np.loadtxt(io.BytesIO(text), delimiter=",", skiprows=1)
    path = write(tmp_path / "curve.csv.gz", packed + bytes(100))
    output("eval", "curve", path, "-o", tmp_path / "x.npy.gz")
    with gzip.open(tmp_path / "x.npy.gz") as stream:
        assert_array_equal(np.load(stream), expected)
    output("eval", "q = x[:, 0]; I = x[:, 1]", tmp_path / "x.npy.gz", "-o", path)
    assert gzip.decompress(path.read_bytes()) == text
    assert "compress option" in failure("eval", "q", path, "-o", tmp_path / "x.npz.gz")
    assert "cut off" in failure("info", write(path, packed[:-3]))
    assert "damaged" in failure("info", write(path, packed[:-8] + bytes(4) + packed[-4:]))
    assert "damaged" in failure("info", write(path, packed + b"1.5,2\n"))
    bomb = write(path, gzip.compress(b"1\n" * 2**20))
    assert "more than the limit" in failure("info", bomb, "--limit", "1")
