"""Decides which of a module's names help(), completion and a star import show."""

from collections.abc import Iterable
from typing import Any


def export(namespace: dict[str, Any], lazy: Iterable[str] = ()) -> None:
    """Ends a public module, and is given its globals().

    The public names are those of its `__all__`, or else all that have no leading underscore, and
    the `lazy` ones that its `__getattr__` provides. Without an `__all__`, help() would leave out
    whatever was defined in a private module.
    """
    defined = [name for name in namespace if not name.startswith("_")]
    public = sorted({*namespace.get("__all__", defined), *lazy})
    namespace["__all__"] = public.copy()
    # Tools that list a module's members also look for its __doc__, __path__ and the like.
    namespace["__dir__"] = lambda: [*public, *(name for name in namespace if name.endswith("__"))]
