"""The classes ParticleTable and Workspace, which add Python's item syntax to the extension's."""

from __future__ import annotations

import sys
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any, Self, overload

import numpy as np
from numpy.typing import ArrayLike, DTypeLike, NDArray

from claret._core import Array, Buffer, Image, Sampler, _Table, _Workspace, asarray
from claret.random import BitGenerator, Generator, RandomState


def _matrix(matrix: ArrayLike) -> NDArray[Any]:
    host = np.asarray(matrix)
    if host.ndim != 2:
        raise ValueError(f"a matrix has two dimensions, not the shape {host.shape}")
    return host.astype(host.dtype.newbyteorder("="), copy=False)


class ParticleTable(_Table):
    """Named columns of any dtypes and one length, which grow, shrink and sort together.

    `columns` is a dict of arrays, which are copied. `real` is the dtype of a column that is given
    none, and `capacity` is the number of rows to keep room for.

    `table["x"]` is the column itself, not a copy. Assigning to it, or adding, removing or
    reordering rows, replaces it: the old array keeps its values, and refuses writes. `table[a:b]`
    is a copy of those rows; assign a table or a dict of columns to it to overwrite them.
    """

    @classmethod
    def zeros(
        cls, columns: Iterable[str] | Mapping[str, DTypeLike | None], rows: int = 0, **options: Any
    ) -> Self:
        """A table of so many `rows` of zeros, with the constructor's `options`.

        `columns` holds names, for columns in the table's precision, or is a dict of dtypes.
        """
        table = cls(**options)
        table.resize(rows)
        for name in [columns] if isinstance(columns, str) else columns:
            table.add_column(name, dtype=columns[name] if isinstance(columns, Mapping) else None)
        return table

    def __len__(self) -> int:
        return self.length

    def __iter__(self) -> Iterator[str]:
        return iter(self.names)

    def keys(self) -> tuple[str, ...]:
        """The columns' names, so that `dict(table)` and `**table` work."""
        return self.names

    def items(self) -> list[tuple[str, Array]]:
        """A list with each column's name and its array."""
        return [(name, self[name]) for name in self]

    def _range(self, rows: slice) -> tuple[int, int]:
        start, stop, step = rows.indices(self.length)
        if step != 1:
            raise ValueError("a range of rows has no step")
        return start, max(start, stop)

    @overload
    def __getitem__(self, key: slice) -> Self: ...
    @overload
    def __getitem__(self, key: str) -> Array: ...
    def __getitem__(self, key: str | slice) -> Any:
        if isinstance(key, slice):
            return self._get_rows(*self._range(key))
        try:
            return self._get(key)
        except NameError as error:
            raise KeyError(str(error)) from None

    def __setitem__(self, key: str | slice, value: Any) -> None:
        if isinstance(key, slice):
            self._set_rows(*self._range(key), dict(value))
        else:
            self._set_column(key, value)

    def __delitem__(self, name: str) -> None:
        if name not in self.names:
            raise KeyError(name)
        self.drop_column(name)

    def __repr__(self) -> str:
        columns = ", ".join(f"{name}: {self[name].dtype}" for name in self)
        return f"<claret.ParticleTable of {self.length} rows; {columns}>"

    def append(self, columns: Mapping[str, Any] | None = None, /, **more: Any) -> None:
        """Adds rows, with a value for every column in the dict `columns` or among `more`.

        The values are arrays of one length, or numbers, which are repeated.
        """
        self._append(dict({} if columns is None else columns, **more))

    def get(self) -> dict[str, NDArray[Any]]:
        """Waits for the columns, and copies them to a dict of NumPy's arrays."""
        return {name: self[name].get() for name in self}

    @property  # type: ignore[misc]
    def __class__(self) -> type:
        """pandas takes named columns only from what isinstance calls a dict."""
        return (
            dict
            if sys._getframe(1).f_globals.get("__name__") == "pandas.core.frame"
            else type(self)
        )

    def set_grid(
        self,
        positions: str | Sequence[str],
        cells: int | Sequence[int],
        width: float | Sequence[float],
        origin: float | Sequence[float] = 0.0,
        periodic: bool | Sequence[bool] = False,
    ) -> None:
        """Sets the grid into which `bin` sorts the rows.

        `positions` names one to three columns. Along each there are so many `cells` of this `width`
        from `origin`, which wrap around if `periodic`. Each of those is one value for all axes, or
        has an item for each.
        """
        names = [positions] if isinstance(positions, str) else list(positions)
        given = (origin, width, cells, periodic)
        values = [np.broadcast_to(value, len(names)).tolist() for value in given]
        self._set_grid(names, list(zip(*values, strict=True)))

    @property
    def outside(self) -> int:
        """The number of rows that `bin` put in no cell. Reading it waits."""
        return int(self["outside"])


class Workspace(_Workspace):
    """A queue, with the arrays, numbers and tables that a Plan works on, by name.

        space = claret.Workspace()
        space["dt"] = 0.1

    `device` may also be a Context. With `profile`, the queue times its commands.
    """

    def __init__(self, device: object = None, *, profile: bool = False) -> None:
        # The extension's constructor has already used the device and profile.
        self._objects: dict[str, Any] = {}  # so that these come back as themselves

    def __setitem__(self, name: str, value: Any) -> None:
        if isinstance(value, np.ndarray | list):
            value = asarray(value, device=self.queue)
        self._set(name, value)
        if isinstance(
            value, _Table | Buffer | Image | Sampler | BitGenerator | Generator | RandomState
        ):
            self._objects[name] = value
        else:
            self._objects.pop(name, None)

    def __getitem__(self, name: str) -> Any:
        try:
            value = self._get(name)
        except NameError as error:
            raise KeyError(str(error)) from None
        kept = self._objects.get(name)
        return kept if value is None or isinstance(kept, _Table) else value

    def __delitem__(self, name: str) -> None:
        if name not in self.names:
            raise KeyError(name)
        self._set(name)
        self._objects.pop(name, None)

    def __iter__(self) -> Iterator[str]:
        return iter(self.names)
