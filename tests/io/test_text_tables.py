"""Text tables: each is read right, or refused with the line at fault."""

import itertools
import re

import numpy as np
import pytest
from numpy.testing import assert_array_equal
from tool import failure, optional_sample, output, printed, run, write

NAN, INF = np.nan, np.inf
VALUES = [[0.1, 1500.5, 3], [0.2, -20.25, 4], [0.3, 7, 5], [0.4, 12345.5, 6]]
ROWS = "0.1,1500.5,3\n0.2,-20.25,4\n0.3,7,5\n0.4,12345.5,6\n"
CSV = "q,I,err\n" + ROWS
SPACED = CSV.replace(",", " ")
TABBED = CSV.replace(",", "\t")
GERMAN = CSV.replace(",", ";").replace(".", ",")


def quoted(text, separator):
    return re.sub(f"[^{separator}\n]+", r'"\g<0>"', text)


SAME_TABLE = {
    "commas": CSV,
    "spaces": SPACED.replace(" ", "   ").replace("\n", " \n  "),
    "tabs": TABBED,
    "tabs that align": TABBED.replace("\t7\t", "\t7\t\t"),
    "tabs that indent": "\t" + TABBED.replace("\n", "\n\t"),
    "tabs and spaces": SPACED.replace(" 1", "\t1"),
    "semicolons": CSV.replace(",", ";"),
    "space after commas": CSV.replace(",", ", "),
    "decimal commas": GERMAN,
    "decimal commas and tabs": GERMAN.replace(";", "\t"),
    "decimal commas and spaces": GERMAN.replace(";", " "),
    "quoted decimal commas": quoted(GERMAN, ";").replace(";", ","),
    "quoted": quoted(CSV, ","),
    "thousands commas": CSV.replace("1500.5", '"1,500.5"'),
    "thousands points": GERMAN.replace("1500", "1.500"),
    "thousands spaces": GERMAN.replace("1500", "1\u00a0500").replace("12345", "12 345"),
    "thousands apostrophes": CSV.replace("1500", "1'500"),
    "CRLF": CSV.replace("\n", "\r\n"),
    "CR": CSV.replace("\n", "\r"),
    "CR CR LF": CSV.replace("\n", "\r\r\n"),
    "no last line end": CSV[:-1],
    "DOS end of file": CSV + "\x1a",
    "BOM": "\ufeff" + CSV,
    "UTF-16": ("\ufeff" + TABBED).encode("utf-16-le"),
    "UTF-16, big-endian": ("\ufeffÅ 😀\n" + TABBED).encode("utf-16-be"),
    "UTF-16 without BOM": CSV.encode("utf-16-le"),
    "Latin-1": ("Größe in Å\n" + CSV).encode("latin-1"),
    "padded title": "Sample 7\0\0\0\n" + CSV,
    "exponent among decimal commas": GERMAN.replace("1500,5", "1.5005e3"),
    "blank lines": CSV.replace("\n", "\n \n"),
    "bare separators": "Report,,\n,,\n" + CSV.replace("0.3", ",,\n0.3") + ",,\n",
    "trailing separators": CSV.replace("\n", ",\n"),
    "sep line": "sep=|\n" + CSV.replace(",", "|"),
    "units": "q,I,err\n1/A,1/cm,-\n" + ROWS,
    "units that are words": "q,I,err\nnm,counts,counts\n" + ROWS,
    "units in headings": "q (1/A),I [cm^-1],err(I)\n" + ROWS,
    "spaced units in headings": SPACED.replace("q I", "q (1/A) I [1/cm]"),
    "rule": SPACED.replace("err\n", "err\n--------\n"),
    "groups above headings": "Values,,\n" + CSV,
    "headings in a comment": "# made on 2021-12-06\n# q I err\n" + ROWS,
    "labelled headings": "% columns: q, I, err\n" + ROWS,
    "comments": SPACED.replace("0.3", "# 0.25 1 1\n0.3").replace(" 4\n", " 4 # odd\n"),
    "settings above": "".join(f"gain{i} = {i}.5\n" for i in range(40)) + SPACED,
    "numbers above": "title\n4 0 0 1\n0 0 0\nformat\n" + SPACED,
    "matrix above": "UB\n1.5 0.5\n0.5 1.5\n" + SPACED,
    "footer": CSV + "\nExported on 2021-12-06 at 12:30\nPoints: 4\n",
    "END": SPACED + "END\n",
    "code fence": f"```csv\n{CSV}```\n",
    "exponents": CSV.replace("0.1", "1E-001").replace("1500.5", "+1.5005D+03"),
    "bare points": CSV.replace("0.2,", ".2,").replace(",7,", ",7.,"),
    "Unicode minus": CSV.replace("-", "\u2212"),
    "full-width digits": CSV.replace("0.1", "\uff10\uff0e\uff11"),
    "a column of remarks": "q,I,err,note\n"
    + ROWS.replace("\n", ",\n").replace("4,\n", '4,"odd, ""very"""\n'),
}


