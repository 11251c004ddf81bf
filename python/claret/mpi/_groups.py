"""The classes Group, Halo and Slabs, over the extension's collective calls."""

from __future__ import annotations

import operator
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from typing import TYPE_CHECKING, Any, Self

import numpy as np
from numpy.typing import DTypeLike, NDArray

from claret import _core

try:
    from mpi4py import MPI
except ModuleNotFoundError as error:
    error.add_note("claret.mpi needs mpi4py, built for this machine's MPI: pip install mpi4py")
    raise

if TYPE_CHECKING:
    from claret._core import Array, Queue, _Operand, _Table


class Slabs:
    """Parts space into a slab for each rank, along the column `position` of a table.

    Rank r owns the rows from `edges[r]` up to `edges[r + 1]`, and the outer ranks also own those
    beyond the ends. With `periodic`, halos wrap around.
    """

    def __init__(self, position: str, edges: Sequence[float], periodic: bool = False) -> None:
        self.position, self.periodic = position, periodic
        self.edges = np.array(edges, np.float64)

    def _copy_edges(self) -> NDArray[np.float64]:
        return np.array(self.edges, np.float64).ravel()


class Halo:
    """The copies of other ranks' rows that `Group.add_halo` has put in a table.

    A `with` block removes them at its end. The `group` makes it, with a `handle` of its own.
    """

    def __init__(self, group: Group, handle: _core._Halo) -> None:
        self._group, self._handle = group, handle

    def update(self, *columns: str) -> None:
        """Gives the copies their owners' present values of these `columns`, or of all."""
        with self._group._telling():
            self._handle.update(columns)

    def remove(self) -> None:
        """Removes the copies and the column "halo". Not collective."""
        self._handle.remove()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *failure: object) -> None:
        self.remove()


def _describe(error: BaseException) -> str:
    return ascii(f"{type(error).__name__}: {error}")[1:-1]


def _read_options(device: object, chunk: int) -> tuple[str | None, Queue | None, int]:
    if operator.index(chunk) not in range(2**63):
        raise ValueError(f"a chunk cannot have {chunk} bytes")
    if isinstance(device, _core.Queue):
        return None, device, chunk
    if isinstance(device, _core.Device):
        return None, _core.Queue(device), chunk
    if device is None or (isinstance(device, str | int) and str(device).isprintable()):
        return None if device is None else str(device), None, chunk
    raise TypeError(f"device must be a spec, a Device or a Queue, not {device!r}")


