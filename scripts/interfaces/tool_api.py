"""The tool's commands, options and JSON keys, and the environment variables."""

import json
import re
import subprocess
from collections.abc import Iterator
from pathlib import Path

VARIABLE = re.compile(r"^\| `(CLARET_\w+)` \| (.*) \| (.*) \|$", re.MULTILINE)


def helps(tool: Path) -> dict[str, str]:
    """The help of each command, and the tool's own under ""."""
    main = subprocess.check_output([tool, "--help"], text=True)
    listed = main.partition("Commands:\n")[2].partition("\n\n")[0]
    return {"": main} | {
        name: subprocess.check_output([tool, name, "--help"], text=True)
        for name in re.findall(r"^  (\S+)", listed, re.MULTILINE)
    }


def options(tool: Path, command: str, help_text: str) -> Iterator[tuple[str, str]]:
    """Those that the help names, each as the tool itself takes it."""
    for forms in re.findall(r"^  (-\S+(?: \S+)*)", help_text, re.MULTILINE):
        for option in re.findall(r"(?:^|, )(--?\w[\w-]*)", forms):
            # An option with a value swallows the first --help, and one without it stops there.
            twice, once = (
                subprocess.run(
                    [tool, command, option, "--help", last], capture_output=True, check=False
                )
                for last in ("--help", "--no-such-option")
            )
            if twice.returncode == 0:
                yield option, "takes a value" if once.returncode else "stands alone"


def variables(root: Path) -> list[tuple[str, str, str]]:
    """The manual's table: name, meaning and default."""
    page = (root / "docs/reference/runtime.md").read_text()
    return VARIABLE.findall(page.partition("## Environment variables")[2].partition("\n## ")[0])


def json_keys(prefix: str, value: dict[str, object]) -> Iterator[tuple[str, str]]:
    for key, item in value.items():
        yield f"{prefix}.{key}", type(item).__name__
        if isinstance(item, dict):
            yield from json_keys(f"{prefix}.{key}", item)


def facts(root: Path, tool: Path) -> dict[str, str]:
    found = {}
    for command, text in list(helps(tool).items())[1:]:
        found[f"claret {command}"] = "command"
        found |= {f"claret {command} {name}": how for name, how in options(tool, command, text)}
    devices = json.loads(subprocess.check_output([tool, "devices", "--json"]))
    found |= json_keys("claret devices --json ", devices[0])
    code = "".join(source.read_text() for source in (root / "src").rglob("*.c"))
    return found | {f"${name}": "read" for name, _, _ in variables(root) if f'"{name}"' in code}
