"""Writes the Python reference from the package's signatures and docstrings."""

import importlib
import inspect
import re
import textwrap
from collections.abc import Iterable, Iterator
from types import ModuleType
from typing import Any, NamedTuple

import python_api

FUNCTIONS, CLASSES = "python-api.md", "python-api-classes.md"
MODULES, SCIPY = "python-api-modules.md", "python-api-scipy.md"
TITLES = {
    FUNCTIONS: "Python functions",
    CLASSES: "Python classes",
    MODULES: "Python modules",
    SCIPY: "SciPy's modules",
}
HOLDS = {
    FUNCTIONS: "the functions and ufuncs of `claret`",
    CLASSES: "arrays, devices, queues, kernels, patterns, tables, plans and errors",
    MODULES: "`fft`, `linalg`, `random`, `lib`, `mpi` and `compat`",
    SCIPY: "`ndimage`, `signal`, `sparse` and `special`",
}
NOTICE = "<!-- Written by ./dev record from the docstrings; change those instead. -->"
# What every ufunc's docstring has around its own description.
UFUNC_FRAME = re.compile(r"\A\w+\(.*\)\n\n|\n\nSee claret\.ufunc.*\Z")
UFUNC_KEYWORDS = re.compile(r"(where=True, )?casting=.*subok=True")


class Entry(NamedTuple):
    """A public object, under the name that it goes by. Its other names are in full."""

    module: str
    name: str
    thing: Any
    other_names: list[str]

    @property
    def full_name(self) -> str:
        return f"{self.module}.{self.name}"

    @property
    def page(self) -> str:
        if self.module == "claret":
            return CLASSES if inspect.isclass(self.thing) else FUNCTIONS
        return SCIPY if self.module.startswith("claret.scipy") else MODULES

    def link(self, label: str, here: str = "") -> str:
        return f"[`{label}`]({self.page if self.page != here else ''}#{anchor(self.full_name)})"


def anchor(heading: str) -> str:
    """As GitHub and MkDocs both make it."""
    return heading.lower().replace(".", "")


def by_letter(name: str) -> tuple[str, str]:
    return name.lower(), name


def entries() -> dict[str, Entry]:
    """The entry of each public name. Names of one object share an entry."""
    names: dict[object, list[tuple[str, Any]]] = {}
    for key, thing in python_api.contents("claret"):
        if python_api.is_ours(thing):
            names.setdefault(thing if inspect.ismethod(thing) else id(thing), []).append(
                (key, thing)
            )
    found: dict[str, Entry] = {}
    for same in names.values():
        keys, thing = [key for key, _ in same], same[0][1]
        own = getattr(thing, "__name__", None)
        home = f"{thing.__module__}.{own}"
        main = home if home in keys else next((k for k in keys if k.endswith(f".{own}")), keys[0])
        module, _, name = main.rpartition(".")
        found |= dict.fromkeys(keys, Entry(module, name, thing, [k for k in keys if k != main]))
    return found


def fill(text: str) -> str:
    """Wraps a paragraph, but never within code or before what would start a list."""
    text = re.sub(r"`[^`]*`| (?=[-+>#]|\d+[.)])", lambda found: found[0].replace(" ", "\0"), text)
    lines = textwrap.fill(text, 120, break_long_words=False, break_on_hyphens=False)
    return lines.replace("\0", " ")


def escaped(prose: str) -> str:
    def escape(found: re.Match[str]) -> str:
        return found[0] if found[0][0] == "`" else "&lt;" if found[0] == "<" else "\\" + found[0]

    return re.sub(r"`[^`]*`|[*<]|\[(?=[^]]*\][(\[])|\b_", escape, " ".join(prose.split()))


def paragraphs(doc: str) -> Iterator[str]:
    """A docstring as Markdown. Its indented paragraphs are examples."""
    for part in re.split(r"\n\n(?! )|(?<=[.:])\n\n", UFUNC_FRAME.sub("", inspect.cleandoc(doc))):
        yield part if part.startswith("    ") else fill(escaped(part))


class Shown(str):
    def __repr__(self) -> str:
        return str(self)


def shown_default(value: Any) -> Any:
    if inspect.isclass(value) and value is not inspect.Parameter.empty:
        return Shown(value.__name__)
    return Shown("...") if value is ... else value


def signature(thing: Any, is_method: bool = False) -> str:
    """Without annotations. Those that NumPy decides are left out, since its releases differ."""
    source = thing.__init__ if inspect.isclass(thing) else inspect.unwrap(thing)
    if str(getattr(source, "__module__", "")).startswith("numpy"):
        return "(...)"
    given = list(inspect.signature(thing).parameters.values())[is_method:]
    bare = [p.replace(annotation=p.empty, default=shown_default(p.default)) for p in given]
    text = str(inspect.Signature(bare))
    return UFUNC_KEYWORDS.sub("...", text) if hasattr(thing, "nin") else text


