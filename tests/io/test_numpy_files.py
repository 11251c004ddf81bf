""".npy and .npz files, and tables that the tool writes, against NumPy's readers and writers."""

import zipfile

import numpy as np
import pytest
from files import header_of, npy_bytes, with_header, zipped
from numpy.lib.recfunctions import repack_fields
from numpy.testing import assert_array_equal
from tool import failure, output, printed, run, write

CODES = ["?", "i1", "i2", "i4", "i8", "u1", "u2", "u4", "u8", "f2", "f4", "f8", "c8", "c16"]
X = np.arange(6.0).reshape(2, 3)


def random_bits(dtype, shape):
    dtype, rng = np.dtype(dtype), np.random.default_rng(3)
    if dtype.kind == "b":
        return rng.random(shape) < 0.5
    return np.frombuffer(rng.bytes(dtype.itemsize * int(np.prod(shape))), dtype).reshape(shape)


def through_npz(tmp_path, arrays, save=np.savez, *options):
    save(tmp_path / "in.npz", **{f"a{i}": array for i, array in enumerate(arrays)})
    text = "; ".join(f"b{i} = a{i}" for i in range(len(arrays)))
    output("eval", text, tmp_path / "in.npz", "-o", tmp_path / "out.npz", *options)
    with np.load(tmp_path / "out.npz") as results:
        return [results[f"b{i}"] for i in range(len(arrays))]


@pytest.mark.parametrize("compress", [False, True])
def test_every_dtype_order_and_shape_keeps_its_bits(tmp_path, compress):
    arrays = [
        np.array(random_bits(endian + code, shape), order=order)
        for code in CODES
        for endian, order, shape in [("<", "C", (2, 3, 4)), (">", "F", (2, 3, 4)), (">", "C", ())]
    ]
    arrays += [np.zeros(0), np.zeros((3, 0, 2)), np.ones((1,) * 32)]
    how = (np.savez_compressed, "--compress") if compress else (np.savez,)
    for array, result in zip(arrays, through_npz(tmp_path, arrays, *how), strict=True):
        native = array.byteswap().view(result.dtype) if not array.dtype.isnative else array
        assert (result.dtype, result.shape) == (array.dtype.newbyteorder("="), array.shape)
        assert result.tobytes() == native.tobytes()
        assert result.flags.f_contiguous == array.flags.f_contiguous
    with zipfile.ZipFile(tmp_path / "out.npz") as archive:
        assert {member.compress_type for member in archive.infolist()} == {8 * compress}


def test_structured_dtypes(tmp_path):
    fields = [("tag", "i1"), ("x", ">i8"), ("v", "<u2", (3,)), ("in", [("a", "u1"), ("b", ">i4")])]
    dtypes = [
        np.dtype(fields),
        np.dtype(fields, align=True),
        np.dtype({"names": ["p", "q"], "formats": ["u1", "i2"], "offsets": [1, 5], "itemsize": 11}),
        np.dtype([("s0", "i4"), ("s1", "i4"), ("s2", "i4")]),
        np.dtype([("pairs", [("a", "u1"), ("b", "i4")], (2,))]),
    ]
    arrays = [random_bits(dtype, (2, 3)) for dtype in dtypes]
    for array, result in zip(arrays, through_npz(tmp_path, arrays), strict=True):
        packed = repack_fields(array.dtype, recurse=True).newbyteorder("<")
        assert_array_equal(result, array.astype(packed), strict=True)
    listing = output("info", tmp_path / "in.npz")
    assert "{tag: int8, x: int64, v: uint16[3], in: {a: uint8, b: int32}} (2, 3)" in listing
    assert "int32x3 (2, 3)" in listing


@pytest.mark.parametrize(
    "content",
    [
        npy_bytes(X, (1, 0)),
        npy_bytes(X, (2, 0)),
        npy_bytes(X, (3, 0)),
        with_header("{\"shape\":(2L,3L,),'fortran_order':False,u'descr':u'<f8'}", X.tobytes()),
        zipped({"folder/": "", "folder/only.npy": npy_bytes(X)}),
    ],
    ids=["1.0", "2.0", "3.0", "Python 2", "npz of one"],
)
def test_the_format_is_found_from_the_content(tmp_path, content):
    output("eval", "x", write(tmp_path / "x.txt", content), "-o", tmp_path / "y.NPY")
    assert_array_equal(np.load(tmp_path / "y.NPY"), X, strict=True)
    assert (tmp_path / "y.NPY").stat().st_size == 128 + X.nbytes


def test_zip64_directory(tmp_path, monkeypatch):
    monkeypatch.setattr(zipfile, "ZIP64_LIMIT", 16)
    content = zipped({"a.npy": npy_bytes(X.T), "x.npy": npy_bytes(X)})
    assert b"PK\6\6" in content
    assert_array_equal(printed("x", write(tmp_path / "f.npz", content)), X)


