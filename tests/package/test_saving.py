"""Every writer leaves the old file whole when the disk fills up, or the process is killed.

A limit on the size of files stands for both: the write past it fails, or is fatal.
"""

import errno
import resource
import signal
import subprocess
import sys

import claret
import numpy as np
import pytest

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
    assert [path.stat().st_size for path in tmp_path.glob(f"{name}.*.tmp")] == [1000]


if __name__ == "__main__":
    doomed = WRITERS[sys.argv[1]](sys.argv[1])
    WRITERS[sys.argv[1]]("first-" + sys.argv[1])()  # the driver writes its own files now
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    signal.signal(signal.SIGXFSZ, signal.SIG_DFL)
    limit_files(1000)
    doomed()
