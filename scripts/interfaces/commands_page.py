"""The manual's page of the tool's commands, from their own help."""

INTRODUCTION = """\
# The tool's commands

<!-- Written by ./dev record from the help in cli/; change that instead. -->

This is what `claret --help` and `claret COMMAND --help` print.
[The tool](tool.md) has examples, and the rules for names and results.
"""


def page(helps: dict[str, str]) -> str:
    return INTRODUCTION + "".join(
        f"\n## claret {command}\n" * bool(command) + f"\n```text\n{text.rstrip()}\n```\n"
        for command, text in helps.items()
    )
