"""Scans that go through the device in parts, and where pip has put the libraries that read them."""

import os
import weakref
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from claret import _core
from claret._core import Array

_Path = str | bytes | os.PathLike[str] | os.PathLike[bytes]


class Parts(Iterator[Array]):
    """An iterator over a file's array, in parts. len() is the number of parts in all.

    shape and dtype are those of all the parts, joined. Each part but the last has `length`
    positions on `axis`.
    """

    def __init__(self, reader: _core._PartReader) -> None:
        self.shape, self.dtype, self.axis, self.length, self._count = reader.describe_parts()
        self._reader = reader
        self._left = self._count
        # At exit too, so that no thread is reading ahead while the driver shuts down.
        self._release = weakref.finalize(self, reader.release)

    def __len__(self) -> int:
        return self._count

    def __next__(self) -> Array:
        if not self._left:
            raise StopIteration
        part = self._reader.next_part()
        self._left -= 1
        if not self._left:
            self.close()
        return part

    def close(self) -> None:
        """Stops reading ahead, and closes the file. The last part does that too."""
        self._left = 0
        self._release()


def load_parts(
    path: _Path,
    *,
    name: str | None = None,
    frames: Any = None,
    axis: int = 0,
    length: int | None = None,
    device: Any = None,
) -> Parts:
    """Reads the array of the file at `path` in parts along `axis`, as an iterator of Arrays.

    The next part is read and uploaded while the last is computed with, so the file may be larger
    than the device. `name` and `frames` are as for `load`. `length` is the number of positions in a
    part; by default a part has at most 128 MiB. The iterator has the `shape` and `dtype` of the
    whole, and `len` of it is the number of parts.
    """
    if length is not None and length < 1:
        raise ValueError(f"a part's length is at least 1, not {length}")
    return Parts(_core._PartReader(path, name, frames, axis, length, device))


def save_parts(path: _Path, parts: Iterable[Any], *, compress: bool = False) -> None:
    """Writes `parts`, an iterable of arrays or of dicts of them, joined along the first axis.

    `path` ends in .h5, .nxs or .tif, and `compress` deflates the data. Each part is downloaded and
    written while the next is computed. If anything fails, the iterable included, any old file stays
    as it was.
    """
    if isinstance(parts, Mapping) or hasattr(parts, "__array__"):
        raise TypeError("save_parts takes an iterable of parts; save takes an array or a dict")
    writer = _core._PartWriter(path, compress)
    try:
        for part in parts:
            for name, array in part.items() if isinstance(part, Mapping) else [(None, part)]:
                writer.append_part(name, array)
        writer.finish_parts()
    finally:
        writer.release()
