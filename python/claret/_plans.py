"""The Plan class, whose methods add steps. Running a plan is the extension's work."""

import weakref
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import Any, Self, TypedDict, Unpack

from claret._core import Kernel, Pattern, _Plan
from claret._simulation import Workspace


class _Step(TypedDict, total=False):
    name: str | None
    table: str | None
    args: Mapping[str, Any] | None
    bind: Mapping[str, str] | None


class Plan(_Plan):
    """Steps on a `workspace`, which are built once and run many times.

        plan = claret.Plan(space).eval("x += v * dt", table="balls")
        plan.run(100)

    Each method that adds a step gives the plan, and takes these keywords as `step`. A step finds a
    name in `args`, a dict of fixed values; then through `bind`, a dict of other names, such as
    `{"dt": "half_dt"}`; then in its `table` or in the workspace, which may not both have it. `name`
    is the step's own, for failures and profiles.
    """

    def __init__(self, workspace: Workspace) -> None:
        self.workspace = workspace
        # The library holds host functions weakly, so that cycles through them can be collected.
        self._kept: list[object] = []

    def _step(self, kind: str, what: object, shared: _Step, **options: Any) -> Self:
        bind = [f"{name}={other}" for name, other in (shared.get("bind") or {}).items()]
        self._add(
            kind,
            what,
            **{**shared, "args": dict(shared.get("args") or {}), "bind": bind},
            **options,
        )
        return self

    def kernel(
        self,
        kernel: Kernel,
        *,
        global_size: int | str | Sequence[int | str] | None = None,
        local_size: int | Sequence[int] | None = None,
        round_up: bool = False,
        **step: Unpack[_Step],
    ) -> Self:
        """Adds a launch of `kernel`, whose parameters get the values of their names.

        Each extent of `global_size` is a number or a name; the default is the table's length.
        `local_size` and `round_up` are as in a Kernel's call.
        """
        if isinstance(global_size, Sequence) and not isinstance(global_size, str):
            global_size = ",".join(map(str, global_size))
        extents = None if global_size is None else str(global_size)
        sizes = {"global_size": extents, "local_size": local_size, "round_up": round_up}
        return self._step("call", kernel, step, **sizes)

    def pattern(
        self,
        pattern: Pattern,
        *,
        result: str | None = None,
        length: int | str | None = None,
        descending: bool = False,
        key_bits: int = 0,
        **step: Unpack[_Step],
    ) -> Self:
        """Adds a run of `pattern`, whose parameters get the values of their names.

        `result` names a reduction's number or a histogram's bins. `length` is a number or a name;
        the default is the table's length. A sort reorders the table, with `descending` and
        `key_bits` as in `claret.sort_by_key`.
        """
        extent = None if length is None else str(length)
        sorting = {"descending": descending, "key_bits": key_bits}
        return self._step("call", pattern, step, result=result, global_size=extent, **sorting)

    def eval(self, text: str, **step: Unpack[_Step]) -> Self:
        """Adds the statements of `text`, which assign columns, arrays and numbers."""
        return self._step("eval", text, step)

    def reduce(self, result: str, text: str, **step: Unpack[_Step]) -> Self:
        """Adds a step that waits for the value of `text`, and names that number `result`."""
        return self._step("reduce", text, step, result=result)

    def bin(self, table: str, *, keep_order: bool = False, name: str | None = None) -> Self:
        """Adds a step that finds each row's cell, and sorts the rows unless `keep_order`."""
        return self._step("bin", None, {"table": table, "name": name}, keep_order=keep_order)

    def sort(
        self, key: str, *, descending: bool = False, key_bits: int = 0, **step: Unpack[_Step]
    ) -> Self:
        """Adds the table's `sort` by the text `key`, with its `descending` and `key_bits`."""
        return self._step("sort", key, step, descending=descending, key_bits=key_bits)

    def remove(self, condition: str, **step: Unpack[_Step]) -> Self:
        """Adds a step that removes the table's rows for which the text `condition` is true."""
        return self._step("remove", condition, step)

    def host(self, function: Callable[[Workspace], object], *, name: str | None = None) -> Self:
        """Adds a call of `function(workspace)`, which may change the workspace and its tables."""
        call = partial(function, self.workspace)
        self._add("host", weakref.proxy(call), name=name or getattr(function, "__name__", None))
        self._kept.append(call)
        return self

    def group(
        self,
        body: "Plan",
        *,
        until: str | None = None,
        least: int | None = None,
        most: int | None = None,
        counter: str | None = None,
        must_converge: bool = False,
        table: str | None = None,
        name: str | None = None,
    ) -> Self:
        """Adds a loop over the plan `body`.

        It runs `least` times, by default once, and then until the text `until` is true or it has
        run `most` times. With `must_converge`, reaching `most` is an error. `counter` names a
        number that holds the iterations done so far.
        """
        self._add_group(
            body,
            name=name,
            table=table,
            until=until,
            least=least,
            most=most,
            counter=counter,
            must_converge=must_converge,
        )
        self._kept.append(body)
        return self
