"""The fuzzer's seeds and findings, and texts past their limits, on the fuzzer's stub driver."""

import runpy
import subprocess

import pytest
from tool import BUILD, ROOT, cap_resources, write

seeds = runpy.run_path(str(ROOT / "tests/fuzz/seeds.py"))


def replay(folder, target, *inputs):
    """The reader's answer to each input."""
    seeds["write"](target, folder)
    paths = [write(folder / str(i), content) for i, content in enumerate(inputs)]
    command = [BUILD / "tests/fuzz/replay", f"--target={target}", *paths]
    done = subprocess.run(
        command, cwd=folder / "work", capture_output=True, preexec_fn=cap_resources, check=False
    )
    assert done.returncode == 0, done.stderr
    return done.stdout.decode(errors="replace").splitlines()


@pytest.mark.parametrize("target", seeds["SEEDS"])
def test_every_seed_is_accepted(tmp_path, target):
    """Or else the fuzzer would no longer get past a checksum, say."""
    inputs = seeds["SEEDS"][target]
    assert replay(tmp_path, target, *inputs) == ["success: "] * len(inputs)


UNSIGNED_ENTRY = seeds["stored"](b"claret2\0", ["binary", "", ""], bytes(16))
MACROS = "".join(f"#define M{i} 1\n" for i in range(100_000))
CASES = {
    "bare underscores": ("declaration", "float __", "success"),
    "void by value": ("signature", "300void\tx\n", "its type is not known"),
    "a value that writes": ("signature", "\n\f\nK\tk\nP\t1\t1\tint\t4\tint\tn\n", "damaged"),
    "an entry without signatures": ("cache", UNSIGNED_ENTRY, "the cache missed"),
    "bins past the device": ("expression", "histogram(x, 238790350)", "one allocation may have"),
    "long text": ("expression", "a" + " " * 2**18, "may have 262144 bytes"),
    "deep lists": ("expression", "[" * 100_000, "nests over 200"),
    "long number": ("expression", "1" * 100_000, "may have 400 characters"),
    "many writes": ("expression", "x[0] = 1\n" * 5000, "may write 4096"),
    "many parameters": ("declaration", "int a," * 100_000, "may have 256 parameters"),
    "long name": ("declaration", "int " + "a" * 100_000, "cannot read the declaration"),
    "deep brackets": ("declaration", "int *x\f" + "x[(" * 15_000, "success"),
    "many macros": ("declaration", f"int *x\f{'N ' * 200_000}\f{MACROS}", "success"),
}


@pytest.mark.parametrize("case", CASES)
def test_findings_and_limits(tmp_path, case):
    target, content, answer = CASES[case]
    assert answer in replay(tmp_path, target, content)[0]


def chain(length, times, last=""):
    """Each file includes the next, that many times."""
    return {f"{i}.h": f'#include "{i + 1}.h"\n' * times for i in range(length)} | {
        f"{length}.h": last
    }


@pytest.mark.parametrize(
    ("files", "answer"),
    [
        (chain(63, 1), "success"),
        (chain(64, 1), "past a limit"),
        (chain(3, 2, '#include "0.h"\n'), "success"),
        (chain(40, 2), "past a limit"),
        (chain(10, 2, '#include "once.h" //' + "x" * 2**20), "past a limit"),
    ],
    ids=["deepest", "too deep", "cycle", "doubling", "read but not kept"],
)
def test_includes_end(tmp_path, files, answer):
    (tmp_path / "work").mkdir()
    for name, text in files.items():
        write(tmp_path / "work" / name, text)
    assert replay(tmp_path, "includes", '#include "0.h"\n')[0].startswith(answer)
