"""The C ABI of 64-bit Linux: functions, types, layouts, enum values and macros."""

import os
import re
import shlex
import subprocess
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from pycparser import CParser, c_ast, c_generator

INCLUDE_FOLDERS = ("include", "mpi/include")
FOREIGN_TYPE = re.compile(r"\b(?:u?int\d+_t|size_t|bool|FILE|cl_\w+|MPI_[A-Z][a-z]\w*)\b")
PLUMBING = re.compile(r"CLARET_(\w+_H|VERSION|API|CALL|MUST_USE|\w+_DECLS)")
# Besides NOUN_info, the structs that only the library makes.
LENT = {"claret_file_entry", "claret_parameter", "claret_profile_row"}
# A header's declarations after a comment that starts so are exported, but are not for users.
INTERNAL = r"^/\* Internal:.*?(?=^CLARET_END_DECLS)"
SIZE = re.compile(r"(\d+) bytes( or more)?")


def headers(root: Path) -> dict[str, Path]:
    """By the name that a program includes."""
    return {
        str(header.relative_to(root / folder)): header
        for folder in INCLUDE_FOLDERS
        for header in sorted((root / folder).rglob("*.h"))
    }


def compile_with_headers(root: Path, code: str, *options: str | Path) -> str:
    includes = "".join(f"#include <{name}>\n" for name in headers(root))
    folders = [f"-I{root / folder}" for folder in INCLUDE_FOLDERS]
    compiler = [*shlex.split(os.environ.get("CC", "cc")), "-std=c11", *folders]
    command = [*compiler, *options, "-x", "c", "-"]
    return subprocess.check_output(command, input=includes + code, text=True)


def preprocess(root: Path, scratch: Path, option: str) -> str:
    """With empty foreign headers, so that the text is the same for every compiler."""
    for header in headers(root).values():
        for name in re.findall(r"#include <(?!claret/)(.+?)>", header.read_text()):
            (scratch / name).parent.mkdir(exist_ok=True)
            (scratch / name).touch()
    return compile_with_headers(root, "", "-E", option, "-undef", "-nostdinc", f"-I{scratch}")


def type_text(declared: Any) -> str:
    """A type as C writes it, without any names of variables or parameters."""
    nodes = [declared]
    for node in nodes:
        if isinstance(node, c_ast.TypeDecl):
            node.declname = None
        nodes.extend(child for _, child in node.children())
    return str(c_generator.CGenerator().visit(c_ast.Typename(None, [], None, declared)))


def fields(struct: Any, prefix: str = "") -> Iterator[tuple[str, str]]:
    for field in struct.decls:
        inner = getattr(field.type, "type", None)
        if getattr(inner, "decls", None):
            yield from fields(inner, f"{prefix}{field.name}.")
        else:
            yield prefix + field.name, type_text(field.type)


def declarations(code: str) -> Iterator[tuple[str, str, str]]:
    """Each fact's key, its text with {} for a number, and the C expression for that number."""
    foreign = sorted(set(FOREIGN_TYPE.findall(code)))
    tree = CParser().parse("".join(f"typedef int {name};" for name in foreign) + code)
    for node in tree.ext[len(foreign) :]:
        if isinstance(node, c_ast.FuncDef):
            continue
        name, body = node.name, getattr(node.type, "type", None) if node.name else node.type
        if isinstance(body, c_ast.Enum):
            for member in body.values.enumerators:
                yield f"enum {name or 'anonymous'}.{member.name}", "{}", member.name
        elif members := list(fields(body)) if getattr(body, "decls", None) else None:
            grows = members[0][0] == "size" or name.endswith("_info") or name in LENT
            yield f"struct {name}", "{} bytes" + " or more" * grows, f"sizeof({name})"
            for field, text in members:
                yield f"struct {name}.{field}", text + " at {}", f"offsetof({name}, {field})"
        elif name:
            kind = "typedef" if isinstance(node, c_ast.Typedef) else "function"
            yield f"{kind} {name}", type_text(node.type), "0"


def evaluate(root: Path, scratch: Path, expressions: list[str]) -> list[str]:
    (scratch / "mpi.h").write_text("typedef int MPI_Comm, MPI_Fint;\n")
    body = "".join(f'printf("%lld\\n", (long long)({each}));\n' for each in expressions)
    code = f"#include <stdio.h>\nint main(void) {{\n{body}}}\n"
    compile_with_headers(root, code, f"-I{scratch}", "-o", scratch / "numbers")
    return subprocess.check_output([scratch / "numbers"], text=True).split()


def macros(defines: str) -> Iterator[tuple[str, str]]:
    pattern = r"^#define ((?i:claret)_\w+)(\(.*?\))? ?(.*)"
    for name, parameters, body in re.findall(pattern, defines, re.MULTILINE):
        if not PLUMBING.fullmatch(name):
            yield f"macro {name}", re.sub(r"\w+", "_", parameters).replace(" ", "") or body


def internal_names(root: Path) -> set[str]:
    texts = (header.read_text() for header in headers(root).values())
    sections = (part for text in texts for part in re.findall(INTERNAL, text, re.M | re.S))
    declaration = re.compile(r"^CLARET_(?:CALL|API) [^(]*?(\w+)\(", re.MULTILINE)
    return {name for section in sections for name in declaration.findall(section)}


def facts(root: Path) -> dict[str, str]:
    with tempfile.TemporaryDirectory() as empty, tempfile.TemporaryDirectory() as scratch:
        declared = list(declarations(preprocess(root, Path(empty), "-P")))
        numbers = evaluate(root, Path(scratch), [expression for _, _, expression in declared])
        found = dict(macros(preprocess(root, Path(empty), "-dM")))
    for (key, text, _), number in zip(declared, numbers, strict=True):
        found[key] = text.format(number)
    for name in internal_names(root):
        del found[f"function {name}"]
    return found


def extends(old: str, new: str) -> bool:
    before, after = SIZE.fullmatch(old), SIZE.fullmatch(new)
    return bool(before and after and before[2] and after[2] and int(after[1]) > int(before[1]))


def may_add(key: str, value: str, recorded: dict[str, str]) -> bool:
    """A new field must lie past the old struct, whose padding a caller may have left as rubbish."""
    struct, _, field = key.partition(".")
    size = SIZE.fullmatch(recorded.get(struct, ""))
    return not size or "." in field or int(value.split()[-1]) >= int(size[1])