@pytest.mark.parametrize("form", SAME_TABLE)
def test_forms_of_one_table(tmp_path, form):
    path = write(tmp_path / "t.txt", SAME_TABLE[form])
    output("eval", "a = q; b = I; c = err", path, "-o", tmp_path / "out.npz")
    with np.load(tmp_path / "out.npz") as columns:
        assert_array_equal(np.column_stack([columns[name] for name in "abc"]), VALUES)


@pytest.mark.parametrize(
    ("text", "options", "expected"),
    [
        ("1 2 3\n", [], [[1, 2, 3]]),
        ("7", [], [[7]]),
        ("x\n1.5\n2.5\n", [], [[1.5], [2.5]]),
        ("1,2\n3,4\n", [], [[1, 2], [3, 4]]),
        ("year,month\n2020,01\n2021,12\n", [], [[2020, 1], [2021, 12]]),
        ("1,2\n3,04\n", ["--decimal", ","], [[1.2], [3.04]]),
        ("1,2\n3,04\n", ["--separator", ","], [[1, 2], [3, 4]]),
        ("1,234;5\n", ["--decimal", "."], [[1234, 5]]),
        ("1,234;5\n", ["--decimal", ","], [[1.234, 5]]),
        ("nan -inf\nNAN Infinity\n-1.#IND 1.#INF00\n", [], [[NAN, -INF], [NAN, INF], [NAN, INF]]),
        ("1.2345-100 2\n", [], [[1.2345e-100, 2]]),
        ("2\n0.5 1.5\n2.5 3.5\n", [], [[0.5, 1.5], [2.5, 3.5]]),
        ("distance 14.5\n\n0.5 1.5\n2.5 3.5\n", [], [[0.5, 1.5], [2.5, 3.5]]),
        ("Run 42\n0.5 1.5\n2.5 3.5\n", [], [[0.5, 1.5], [2.5, 3.5]]),
        ("1,,3\nNA,5,\n#N/A,8,9\n", ["--missing"], [[1, NAN, 3], [NAN, 5, NAN], [NAN, 8, 9]]),
        ("1\t\t3\n4\t5\t\n", ["--missing"], [[1, NAN, 3], [4, 5, NAN]]),
        ("1 2\n3 4\nnext\n5 6 7\n8 9 0\n", ["--lines", ":2"], [[1, 2], [3, 4]]),
        ("1 2\n3 4\nnext\n5 6 7\n8 9 0\n", ["--lines", "4:"], [[5, 6, 7], [8, 9, 0]]),
    ],
)
def test_small_tables(tmp_path, text, options, expected):
    path = write(tmp_path / "t.txt", text)
    assert_array_equal(
        printed("t", path, *options, ndmin=2), np.array(expected, float), strict=True
    )


def test_numbers_are_rounded_correctly(tmp_path):
    rng = np.random.default_rng(5)
    numbers = rng.normal(size=20_000) * 10.0 ** rng.integers(-30, 30, 20_000)
    words = [f"{x:.{rng.integers(20)}{rng.choice(list('efg'))}}" for x in numbers]
    words += ["-0.0", "5e-324", "1.7976931348623157e308", "1e-99999999999999999999"]
    path = write(tmp_path / "t.txt", "\n".join(words) + "\n")
    output("eval", "t", path, "-o", tmp_path / "out.npy")
    assert np.load(tmp_path / "out.npy").tobytes() == np.array([float(x) for x in words]).tobytes()


SCIENTIFIC = "".join(f"{i:.4e} {i / 7:.4e}\n" for i in range(1, 6))

