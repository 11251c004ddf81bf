"""Adds to load and save what NumPy programs expect: open files, bare names and archives."""

import functools
import os
import re
from typing import Any, Self

import numpy as np

from claret import _core
from claret._fallback import on_host
from claret._routines.host_data import to_device

_NUMPYS_KEYWORDS = {"mmap_mode", "allow_pickle", "fix_imports", "encoding", "max_header_size"}


class Archive(dict[str, Any]):
    """The arrays of an .npz file by name. It is read whole, so closing it does nothing."""

    @property
    def files(self) -> list[str]:
        """The names of the arrays."""
        return list(self)

    def close(self) -> None:
        """Does nothing, since the file is closed already."""

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        pass

    def __reduce__(self) -> tuple[Any, ...]:
        """A pickle holds a plain dict, so that it names no private class."""
        return dict, (dict(self),)


def _load_with_numpy(file: Any, *args: Any, **options: Any) -> Any:
    loaded = np.load(file, *args, **options)
    if not isinstance(loaded, np.lib.npyio.NpzFile):
        return to_device(loaded)
    with loaded:
        return Archive({name: to_device(array) for name, array in loaded.items()})


@functools.wraps(_core.load)
def load(file: Any, *args: Any, **options: Any) -> Any:
    if hasattr(file, "read"):
        return _load_with_numpy(file, *args, **options)
    try:
        loaded = _core.load(file, *args, **options)
    except TypeError:
        # What no device holds, such as a string that names a run, stays NumPy's.
        if options.keys() - _NUMPYS_KEYWORDS or not os.fsdecode(file).endswith((".npy", ".npz")):
            raise
        return _load_with_numpy(file, *args, **options)
    return Archive(loaded) if isinstance(loaded, dict) else loaded


@functools.wraps(_core.save)
def save(file: Any, arr: Any, *args: Any, **options: Any) -> None:
    if hasattr(file, "write"):
        np.save(file, on_host(arr), *args, **options)
        return
    # The end of "run_0.25" is no extension.
    if not isinstance(arr, dict) and not re.search(r"\.[A-Za-z]\w*$", os.fsdecode(file)):
        file = os.fsdecode(file) + ".npy"
    _core.save(file, arr, *args, **options)
