"""Writes programs that are loops, of the kinds that the graph runs as one.

Each new value is a mixture of old ones that stays finite and never forgets a mistake: integers wrap
around, and floats are stretched and folded. Sizes are names in the program, and have a generator of
their own. So neighbouring seeds differ only in sizes, and share most of their kernels.
"""

import math
import random
import warnings

import numpy as np

from .runs import NumpyRun
from .writer import REFUSALS, along, key, need

THEMES = ["stencil", "recurrence", "windows", "periodic", "system", "staggered", "stencil", "chain"]
SIZES_FOR_EACH = 3
DTYPES = ["float64"] * 5 + ["float32", "int32"] * 3 + ["int64", "uint8", "int16", "bool"]
DTYPES += ["float16", "complex64"]
TURNS = [6, 7, 9, 15, 16, 17, 18, 19, 23, 24, 31, 33, 40, 41, 64, 67, 100, 131, 259, 530, 700]
# These lie around the edges of tiles, and of what one work-group takes.
GRIDS = {
    1: [(9,), (64,), (257,), (1000,), (4090,), (4097,), (8200,), (20_011,), (70_001,), (300_007,)],
    2: [(9, 11), (17, 33), (62, 66), (64, 64), (65, 129), (130, 67), (128, 128), (9, 700)],
    3: [(9, 8, 10), (16, 16, 16), (17, 15, 33), (34, 18, 20), (9, 40, 41), (50, 49, 51)],
}
GRIDS[2] += [(700, 9), (113, 121), (200, 257), (401, 333), (515, 513), (1030, 600), (5003, 40)]
GRIDS[3] += [(120, 41, 40), (300, 20, 33)]
LINES = [1, 2, 3, 7, 16, 33, 64, 65, 130, 1000, 4099]
MOST_UPDATES = 12_000_000  # elements times turns
REACHES = [(1, 1)] * 6 + [(0, 1), (1, 0), (2, 2), (2, 1), (0, 2), (3, 3), (0, 0)]
FOLD = ["def fold(t):", "    return t - xp.floor(t)"]


def indented(lines):
    return [f"    {line}" for line in lines]


def between(start, left):
    """The slice that leaves out so many elements at each end."""
    return f"{start or ''}:{-left or ''}"


def moving(start, step):
    return f"{start} + {step} * i" if step else str(start)


