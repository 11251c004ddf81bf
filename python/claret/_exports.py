"""Decides which of a module's names help(), completion and a star import show."""

import re
from collections.abc import Iterable
from types import FunctionType
from typing import Any


def export(namespace: dict[str, Any], lazy: Iterable[str] = ()) -> None:
    """Ends a public module, and is given its globals().

    The public names are all that have no leading underscore, and the `lazy` ones that its
    `__getattr__` provides. Without an `__all__`, help() would leave out what it imports.

    Editors read a module's source instead, and some of them ignore `__all__`. So a public module
    only imports its names, one by one, from private modules.
    """
    defined = [name for name in namespace if not name.startswith("_")]
    public = sorted({*defined, *lazy})
    namespace["__all__"] = public.copy()
    for thing in map(namespace.get, public):
        # help() and pickles then name this module, and not the private one that has the code.
        if isinstance(thing, FunctionType | type) and re.match(r"claret.*\._", thing.__module__):
            thing.__module__ = namespace["__name__"]
    # Tools that list a module's members also look for its __doc__, __path__ and the like.
    namespace["__dir__"] = lambda: [*public, *(name for name in namespace if name.endswith("__"))]
