"""claret(1), from the tool's own help."""

import re
from collections.abc import Iterator

ENDING = """\
.SH EXIT STATUS
0 for success, 1 for a failure, and 2 for a wrong command line.
.SH SEE ALSO
The pages tool.md, expressions.md and files.md of the manual, in share/doc/claret/docs/reference.
"""


def escaped(text: str) -> str:
    for plain, roff in (
        ("\\", r"\e"),
        ("-", r"\-"),
        ("'", r"\(aq"),
        ("^", r"\(ha"),
        ("~", r"\(ti"),
    ):
        text = text.replace(plain, roff)
    return r"\&" + text if text.startswith(".") else text


def entries(lines: list[str]) -> Iterator[str]:
    """An indented block: terms with their meanings, or else lines to show as they are."""
    if not re.match(r"  \S.*?\S  +\S|  -", lines[0]):
        yield from (".IP", ".nf", *(escaped(line[2:]) for line in lines), ".fi")
        return
    for line in lines:
        if line.startswith("    "):
            yield escaped(line.strip())
        else:
            term, _, meaning = line[2:].partition("  ")
            yield from (".TP", rf"\fB{escaped(term)}\fR", escaped(meaning.strip()))


def body(help_text: str) -> Iterator[str]:
    for paragraph in help_text.rstrip().split("\n\n")[1:]:
        lines = paragraph.split("\n")
        indented = [line for line in lines if line.startswith("  ")]
        yield from (".PP", *(escaped(line) for line in lines if line not in indented))
        if indented:
            yield from entries(indented)


def usage(help_text: str) -> str:
    first = help_text.partition("\n\n")[0].removeprefix("usage: ")
    return rf"\fB{escaped(' '.join(first.split()))}\fR"


def without_markdown(text: str) -> str:
    return escaped(re.sub(r"\[(.*?)\]\(.*?\)", r"\1", text).replace("`", ""))


def page(helps: dict[str, str], variables: list[tuple[str, str, str]]) -> str:
    lines = [r".\" Written by ./dev record from the help in cli/; change that instead."]
    lines += ['.TH CLARET 1 "" Claret', ".nh", ".ad l", ".SH NAME"]
    lines += [r"claret \- compute with NumPy-style expressions on any OpenCL device"]
    lines += [".SH SYNOPSIS", usage(helps[""]), ".SH DESCRIPTION", *list(body(helps[""]))[1:]]
    for command, text in list(helps.items())[1:]:
        lines += [f".SH CLARET {command.upper()}", usage(text), *body(text)]
    lines.append(".SH ENVIRONMENT")
    for name, meaning, default in variables:
        lines += [".TP", f".B {name}", without_markdown(f"{meaning} (default: {default})")]
    return "".join(f"{line}\n" for line in lines if line) + ENDING
