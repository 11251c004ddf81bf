"""Writes the page that says what Claret does with each public name of NumPy and of SciPy."""

import importlib
import importlib.metadata
import inspect
import itertools
import warnings
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

import python_api
import python_reference
from python_reference import Entry, by_letter

HEADING = """\
# NumPy's and SciPy's names

<!-- Written by ./dev record from the package. -->

What Claret does with each public name of {releases}.
[Arrays in Python](python.md) gives the rules that they share.

| Where | Means |
|---|---|
| On the device | Claret's own, whose arrays stay on the device. Each links to its description. |
| On the host | It takes Claret's arrays, but NumPy, SciPy or LAPACK does the work. |
| NumPy's own | The very same object, such as a dtype, a constant or a module. |
| Absent | Using it is an `AttributeError`. |

A device holds no strings, dates, objects, long doubles or masked arrays, so calls on such data
[run on the host](python.md#what-only-the-host-can-do) whatever their row says. A GPU also leaves
[large decompositions](linalg.md#what-goes-to-lapack) to LAPACK.
"""
SCIPY = """\
`claret.scipy` has the modules below. A name that runs on the host is SciPy's own, and needs SciPy
to be installed. It gets copies of your arrays, and says so in a `FallbackWarning`. For the rest,
such as `optimize` and `integrate`, import SciPy itself, which
[takes Claret's arrays](python.md#numpy-and-other-libraries).
"""
DEVICE, HOST, THEIRS, ABSENT = PLACES = "On the device", "On the host", "NumPy's own", "Absent"
NUMPY_MODULES = ["", ".fft", ".linalg", ".random"]
NUMPY_MODULES += [".lib.scimath", ".lib.stride_tricks", ".lib.array_utils"]
SCIPY_MODULES = ".ndimage", ".signal", ".sparse", ".sparse.linalg", ".special"
# Beside those that only wrap NumPy's function.
ON_HOST = {"einsum_path", "fromstring", "linalg.eig", "linalg.eigvals", "ma", "roots", "vectorize"}


def releases() -> str:
    numpy, scipy = (importlib.metadata.version(name).split(".") for name in ("numpy", "scipy"))
    return f"NumPy {'.'.join(numpy[:2])} and SciPy {'.'.join(scipy[:2])}"


def is_comparable(file: Path) -> bool:
    """Whether the page lists the names of the releases that are installed."""
    try:
        return f"of {releases()}." in file.read_text("utf-8")
    except importlib.metadata.PackageNotFoundError:
        return False


def public_names(owner: Any) -> list[str]:
    names = getattr(owner, "__all__", None) or dir(owner)
    return sorted({name for name in names if not name.startswith("_")}, key=by_letter)


def place_in_numpy(ours: Any, theirs: Any, name: str, path: str) -> str | None:
    """None for a module that has a table of its own."""
    key = f"{path}.{name}"[1:]
    if not hasattr(ours, name):
        return ABSENT
    thing, own = getattr(ours, name), getattr(theirs, name)
    if key in ON_HOST or (thing is not own and inspect.unwrap(thing) is inspect.unwrap(own)):
        return HOST
    if inspect.ismodule(thing):
        return THEIRS if thing.__name__ in python_api.NUMPYS_OWN else None
    return THEIRS if thing is own else DEVICE


def place_in_scipy(ours: Any, theirs: Any, name: str) -> str | None:
    if inspect.ismodule(getattr(theirs, name)):
        return None
    with warnings.catch_warnings(action="ignore"):  # type: ignore[call-overload, unused-ignore]
        return DEVICE if name in vars(ours) else HOST if hasattr(ours, name) else ABSENT


def tables() -> dict[str, dict[str, str | None]]:
    """For each module of theirs, and for ndarray, the place of each name."""
    found = {}
    for path in NUMPY_MODULES:
        ours, theirs = (importlib.import_module(top + path) for top in ("claret", "numpy"))
        names = public_names(theirs)
        found["numpy" + path] = {name: place_in_numpy(ours, theirs, name, path) for name in names}
    array, ndarray = (importlib.import_module(top).ndarray for top in ("claret", "numpy"))
    names = public_names(ndarray)
    found["numpy.ndarray"] = {name: DEVICE if hasattr(array, name) else ABSENT for name in names}
    for path in SCIPY_MODULES:
        ours, theirs = (importlib.import_module(top + path) for top in ("claret.scipy", "scipy"))
        names = public_names(theirs)
        found["scipy" + path] = {name: place_in_scipy(ours, theirs, name) for name in names}
    return found


def our_name(module: str) -> str:
    return "claret" + module.removeprefix("numpy") if "numpy" in module else "claret." + module


def cell(module: str, names: Iterable[str], entries: dict[str, Entry]) -> str:
    keys = {name: f"{our_name(module)}.{name}" for name in names}
    return " ".join(
        entries[key].link(name) if key in entries else f"`{name}`" for name, key in keys.items()
    )


def rows(module: str, places: dict[str, str | None], entries: dict[str, Entry]) -> Iterator[str]:
    """A long list has a row for each letter, and absent names have one for each reason."""
    reason_for = importlib.import_module("claret._unsupported").reason_for
    prefix = f"{module}.".removeprefix("numpy.")
    for place in PLACES:
        names = [name for name in places if places[name] == place]
        labels = dict.fromkeys(names, place)
        if place == ABSENT:
            reasons = {name: reason_for(prefix + name) for name in names}
            labels |= {name: f"{place}: {why}" for name, why in reasons.items() if why}
        elif place == DEVICE and len(names) > 100:
            labels = {name: f"{place}: {name[0].upper()}" for name in names}
        for label, group in itertools.groupby(sorted(names, key=labels.__getitem__), labels.get):
            unbroken = str(label).replace(place, place.replace(" ", "&nbsp;"))
            yield f"| {unbroken} | {cell(module, group, entries)} |"


def additions(places: dict[str, str | None], entries: dict[str, Entry]) -> str:
    names = (key.removeprefix("claret.") for key in entries if key.count(".") == 1)
    return cell("numpy", sorted(set(names) - set(places), key=by_letter), entries)


def page() -> str:
    found, entries = tables(), python_reference.entries()
    parts = [HEADING.format(releases=releases()), f"| Names of | {' | '.join(PLACES)} |"]
    parts.append("|---|" + "--:|" * len(PLACES))
    for module, places in found.items():
        counts = (str(list(places.values()).count(place) or "") for place in PLACES)
        parts.append(f"| [`{module}`](#{python_reference.anchor(module)}) | {' | '.join(counts)} |")
    for module, places in found.items():
        if module == "scipy" + SCIPY_MODULES[0]:
            parts += ["\n## From SciPy\n", SCIPY.rstrip()]
        elif module == "numpy":
            parts.append("\n## From NumPy")
        parts += [f"\n### {module}\n", "| Where | Names |", "|---|---|"]
        parts += rows(module, places, entries)
    parts += ["\n## What Claret adds\n", python_reference.fill(additions(found["numpy"], entries))]
    return "\n".join(parts) + "\n"