REFUSED = {
    "short row": (CSV.replace("0.3,7,5", "0.3,7"), "line 4: .*2 cells"),
    "long row": (CSV.replace("0.3,7,5", "0.3,7,5,1"), "line 4: .*4 cells"),
    "short first row": (ROWS.replace(",3\n", "\n"), "line 1: "),
    "cut last row": (CSV[:-6], "line 5: "),
    "cut to a sign": (SPACED + "-", "line 6: "),
    "cut in an exponent": (SCIENTIFIC[:-3], "line 5: "),
    "cut before an exponent": (SCIENTIFIC[:-6], "line 5: .*cut off"),
    "word in the first row": (CSV.replace("0.1", "about 0.1"), "line 2: 'about 0.1' in column c0"),
    "word in the last row": (SPACED.replace("0.4", "O.4"), "line 5: 'O.4'"),
    "word in a middle row": (CSV.replace(",7,", ",seven,"), "line 4: 'seven' in column c1"),
    "spoilt first of one column": ("0.1x\n0.2\n0.3\n", "line 1: "),
    "word last in one column": ("0.1\n0.2\noops\n", "line 3: "),
    "words for a last row": (CSV + "ERR,ERR,ERR\n", "line 6: "),
    "message in the first row": (SPACED.replace("1500.5 3", "sensor not ready"), "line 2: "),
    "message after the first row": (ROWS.replace("0.2,", "timeout\n0.2,"), "line 2: 'timeout'"),
    "message before the last row": (CSV.replace("0.4", "timeout\n0.4"), "line 5: 'timeout'"),
    "cut within a label": ("day,x\nMon 9:30,1.5\nTue 9:30,2.5\nWe", "line 4: "),
    "word beside the first date": ("2021-12-05,off\n2021-12-06,1.5\n2021-12-07,2\n", "line 1: "),
    "spreadsheet error": (CSV.replace("0.1", "#DIV/0!"), "line 2: '#DIV/0!'"),
    "narrow spreadsheet cell": (CSV.replace("0.3", "#####"), "line 4: "),
    "other separator": (CSV.replace("0.1,1500.5,3", "0.1 1500.5 3"), "line 2: "),
    "empty cell": (CSV.replace(",7,", ",,"), "line 4: column c1 .*missing option"),
    "NA": (CSV.replace("0.1", "n/a"), "line 2: column c0 .*missing option"),
    "brackets": (CSV.replace("-20.25", "(20.25)"), "line 3: "),
    "total": (CSV + "Total,13832.75,18\n", "line 6: .*1:5"),
    "total under labels": ("n,x\na,1.5\nb,2.5\nTotal,4\n", "line 4: .*sum up.*1:3"),
    "two tables": (CSV + "\n" + CSV, "line 7: .*two tables"),
    "two tables, the first short": ("q,I,err\n1,2,3\n" + CSV + ROWS, "line 3: .*two tables"),
    "two widths": ("a,b\n" + "1.5,2\n" * 5 + CSV, "line 2: .*two tables"),
    "two widths, a blank between": (ROWS + "\n1,2\n3,4\n", "line 6: "),
    "two tables under comments": (f"# {CSV}# {CSV}", "line 6: .*start a table"),
    "counts above a comment": ("4,0,0\n# q I err\n" + ROWS, "line 2: .*start a table"),
    "comma of two meanings": ("1,234;5\n2,345;6\n", "line 1: .*'1,234'.*decimal option"),
    "one column of decimal commas": ("x\n1,5\n2,25\n", "line 2: .*decimal option"),
    "padded decimal commas": ("1,5\n2,05\n", "line 1: .*decimal option"),
    "both decimal marks": ("1,5;2\n3.5;4\n", "line 2: '3.5'.*'1,5' on line 1"),
    "bad thousands": (GERMAN.replace("1500", "15.00"), "line 2: "),
    "too large": ("1 2\n1e999 3\n", "line 2: 1e999 is too large"),
    "zeros after a crash": (CSV + "\0" * 9, "line 6 holds binary"),
    "lines counted with CR CR LF": (CSV.replace(",7,", ",x,").replace("\n", "\r\r\n"), "line 4: "),
    "a title alone": ("No data today\n", "no rows of numbers"),
    "prose": ("This has 4 words\n", "no rows of numbers"),
    "empty": ("", "is empty"),
    "gzip": (b"\x1f\x8b\x08\0", "gzip file is cut off"),
}