def flipped(content):
    at = content.index(X.tobytes())
    return content[:at] + b"\1" + content[at + 1 :]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (npy_bytes(X)[:-1], "cut off: its shape needs 48 bytes of data, and it has 47"),
        (npy_bytes(X)[:50], "cut off within its .npy header"),
        (npy_bytes(X) * 2, "goes on past its array"),
        (npy_bytes(X).replace(b"NUMPY\1", b"NUMPY\4"), "version 4.0"),
        (npy_bytes(np.array([None])), "Python objects"),
        (npy_bytes(np.zeros(1, [("a", "i4"), ("b", [("c", "O")])])), "Python objects"),
        (npy_bytes(np.array(["text"])), "dtype '<U4'"),
        (npy_bytes(np.zeros(1, "M8[s]")), "dtype '<M8[s]'"),
        (npy_bytes(np.zeros(1, [("a; b", "i4")])), "field 'a; b'"),
        (header_of(shape="(4294967296, 4294967296)"), "overflow"),
        (header_of(shape="(-1,)"), "expected a length"),
        (header_of(shape=str((1,) * 33)), "at most 32 dimensions"),
        (header_of(descr="[('a', " * 5000), "nests more than"),
        (with_header("{'descr': '<f8', 'shape': ()}"), "lacks fortran_order"),
        (flipped(zipped({"x.npy": npy_bytes(X)})), "member x: its data is damaged"),
        (zipped({"x.npy": npy_bytes(X)})[:-30], "cut off"),
        (zipped({"x.npy": npy_bytes(X)}, zipfile.ZIP_BZIP2), "zip method 12"),
        (zipped({"xl/workbook.xml": "<sheet/>"}), "no .npy files"),
        (zipped({}), "0 arrays"),
        (zipped({"x.npy": npy_bytes(np.zeros(2**18))}, zipfile.ZIP_DEFLATED), "unpacks to 2097280"),
        (npy_bytes(np.zeros(2**18)), "has 2097280 bytes"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_bad_files_are_refused(tmp_path, content, message):
    assert message in failure("eval", "x", write(tmp_path / "x.bin", content), "--limit", "1")


def test_an_unreadable_member_leaves_the_others(tmp_path):
    np.savez(tmp_path / "f.npz", x=X, label=np.array("sample"))
    assert_array_equal(printed("x", tmp_path / "f.npz"), X)
    assert "member label: its dtype '<U6'" in failure("eval", "label", tmp_path / "f.npz")


def test_every_damaged_file_gets_an_answer(tmp_path):
    rng = np.random.default_rng(4)
    record = npy_bytes(np.zeros(2, [("a", ">f4", (2,)), ("b", [("c", "?")])]))
    samples = [record, zipped({"r.npy": record}, zipfile.ZIP_DEFLATED), b'a;b\r\n"1,5";2\n3;4']
    paths = []
    for case in range(900):
        content = bytearray(samples[case % 3])
        for _ in range(rng.integers(1, 4)):
            at = rng.integers(len(content))
            content[at : at + rng.integers(3)] = rng.bytes(1)
        paths.append(write(tmp_path / f"{case}.bin", bytes(content)))
    done = run("info", *paths, errors="replace")
    assert all(f"{path}: " in done.stdout + done.stderr for path in paths)


@pytest.mark.parametrize("code", ["i1", "i8", "u8", "f2", "f4", "f8", "c8", "c16"])
def test_printed_digits_round_trip(tmp_path, code):
    array = random_bits(code, 4000)
    np.save(tmp_path / "x.npy", array)
    parse = {"i": int, "u": int, "f": float, "c": complex}[array.dtype.kind]
    result = np.array(
        [parse(word) for word in output("eval", "x", tmp_path / "x.npy").split()], code
    )
    assert_array_equal(result.real, array.real)
    assert_array_equal(result.imag, array.imag)


@pytest.mark.parametrize(
    ("array", "text"),
    [
        (np.array([0.1, 2, -0.0, 1e22, np.nan, -np.inf]), "0.1\n2.0\n-0.0\n1e+22\nnan\n-inf\n"),
        (np.float32(0.1), "0.1\n"),
        (np.array([[True, False]]), "True False\n"),
        (np.complex64(1 - 2.5j), "1.0-2.5j\n"),
        (np.arange(8).reshape(2, 2, 2), "0 1\n2 3\n\n4 5\n6 7\n"),
        (np.zeros((2, 0)), ""),
    ],
)
def test_printed_forms(tmp_path, array, text):
    np.save(tmp_path / "x.npy", array)
    assert output("eval", "x", tmp_path / "x.npy") == text


@pytest.mark.parametrize(
    ("extension", "separator", "mark"), [("txt", " ", "# "), ("csv", ",", ""), ("tsv", "\t", "")]
)
def test_written_tables(tmp_path, extension, separator, mark):
    x, z, b = X / 7, np.array([1 + 2j, 3 - 4j]), np.array([True, False])
    np.savez(tmp_path / "f.npz", x=x, z=z, b=b)
    path = tmp_path / f"t.{extension}"
    output("eval", "m = x; w = z; ok = b", tmp_path / "f.npz", "-o", path)
    names = ["m_0", "m_1", "m_2", "w_real", "w_imag", "ok"]
    assert path.read_text().splitlines()[0] == mark + separator.join(names)
    expected = np.column_stack([x, z.real, z.imag, b])
    assert_array_equal(np.loadtxt(path, delimiter=separator, skiprows=1), expected)
    assert_array_equal(printed("t", path), expected)
    assert_array_equal(printed("w_imag", path), z.imag)
    output("eval", "x", tmp_path / "f.npz", "-o", path)
    assert_array_equal(np.loadtxt(path, delimiter=separator), x)
