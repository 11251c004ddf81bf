"""The array API standard: names and signatures as array-api-strict has them, and the stubs."""

import ast
import inspect
import pickle
from pathlib import Path

import claret
import numpy as np
import pytest
from checks import same

strict = pytest.importorskip("array_api_strict")
Parameter = inspect.Parameter

# Its own switches.
NOT_STANDARD = {name for name in strict.__all__ if "strict" in name.lower()}
StrictArray = type(strict.asarray(0))
OWNERS = {
    "claret": (claret, strict, [name for name in strict.__all__ if name not in NOT_STANDARD]),
    "fft": (claret.fft, strict.fft, strict.fft.__all__),
    "linalg": (claret.linalg, strict.linalg, strict.linalg.__all__),
    "Array": (
        claret.Array,
        StrictArray,
        [
            name
            for name in vars(StrictArray)
            if name.startswith("__") == name.startswith("_")
            and name not in ("__annotations__", "__slots__", "__buffer__", "__new__", "__weakref__")
            and not name.startswith(("__firstlineno", "__static", "__annotat"))
        ],
    ),
    "info": (
        claret.__array_namespace_info__(),
        strict.__array_namespace_info__(),
        ["capabilities", "default_device", "default_dtypes", "devices", "dtypes"],
    ),
}


def mismatches(ours, theirs):
    """Why a call that the standard allows might fail, or mean something else."""
    ours = list(inspect.signature(ours).parameters.values())
    theirs = list(inspect.signature(theirs).parameters.values())
    by_name = {p.name: p for p in ours if p.kind != Parameter.POSITIONAL_ONLY}
    matched = []
    for place, wanted in enumerate(theirs):
        found = by_name.get(wanted.name) if wanted.kind == Parameter.KEYWORD_ONLY else ours[place]
        matched.append(found)
        if found is None:
            yield f"no {wanted}"
        elif wanted.kind == Parameter.VAR_POSITIONAL and found.kind != wanted.kind:
            yield f"{found} is not {wanted}"
        elif wanted.kind < Parameter.VAR_POSITIONAL <= found.kind:
            yield f"{found} takes no position"
        elif wanted.kind == Parameter.POSITIONAL_OR_KEYWORD and wanted.name not in (
            "self",
            found.name,
        ):
            yield f"{found} is not named {wanted.name}"
        if found and wanted.default is not Parameter.empty:
            default = None if type(wanted.default).__name__ == "Undef" else wanted.default
            if found.default != default:
                yield f"{found} lacks the default {default!r}"
    for extra in ours:
        if extra not in matched and extra.default is Parameter.empty:
            yield f"{extra} is required"


@pytest.mark.parametrize("owner", OWNERS)
def test_names_and_signatures(owner):
    ours, theirs, names = OWNERS[owner]
    assert [name for name in names if not hasattr(ours, name)] == []
    functions = [name for name in names if inspect.isroutine(getattr(theirs, name))]
    assert len(functions) >= 5
    found = {n: list(mismatches(getattr(ours, n), getattr(theirs, n))) for n in functions}
    assert {name: faults for name, faults in found.items() if faults} == {}


def test_the_comparison_of_signatures_can_fail():
    def standard(x, /, shape, *, copy=None): ...

    assert list(mismatches(lambda x, size, copy=False, *, more: 0, standard)) == [
        "size is not named shape",
        "copy=False lacks the default None",
        "more is required",
    ]


def test_inspection():
    x = claret.zeros(1)
    assert x.__array_namespace__(api_version="2024.12") is claret
    with pytest.raises(ValueError, match="2099"):
        x.__array_namespace__(api_version="2099.12")
    info = claret.__array_namespace_info__()
    assert info.default_device() == x.device
    assert x.device in info.devices()
    assert info.default_dtypes()["real floating"] == x.dtype
    assert list(info.dtypes(kind=("bool", "unsigned integer"))) == [
        *("bool", "uint8", "uint16", "uint32", "uint64")
    ]
    assert claret.zeros((1,) * info.capabilities()["max dimensions"]).size == 1


def test_dtype_functions():
    x = claret.empty(1, claret.float32)
    assert claret.result_type(x, claret.int16, 1j) == claret.complex64
    assert claret.can_cast(x, claret.float64)
    assert not claret.can_cast(x, claret.int64)
    assert claret.isdtype(x.dtype, ("integral", "real floating"))
    assert type(claret.finfo(x).eps) is float
    assert claret.finfo(claret.complex64).eps == 2.0**-23
    assert claret.iinfo(claret.empty(1, claret.int8)).min == -128


def test_unique_results_have_the_standards_fields():
    host = np.float32([[3.0, np.nan, 1], [3, np.nan, 1]])
    for name in "unique_all", "unique_counts", "unique_inverse":
        ours, theirs = getattr(claret, name)(claret.asarray(host)), getattr(np, name)(host)
        assert ours._fields == theirs._fields
        same(ours.values, np.float32([1, 3, np.nan, np.nan]))
    same(claret.unique_all(host).counts, [2, 2, 1, 1])
    same(claret.unique_values(host), np.float32([1, 3, np.nan, np.nan]))


def test_functions_pickle_by_name():
    for function in claret.sqrt, claret.sum, claret.meshgrid, claret.fft.rfft2:
        assert pickle.loads(pickle.dumps(function)) is function


def stub_nodes():
    folder = Path(claret.__file__).parent
    return [node for stub in folder.glob("*.pyi") for node in ast.parse(stub.read_text()).body]


def members(node):
    """With those of the stubs' private classes that it inherits."""
    bases = [ast.unparse(base) for base in node.bases]
    inherited = [n for n in stub_nodes() if getattr(n, "name", None) in bases and n.name[0] == "_"]
    return node.body + [member for base in inherited for member in base.body]


def stub_faults(body, owner):
    declared = set()
    for node in body:
        name = node.target.id if isinstance(node, ast.AnnAssign) else getattr(node, "name", "_")
        declared.add(name)
        is_private = name.startswith("_") and not isinstance(node, ast.FunctionDef)
        if is_private or name in ("__buffer__", "__getattr__"):  # how a stub spells two slots
            continue
        real = getattr(owner, name, None)
        if real is None and not (inspect.isclass(owner) and issubclass(owner, Exception)):
            yield f"{owner.__name__}.{name} does not exist"
        elif isinstance(node, ast.ClassDef):
            yield from stub_faults(members(node), real)
        elif isinstance(node, ast.FunctionDef) and not (node.decorator_list or "__" in name):
            given = node.args
            names = [*given.posonlyargs, *given.args, given.vararg, *given.kwonlyargs, given.kwarg]
            skip = inspect.isclass(owner)
            if [a.arg for a in names if a][skip:] != list(inspect.signature(real).parameters)[
                skip:
            ]:
                yield f"{owner.__name__}.{name} has other parameters"
    for name in vars(owner).keys() - declared:
        if not name.startswith("_") and not name.startswith("n_"):  # those of a named tuple
            yield f"{owner.__name__}.{name} is not declared"


def test_the_stubs_match_the_extension():
    assert list(stub_faults(stub_nodes(), claret._core)) == []
