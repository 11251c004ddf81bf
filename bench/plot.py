"""Draw the table of GPU kernels in docs/performance.md as docs/pictures/speed.svg."""

import math
import re
from html import escape
from pathlib import Path

DOCS = Path(__file__).resolve().parents[1] / "docs"
COLOURS = {"Claret": "#8c1d40", "CUB": "#5b8c2a", "CuPy": "#3f7fbf", "PyOpenCL": "#999999"}
LEFT, TOP, ROW, DECADE, WIDTH = 190, 44, 22, 170, 790
LEAST = 50  # microseconds at the left edge


def read_rows() -> list[dict[str, str]]:
    table = re.search(
        r"^\| Work \| Claret \|.*\n(?:\|.*\n)+", (DOCS / "performance.md").read_text(), re.M
    )
    assert table
    heading, _, *rows = (
        [cell.strip() for cell in line.split("|")] for line in table[0].splitlines()
    )
    return [dict(zip(heading, row, strict=True)) for row in rows]


def place(microseconds: float) -> float:
    return round(LEFT + DECADE * math.log10(microseconds / LEAST), 1)


def text(x: float, y: float, words: str, anchor: str = "start") -> str:
    return f'<text x="{x}" y="{y}" text-anchor="{anchor}">{escape(words)}</text>'


def dot(x: float, y: float, name: str) -> str:
    return f'<circle cx="{x}" cy="{y}" r="{6 if name == "Claret" else 4}" fill="{COLOURS[name]}"/>'


def main() -> None:
    rows = [row for row in read_rows() if row["Claret"]]
    bottom = TOP + ROW * len(rows)
    parts = [f'<rect width="{WIDTH}" height="{bottom + 24}" fill="white"/>']
    for column, name in enumerate(COLOURS):
        parts += [dot(LEFT + 100 * column, 16, name), text(LEFT + 100 * column + 10, 20, name)]
    for time, label in ((100, "100 µs"), (1e3, "1 ms"), (1e4, "10 ms"), (1e5, "100 ms")):
        parts.append(f'<path d="M{place(time)} {TOP - 12}V{bottom - 6}" stroke="#cccccc"/>')
        parts.append(text(place(time), bottom + 12, label, "middle"))
    for y, row in zip(range(TOP, bottom, ROW), rows, strict=True):
        parts.append(text(LEFT - 10, y + 4, row["Work"].replace("`", ""), "end"))
        parts.append(f'<path d="M{LEFT} {y}H{WIDTH - 4}" stroke="#eeeeee"/>')
        parts += [dot(place(float(row[name])), y, name) for name in COLOURS if row[name]]
    (DOCS / "pictures/speed.svg").write_text(
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {WIDTH} {bottom + 24}" '
        f'width="{WIDTH}" font-family="sans-serif" font-size="12">\n'
        + "\n".join(parts)
        + "\n</svg>\n"
    )


if __name__ == "__main__":
    main()
