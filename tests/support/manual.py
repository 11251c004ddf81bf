"""Finds the C programs in a page of the manual, with the output that it gives for each."""

import re
from typing import NamedTuple

BLOCK = re.compile(r"^```(\w*)\n(.*?)^```$", re.MULTILINE | re.DOTALL)
ANNOUNCES_OUTPUT = re.compile(r"\s*|[^#]*\b(prints?|output)\b[^.]*", re.IGNORECASE)


class Program(NamedTuple):
    line: int
    source: str
    output: str | None


def programs_in(text):
    blocks = list(BLOCK.finditer(text))
    for block, after in zip(blocks, [*blocks[1:], None], strict=False):
        if block[1] != "c" or not re.search(r"\bint main\(", block[2]):
            continue
        is_output = (
            after
            and after[1] == "text"
            and ANNOUNCES_OUTPUT.fullmatch(text[block.end() : after.start()])
        )
        line = text.count("\n", 0, block.start()) + 2
        yield Program(line, block[2], after[2] if is_output else None)