def has_constructor(cls: type) -> bool:
    is_made_by_others = cls.__flags__ & 1 << 7  # Py_TPFLAGS_DISALLOW_INSTANTIATION
    return not (is_made_by_others or issubclass(cls, BaseException | tuple))


def members(cls: type) -> dict[str, Any]:
    """Those that Claret defines, with properties first."""
    ours = [base for base in reversed(cls.__mro__) if python_api.is_ours(base)]
    found = {name: x for base in ours for name, x in vars(base).items() if name[0] != "_"}
    if issubclass(cls, tuple):
        return found
    order = sorted(found, key=lambda name: (inspect.isroutine(found[name]), by_letter(name)))
    return {name: found[name] for name in order}


def member_text(cls: type, name: str, member: Any) -> Iterator[str]:
    if isinstance(member, int | str):
        yield f"**`{name}`** is `{member!r}`."
        return
    bound = getattr(cls, name)
    if inspect.isroutine(member):
        of_class = getattr(bound, "__self__", None) is cls
        name = f"{cls.__name__}.{name}" if of_class else name
        name += signature(bound, is_method=not of_class)
    # One paragraph, so that it is plain where the next member starts.
    doc = re.sub(r"\n\n    (.*)\n\n", r" Example: `\1`. ", inspect.cleandoc(bound.__doc__))
    yield fill(f"**`{name}`**: {escaped(doc)}")


def listed(names: Iterable[str]) -> str:
    return ", ".join(f"`{name}`" for name in names)


class Writer:
    """Describes each member once, with the first class that has it."""

    def __init__(self) -> None:
        self.owners: dict[int, Entry] = {}

    def class_members(self, entry: Entry) -> Iterator[str]:
        shared: dict[str, tuple[Entry, list[str]]] = {}
        for name, member in members(entry.thing).items():
            is_plain = isinstance(member, int | str)
            owner = entry if is_plain else self.owners.setdefault(id(member), entry)
            if owner is entry:
                yield from member_text(entry.thing, name, member)
            else:
                shared.setdefault(owner.name, (owner, []))[1].append(name)
        for owner, names in shared.values():
            has_all = len(names) == len(members(owner.thing))
            link = owner.link(owner.name, entry.page)
            yield fill(
                f"It has the members of {link}." if has_all else f"As in {link}: {listed(names)}."
            )

    def section(self, entry: Entry) -> Iterator[str]:
        thing = entry.thing
        yield f"### {entry.full_name}"
        if has_constructor(thing) if inspect.isclass(thing) else callable(thing):
            yield f"`{entry.name}{signature(thing)}`"
        yield from paragraphs(thing.__doc__)
        notes = [f"Also named {listed(entry.other_names)}."] if entry.other_names else []
        if inspect.isclass(thing) and issubclass(thing, BaseException):
            notes.append(f"A kind of {listed(base.__name__ for base in thing.__bases__)}.")
        elif not inspect.isclass(thing) and hasattr(thing, "nin"):
            notes.append(f"A [ufunc]({CLASSES}#claretufunc).")
        if notes:
            yield fill(" ".join(notes))
        if inspect.isclass(thing):
            yield from self.class_members(entry)

    def module(self, module: ModuleType, found: list[Entry], page: str) -> Iterator[str]:
        yield f"## {module.__name__}"
        if page != CLASSES:
            yield from paragraphs(str(module.__doc__))
        if len(found) > 5:
            yield fill(" ".join(entry.link(entry.name, page) for entry in found))
        # A base comes before its subclasses, so that it is the one to describe their members.
        depth = {entry.name: len(getattr(entry.thing, "__mro__", ())) for entry in found}
        ordered = sorted(found, key=lambda entry: depth[entry.name])
        sections = {entry.name: list(self.section(entry)) for entry in ordered}
        for entry in found:
            yield from sections[entry.name]


def contents_table(here: str) -> str:
    rows = (
        f"| {title if page == here else f'[{title}]({page})'} | {HOLDS[page]} |"
        for page, title in TITLES.items()
    )
    last = "| [NumPy's and SciPy's names](numpy-names.md) | which of them Claret has |"
    return "\n".join(["| Page | Holds |", "|---|---|", *rows, last])


def pages() -> dict[str, str]:
    found = sorted(
        (entry for key, entry in entries().items() if key == entry.full_name),
        key=lambda entry: by_letter(entry.name),
    )
    writer, texts = Writer(), {}
    for page, title in TITLES.items():
        parts = [f"# {title}", NOTICE, "`help()` shows the same text.", contents_table(page)]
        here = [entry for entry in found if entry.page == page]
        names = {entry.module for entry in here} | ({"claret.scipy"} if page == SCIPY else set())
        for name in sorted(names):
            own = [entry for entry in here if entry.module == name]
            parts += writer.module(importlib.import_module(name), own, page)
        texts[page] = "\n\n".join(parts) + "\n"
    return texts
