"""errstate and seterr, under which overflow, division by zero and invalid values can raise.

A device has no floating-point flags. So while a thread asks for more than a warning, each call is
first tried on the device, and NumPy makes it again if its result shows a sign of trouble. NumPy
then decides whether that was an error, and reports it.
"""

from __future__ import annotations

import contextlib
import threading
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from claret import _core
from claret._core import Array
from claret._fallback import call_on_host

# Beside the ufuncs, these are checked. The rest do no arithmetic, or NumPy does not check theirs.
CHECKED_FUNCTIONS = frozenset({
    "astype", "average", "corrcoef", "cov", "cross", "cumprod", "cumsum", "cumulative_prod",
    "cumulative_sum", "diff", "dot", "gradient", "inner", "kron", "logspace", "mean", "nancumprod",
    "nancumsum", "nanprod", "nansum", "outer", "polyval", "prod", "ptp", "round", "std", "sum",
    "tensordot", "trace", "trapezoid", "var",
})  # fmt: skip
_DIVISIONS = ("divmod", "floor_divide", "fmod", "reciprocal", "remainder")
# A tiny result of these is exact, and so is no underflow.
_NEVER_UNDERFLOW = ("absolute", "add", "cumsum", "diff", "negative", "subtract", "sum")

# The threads that ask for checks. While there is none, arithmetic pays nothing for them.
asking: set[int] = set()


def _strict_kinds() -> set[str]:
    return {kind for kind, mode in np.geterr().items() if mode not in ("ignore", "warn")}


def _note_change() -> None:
    (asking.add if _strict_kinds() else asking.discard)(threading.get_ident())
    _core._check_arithmetic(asking)


def seterr(
    all: Any = None, divide: Any = None, over: Any = None, under: Any = None, invalid: Any = None
) -> Any:
    """Sets how this thread treats floating-point errors, and gives the old settings.

    The settings are those of `errstate`, which makes them for one block.
    """
    old = np.seterr(all, divide, over, under, invalid)
    _note_change()
    return old


@contextlib.contextmanager
def errstate(
    *,
    call: Any = ...,
    all: Any = None,
    divide: Any = None,
    over: Any = None,
    under: Any = None,
    invalid: Any = None,
) -> Iterator[None]:
    """Sets how floating-point errors are treated, within a `with` block or a decorated function.

    With "raise", division by zero, overflow, underflow or an invalid value is a
    FloatingPointError, and "call", "log" and "print" work as in NumPy too. Each operation then
    waits for a check of its result, so nothing is fused: use them to find a fault. Unlike in
    NumPy, "warn" is silent for work on a device.
    """
    handler = {} if call is ... else {"call": call}
    try:
        with np.errstate(
            all=all, divide=divide, over=over, under=under, invalid=invalid, **handler
        ):
            _note_change()
            yield
    finally:
        _note_change()


def _shows_trouble(result: Array, name: str, args: tuple[Any, ...], underflows: bool) -> bool:
    if result.dtype.kind in "fc":
        is_usual = _core.isfinite(result)
        if underflows and name not in _NEVER_UNDERFLOW:
            is_usual &= abs(result) >= np.finfo(result.dtype).tiny
        return not is_usual.all()
    if result.dtype.kind not in "iu":
        return False
    if name == "astype":
        source = _core.asarray(args[0], device=result.queue)
        return source.dtype.kind == "f" and bool((result != _core.trunc(source)).any())
    if name in _DIVISIONS:  # The least integer overflows when it is divided by -1.
        divisor = _core.asarray(args[name != "reciprocal"], device=result.queue)
        return bool(((divisor == 0) | (divisor == -1)).any())
    return False


def check(
    ours: Callable[..., Any],
    theirs: Callable[..., Any],
    args: tuple[Any, ...],
    kwargs: dict[str, Any],
    targets: tuple[Any, ...],
) -> None:
    """Reports what NumPy would for a call that is about to be made. It writes to no target."""
    kinds = _strict_kinds()
    if not kinds:
        return

    def with_copies(copy: Callable[[Any], Any]) -> tuple[Any, dict[str, Any], list[Any]]:
        copies = {id(x): copy(x) for x in targets if isinstance(x, Array | np.ndarray)}

        def swap(x: Any) -> Any:
            return tuple(map(swap, x)) if type(x) is tuple else copies.get(id(x), x)

        return swap(args), {key: swap(x) for key, x in kwargs.items()}, list(copies.values())

    # A call that is wrong in another way is left to raise its own error.
    with contextlib.suppress(TypeError, ValueError, IndexError, OverflowError):
        with np.errstate(all="ignore"):
            given, named, written = with_copies(lambda x: _core.asarray(x, copy=True))
            found = ours(*given, **named)
            results = written or (found if isinstance(found, tuple) else [found])
            is_suspect = any(
                isinstance(x, Array) and _shows_trouble(x, theirs.__name__, args, "under" in kinds)
                for x in results
            )
        if is_suspect:
            given, named, _ = with_copies(np.array)
            call_on_host(theirs, given, named)
