"""The public names and signatures of the Python package and of its PyOpenCL layer."""

import ast
import importlib
import inspect
import operator
import pkgutil
import sys
from collections.abc import Iterator
from pathlib import Path
from types import ModuleType
from typing import Any

PACKAGES = ("claret", "pyopencl")
# Star imports carry these along. PyOpenCL has no such names, and the manual shows neither.
INCIDENTAL = {"pyopencl.Constants", "pyopencl.Flags"}
OPERATORS = {name[2:] for name in dir(operator) if callable(getattr(operator, name))}
PROTOCOLS = "array array_function array_namespace array_ufunc bool complex dlpack dlpack_device"
PROTOCOLS += " enter exit float int iter len"
SPECIAL = {
    *(f"__{side}{name}" for name in OPERATORS if name.endswith("__") for side in ("", "r")),
    *(f"__{name}__" for name in PROTOCOLS.split()),
} - {"__loader__"}


def is_ours(thing: object) -> bool:
    return str(getattr(thing, "__module__", "")).partition(".")[0] in PACKAGES


def plain_default(value: object) -> object:
    """A default whose text is the same in every process, and in every version of Python."""
    plain = type(value) in (type(None), bool, int, float, str) or (type(value), value) == (
        tuple,
        (),
    )
    return value if plain or value is inspect.Parameter.empty else ...


def describe(thing: Any) -> str:
    if isinstance(thing, int | float | str):
        return f"= {thing:d}" if isinstance(thing, int) else "attribute"
    if not callable(thing) or (inspect.isclass(thing) and not is_ours(thing)):
        return "attribute"
    try:
        parameters = inspect.signature(thing).parameters.values()
    except (TypeError, ValueError):
        return "callable"
    bare = [p.replace(annotation=p.empty, default=plain_default(p.default)) for p in parameters]
    return str(inspect.Signature(bare)).replace("Ellipsis", "...")


def members(cls: type, names: dict[type, str]) -> Iterator[tuple[str, str]]:
    """Its own members, and its bases. `names` has the public classes, which list their own."""
    public_bases = [base for base in cls.__mro__[1:] if base in names]
    for base in public_bases:
        yield f"<{names[base]}>", "base"
    for base in cls.__mro__:
        if base.__module__ == "builtins" and issubclass(base, Exception):
            yield f"<{base.__name__}>", "base"
    inherited = {ancestor for base in public_bases for ancestor in base.__mro__}
    own = (base for base in cls.__mro__ if is_ours(base) and base not in inherited)
    for name in {name for base in own for name in vars(base)}:
        if name in SPECIAL:
            yield name, "special"
        elif not name.startswith("_"):
            yield name, describe(getattr(cls, name, None))


def only_used(module: ModuleType) -> set[str]:
    """The names that a module imports for its own use, and does not mark with `as` for export."""
    tree = ast.parse(Path(str(module.__file__)).read_text())
    used = {node.id for node in ast.walk(tree) if isinstance(node, ast.Name)}
    imports = (node for node in ast.walk(tree) if isinstance(node, ast.ImportFrom))
    names = (alias for node in imports for alias in node.names if alias.asname != alias.name)
    return {alias.asname or alias.name for alias in names} & (used | {"annotations"})


def public(module: ModuleType) -> Iterator[tuple[str, Any]]:
    hidden = set() if module.__name__ in PACKAGES else only_used(module)
    listed = dir(module) if "__dir__" in vars(module) else vars(module).get("__all__")
    for name in listed or set(vars(module)) - hidden:
        thing = getattr(module, name)
        home = str(getattr(thing, "__module__", "")).partition(".")[0]
        if not (name.startswith("_") or inspect.ismodule(thing) or home in sys.stdlib_module_names):
            yield name, thing


# What these hold is NumPy's to promise.
NUMPYS_OWN = {
    f"claret.{name}"
    for name in ("ctypeslib", "dtypes", "exceptions", "ma", "polynomial", "testing", "typing")
}


def modules(name: str) -> Iterator[ModuleType]:
    module = importlib.import_module(name)
    yield module
    for child in pkgutil.iter_modules(getattr(module, "__path__", [])):
        if not child.name.startswith("_") and f"{name}.{child.name}" not in NUMPYS_OWN:
            yield from modules(f"{name}.{child.name}")


def contents(package: str) -> Iterator[tuple[str, Any]]:
    for module in list(modules(package)):
        for name, thing in sorted(public(module), key=lambda item: item[0]):
            if (key := f"{module.__name__}.{name}") not in INCIDENTAL:
                yield key, thing


def facts(package: str) -> dict[str, str]:
    # A class goes by its first name. The layer's classes also inherit from the package's.
    names: dict[type, str] = {}
    for each in PACKAGES[: PACKAGES.index(package) + 1]:
        for key, thing in contents(each):
            if inspect.isclass(thing) and is_ours(thing):
                names.setdefault(thing, key)
    found: dict[str, str] = {}
    for key, thing in contents(package):
        name = names.get(thing) if inspect.isclass(thing) else None
        found[key] = describe(thing) if name in (None, key) else f"is {name}"
        if name == key:
            found |= {f"{key}.{member}": text for member, text in members(thing, names)}
    return found


def signature_of(text: str) -> inspect.Signature:
    return inspect.signature(eval(f"lambda {text[1:-1]}: None", {"inf": "inf", "nan": "nan"}))


def extends(old: str, new: str) -> bool:
    """Whether every call that suited the old signature means the same to the new one."""
    if old == "callable":
        return new.startswith("(")
    if not (old.startswith("(") and new.startswith("(")):
        return False
    before, after = (list(signature_of(text).parameters.values()) for text in (old, new))
    successors = [successor(p, place, after) for place, p in enumerate(before)]
    added = [p for p in after if p not in successors]
    return None not in successors and all(
        p.default is not p.empty or "VAR" in p.kind.name for p in added
    )


def successor(
    old: inspect.Parameter, place: int, after: list[inspect.Parameter]
) -> inspect.Parameter | None:
    """The new parameter that takes whatever the old one took, by position or by name."""
    by_name = next((p for p in after if p.name == old.name), None)
    new = by_name if old.kind >= old.KEYWORD_ONLY else next(iter(after[place:]), None)
    if new is None or old.default not in (old.empty, new.default):
        return None
    is_widened = old.kind in (old.POSITIONAL_ONLY, old.KEYWORD_ONLY)
    is_kind = new.kind == old.kind or (is_widened and new.kind == new.POSITIONAL_OR_KEYWORD)
    return new if is_kind and (new is by_name or old.kind == old.POSITIONAL_ONLY) else None