class LoopWriter:
    """Each theme is a method that makes its arrays, and gives the statements of one turn."""

    def __init__(self, rng, sizes):
        self.rng, self.sizes = rng, sizes
        self.dtype = rng.choice(DTYPES)
        self.kind = np.dtype(self.dtype).kind
        self.turns = sizes.choice(TURNS)
        self.setup, self.names, self.states, self.ending = [], [], [], []

    def pick(self, *choices):
        return self.rng.choice(choices)

    def chance(self, share):
        return self.rng.random() < share

    def name(self):
        self.names.append(f"v{len(self.names)}")
        return self.names[-1]

    def size(self, *choices):
        name = f"n{len(self.setup)}"
        self.setup.append(f"{name} = {self.sizes.choice(choices)}")
        return name

    def array(self, shape, dtype=None):
        """It may have memory when the loop starts, or be pending, or be a view of another."""
        name, seed, dtype = self.name(), self.rng.randrange(1000), dtype or self.dtype
        is_turned = len(shape) > 1 and self.chance(0.05)
        margin, view = self.pick(
            *[("", "")] * 30, ("", "[::-1]"), (" + 3", key(["1:-2"] * len(shape)))
        )
        extents = "".join(f"{n}{margin}, " for n in (shape[::-1] if is_turned else shape))
        text = f"upload({seed}, ({extents}), '{dtype}'){self.pick('', '', '.copy()')}"
        self.setup.append(f"{name} = {text}{view}{'.T' * is_turned}")
        return name

    def state(self, shape):
        self.states.append(self.array(shape))
        return self.states[-1]

    def grid(self, ndim):
        extents = self.sizes.choice(GRIDS[ndim])
        self.turns = min(self.turns, MOST_UPDATES // math.prod(extents))
        return [self.size(n) for n in extents]

    # Values

    def number(self):
        if self.kind == "b":
            return self.pick("True", "(i % 3 == 0)")
        if self.kind in "iu":
            return self.pick("1", "7", "(i % 100)", "(i * i % 11)", "(i // 20 % 9)")
        return self.pick("0.3", "0.0", "(i * 0.01)", "(1 / (i + 1))", "(i // 20 * 0.1)")

    def mix(self, *terms):
        if self.chance(0.2):
            terms = (*terms, self.number())
        if self.kind == "b":
            return f"({' ^ '.join(terms)})"
        if self.kind == "c":
            return f"(({' - '.join(terms)}) * {1 / len(terms):.2})"
        weights = ["3", "5"] if self.kind in "iu" else ["1.3", "0.7", "1.1"]
        text = f"{terms[0]} * {self.pick(*weights)}"
        for term in terms[1:]:
            text += f" {self.pick('+', '-')} {term}{self.pick('', '', f' * {weights[1]}')}"
        return f"fold({text})" if self.kind == "f" else f"({text} + 1)"

    def store(self, place, *terms):
        if self.chance(0.25):
            sign = "^" if self.kind == "b" else self.pick("+", "-")
            return f"{place} {sign}= {self.mix(*terms)}"
        return f"{place} = {self.mix(*terms)}"

    def total(self, text, options=""):
        if self.kind == "b":
            return f"(xp.count_nonzero({text}{options}) % 2 == 1)"
        name = "mean" if self.kind == "c" else self.pick("sum", "sum", "max", "min")
        if name == "sum" and self.dtype == "float16":
            name = "max"
        cast = f".astype('{self.dtype}')" if self.kind in "iu" else ""
        return f"near(xp.{name}, {text}{options}){cast}"

    def drawn(self, shape):
        extents = f"({''.join(f'{n}, ' for n in shape)})"
        if self.kind in "fc":
            return f"draw('random', {extents}, 'float32').astype('{self.dtype}')"
        return f"draw('integers', 0, 2, {extents}).astype('{self.dtype}')"

    # Grids

    def edges(self, u, ndim):
        lines, style = [], self.pick("fixed", "mirrored", "periodic", "any", "any")
        for axis in range(ndim):
            for edge, inner, across in [("0", "1", "-2"), ("-1", "-2", "1")]:
                rest = [self.pick(":", ":", ":", "1:-1")] * ndim
                place, mirrored, periodic = (
                    u + key([*rest[:axis], at, *rest[axis + 1 :]]) for at in (edge, inner, across)
                )
                sources = {"fixed": self.number(), "mirrored": mirrored, "periodic": periodic}
                source = sources.get(style) or self.pick(*sources.values(), self.mix(mirrored))
                if style != "any" or self.chance(0.7):
                    lines.append(f"{place} = {source}")
        if self.chance(0.3):
            self.rng.shuffle(lines)
        if ndim > 1 and self.chance(0.25):
            beside = [u + key(["0"] * (ndim - 1) + ["1"]), u + key(["1"] + ["0"] * (ndim - 1))]
            lines.append(f"{u}{key(['0'] * ndim)} = {self.mix(*beside)}")
        return lines

    def point(self, shape):
        return key(self.pick("0", "3", "5", "-1", "-2", f"{n} // 2") for n in shape)

    def trimmings(self, u, shape):
        """Boundary rows, sources, receivers, obstacles and layers of ghost cells."""
        lines = self.edges(u, len(shape)) if self.chance(0.5) else []
        if self.chance(0.25):
            signal = self.pick(f"{self.array(['turns'])}[i]", self.number())
            lines.append(self.store(u + self.point(shape), signal))
        if self.chance(0.2):
            rest = self.pick([], shape[1:])
            read = f"{u}[3]" if rest else u + self.point(shape)
            lines.append(f"{self.array(['turns', *rest])}[i] = {read}")
        if self.chance(0.1):
            lines.append(self.store(f"{u}[2]", f"{self.array(['turns', *shape[1:]])}[i]"))
        if self.chance(0.1):
            lines.append(f"{u}[{self.array(shape, 'bool')}] = {self.number()}")
        if self.chance(0.15):
            axis = self.rng.randrange(len(shape))
            parts = self.pick((":2", "-4:-2"), ("-3:", "3:6"), ("4", "7"), ("2:5", "3:6"))
            lines.append(" = ".join(u + along(axis, part) for part in parts))
        if self.chance(0.05):
            lines.append(f"{self.array(['turns'])}[i] = {self.total(u)}")
        return lines

    def stencil(self):
        shape = self.grid(self.pick(1, 2, 2, 2, 3))
        reaches = [self.pick(*REACHES) for _ in shape]
        inner = key(between(*reach) for reach in reaches)

        def shifted(name):
            chosen = self.pick(None, *[self.rng.randrange(len(shape))] * 2)
            parts = []
            for axis, (low, high) in enumerate(reaches):
                shift = self.pick(-low, high, self.rng.randint(-low, high))
                shift *= chosen in (None, axis)
                parts.append(between(low + shift, high - shift))
            return name + key(parts)

        def around(*names):
            terms = [shifted(self.pick(*names)) for _ in range(self.pick(2, 2, 3, 4))]
            if self.chance(0.25):
                terms.append(shifted(self.array(shape)))
            if self.chance(0.1):
                terms.append(f"{self.array(shape[-1:])}[{between(*reaches[-1])}]")
            return terms

        def in_place():
            return [self.store(u + inner, *around(u))]

        def by_copy():
            old = self.name()
            return [f"{old} = {u}.copy()", self.store(u + inner, *around(old))]

        def by_rebinding():
            new, start = self.name(), self.pick(f"{u}.copy()", f"xp.zeros_like({u})")
            return [f"{new} = {start}", self.store(new + inner, *around(u)), f"{u} = {new}"]

        def by_swapping():
            v = self.state(shape)
            return [self.store(v + inner, *around(u)), f"{u}, {v} = {v}, {u}"]

        def there_and_back():
            v = self.state(shape)
            return [self.store(v + inner, *around(u)), self.store(u + inner, *around(v))]

        def leapfrog():
            old, new = self.state(shape), self.state(shape)
            start = self.pick([], [f"{new} = xp.zeros_like({u})"])
            step = self.store(new + inner, *around(u), old + inner)
            return [*start, step, f"{old}, {u}, {new} = {u}, {new}, {old}"]

        def coupled():
            fields = [u, *(self.state(shape) for _ in range(self.pick(1, 1, 2)))]
            if self.chance(0.5):
                return [self.store(field + inner, *around(*fields)) for field in fields]
            changes = [self.name() for _ in fields]
            lines = [f"{change} = {self.mix(*around(*fields))}" for change in changes]
            return lines + [self.store(f + inner, c) for f, c in zip(fields, changes, strict=True)]

        def through_scratch():
            scratch = self.array(shape)
            first = self.pick(
                f"{scratch}[...] = {u}",
                f"{scratch}{inner} = {self.mix(*around(u))}",
                f"xp.add({shifted(u)}, {shifted(u)}, out={scratch}{inner})",
            )
            return [first, self.store(u + inner, *around(scratch), u + inner)]

        def by_fluxes():
            axis, flux = self.rng.randrange(len(shape)), self.name()
            ahead, behind, middle = (along(axis, part) for part in ("1:", ":-1", "1:-1"))
            first = f"{flux} = {self.mix(u + ahead, u + behind)}"
            return [first, self.store(u + middle, flux + ahead, flux + behind)]

        def red_and_black():
            axis = self.rng.randrange(len(shape))
            colours = [("1:-1:2", ":-2:2", "2::2"), ("2:-1:2", "1:-2:2", "3::2")]
            return [self.store(*(u + along(axis, part) for part in parts)) for parts in colours]

        u = self.state(shape)
        schemes = [in_place, by_copy, by_rebinding, by_swapping, there_and_back, leapfrog, coupled]
        scheme = self.pick(*schemes * 2, through_scratch, through_scratch, by_fluxes, red_and_black)
        return scheme() + self.trimmings(u, shape)

    def periodic(self):
        shape = self.grid(self.pick(1, 2, 2, 3))
        fields, lines = [self.state(shape) for _ in range(self.pick(1, 1, 2))], []
        axes = tuple(range(len(shape)))
        for u in fields:
            if self.chance(0.3):
                padded, width = self.name(), self.pick(1, 1, 2)
                mode = self.pick("wrap", "edge", "constant", "reflect", "symmetric")
                lines.append(f"{padded} = xp.pad({self.pick(*fields)}, {width}, '{mode}')")
                starts = [[self.rng.randint(0, 2 * width) for _ in shape] for _ in range(3)]
                terms = [padded + key(between(s, 2 * width - s) for s in at) for at in starts]
            else:
                terms = []
                for _ in range(self.pick(1, 2, 4)):
                    shift, axis = self.pick(1, -1, 1, -1, 2, -3), self.pick(*axes * 3, axes)
                    terms.append(f"xp.roll({self.pick(*fields)}, {shift}, {axis})")
            terms += self.pick([], [u], [u])
            lines.append(self.pick(f"{u} = {self.mix(*terms)}", self.store(f"{u}[...]", *terms)))
        return lines + (self.trimmings(fields[0], shape) if self.chance(0.4) else [])

    def staggered(self):
        """A field at the centres of cells, and one on their faces for each axis."""
        shape = self.grid(self.pick(1, 2, 2, 3))
        centres, lines, terms = self.state(shape), [], []
        extra, written = self.pick((" + 1", "1:-1"), (" - 1", ":"), ("", "1:"))
        inner = [{"1:-1": ":", ":": "1:-1", "1:": ":-1"}[written]] * len(shape)
        for axis in range(len(shape)):
            faces = self.state([n + extra * (k == axis) for k, n in enumerate(shape)])
            sides = [centres + along(axis, part) for part in ("1:", ":-1")]
            place = faces + along(axis, written)
            lines.append(self.store(place, *sides, place))
            terms += [faces + key([*inner[:axis], s, *inner[axis + 1 :]]) for s in ("1:", ":-1")]
        lines.append(self.store(centres + key(inner), *terms))
        return lines + self.trimmings(centres, shape)

    # Slices that move

    def lines_and_axis(self):
        count = self.pick(0, 1, 1, 1, 2)
        across = [self.size(*LINES[: 11 if count == 1 else 7]) for _ in range(count)]
        return across, self.rng.randint(0, count)

    def recurrence(self):
        across, axis = self.lines_and_axis()
        step, order, is_backwards = (
            self.pick(1, 1, 1, 2, 3),
            self.pick(1, 1, 2, 3),
            self.chance(0.4),
        )
        shape = [*across[:axis], f"{step} * turns + {order + 1}", *across[axis:]]
        arrays = [self.state(shape) for _ in range(self.pick(1, 1, 2, 3))]
        given, lines, carried = self.array(shape), [], []
        rest = self.pick(":", ":", ":", "::-1", "::2") if across else ":"

        def line(name, index):
            return name + key([*[rest] * axis, index, *[rest] * (len(across) - axis)])

        def at(name, place):
            return line(name, moving(-1 - place, -step) if is_backwards else moving(place, step))

        if self.chance(0.35):
            carried = [self.name()]
            self.setup.append(f"{carried[0]} = {line(given, '0')}.copy()")
            target = carried[0] + self.pick("", "[...]" * bool(across))
            lines.append(f"{target} = {self.mix(carried[0], at(self.pick(given, *arrays), 0))}")
        for x in arrays + self.pick([], [], arrays[:1]):
            terms = [at(x, order - 1), at(self.pick(*arrays), self.rng.randint(0, order + 1))]
            terms += self.pick([], [at(given, order)], [f"{self.array(['turns'])}[i]"]) + carried
            if across and self.chance(0.12):
                earlier = at(x, 0)
                terms.append(
                    self.pick(
                        f"xp.flip({earlier})", f"xp.roll({earlier}, 1, 0)", self.total(earlier)
                    )
                )
            lines.append(self.store(at(x, order + self.pick(0, 0, 0, 1)), *terms))
        return lines

    def windows(self):
        """Slices of one or two buffers, which move at any speeds, and may or may not meet."""
        across, axis = self.lines_and_axis() if self.chance(0.5) else ([], 0)
        across = across[:1]
        axis, width = min(axis, len(across)), self.pick(None, None, 1, 2, 4, 5, 17)
        shape = [*across[:axis], "8 * turns + 80", *across[axis:]]
        arrays, usual = (
            [self.state(shape) for _ in range(self.pick(1, 1, 2))],
            self.pick(1, 1, 2, -1, 4),
        )

        def window():
            step = self.pick(usual, usual, usual, usual, 0, 0, 1, -1, 2)
            base = self.pick("4 * turns", "4 * turns", "8 * turns" if step < 0 else "0")
            start = moving(f"{base} + {self.pick(0, 0, 1, 1, 2, 3, 4, 20)}", step)
            if width is None:
                return self.pick(*arrays) + along(axis, start)
            stride = self.pick(1, 1, 1, 2)
            text = self.pick(*arrays) + along(
                axis, f"{start} : {start} + {width * stride} : {stride}"
            )
            return text + (along(axis, "::-1") if self.chance(0.1) else "")

        lines = []
        for _ in range(self.pick(1, 1, 2, 3)):
            terms = [window() for _ in range(self.pick(1, 2, 2))]
            if width and self.chance(0.15):
                terms.append(self.total(window(), f", axis={axis}, keepdims=True"))
            is_copy = self.chance(0.15)
            lines.append(f"{window()} = {terms[0]}" if is_copy else self.store(window(), *terms))
        return lines

    # Whole arrays

    def rebind_or_store(self, name, *terms):
        return self.pick(f"{name} = {self.mix(*terms)}", self.store(f"{name}[...]", *terms))

    def system(self):
        """Small vectors that are coupled through totals, a matrix and single elements."""
        n = self.size(2, 3, 5, 16, 33, 64, 100, 257)
        vectors, matrix = [self.state([n]) for _ in range(self.pick(1, 2, 3))], self.state([n, n])
        scalar, lines = self.name(), []
        self.setup.append(f"{scalar} = {vectors[0]}[0]")
        for _ in range(self.pick(2, 3, 4)):
            a, b = self.pick(*vectors), self.pick(*vectors)
            rows = self.total(self.mix(matrix, b), f", axis={self.pick(0, 1)}")
            pairs = self.total(self.mix(f"{a}[:, None]", b), ", axis=1")
            lines.append(
                self.pick(
                    f"{scalar} = {self.mix(scalar, self.total(self.mix(a, b)))}",
                    f"{scalar} = {self.mix(scalar, f'{a}[1]')}",
                    self.rebind_or_store(a, a, scalar, b),
                    self.rebind_or_store(a, a, self.total(b)),
                    self.rebind_or_store(a, a, self.pick(rows, pairs)),
                    self.rebind_or_store(matrix, f"{matrix}{self.pick('', '.T')}", f"{a}[:, None]"),
                    self.store(f"{a}[0]", f"{b}[-1]", f"{a}[1]", scalar),
                    f"{a}[0], {b}[1] = {b}[1], {a}[0]",
                    f"{a}, {b} = {b}, {self.mix(a, b)}",
                )
            )
        if self.chance(0.4):
            lines.append(f"{self.array(['turns'])}[i] = {scalar}")
        return lines

    def chain(self):
        """Elementwise steps, with draws, gathers, masks and other dtypes."""
        shape = self.grid(self.pick(1, 1, 2))
        self.turns = max(self.turns, self.sizes.choice([6, 60, 110]))
        arrays, lines = [self.state(shape) for _ in range(self.pick(1, 2, 3))], []
        for _ in range(self.pick(1, 2, 3)):
            a, b, kind = self.pick(*arrays), self.pick(*arrays), self.rng.randrange(8)
            if kind == 0:
                lines.append(self.rebind_or_store(a, a, self.drawn(shape)))
            elif kind == 1:
                index, source = self.array(shape[:1], "int64"), self.pick(b, self.array(shape))
                lines += self.pick([], [f"{index} = {index} * 5 + 1"], [f"{index} += i"])
                taken = f"xp.take({source}, {index} % {shape[0]}, 0)"
                lines.append(self.rebind_or_store(a, a, taken))
            elif kind == 2:
                mask, count = (
                    self.array(shape, "bool"),
                    self.array(shape, self.pick("uint8", "int32")),
                )
                lines.append(f"{mask} {self.pick('=', '^=')} {a}.real > {b}.real * 0.5")
                lines += [f"{count} += {mask}", f"{a} = xp.where({mask}, {self.mix(a, b)}, {b})"]
            elif kind == 3 and self.kind != "c":
                other = self.array(shape, self.pick("float16", "float32", "bool", "float64"))
                lines.append(f"{other}[...] = {a} % 5")
                lines.append(
                    self.rebind_or_store(
                        b,
                        b,
                        f"{other}.astype('{self.dtype}')" if self.kind == "f" else f"({other} > 0)",
                    )
                )
            elif kind == 4:
                scratch = self.array(shape)
                lines += [f"xp.add({a}, {b}, out={scratch})", self.rebind_or_store(a, scratch, a)]
            elif kind == 5:
                lines.append(f"{a}, {b} = {b}, {self.mix(a, b)}")
            else:
                lines.append(self.rebind_or_store(a, a, b))
        if self.chance(0.2):
            lines.append(f"{self.array(['turns'])}[i] = {arrays[0]}{self.point(shape)}")
        return lines

    # What a program does around its turns

    def interrupt(self, body):
        """Reads, keeps or changes something in some turns, or leaves in the middle of one."""
        u, at = self.pick(*self.states), self.rng.randint(0, len(body))
        when = self.pick("i == turns // 2", "i == turns - 2", "i == 1", "i % 29 == 28")
        kind = self.pick("read", "keep", "keep", "history", "break", "change")
        if kind == "read":
            lines = [f"if {when}:", f"    read({u})"]
        elif kind == "keep":
            kept = self.name()
            self.setup.append(f"{kept} = {u}.copy()")
            line = f"{kept} = {u}{self.pick('', '.copy()', '[1:]')}"
            lines = self.pick([line], [f"if {when}:", f"    {line}"])
        elif kind == "history":
            self.setup.append("history = []")
            self.ending += ["for past in history[::5]:", "    read(past)"]
            line = f"history.append({u}{self.pick('[:2]', '[:2].copy()', '[1]')})"
            lines = self.pick([line], [line, "del history[:-3]"], [f"if {when}:", f"    {line}"])
        elif kind == "break":
            lines = [f"if i == turns - {self.pick(1, 2)}:", "    break"]
        else:
            lines = [f"if {when}:", f"    {u}[1] = {u}[0]"]
        return body[:at] + lines + body[at:]

    def write(self, theme):
        body = getattr(self, theme)()
        if self.chance(0.06):
            body += getattr(self, self.pick("system", "recurrence", "windows"))()
        if self.chance(0.4):
            body = self.interrupt(body)
        loop = ["for i in range(turns):", *indented(body)]
        if self.chance(0.15):
            u = self.pick(*self.states)
            between_loops = self.pick([], [f"read({u})"], [f"{u}[1] = {u}[0]"])
            self.turns = min(self.turns, 40)
            loop = [f"for outer in range({self.pick(2, 3, 7)}):", *indented(loop + between_loops)]
        dead = [name for name in self.names if name != self.states[0] and self.chance(0.3)]
        live = [name for name in self.rng.sample(self.names, len(self.names)) if name not in dead]
        ending = [f"del {name}" for name in dead] + [f"read({name})" for name in live]
        start = [*FOLD * (self.kind == "f"), f"turns = {self.turns}"]
        return "\n".join(start + self.setup + loop + ending + self.ending)


def theme_of(seed):
    return THEMES[seed // SIZES_FOR_EACH % len(THEMES)]


def program(seed):
    """The source of a seed's program. NumPy runs it first, which weeds out mistakes."""
    rng, sizes = random.Random(seed // SIZES_FOR_EACH), random.Random(f"sizes {seed}")
    while True:
        source = LoopWriter(rng, sizes).write(theme_of(seed))
        try:
            with warnings.catch_warnings():
                warnings.simplefilter("ignore")
                results = NumpyRun().execute(source)
            need(all(np.isfinite(x).all() for line in results.values() for x in line))
        except REFUSALS:
            continue
        return source
