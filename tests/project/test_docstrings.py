"""Every public name says what it does and shows its signature, and completion shows no others."""

import ast
import importlib
import inspect
import pickle
import pkgutil
import pydoc
import re
import rlcompleter
import sys
from types import FunctionType
from unittest import mock

import claret
import numpy
import pytest

# These only pass on NumPy's modules of the same names.
NUMPYS_OWN = ("ctypeslib", "dtypes", "exceptions", "ma", "polynomial", "testing", "typing")
# The package's docstring explains this argument for all.
COMMON = {"self", "cls", "device"}
# These follow NumPy, though its newer releases lack them.
RETIRED = {"fix", "row_stack", "trapz"}


def modules_under(name):
    module = importlib.import_module(name)
    yield module
    for child in pkgutil.iter_modules(getattr(module, "__path__", [])):
        if child.name[0] != "_" and child.name not in NUMPYS_OWN:
            yield from modules_under(f"{name}.{child.name}")


@pytest.fixture(scope="module")
def modules():
    """claret.mpi gets a stand-in for mpi4py, whose import would start MPI."""
    found = "claret.mpi" in sys.modules
    with pytest.MonkeyPatch.context() as patch:
        patch.setitem(sys.modules, "mpi4py", mock.Mock())
        modules = list(modules_under("claret"))
    if not found:
        del sys.modules["claret.mpi"], sys.modules["claret.mpi._groups"], claret.mpi
    return modules


def home_of(thing):
    name = thing.__name__ if inspect.ismodule(thing) else getattr(thing, "__module__", "")
    return str(name).partition(".")[0]


def public(owner):
    return {name: getattr(owner, name) for name in dir(owner) if name[0] != "_"}


def members(cls):
    defined = {name for base in cls.__mro__ if home_of(base) == "claret" for name in vars(base)}
    return {n: x for n, x in public(cls).items() if n in defined and not isinstance(x, int | str)}


@pytest.fixture(scope="module")
def everything(modules):
    """The owner, the name and the object of everything public that Claret defines."""
    found = [(m, n, x) for m in modules for n, x in public(m).items() if home_of(x) == "claret"]
    classes = {thing for *_, thing in found if inspect.isclass(thing)}
    found += [(cls, name, thing) for cls in classes for name, thing in members(cls).items()]
    assert len(found) > 1200
    return found


def description(thing):
    """An object that is neither a class nor a function must not pass with its class's."""
    doc = thing.__doc__ or ""
    if not inspect.isclass(thing) and doc == type(thing).__doc__:
        return ""
    return re.sub(r"\A\w+\(.*\)(\n\n|\Z)|\AAlias for field.*", "", inspect.cleandoc(doc))


def test_each_name_is_described_in_a_sentence(everything, modules):
    def is_sentence(thing):
        summary = description(thing).partition("\n\n")[0]
        return len(summary.split()) >= 4 and summary.endswith(".")

    faults = [f"{o.__name__}.{name}" for o, name, thing in everything if not is_sentence(thing)]
    assert faults + [module.__name__ for module in modules if not is_sentence(module)] == []


def test_functions_that_differ_are_described_differently(modules):
    for module in modules:
        seen = {}
        for name, thing in public(module).items():
            if home_of(thing) == "claret" and callable(thing):
                assert seen.setdefault(description(thing), thing) == thing, name


def parameters_of(thing):
    is_result = inspect.isclass(thing) and issubclass(thing, BaseException | tuple | claret.Scalar)
    return {} if is_result or not callable(thing) else inspect.signature(thing).parameters


def is_clarets_own(owner, name, thing):
    """Whether NumPy's and SciPy's manuals say nothing of its arguments."""
    if isinstance(thing, claret.ufunc) or name in RETIRED:
        return False
    if owner is claret or owner.__name__ == "claret.mpi":
        return not hasattr(numpy, name) or owner is not claret
    if owner is claret.Array or owner is claret.Scalar:
        return not hasattr(numpy.ndarray, name)
    if inspect.isclass(owner) and owner.__module__ in ("claret", "claret.mpi"):
        return not hasattr(numpy, owner.__name__)
    return False


