"""The demo, on a smaller grid than its own: its report, its picture, and its check."""

import re

import numpy as np
import pytest
from claret.demo import __main__ as demo
from PIL import Image


@pytest.fixture
def program(tmp_path, monkeypatch):
    small = tmp_path / "small.py"
    small.write_text(demo.PROGRAM.read_text().replace("1000", "100").replace("1400", "140"))
    monkeypatch.setattr(demo, "PROGRAM", small)
    return small


def test_the_report_and_the_picture(program, tmp_path, capsys):
    demo.compare(tmp_path / "wave.png")
    printed = capsys.readouterr().out
    assert "The answers agree" in printed
    assert 0 < int(re.search(r"in (\d+) kernel launches", printed)[1]) < 4 * 140
    red, _, blue = np.asarray(Image.open(tmp_path / "wave.png")).astype(int).transpose(2, 0, 1)
    wave = demo.load(program.read_text())()
    assert (red > blue)[wave > 0.05].all() and (red < blue)[wave < -0.05].all()


@pytest.mark.parametrize("fault", ["0.01", "np.nan"])
def test_a_wrong_answer_fails(program, tmp_path, fault):
    planted = f"u[50, 50] += {fault} if np.__name__ == 'claret' else 0\n    return u"
    program.write_text(program.read_text().replace("return u", planted))
    with pytest.raises(SystemExit, match="WRONG"):
        demo.compare(tmp_path / "wave.png")
    assert not (tmp_path / "wave.png").exists()
