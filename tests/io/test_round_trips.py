"""What is loaded can be saved and loaded again, and the extension decides the format."""

import gzip

import claret
import numpy as np
import pytest
from numpy.testing import assert_equal

TABLES = ["csv", "tsv", "txt", "csv.gz"]


def loaded(path, **options):
    return {name: array.get() for name, array in claret.load_all(path, **options).items()}


@pytest.mark.parametrize("extension", [*TABLES, "npz"])
@pytest.mark.parametrize(
    "text",
    [
        "q,I\n0.1,40\n0.2,nan\n",
        "q,I\n0.1,40\n",
        "q,I\n",
        "q\n0.1\n",
        "0.1,40\n",
        "c1,c2,c3\n1,2,3\n",
        "c1,c0\n1,2\n",
        "x,x,y\n1,2,3\n",
        "T in K,2θ,I/I0\n1,2,3\n",
        f"id,x\n{2**64 - 1},-inf\n3,0.5\n",
    ],
)
def test_a_loaded_table(tmp_path, text, extension):
    old, new = tmp_path / "f.csv", tmp_path / f"g.{extension}"
    old.write_bytes(text.encode())
    claret.save(new, claret.load_all(old))
    assert_equal(loaded(new), loaded(old))
    assert list(loaded(new)) == list(loaded(old))


def test_positions_are_not_written_beside_names(tmp_path):
    (tmp_path / "f.csv").write_text("run,q,I\nA,0.5,40\n")
    claret.save(tmp_path / "g.csv", claret.load_all(tmp_path / "f.csv"))
    assert (tmp_path / "g.csv").read_text() == "q,I\n0.5,40.0\n"


NAMES = ["a b", "a,b", 'say "hi"', "#n", "%", "7", "1.5", "nan", "inf", "NA", "(a)", "é", "a\tb"]
NAMES += ["a;b", "=1+1", "x #y", "T = 3", "300 K", "a:", "-"]


@pytest.mark.parametrize("extension", ["csv", "tsv", "txt"])
def test_odd_names(tmp_path, extension):
    path = tmp_path / f"t.{extension}"
    for name in NAMES:
        for names in ([name], [name, "z"], ["z", name], [name, name + "?"]):
            for values in ([], [0.5], [1, 2, 3]):
                claret.save(path, {key: claret.asarray(np.array(values)) for key in names})
                columns = loaded(path)
                assert list(columns)[: len(names)] == names, path.read_bytes()
                assert_equal(columns[name], values)


def test_what_no_table_can_hold_is_refused(tmp_path):
    for data, message in [({"a\nb": [1.0]}, "line end"), (np.ones((2, 0)), "no columns")]:
        with pytest.raises(ValueError, match=message):
            claret.save(tmp_path / "t.csv", data)
    assert not list(tmp_path.iterdir())


def test_the_comments_option(tmp_path):
    (tmp_path / "t.csv").write_text("run,I\nA1,1\n#2,2\n")
    assert_equal(loaded(tmp_path / "t.csv", comments="")["I"], [1, 2])
    assert_equal(loaded(tmp_path / "t.csv", comments="#")["I"], [1])


def test_a_particle_table_follows_the_extension(tmp_path):
    table = claret.ParticleTable({"x": claret.asarray([0.5, 1.5]), "id": claret.asarray([7, 8])})
    for name in ("p.csv", "p.csv.gz", "p.npz", "checkpoint", "state.0001"):
        table.save(tmp_path / name)
        assert_equal(claret.ParticleTable.load(tmp_path / name)["x"].get(), [0.5, 1.5])
    assert (tmp_path / "p.csv").read_text() == "x,id\n0.5,7\n1.5,8\n"
    assert gzip.decompress((tmp_path / "p.csv.gz").read_bytes()) == b"x,id\n0.5,7\n1.5,8\n"
    assert (tmp_path / "checkpoint").read_bytes() == (tmp_path / "p.npz").read_bytes()
    with pytest.raises(ValueError, match="cannot tell the format"):
        table.save(tmp_path / "p.xyz")
    archive = (tmp_path / "p.npz").rename(tmp_path / "archive.csv")
    assert claret.ParticleTable.load(archive)["id"].dtype == np.int64
