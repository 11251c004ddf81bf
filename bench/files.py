"""Time claret.load beside tifffile or h5py followed by an upload, on small and large files.

Usage: files.py [--sizes small,large] [--rows WORD,...] [--folder PATH] [--cpu-time]

Each file is written by the peer, and read from the page cache. A time is the least of several
runs, and ends when the array is on the device. The goal is a ratio of at most 1.1.
"""

import argparse
import importlib
import tempfile
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import claret
import numpy as np

SHAPES = {"small": (4, 128, 128), "many": (2000, 64, 64), "large": (64, 1024, 2048)}
GOAL = 1.1

Writer = Callable[[Path, Any], object]
Reader = Callable[[Path, Any], Any]


def optional(name: str) -> Any:
    try:
        return importlib.import_module(name)
    except ImportError:
        print(f"{name} is not installed, so its rows are left out")
        return None


def tiff_rows() -> Iterator[tuple[str, Writer, Reader]]:
    if not (tifffile := optional("tifffile")):
        return

    def read(path: Path, frames: Any) -> Any:
        if frames is ...:
            return tifffile.imread(path)
        return tifffile.imread(path, key=frames)

    layouts: dict[str, dict[str, Any]] = {
        "plain": {},
        "no description": {"metadata": None},
        "big-endian ImageJ": {"imagej": True, "byteorder": ">", "metadata": {"axes": "ZYX"}},
        "tiles": {"tile": (256, 256)},
        "deflate": {"compression": "zlib", "predictor": True},
    }
    if optional("imagecodecs"):
        layouts |= {name: {"compression": name} for name in ("lzw", "zstd")}
    for name, options in layouts.items():

        def write(path: Path, host: Any, options: dict[str, Any] = options) -> None:
            tifffile.imwrite(path, host, photometric="minisblack", **options)

        yield f"TIFF {name}", write, read


def hdf5_rows() -> Iterator[tuple[str, Writer, Reader]]:
    if not (h5py := optional("h5py")):
        return

    def read(path: Path, frames: Any) -> Any:
        with h5py.File(path) as file:
            return file["data"][frames]

    layouts: dict[str, dict[str, Any]] = {
        "contiguous": {},
        "chunks": {"compression": None},
        "gzip": {"compression": 1, "shuffle": True},
        "lzf": {"compression": "lzf"},
    }
    if plugins := optional("hdf5plugin"):
        layouts["bitshuffle"] = dict(plugins.Bitshuffle())
    for name, options in layouts.items():

        def write(path: Path, host: Any, options: dict[str, Any] = options) -> None:
            chunks = (1, *host.shape[1:]) if options else None
            with h5py.File(path, "w") as file:
                file.create_dataset("data", data=host, chunks=chunks, **options)

        yield f"HDF5 {name}", write, read

    def write_virtual(path: Path, host: Any) -> None:
        """As a detector's master file, over four files of data."""
        layout = h5py.VirtualLayout(host.shape, host.dtype)
        for i, part in enumerate(np.split(host, 4)):
            write(path.with_name(f"{i}.h5"), part, layouts.get("bitshuffle", layouts["gzip"]))
            source = h5py.VirtualSource(f"{i}.h5", "data", part.shape)
            layout[i * len(part) : (i + 1) * len(part)] = source
        with h5py.File(path, "w") as file:
            file.create_virtual_dataset("data", layout)

    yield "HDF5 virtual", write_virtual, read


def least_times(loads: list[Callable[[], Any]], clock: Callable[[], float]) -> list[float]:
    """The loads take turns, so that a change in the machine's load meets them all."""
    least = [np.inf] * len(loads)
    began = time.perf_counter()
    for turn in range(200):
        for i, load in enumerate(loads):
            start = clock()
            load().queue.finish()
            least[i] = min(least[i], clock() - start)
        if turn >= 2 and time.perf_counter() - began > 0.5:
            break
    return least


def compare(
    path: Path, read: Reader, host: Any, frames: Any, clock: Callable[[], float]
) -> list[float]:
    assert np.array_equal(claret.load(path, frames=frames).get(), host[frames])
    return least_times(
        [lambda: claret.load(path, frames=frames), lambda: claret.asarray(read(path, frames))],
        clock,
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--sizes", default=",".join(SHAPES), help="default: %(default)s")
    parser.add_argument("--rows", default="", help="only those with one of these words")
    parser.add_argument("--folder", help="for the files; default: the temporary one")
    parser.add_argument(
        "--cpu-time", action="store_true", help="of all threads, for a busy machine"
    )
    options = parser.parse_args()
    clock = time.process_time if options.cpu_time else time.perf_counter
    rows = [*tiff_rows(), *hdf5_rows()]
    print(f"{'file':<24}{'size':<7}{'frames':<9}{'Claret ms':>10}{'peer ms':>10}{'ratio':>7}")
    for size in options.sizes.split(","):
        count, *shape = SHAPES[size]
        frame = np.random.default_rng(0).poisson(900, shape).astype(np.uint16)
        host = frame + np.arange(count, dtype=np.uint16)[:, None, None]
        for name, write, read in rows:
            if not any(word in name for word in options.rows.split(",")):
                continue
            with tempfile.TemporaryDirectory(dir=options.folder) as folder:
                path = Path(folder, "scan")
                write(path, host)
                for label, frames in ("all", ...), ("half", slice(count // 4, 3 * count // 4)):
                    ours, theirs = compare(path, read, host, frames, clock)
                    mark = "" if ours <= GOAL * theirs else "  over the goal"
                    print(
                        f"{name:<24}{size:<7}{label:<9}{1e3 * ours:>10.3f}{1e3 * theirs:>10.3f}"
                        f"{ours / theirs:>7.2f}{mark}",
                        flush=True,
                    )


if __name__ == "__main__":
    main()
