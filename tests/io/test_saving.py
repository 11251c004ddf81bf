"""Every writer leaves the old file whole when the disk fills up, or the process is killed.

A limit on the size of files stands for both: the write past it fails, or is fatal.
"""

import errno
import os
import resource
import signal
import subprocess
import sys

import claret
import numpy as np
import pytest
from files import has_unnamed_files

ARRAY = np.random.default_rng(1).random(3000)


def write_trace(path):
    with claret.Queue(profile=True) as queue:
        for _ in range(100):
            claret.asarray(ARRAY).get()
    profile = claret.Profile(queue)
    return lambda: profile.save_trace(path)


def write_table(path):
    table = claret.ParticleTable({"x": claret.asarray(ARRAY)})
    return lambda: table.save(path)


def write_array(path):
    array = claret.asarray(ARRAY)
    return lambda: claret.save(path, array, compress=path.endswith("packed.npz"))


WRITERS = dict.fromkeys(["a.npy", "a.npz", "packed.npz", "a.txt", "a.csv", "a.tsv"], write_array)
WRITERS |= {"trace.json": write_trace, "table.npz": write_table}


def limit_files(size):
    resource.setrlimit(resource.RLIMIT_FSIZE, (size, resource.getrlimit(resource.RLIMIT_FSIZE)[1]))


@pytest.mark.parametrize("name", WRITERS)
def test_a_full_disk(tmp_path, name):
    path = tmp_path / name
    save = WRITERS[name](str(path))
    save()
    size, usual = path.stat().st_size, resource.getrlimit(resource.RLIMIT_FSIZE)[0]
    path.write_text("precious")
    signal.signal(signal.SIGXFSZ, signal.SIG_IGN)  # Intel's runtime would report a crash
    for room in (0, 20, 4096, size // 2, size - 30, size - 1):
        with pytest.raises(OSError, match=name) as caught:
            try:
                limit_files(room)
                save()
            finally:
                limit_files(usual)
        assert caught.value.errno == errno.EFBIG
        assert (path.read_text(), list(tmp_path.iterdir())) == ("precious", [path])
    save()
    assert path.stat().st_size == size


@pytest.mark.parametrize("name", ["a.npy", "a.npz", "a.csv", "trace.json", "table.npz"])
def test_a_kill(tmp_path, name):
    (tmp_path / name).write_text("precious")
    done = subprocess.run([sys.executable, __file__, name], cwd=tmp_path, timeout=120, check=False)
    assert done.returncode == -signal.SIGXFSZ
    assert (tmp_path / name).read_text() == "precious"
    if has_unnamed_files(tmp_path):
        assert {path.name for path in tmp_path.iterdir()} == {name, f"first-{name}"}


if __name__ == "__main__":
    doomed = WRITERS[sys.argv[1]](sys.argv[1])
    WRITERS[sys.argv[1]]("first-" + sys.argv[1])()  # the driver writes its own files now
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    signal.signal(signal.SIGXFSZ, signal.SIG_DFL)
    limit_files(1000)
    doomed()


def test_links_stay_links(tmp_path):
    (tmp_path / "scratch").mkdir()
    link, middle, loop = (tmp_path / name for name in ("a.npy", "scratch/b.npy", "loop.npy"))
    link.symlink_to("scratch/b.npy")
    middle.symlink_to("c.npy")
    for values in (ARRAY, -ARRAY):  # before and after the file is there
        claret.save(link, claret.asarray(values))
        assert link.is_symlink() and middle.is_symlink()
        assert np.array_equal(np.load(tmp_path / "scratch/c.npy"), values)
    loop.symlink_to("loop.npy")
    with pytest.raises(OSError) as raised:
        claret.save(loop, claret.asarray(ARRAY))
    assert raised.value.errno == errno.ELOOP and loop.is_symlink()


def test_the_longest_name(tmp_path):
    path = tmp_path / ("x" + "é" * 125 + ".npy")
    claret.save(path, claret.asarray(ARRAY))
    assert np.array_equal(np.load(path), ARRAY) and list(tmp_path.iterdir()) == [path]


def test_a_replaced_file_keeps_its_group_and_mode(tmp_path):
    groups = [1234] if os.geteuid() == 0 else sorted(set(os.getgroups()) - {os.getegid()})
    if not groups:
        pytest.skip("this user has one group")
    path = tmp_path / "a.npy"
    path.touch()
    path.chmod(0o660)
    try:
        os.chown(path, -1, groups[0])
    except OSError:
        pytest.skip("a file cannot change its group here")
    claret.save(path, claret.asarray(ARRAY))
    assert (path.stat().st_gid, path.stat().st_mode & 0o777) == (groups[0], 0o660)