@pytest.mark.parametrize("fault", REFUSED)
def test_damage_and_doubt_are_reported(tmp_path, fault):
    text, message = REFUSED[fault]
    assert re.search(f"t.txt: .*{message}", failure("info", write(tmp_path / "t.txt", text)))


def test_no_damage_to_one_row_loses_it(tmp_path):
    rng = np.random.default_rng(1)
    paths = []
    for case in range(1500):
        separator = rng.choice([" ", "\t", ",", ";"])
        numbers = rng.normal(size=(12, rng.integers(1, 5)))
        rows = [separator.join(f"{x:.4f}" for x in row) for row in numbers]
        index = rng.choice([0, 1, 6, 10, 11])
        row, at = rows[index], rng.integers(1, len(rows[index]))
        stray = rng.choice(list("x-.,; ?*/"))
        rows[index] = rng.choice([row[:at], row[:at] + stray + row[at:], "x" + row[1:]])
        head = rng.choice(["", "A title\n", separator.join("abcd"[: numbers.shape[1]]) + "\n"])
        paths.append(write(tmp_path / f"{case}.txt", head + "\n".join(rows) + "\n"))
    done = run("info", *paths)
    read = re.findall(r"(\S+): table \((\d+),", done.stdout)
    refused = re.findall(r"\.txt: line \d+: ", done.stderr)
    assert [path for path, rows in read if rows != "12"] == []
    assert len(read) + len(refused) == len(paths)


def test_text_columns_leave_the_others_usable(tmp_path):
    path = write(tmp_path / "t.tsv", "run\twhen\tx\nrun 1\t2021-12-06\t2.5\nB\t\t3\n7\tMay\t4\n")
    assert_array_equal(printed("x", path), [2.5, 3, 4])
    assert "column when: it holds text ('2021-12-06' on line 2)" in failure("eval", "c1", path)
    assert "column run: it holds text" in failure("eval", "t", path)


def test_headings_that_clash_are_refused_only_when_used(tmp_path):
    path = write(tmp_path / "t.csv", "x,x,c1,Temp C\n1,2,3,4\n")
    assert "x could be column 0 or 1" in failure("eval", "x", path)
    assert output("eval", "c1", path) == "3.0\n"
    assert output("eval", "a = c0; b = c3", path) == "a =\n1.0\nb =\n4.0\n"


def test_large_integers_are_exact_or_refused(tmp_path):
    big = 2**53 + 1
    path = write(tmp_path / "t.txt", f"{big} {2**64 - 1} {10**25 + 1} 0.5\n-{big} 1 1 1\n")
    assert output("eval", "c0", path).split() == [str(big), str(-big)]
    assert output("eval", "c1", path).split() == [str(2**64 - 1), "1"]
    assert f"'{10**25 + 1}' on line 1" in failure("eval", "c2", path)
    assert_array_equal(printed("c2", path, "--dtype", "float64"), [1e25, 1])
    whole = write(tmp_path / "w.txt", f"{big} 0.5\n")
    assert "line 1: int64 cannot hold the value in column c1" in failure("eval", "w", whole)


@pytest.mark.parametrize(
    ("dtype", "fits", "too_much"),
    [
        ("int8", [-128, 127], 128),
        ("uint16", [0, 65535], -1),
        ("int64", [-(2**63), 2**63 - 1], 0.5),
        ("bool", [0, 1], 2),
        ("float16", [0.1, 65504], 1e5),
        ("float32", [0.1, INF], 1e39),
    ],
)
def test_dtype_option(tmp_path, dtype, fits, too_much):
    path = write(tmp_path / "t.txt", f"{fits[0]} 0\n{fits[1]} {too_much}\n")
    output("eval", "c0", path, "--dtype", dtype, "-o", tmp_path / "out.npy")
    assert_array_equal(np.load(tmp_path / "out.npy"), np.array(fits, dtype), strict=True)
    assert f"line 2: {dtype} cannot hold" in failure("eval", "c1", path, "--dtype", dtype)


