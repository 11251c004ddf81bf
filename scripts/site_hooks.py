"""MkDocs' hooks, which make pages that are written for a checkout work as a site.

A link that leaves docs/ would be dead in the site, so its file becomes a page under source/.
"""

import posixpath
import re
from pathlib import Path
from typing import Any

from mkdocs.structure.files import File, Files, InclusionLevel

ROOT = Path(__file__).resolve().parents[1]
# Code matches first, so that what looks like a link in it is passed over.
CODE_OR_LINK = re.compile(
    r"^```.*?^```$|`[^`\n]*`|(?<=\]\()(?P<path>[\w./-]+)(?=[#)])", re.M | re.S
)
LANGUAGES = {".c": "c", ".h": "c", ".cl": "c", ".py": "python", ".sh": "sh"}


def in_site(file: Path) -> str:
    if file.is_relative_to(ROOT / "docs"):
        return str(file.relative_to(ROOT / "docs"))
    return f"source/{file.relative_to(ROOT)}".removesuffix(".md") + ".md"


def as_markdown(file: Path) -> str:
    text = file.read_text("utf-8")
    if file.suffix == ".md":
        return text
    heading = f"---\nsearch:\n  exclude: true\n---\n# `{file.relative_to(ROOT)}`\n"
    return f"{heading}\n```{LANGUAGES.get(file.suffix, 'text')}\n{text}```\n"


def with_site_links(file: Path, linked: list[Path]) -> str:
    """The file as a page. Adds the files that it links to to `linked`."""

    def relink(found: re.Match[str]) -> str:
        if not found["path"]:
            return found[0]
        linked.append((file.parent / found["path"]).resolve())
        return posixpath.relpath(in_site(linked[-1]), posixpath.dirname(in_site(file)) or ".")

    return CODE_OR_LINK.sub(relink, as_markdown(file))


def on_files(files: Files, config: Any) -> None:
    linked: list[Path] = []
    for page in files.documentation_pages():
        page.content_string = with_site_links(ROOT / "docs" / page.src_uri, linked)
    while linked:
        file = linked.pop()
        # MkDocs itself reports a link to a file that is missing.
        if file.is_file() and not files.get_file_from_path(in_site(file)):
            content, unlisted = with_site_links(file, linked), InclusionLevel.NOT_IN_NAV
            files.append(File.generated(config, in_site(file), content=content, inclusion=unlisted))


def on_page_markdown(markdown: str, **_: Any) -> str:
    """In a table's code GitHub needs a backslash before each bar, which MkDocs would show."""

    def mend(row: re.Match[str]) -> str:
        return re.sub(r"`[^`]*`", lambda code: code[0].replace(r"\|", "|"), row[0])

    return re.sub(r"^\|.*", mend, markdown, flags=re.M)