def test_the_arguments_of_clarets_own_names_are_explained(everything):
    """In the docstring, or for what a class's methods share in the class's."""
    faults = []
    for owner, name, thing in everything:
        if is_clarets_own(owner, name, thing):
            classes = owner.__mro__ if inspect.isclass(owner) else ()
            text = " ".join(map(description, (thing, *classes)))
            words = set(re.findall(r"\w+", " ".join(re.findall("`(.*?)`", text))))
            missing = parameters_of(thing).keys() - words - COMMON
            faults += [f"{owner.__name__}.{name}: {sorted(missing)}"] if missing else []
    assert faults == []


def test_help_shows_each_signature_plainly(everything):
    for owner, name, thing in everything:
        # NumPy decides the arguments of those that only call it.
        is_numpys = home_of(getattr(thing, "__wrapped__", None)) == "numpy"
        if callable(thing) and not inspect.isclass(thing) and not is_numpys:
            text = pydoc.render_doc(thing, renderer=pydoc.plaintext)
            shown = re.search(rf"(?ms)^ *{thing.__name__}\((.*?)\)( -> | [a-z]|$)", text)
            assert shown and thing.__name__[0] != "_", (owner, name)
            assert all(word in shown[1] for word in parameters_of(thing)), (owner, name)
            assert "numpy._typing" not in shown[1], (owner, name)
            assert list(parameters_of(thing)) != ["args", "kwargs"], (owner, name)


def test_help_of_a_module_has_its_functions():
    for module, name in (
        (claret.linalg, "solve"),
        (claret.random, "default_rng"),
        (claret.fft, "fft"),
    ):
        assert f"    {name}(" in pydoc.render_doc(module, renderer=pydoc.plaintext)


def test_completion_shows_only_public_names(modules):
    for module in modules:
        completer = rlcompleter.Completer({"m": module})
        offered = {text[2:].rstrip("()") for text in completer.attr_matches("m.")}
        offered = {name for name in offered if not name.endswith("__")}
        assert offered == set(public(module))
        assert offered >= set(getattr(module, "__all__", ()))
        theirs = module.__name__.replace("claret.scipy", "scipy").replace("claret", "numpy")
        for name in offered - {"FOLDER"}:
            thing = getattr(module, name)
            if inspect.ismodule(thing):
                assert thing.__name__.startswith(module.__name__ + "."), (module, name)
            elif home_of(thing) != "claret":
                assert thing is getattr(pydoc.locate(theirs), name), (module, name)
            elif module is not claret and getattr(claret, name, None) is thing:
                assert name == "BitGenerator", (module, name)


def names_in_source(module):
    """What an editor finds without running the module, if it takes no notice of `__all__`."""
    names = set()
    for node in ast.parse(inspect.getsource(module)).body:
        if isinstance(node, ast.ImportFrom) and node.names[0].name == "*":
            source = importlib.import_module(node.module)
            # Another test compares the extension with its stubs.
            names |= set(vars(source)) if source is claret._core else names_in_source(source)
        elif isinstance(node, ast.Import | ast.ImportFrom):
            names |= {alias.asname or alias.name for alias in node.names}
        elif isinstance(node, ast.FunctionDef | ast.ClassDef):
            names.add(node.name)
        else:
            found = (x for x in ast.walk(node) if isinstance(x, ast.Name))
            names |= {x.id for x in found if isinstance(x.ctx, ast.Store)}
    return {name for name in names if name[0] != "_"}


def test_editors_see_only_public_names(modules):
    for module in modules:
        assert names_in_source(module) - set(dir(module)) == set(), module


def test_functions_and_classes_pickle_under_public_names(modules):
    for module in modules:
        for thing in public(module).values():
            if home_of(thing) == "claret" and isinstance(thing, type | FunctionType):
                assert "._" not in thing.__module__, thing
    for thing in claret.linalg.solve, claret.scipy.special.erf, claret.scipy.sparse.csr_array:
        assert pickle.loads(pickle.dumps(thing)) is thing


def test_completion_finds_the_modules_that_load_late():
    assert {"scipy", "testing", "ma", "eval"} <= set(dir(claret))
    assert claret.scipy.signal.fftconvolve.__name__ == "fftconvolve"
    assert "masked_where" in dir(claret.ma)


def test_a_star_import_hides_nothing_that_numpys_does_not():
    importlib.import_module("claret.scipy")
    names = {}
    exec("from claret import *", names)
    assert {"zeros", "polynomial", "linalg"} <= names.keys()
    assert not {"eval", "scipy"} & names.keys()