@pytest.mark.parametrize(
    ("text", "shape"),
    [
        ("1.5 " * 200_000, "(1, 200000)"),
        ("# note\n1.5 2\n" * 100_000, "(100000, 2)"),
        ("text\n1 2 3\n" * 100_000 + "end\n" + "1.5 2\n" * 9, "(9, 2)"),
        ('"' * 400_001 + "\n1 2\n", "(1, 2)"),
    ],
    ids=["wide", "comments", "long header", "quotes"],
)
def test_extreme_shapes(tmp_path, text, shape):
    assert f"table {shape}" in output("info", write(tmp_path / "t.txt", text))


BEAM = "sum(where((hypot(c0,c1) < 0.01) & ~isnan(c2), c2, 0))"
INSTRUMENTS = {
    "apoferritin.txt": ((395, 4), "sum(c0*c0*c1)", 0.046964882940503),
    "093191_201.dat": ((97, 4), "sum(I)", 41.1127862),
    "DEC07266.DAT": ((16384, 8), BEAM, 1643526.8769984),
    "Alumina_usaxs.csv": ((112, 3), "sum(c1)", 255337875.333796),
    "sphere_80.txt": ((99, 2), "sum(c1)", 4887221339.557),
}


@pytest.mark.parametrize("name", INSTRUMENTS)
def test_instrument_files(name):
    shape, text, value = INSTRUMENTS[name]
    path = optional_sample(f"data/{name}")
    assert f"table {shape}" in output("info", path)
    assert float(output("eval", text, path)) == pytest.approx(value, rel=1e-12)


def with_cells(text, separator, cell=str):
    """The rows at the end of a file, as a spreadsheet would write them again."""
    lines = [re.split(r"[\s,]+", line.strip()) for line in text.strip().splitlines()]
    rows = itertools.takewhile(lambda row: len(row) == len(lines[-1]), reversed(lines))
    return "".join(separator.join(map(cell, row)) + "\r\n" for row in reversed(list(rows)))


RESAVED = {
    "Notepad": lambda text: "\ufeff" + re.sub("\r*\n", "\r\n", text).rstrip(),
    "old Mac": lambda text: re.sub("\r*\n", "\r", text),
    "UTF-16": lambda text: text.encode("utf-16"),
    "title and blank lines": lambda text: f"Sample 7, März 2021\n\n{text}\n\n".encode("latin-1"),
    "quoted CSV": lambda text: with_cells(text, ",", '"{}"'.format),
    "German CSV": lambda text: with_cells(text, ";").replace(".", ","),
}


@pytest.mark.parametrize("name", INSTRUMENTS)
def test_resaved_instrument_files(tmp_path, name):
    text = optional_sample(f"data/{name}").read_bytes().decode("latin-1")
    rows = with_cells(text, " ").splitlines()[-INSTRUMENTS[name][0][0] :]
    for form, resave in RESAVED.items():
        output("eval", "t", write(tmp_path / "t.txt", resave(text)), "-o", tmp_path / "t.npy")
        assert_array_equal(np.load(tmp_path / "t.npy"), np.loadtxt(rows), form, strict=True)


@pytest.mark.parametrize(
    ("head", "width", "cell", "separator", "end"),
    [
        (" Title 15:35\n  30 0 0 0 1 30 0\n 0 0 0 0\n 3 (F12.5,2E16.6)\n", 4, "{:16.6e}", "", "\n"),
        ("Bin size:  1 [Pixel]\r\n \r\nQ  \tI  \tE\tS\r\r\n \r\n", 4, "{:g}", "\t", "\r\n"),
        ("MON L\n1e+08 6\nA B C\n94.7 63 38 12 15 0.1 76 ORNL\nDate\n\n", 8, "{:G}", "\t", "\n"),
        ("", 3, "{:g}", ",", "\n"),
        ("<X>   <Y>\n", 2, "{:.5f}e+008", "  ", "\n"),
    ],
)
def test_instrument_forms(tmp_path, head, width, cell, separator, end):
    numbers = np.random.default_rng(2).normal(size=(30, width))
    cells = [[cell.format(x) for x in row] for row in numbers]
    path = write(tmp_path / "t.dat", head + "".join(separator.join(row) + end for row in cells))
    assert_array_equal(printed("t", path), [[float(x) for x in row] for row in cells])