class Group(_core._Group):
    """The ranks of the communicator `comm`, by default `COMM_WORLD`, each with a queue.

    A node's ranks take turns among the devices that match `device`. A message has at most `chunk`
    bytes, and `always_stage` takes a GPU's way through pinned memory on any device.
    """

    def __new__(
        cls,
        comm: Any = None,
        *,
        device: str | int | _core.Device | Queue | None = None,
        chunk: int = 0,
        always_stage: bool = False,
    ) -> Self:
        comm = MPI.COMM_WORLD if comm is None else comm
        if not isinstance(comm, MPI.Intracomm) or not comm:
            raise TypeError(f"comm must be an intracommunicator of mpi4py, not {comm!r}")
        try:
            options = *_read_options(device, chunk), bool(always_stage)
        except Exception as error:
            comm.allgather(_describe(error))
            raise
        for rank, failure in enumerate(comm.allgather(None)):
            if failure:
                raise _core.Error(f"rank {rank}: {failure}")
        node = comm.Split_type(MPI.COMM_TYPE_SHARED)
        rank_in_node = node.rank
        node.Free()
        return super().__new__(cls, comm.Dup(), comm.rank, comm.size, rank_in_node, *options)

    @contextmanager
    def _telling(self) -> Iterator[None]:
        """Takes a failure to the other ranks, unless the library has."""
        try:
            yield
        except BaseException as error:
            if not hasattr(error, "_told"):
                with suppress(_core.Error):
                    self._agree(_describe(error))
                vars(error)["_told"] = True
            raise

    @contextmanager
    def together(self) -> Iterator[None]:
        """A block whose exception on one rank raises claret.Error on the others.

        They get it at their next collective call, or else at the end of the block.
        """
        with self._telling():
            yield
        self._agree(None)

    def send(self, array: _Operand, to: int) -> None:
        """Sends `array` to the rank `to`, and waits for it to receive. Only the two take part."""
        self.exchange(array, operator.index(to), None, None)

    def receive(self, out: Array, source: int) -> None:
        """Receives from the rank `source` into `out`, of the sender's dtype and shape."""
        self.exchange(None, None, out, operator.index(source))

    def exchange(
        self, array: _Operand | None, to: int | None, out: Array | None, source: int | None
    ) -> None:
        """Sends `array` to the rank `to`, and receives from the rank `source` into `out`.

        Both happen at once, so a ring cannot deadlock. Either rank may be None.
        """
        try:
            self._exchange(out, source, array, to)
        except BaseException as error:
            # This failure is the pair's, and the whole group has yet to hear of it.
            if not vars(error).pop("_told", False):
                peers = [r if r in range(self.size) else None for r in (source, to)]
                with suppress(ValueError):
                    self._exchange(None, peers[0], None, peers[1])
            raise

    def broadcast(self, array: Array, root: int = 0) -> None:
        """Overwrites `array` on every rank with that of the rank `root`."""
        with self._telling():
            self._broadcast(array, root)

    def gather(self, array: _Operand, root: int | None = 0) -> Array | None:
        """Joins every rank's rows of `array` in order, on the rank `root`, or with None on all.

        The other ranks get None.
        """
        with self._telling():
            return self._gather(array, root)

    def scatter(self, array: _Operand | None, out: Array, root: int = 0) -> None:
        """Fills each rank's `out` with the next rows of the `array` of the rank `root`."""
        with self._telling():
            self._scatter(out, array, root)

    def allreduce(self, array: _Operand, op: str = "sum") -> Array:
        """Combines each rank's `array` element by element with `op`, and gives all the result."""
        with self._telling():
            return self._allreduce(array, op)

    def reduce(
        self,
        x: _Operand,
        op: str = "sum",
        axis: int | Sequence[int] | None = None,
        *,
        dtype: DTypeLike | None = None,
        keepdims: bool = False,
        ddof: float = 0,
    ) -> Array:
        """NumPy's reduction `op`, such as "sum" or "std", of every rank's `x` joined along axis 0.

        `axis` must include that one. `dtype`, `keepdims` and `ddof` are NumPy's.
        """
        with self._telling():
            return self._reduce(x, op, axis, dtype, keepdims, ddof)

    def cumsum(
        self,
        x: _Operand,
        axis: int | None = None,
        dtype: DTypeLike | None = None,
        *,
        include_initial: bool = False,
    ) -> Array:
        """This rank's part of the running sum of every rank's `x`, joined in order.

        `axis`, `dtype` and `include_initial` are NumPy's.
        """
        with self._telling():
            return self._scan(x, False, axis, dtype, include_initial)

    def cumprod(
        self,
        x: _Operand,
        axis: int | None = None,
        dtype: DTypeLike | None = None,
        *,
        include_initial: bool = False,
    ) -> Array:
        """This rank's part of the running product of every rank's `x`, joined in order.

        `axis`, `dtype` and `include_initial` are NumPy's.
        """
        with self._telling():
            return self._scan(x, True, axis, dtype, include_initial)

    def bincount(self, x: _Operand, weights: _Operand | None = None, minlength: int = 0) -> Array:
        """Counts the integers of every rank's `x`, with NumPy's `weights` and `minlength`."""
        with self._telling():
            return self._bincount(x, weights, minlength)

    def histogram(
        self,
        x: _Operand,
        bins: _Operand = 10,
        range: tuple[float, float] | None = None,
        density: bool = False,
        weights: _Operand | None = None,
    ) -> tuple[Array, Array]:
        """The counts and the edges of a histogram of every rank's `x`.

        `bins`, `range`, `density` and `weights` are NumPy's.
        """
        with self._telling():
            low, high = (None, None) if range is None else range
            return self._histogram(x, bins, low, high, density, weights)

    def migrate(self, table: _Table, to: str | Slabs, /, **values: _Operand) -> None:
        """Moves each row of `table` to the rank that `to` gives for it.

        That is a Slabs, or a text over the columns and the named `values`.
        """
        with self._telling():
            if isinstance(to, Slabs):
                self._fill_slabs(table, to.position, to._copy_edges(), False)
            else:
                self._migrate(table, to, values)

    def rebalance(self, table: _Table, slabs: Slabs | None = None) -> None:
        """Evens out the ranks' numbers of rows in `table`.

        The rows keep their order, or with `slabs` go to their owners after the inner edges have
        moved.
        """
        with self._telling():
            if slabs is None:
                self._rebalance(table)
            else:
                edges = slabs._copy_edges()
                self._fill_slabs(table, slabs.position, edges, True)
                slabs.edges = edges

    def add_halo(self, table: _Table, slabs: Slabs, distance: float) -> Halo:
        """Appends to `table` the other ranks' rows within `distance` of this rank's part of
        `slabs`.

        They are copies. The new column "halo" is negative for this rank's own rows.
        """
        with self._telling():
            edges = slabs._copy_edges()
            return Halo(
                self, self._add_halo(table, slabs.position, edges, slabs.periodic, distance)
            )
