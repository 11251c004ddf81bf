"""A process that has set a German or a Turkish locale gives the same bytes as one that has not.

Both write decimal commas, and in Turkish the capital of "i" is not "I".
"""

import json
import locale
import os
import subprocess
import sys
from pathlib import Path

import claret
import numpy as np
import pytest
from tool import TOOL

TABLE = "Q,INDEX\n0.5,1.25\n1234.5,-INF\n2.5E-3,INFINITY\n"


def message_of(function, *arguments, **options):
    with pytest.raises(ValueError) as caught:
        function(*arguments, **options)
    return str(caught.value)


def use_claret():
    """Writes all that it sees into the working folder."""
    Path("in.csv").write_text(TABLE)
    with claret.Queue(profile=True) as queue:
        columns = claret.load_all("in.csv", dtype="float32")
        result = claret.eval("Q * 1.5 + INDEX / 2.5e-1", **columns)
        for name in ("out.CSV", "out.txt", "out.npy", "out.npz"):
            claret.save(name, result)
        seen = [repr(result), str(result), message_of(claret.histogram, result, 2, (2.5, 0.5))]
    for word in (queue.device.name, queue.device.vendor, queue.device.platform):
        seen.append(claret.Queue(word.swapcase()).device.name)
    Path("seen").write_text("\n".join(seen))

    profile = claret.Profile(queue)
    profile.save_trace("../trace.json")
    events = json.loads(Path("../trace.json").read_text())["traceEvents"]
    assert sum(event.get("dur", 0) for event in events) == pytest.approx(profile.total * 1e6)
    assert "," not in "".join(str(profile).splitlines()[-1].split()[-2:])
    if TOOL.exists():
        with Path("printed").open("w") as out:
            subprocess.run(
                [TOOL, "eval", "y = INDEX; k", "in.csv", "k=1.5"], stdout=out, check=True
            )


def files_under(locale_name, folder):
    (folder / "work").mkdir()
    changes = {"LOCPATH": str(folder), "LC_ALL": locale_name, "CLARET_SOURCE_DIR": "."}
    command = [sys.executable, __file__]
    subprocess.run(command, cwd=folder / "work", env=os.environ | changes, check=True, timeout=300)
    return {path.name: path.read_bytes() for path in (folder / "work").iterdir()}


@pytest.fixture(scope="module")
def plain(tmp_path_factory):
    return files_under("C", tmp_path_factory.mktemp("plain"))


def test_the_plain_files(plain):
    assert plain["out.CSV"] == b"5.75\n-inf\ninf\n"
    assert b"[2.5, 0.5]" in plain["seen"]
    assert any(name.endswith(".cl") for name in plain)


@pytest.mark.full(but="de_DE-UTF-8")
@pytest.mark.skipif(not Path("/usr/share/i18n/locales/tr_TR").exists(), reason="needs locales")
@pytest.mark.parametrize(("language", "charset"), [("de_DE", "UTF-8"), ("tr_TR", "ISO-8859-9")])
def test_the_locale_changes_nothing(tmp_path, plain, language, charset):
    name = f"{language}.{charset}"
    subprocess.run(["localedef", "-i", language, "-f", charset, tmp_path / name], check=True)
    assert files_under(name, tmp_path) == plain


if __name__ == "__main__":
    is_plain = locale.setlocale(locale.LC_ALL, "") == "C"
    assert locale.localeconv()["decimal_point"] == ("." if is_plain else ",")
    with np.errstate(all="ignore"):
        before = locale.setlocale(locale.LC_ALL)
        use_claret()
    assert locale.setlocale(locale.LC_ALL) == before
