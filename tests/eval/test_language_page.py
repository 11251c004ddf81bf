"""docs/reference/expressions.md against the tables of operations and functions."""

import re

import claret
from reference import OPERATIONS, REDUCTIONS, SCIPY_OPERATIONS, outcome
from tool import ROOT

PAGE = (ROOT / "docs/reference/expressions.md").read_text("utf-8")
FUNCTION_ROW = re.compile(r'\{"(\w+)",\s+\w+,\s+\d,\s+(\d),\s+\{([^}]*)\},\s+CLR_\w+\}')


def section(title):
    return PAGE.partition(f"\n## {title}\n")[2].partition("\n#")[0]


def column(title, index):
    rows = re.findall(r"^\|.*", section(title), re.MULTILINE)[2:]
    return " ".join(row.split(" | ")[index] for row in rows)


def names_in(text):
    return set(re.findall(r"`(\w+)(?:\([^`]*)?`", text))


def functions(file):
    """For each name, how many parameters may go by position, and the names of all."""
    rows = FUNCTION_ROW.findall((ROOT / "src/eval" / file).read_text())
    return {name: (int(placed), re.findall(r'"(\w+)"', names)) for name, placed, names in rows}


def test_every_fused_function_is_listed():
    """The operation table's words that a text can call, and the functions of call.c."""
    words = set(re.findall(r'"([A-Za-z]\w*)"', (ROOT / "src/expr/table.c").read_text()))
    other_names = {word for word in words if outcome(claret.eval, f"{word}()") is TypeError}
    generated = (ROOT / "docs/reference/functions.md").read_text("utf-8").partition("\n|")[2]
    documented = names_in(generated + section("Functions")) - {"None", "decimals", "float32"}
    expected = {*OPERATIONS, *SCIPY_OPERATIONS, *other_names, *functions("call.c")}
    assert documented - set(REDUCTIONS) == expected - set(REDUCTIONS)


def test_operators_and_how_tightly_they_bind():
    source = (ROOT / "src/eval/parser.c").read_text()
    order = re.findall(r"\b[A-Z_]+\b", re.search(r"enum[^{]*\{([^}]*POWER[^}]*)\}", source)[1])
    levels = {}
    for spelling, level in re.findall(r'\{"(\S+)", CL[A-Z_]+, (\w+)\}', source):
        levels.setdefault(level, set()).add(spelling + "a" * (level == "UNARY"))
    rows = column("Operators", 0).replace("\\|", "!").split("| ")[2:-1]
    groups = (group for row in rows for group in row.split("then"))
    documented = [set(re.findall(r"`(.+?)`", group.replace("`!`", "`|`"))) for group in groups]
    assert documented == [levels[level] for level in reversed(order) if level in levels]


def test_reductions():
    assert names_in(column("Reductions", 0)) == set(REDUCTIONS)


def test_array_functions_and_their_parameters():
    table, documented = functions("array_calls.c"), column("Array functions", 0)
    assert names_in(documented) == {*table, "where"}
    for name, text in re.findall(r"`(\w+)\(([^`]*)\)`", documented):
        words = [word.partition("=")[0] for word in text.split(", ")]
        placed = words.index("*") if "*" in words else len(words)
        assert name == "where" or (placed, [w for w in words if w != "*"]) == table[name], name
