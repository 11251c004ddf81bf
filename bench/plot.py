"""Draw the tables of programs and of GPU kernels in docs/performance.md, into docs/pictures."""

import math
import re
from dataclasses import dataclass
from html import escape
from pathlib import Path

DOCS = Path(__file__).resolve().parents[1] / "docs"
LEFT, TOP, ROW, WIDTH = 200, 44, 22, 800
CLARET, GREEN, BLUE, GREY = "#8c1d40", "#5b8c2a", "#3f7fbf", "#999999"


@dataclass
class Plot:
    """A row of dots for each row of a table, on a logarithmic axis."""

    headings: tuple[str, str]  # the table's first two
    dots: dict[str, tuple[str, int]]  # each column's colour and radius
    ticks: dict[float, str]
    least: float  # at the left edge
    decade: int  # pixels

    def place(self, value: float) -> float:
        return round(LEFT + self.decade * math.log10(value / self.least), 1)


PLOTS = {
    "speed": Plot(
        ("Work", "Claret"),
        {"Claret": (CLARET, 6), "CUB": (GREEN, 4), "CuPy": (BLUE, 4), "PyOpenCL": (GREY, 4)},
        {100: "100 µs", 1e3: "1 ms", 1e4: "10 ms", 1e5: "100 ms"},
        least=50,
        decade=170,
    ),
    "programs": Plot(
        ("Program", "JAX, small"),
        {
            f"{peer}, {size}": (colour, radius)
            for peer, colour in (("NumPy", GREY), ("CuPy", BLUE), ("JAX", CLARET))
            for size, radius in (("large", 6), ("small", 3))
        },
        {0.25: "a quarter", 1: "as fast", 2: "twice", 10: "10 times", 50: "50 times"},
        least=0.18,
        decade=225,
    ),
}


def read_rows(headings: tuple[str, str]) -> list[dict[str, str]]:
    start = re.escape("| {} | {} |".format(*headings))
    table = re.search(rf"^{start}.*\n(?:\|.*\n)+", (DOCS / "performance.md").read_text(), re.M)
    assert table
    heading, _, *lines = (
        [cell.strip() for cell in line.split("|")] for line in table[0].splitlines()
    )
    rows = [dict(zip(heading, line, strict=True)) for line in lines]
    return [row for row in rows if row[headings[1]]]


def text(x: float, y: float, words: str, anchor: str = "start") -> str:
    return f'<text x="{x}" y="{y}" text-anchor="{anchor}">{escape(words)}</text>'


def dot(x: float, y: float, colour: str, radius: int) -> str:
    return f'<circle cx="{x}" cy="{y}" r="{radius}" fill="{colour}" stroke="white"/>'


def draw(plot: Plot) -> str:
    rows = read_rows(plot.headings)
    bottom = TOP + ROW * len(rows)
    parts = [f'<rect width="{WIDTH}" height="{bottom + 24}" fill="white"/>']
    for x, (name, look) in zip(range(LEFT, WIDTH, 100), plot.dots.items(), strict=False):
        parts += [dot(x, 16, *look), text(x + 10, 20, name)]
    for value, label in plot.ticks.items():
        parts.append(f'<path d="M{plot.place(value)} {TOP - 12}V{bottom - 6}" stroke="#cccccc"/>')
        parts.append(text(plot.place(value), bottom + 12, label, "middle"))
    for y, row in zip(range(TOP, bottom, ROW), rows, strict=True):
        parts.append(text(LEFT - 10, y + 4, row[plot.headings[0]].replace("`", ""), "end"))
        parts.append(f'<path d="M{LEFT} {y}H{WIDTH - 4}" stroke="#eeeeee"/>')
        for name, look in plot.dots.items():
            if row[name]:
                parts.append(dot(plot.place(float(row[name])), y, *look))
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {WIDTH} {bottom + 24}" '
        f'width="{WIDTH}" font-family="sans-serif" font-size="12">\n'
        + "\n".join(parts)
        + "\n</svg>\n"
    )


if __name__ == "__main__":
    for picture, chosen in PLOTS.items():
        (DOCS / f"pictures/{picture}.svg").write_text(draw(chosen))
