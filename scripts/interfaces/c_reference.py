"""The reference for the C API: the headers' comments as prose, around their declarations."""

import itertools
import re
import textwrap
from collections.abc import Iterator
from pathlib import Path

from c_api import INTERNAL

INTRODUCTION = """\
# C reference

<!-- Written by ./dev record from the headers; change those instead. -->

Every public declaration, by header. [Use it from C](../guide/c.md) has whole programs.
"""
COMMENT = re.compile(r"^/\*(.*?)\*/\n", re.MULTILINE | re.DOTALL)
CODE_WORD = re.compile(
    r"(`[^`]*`|(?:#include )?<[\w/.]+>|\b(?i:claret)_[\w*]+(?:\((?:[^()\n]|\([^()\n]*\))*\))?)"
)
# In order: what only C++ sees, the preprocessor's scaffolding, and what serves the macros.
PLUMBING = (
    r"^#ifdef __GNUC__\n.*?^#endif\n",
    r"^#ifdef __cplusplus\n.*?^#else\n",
    r"^(#(ifndef|endif|include)|#define (\w+_H|\w+_DECLS|CL_TARGET\w+)\b|CLARET_\w+_DECLS)[^\n]*\n",
    r"^/\* clang-format \w+ \*/\n",
    r"^/\*[^\n]*\n#define CLARET_CALL[^\n]*\n",
    r"^static inline .*?^}\n",
)


def inline(text: str) -> str:
    parts = CODE_WORD.split(text)
    parts[::2] = (re.sub(r"([*<\[_])", r"\\\1", part) for part in parts[::2])
    parts[1::2] = (f"`{part.strip('`')}`" for part in parts[1::2])
    return "".join(parts)


def prose(comment: str) -> Iterator[str]:
    bare = re.sub(r"^ \*( |$)", "", comment.strip(), flags=re.MULTILINE)
    lines = bare.replace(":\n- ", ":\n\n- ").split("\n")  # MkDocs needs a gap before a list
    for indented, group in itertools.groupby(lines, lambda line: line.startswith("    ")):
        text = "\n".join(group)
        yield f"```\n{textwrap.dedent(text)}\n```" if indented else inline(text.strip())


def realigned(declaration: re.Match[str]) -> str:
    """Without its marking macro, and with its later lines under the first parameter again."""
    result = "claret_status " if declaration[1] == "CALL" else ""
    words = " ".join((result + declaration[2]).split())
    start, *parameters = words.split(", ")
    lines = [start]
    for parameter in parameters:
        if len(lines[-1]) + len(parameter) < 98:
            lines[-1] += ", " + parameter
        else:
            lines[-1] += ","
            lines.append(" " * (start.index("(") + 1) + parameter)
    return "\n".join(lines)


def blocks(header: str) -> Iterator[str]:
    for pattern in (INTERNAL, *PLUMBING):
        header = re.sub(pattern, "", header, flags=re.MULTILINE | re.DOTALL)
    for number, piece in enumerate(COMMENT.split(header)):
        if number % 2:
            yield from prose(piece)
        elif code := re.sub(r"\n{3,}", "\n\n", piece).strip():
            code = re.sub(r"^CLARET_(CALL|API) ([^;]*;)", realigned, code, flags=re.MULTILINE)
            yield f"```c\n{code}\n```"


def summary(header: str) -> str:
    words = " ".join(next(prose(COMMENT.split(header)[1])).split())
    return re.split(r"(?<=\.) ", words)[0]


def page(headers: dict[str, Path]) -> str:
    texts = {name.removeprefix("claret/"): file.read_text() for name, file in headers.items()}
    texts = {"claret.h": texts["claret.h"]} | texts
    rows = (
        f"| [`{name}`](#{re.sub('[./]', '', name)}) | {summary(text)} |"
        for name, text in texts.items()
    )
    parts = [INTRODUCTION, "\n".join(["| Header | Holds |", "|---|---|", *rows])]
    for name, text in texts.items():
        parts += [f"## {name}", *blocks(text)]
    return "\n\n".join(part.strip() for part in parts) + "\n"
