"""Writes programs of all kinds of statements, on views of a few arrays."""

import contextlib
import math
import random
import warnings

import numpy as np

from .runs import NumpyRun

EXTENTS = [1, 2, 2, 3, 3, 4, 5, 7, 9, 9, 16, 16, 17, 17, 33, 64, 65, 127, 129]
LARGE = [
    (300_007,),
    (65_536,),
    (3, 40_009),
    (7, 41_000),
    (40_009, 3),
    (70, 9),
    (5003, 17),
    (129, 2049),
    (515, 513),
    (65, 67, 66),
    (2, 45_001, 3),
    (9, 17, 16, 127),
]
FLOATS = ["float64", "float64", "float32"]
OTHERS = ["int32", "int32", "int64", "int64", "bool", "bool", "uint8", "int16", "uint32"]
RARE = ["float16", "complex64", "complex128"]
REDUCTIONS = "sum sum sum mean mean min max max prod var std argmin argmax any all count_nonzero"
MOST_ELEMENTS = 400_000
# Seeds take these in turn, so that a few programs have each of the rarer statements.
THEMES = ["rows", "large", "stencil", "threads", "long_loop", "queue", "eager", "loop"]


class Unsuitable(Exception):
    """The statement does not suit the arrays that it drew."""


REFUSALS = (Unsuitable, TypeError, ValueError, IndexError, OverflowError)


def need(condition):
    if not condition:
        raise Unsuitable


def key(parts):
    return f"[{', '.join(parts) or '...'}]"


def along(axis, part):
    return key([":"] * axis + [part])


class Writer:
    """Runs each statement on NumPy as it writes it, which gives types and weeds out mistakes."""

    WEIGHTS = {
        "compute": 8,
        "view": 4,
        "update": 4,
        "assign": 4,
        "out": 2,
        "overlap": 2,
        "boundary": 1,
        "stencil": 2,
        "create": 2,
        "arrange": 4,
        "reduce": 4,
        "rows": 3,
        "product": 1,
        "loop": 1,
        "sweep": 1,
        "eager": 2,
        "queue": 1,
        "read": 2,
        "drop": 3,
    }

    def __init__(self, rng, shape, dtypes, prefix="v"):
        self.rng, self.shape, self.dtypes, self.prefix = rng, shape, dtypes, prefix
        self.run, self.arrays, self.lines, self.count = NumpyRun(), {}, [], 0
        self.helpers = self.run.names()

    def pick(self, *choices):
        return self.rng.choice(choices)

    def chance(self, share):
        return self.rng.random() < share

    def value(self, text):
        return eval(text, self.helpers | self.arrays)

    def emit(self, *lines):
        names = self.helpers | self.arrays
        exec(self.run.compiled("\n".join(lines)), names)
        arrays = {k: x for k, x in names.items() if isinstance(x, np.ndarray | np.generic)}
        need(all(x.size <= MOST_ELEMENTS and x.ndim <= 4 for x in arrays.values()))
        self.arrays = arrays
        self.lines += lines

    def new_name(self):
        self.count += 1
        return f"{self.prefix}{self.count}"

    def bind(self, text):
        name = self.array() if self.arrays and self.chance(0.15) else self.new_name()
        self.emit(f"{name} = {text}")
        return name

    def array(self, suits=lambda x: True):
        """The name of an array. Recent ones are likelier, which makes chains."""
        names = [name for name, x in self.arrays.items() if suits(x)]
        need(names)
        weights = [(i + 1) * (1 + (self.arrays[n].size > 1)) for i, n in enumerate(names)]
        return self.rng.choices(names, weights)[0]

    def target(self, suits=lambda x: True):
        return self.array(lambda x: x.ndim and x.flags.writeable and suits(x))

    def fresh(self, shape, dtype=None):
        dtype = dtype or self.pick(*self.dtypes)
        return f"upload({self.rng.randrange(1000)}, {shape}, '{dtype}')"

    def statement(self, kind=None):
        for attempt in range(100):
            chosen = kind if kind and attempt < 50 else None
            chosen = chosen or self.rng.choices(*zip(*self.WEIGHTS.items(), strict=True))[0]
            with contextlib.suppress(*REFUSALS):
                getattr(self, chosen)()
                return

    # Expressions

    def window(self, extent, length):
        """A slice of this length, with any start and step."""
        if length == 0:
            return self.pick(":0", "1:1", f"{extent}:")
        step = self.pick(*(s for s in (1, 1, 1, 1, -1, 2, -2, 3) if (length - 1) * abs(s) < extent))
        span = (length - 1) * abs(step) + 1
        low = self.pick(0, extent - span, self.rng.randint(0, extent - span))
        if step > 0:
            ends = f"{low or ''}:{low + span if low + span < extent else ''}"
        else:
            ends = f"{low + span - 1}:{low - 1 if low else ''}"
        return ends if step == 1 else f"{ends}:{step}"

    def any_view(self, name):
        x = self.arrays[name]
        if x.ndim == 0:
            return name
        parts = []
        for extent in x.shape:
            length = max(0, self.pick(extent, extent, extent - 1, extent - 2, (extent + 1) // 2))
            if extent and self.chance(0.15):
                parts.append(str(self.rng.randrange(-extent, extent)))
            else:
                parts.append(self.window(extent, length or min(extent, 1)))
        if self.chance(0.1):
            parts.insert(self.rng.randint(0, len(parts)), "None")
        return name + key([*parts, "..."] if self.chance(0.2) else parts)

    def fitted(self, name, shape):
        """A view of an array that has this shape."""
        x = self.arrays[name]
        if x.shape == shape and (not shape or self.chance(0.75)):
            return name
        need(x.ndim)
        if x.ndim > 1 and self.chance(0.2):
            name, x = f"{name}.T", x.T
        wanted = [length for length in shape if length != 1]
        need(len(wanted) <= x.ndim)
        axes = sorted(self.rng.sample(range(x.ndim), len(wanted)))
        parts, lengths = [], list(shape)
        for axis, extent in enumerate(x.shape):
            while lengths and lengths[0] == 1:
                parts.append("None")
                lengths.pop(0)
            if axis in axes:
                need(lengths[0] <= extent)
                parts.append(self.window(extent, lengths.pop(0)))
            else:
                parts.append(str(self.rng.randrange(extent)))
        return name + key(parts + ["None"] * len(lengths))

    def operand(self, shape):
        for _ in range(12):
            with contextlib.suppress(*REFUSALS):
                return self.fitted(self.array(), shape)
        return self.fresh(shape)

    def smaller(self, shape):
        """A shape that broadcasts to this one."""
        if self.chance(0.7):
            return shape
        return tuple(self.pick(n, n, 1) for n in shape[self.rng.randint(0, len(shape)) :])

    def number(self, kind):
        if kind in "fc":
            return self.pick("0.5", "0.1", "3", "1.7", "-0.3", "2.0", "1", "0.0", "-0.0", "1e-3")
        return self.pick("1", "2", "3", "7", "0", "100")

    def cast(self, text, dtype):
        """Casts only in ways that NumPy defines."""
        dtype, have = np.dtype(dtype), self.value(text).dtype
        if have == dtype:
            return text
        if have.kind == "c" and dtype.kind != "c":
            return self.cast(f"{text}.real", dtype)
        if have.kind == "f" and dtype.kind in "iu":
            kept = f"abs({text})" if dtype.kind == "u" else text
            text = f"xp.where(abs({text}) < 100, {kept}, 0)"
        return f"{text}.astype('{dtype}')"

    def expression(self, shape, depth=2, first=None):
        if depth == 0:
            return first or self.operand(shape)
        a = self.expression(shape, self.rng.randrange(depth), first)
        b = self.expression(self.smaller(shape), self.rng.randrange(depth))
        kinds = self.value(a).dtype.kind + self.value(b).dtype.kind
        forms = ["({a} + {b})", "({b} - {a})", "({a} + {n})", "({n} - {a})"] * 2
        forms += ["(-{a})", "xp.where({b} != {n}, {a}, {n})"]
        if "c" in kinds:
            forms += ["near(xp.multiply, {a}, {b})", "near(xp.divide, {a}, {b})"] * 2
            forms += ["near(xp.absolute, {a})", "xp.conj({a})", "({a} == {b})"]
        elif kinds == "bb":
            forms = ["({a} & {b})", "({a} | {b})", "({a} ^ {b})", "(~{a})", "({a} * {n})"]
        else:
            forms += ["({a} * {b})", "({a} * {n})", "({a} * {b} + {a})"] * 2
            forms += ["abs({a})", "({a} < {b})", "({a} >= {n})", "xp.where({b} > 0, {a}, {b})"]
            forms += ["near(xp.maximum, {a}, {b})", "near(xp.minimum, {b}, {a})"]
            if kinds[0] == "f":
                forms += ["({a} / {b})", "({a} / 3)", "({a} / (abs({b}) + 1.5))", "({a} ** 2)"]
                forms += ["xp.floor({a})", "near(xp.clip, {a}, -1, 1)", "near(xp.sqrt, abs({a}))"]
                forms += ["near(xp.exp, -abs({a}))", "near(xp.exp, {a})", "near(xp.tanh, {a})"]
                forms += ["near(xp.sin, {a})", "near(xp.log, abs({a}) + 0.5)"]
            elif "f" not in kinds:
                forms += ["({a} // 3)", "({a} % 7)", "({a} ^ {b})", "({a} >> 1)", "({a} / 4)"]
        if self.chance(0.08):
            return self.cast(a, self.pick(*self.dtypes))
        text = self.pick(*forms).format(a=a, b=b, n=self.number(kinds[0]))
        self.value(text)
        return text

    def based_on(self, name):
        return self.expression(self.arrays[name].shape, self.pick(0, 1, 1), name)

    def right_side(self, place):
        x = self.value(place)
        if self.chance(0.15):
            return "True" if x.dtype.kind == "b" else self.number(x.dtype.kind)
        return self.cast(self.expression(self.smaller(x.shape), self.pick(0, 1, 2)), x.dtype)

    def some_axes(self, ndim):
        if ndim == 0 or self.chance(0.2):
            return None
        if self.chance(0.75):
            return self.pick(-1, self.rng.randrange(ndim))
        return tuple(sorted(self.rng.sample(range(ndim), self.rng.randint(1, ndim))))

    def reduction(self, text, axis, keepdims):
        name, x = self.pick(*REDUCTIONS.split()), self.value(text)
        need(x.dtype.kind != "c" or name in ("sum", "mean", "any", "count_nonzero"))
        options = (f", axis={axis}" if axis is not None else "") + ", keepdims=True" * keepdims
        if name in ("any", "all", "count_nonzero"):
            text = f"{text} > 0.5" if x.dtype.kind == "f" else text
        elif not name.startswith("arg"):
            return f"near(xp.{name}, {text}{options})"
        return f"xp.{name}({text}{options})"

    # Statements

    def compute(self):
        name = self.array()
        self.bind(self.expression(self.arrays[name].shape, self.pick(1, 2, 2, 3), name))

    def view(self):
        name = self.array(lambda x: x.ndim)
        x = self.arrays[name]
        order, shape = (tuple(self.rng.sample(s, x.ndim)) for s in (range(x.ndim), x.shape))
        forms = [self.any_view(name)] * 5
        forms += [f"{name}.reshape(-1)", f"{name}.reshape({shape})", f"{name}[..., None]"]
        forms += [f"xp.broadcast_to({name}, {(2, *x.shape)})", f"xp.flip({name})"]
        if x.ndim > 1:
            forms += [f"{name}.T", f"{name}.transpose({order})", f"{name}.reshape({len(x)}, -1)"]
            forms += [f"{name}.diagonal({self.pick(0, 0, 1, -1)})"]
        if x.dtype.kind == "c":
            forms += [f"{name}.real", f"{name}.imag"] * 4
        self.bind(self.pick(*forms))

    def place(self):
        name = self.target()
        return name if self.chance(0.4) else self.any_view(name)

    def operator(self, dtype):
        return self.pick(
            *{"b": "|&^", "i": "+-*^", "u": "+-*^", "f": "++-*", "c": "+-"}[dtype.kind]
        )

    def update(self):
        place = self.place()
        self.emit(f"{place} {self.operator(self.value(place).dtype)}= {self.right_side(place)}")

    def assign(self):
        place = self.place()
        self.emit(f"{place}{'' if '[' in place else '[...]'} = {self.right_side(place)}")

    def out(self):
        place = self.place()
        x = self.value(place)
        need(x.ndim)
        name = self.pick("add", "subtract", "add" if x.dtype.kind == "c" else "multiply")
        mask = f", where={self.operand(x.shape)}.real > 0" if self.chance(0.2) else ""
        first = self.expression(x.shape, self.pick(0, 1))
        self.emit(f"xp.{name}({first}, {self.right_side(place)}, out={place}{mask})")

    def overlap(self):
        name = self.target()
        x = self.arrays[name]
        shape = tuple(max(min(n, 1), self.pick(n, n - 1, n // 2)) for n in x.shape)
        place = name + key(self.window(n, m) for n, m in zip(x.shape, shape, strict=True))
        source = self.expression(shape, self.pick(0, 0, 1), self.fitted(name, self.smaller(shape)))
        sign = self.pick("", self.operator(x.dtype))
        self.emit(f"{place} {sign}= {self.cast(source, x.dtype)}")

    def boundary_lines(self, name):
        x, lines = self.arrays[name], []
        for axis in range(max(0, x.ndim - 2), x.ndim):
            for edge, inner, across in [("0", "1", "-2"), ("-1", "-2", "1")]:
                sources = [name + along(axis, inner), name + along(axis, across)]
                source = self.pick(*sources, f"-{sources[0]}", self.number(x.dtype.kind))
                lines.append(f"{name}{along(axis, edge)} = {source}")
        return self.rng.sample(lines, len(lines))

    def boundary(self):
        self.emit(*self.boundary_lines(self.target()))

    def field(self):
        return self.target(lambda x: x.dtype.kind in "fi" and max(x.shape) > 2)

    def stencil_line(self, name, into):
        x = self.arrays[name]
        middle = ["1:-1" if extent > 2 else ":" for extent in x.shape]
        terms = [
            name + key([*middle[:axis], side, *middle[axis + 1 :]])
            for axis in range(x.ndim)
            for side in (":-2", "2:")
            if middle[axis] != ":"
        ]
        divide = "/" if x.dtype.kind == "f" else "//"
        total = " + ".join([*terms, name + key(middle)][: len(terms) + self.pick(0, 1)])
        return f"{into}{key(middle)} = ({total}) {divide} {len(terms) + 1}"

    def stencil(self):
        name = self.field()
        if self.chance(0.3):
            self.emit(f"{self.new_name()} = {name}.copy()")
        self.emit(self.stencil_line(name, name))

    def create(self):
        name, dtype = self.array(), self.pick(*self.dtypes)
        shape = self.pick(self.shape, self.arrays[name].shape, self.smaller(self.shape))
        forms = [f"{name}.copy()", f"{name}.copy()", f"(+{name})", f"xp.zeros_like({name})"]
        forms += [f"xp.zeros({shape}, '{dtype}')", f"xp.full({shape}, 3, '{dtype}')"]
        forms += [f"xp.arange({math.prod(shape)}).reshape({shape}).astype('{dtype}')"]
        self.bind(self.pick(*forms, self.fresh(shape), self.cast(name, dtype)))

    def arrange(self):
        name = self.array(lambda x: x.ndim)
        shape, a = self.arrays[name].shape, self.based_on(name)
        axis, shift = self.rng.randrange(len(shape)), self.pick(1, -1, 1, -1, 2, 0, -5, 130)
        other = (*shape[:axis], self.pick(shape[axis], 1, 2, 0), *shape[axis + 1 :])
        parts = [a, *(self.operand(other) for _ in range(self.pick(1, 1, 2)))]
        text = self.pick(
            f"xp.roll({a}, {shift}, {axis})",
            f"xp.roll({a}, {shift}, {self.some_axes(len(shape))})",
            f"xp.concatenate([{', '.join(self.rng.sample(parts, len(parts)))}], {axis})",
            f"xp.stack([{a}, {self.operand(shape)}], {self.pick(axis, -1)})",
            f"xp.diff({a}, {self.pick(1, 1, 2)}, {axis})",
        )
        self.bind(self.expression(self.value(text).shape, self.pick(0, 1), text))

    def reduce(self):
        name = self.array()
        axis, keepdims = self.some_axes(self.arrays[name].ndim), self.chance(0.3)
        operand = self.based_on(name)
        for _ in range(self.pick(1, 1, 2, 3)):
            text = self.reduction(operand, axis, keepdims)
            self.bind(self.expression(self.value(text).shape, self.pick(0, 0, 1), text))

    def rows(self):
        """Reduces, goes on with the rows, and perhaps reduces those."""
        name = self.array(lambda x: x.ndim and x.size and x.dtype.kind in "fiu")
        axis = self.some_axes(self.arrays[name].ndim)
        total = self.reduction(self.based_on(name), axis, True)
        rows = self.new_name()
        self.emit(f"{rows} = {name} {self.pick('-', '-', '+')} {total}")
        self.emit(
            self.pick(
                f"{rows} = {rows} / near(xp.sum, abs({rows}), axis={axis}, keepdims=True)",
                f"{rows} = {self.reduction(f'({rows} * {rows})', axis, False)}",
                f"{name}[...] = {self.cast(rows, self.arrays[name].dtype)}",
            )
        )

    def product(self):
        name = self.array(lambda x: x.ndim in (1, 2) and x.dtype.kind != "b")
        shape, matrix = self.arrays[name].shape, self.based_on(name)
        lines = self.pick((), (), (5,), (33,), (70,))
        pair = self.pick(
            (matrix, self.operand((shape[-1], *lines))), (self.operand((*lines, shape[0])), matrix)
        )
        text = f"near(xp.matmul, {', '.join(pair)})"
        self.bind(self.expression(self.value(text).shape, self.pick(0, 1), text))

    def repeat(self, turns, body):
        self.emit(f"for i in range({turns}):", *(f"    {line}" for line in body))

    def loop(self):
        name = self.field()
        x, other = self.arrays[name], self.new_name()
        step = self.cast(self.expression(x.shape, 2, name), x.dtype)
        self.emit(f"{other} = {name}.copy()")
        body = self.pick(
            [self.stencil_line(name, name), *self.boundary_lines(name)],
            [self.stencil_line(name, other), f"{name}, {other} = {other}, {name}"],
            [f"{other} = {name}.copy()", self.stencil_line(other, name)],
            [f"{name} = {step}"],
            [f"{name} += {step}", f"{other} -= {name} * i"],
        )
        if self.chance(0.3):
            body.append(f"read(near(xp.max, abs({name} - {other})))")
        self.repeat(self.pick(2, 3, 5, 12), body)

    def sweep(self):
        """A recurrence over slices that move with the counter."""
        name = self.field()
        x = self.arrays[name]
        axis = self.rng.randrange(x.ndim)
        now, then = (
            name + along(axis, at) for at in self.pick(("i + 1", "i"), ("-2 - i", "-1 - i"))
        )
        line = self.pick(f"{now} += {then}", f"{now} = {then} - {now} * 2", f"{now} = {then} + i")
        need(x.shape[axis] > 1)
        self.repeat(min(x.shape[axis] - 1, 20), [line])

    def long_loop(self):
        """More than 5,000 operations, none of which forgets an earlier mistake."""
        a, b, size = self.new_name(), self.new_name(), self.pick(3, 17, 129)
        dtype = self.pick("int32", "int64", *FLOATS)
        self.emit(f"{a} = {self.cast(self.operand((size,)), dtype)}.copy()")
        self.emit(f"{b} = {self.fresh((size,), dtype)}")
        scale = self.pick("* 0.01", "/ 64") if dtype in FLOATS else self.pick("* 3", "// 3")
        body = self.pick(
            [f"{a} = {a} + {b} {scale}", f"{b} = {b} - {a} {scale}"],
            [f"{a} += {b} {scale}", f"{b} -= {a} {scale}"],
            [f"{a}[1:] += {b}[:-1] {scale}", f"{b}[:-1] -= {a}[1:] {scale}"],
            [f"{a} = xp.roll({a}, 1) + {b} {scale}", f"{b}[i % {size}] = i % 5"],
        )
        if self.chance(0.3):
            body += ["if i % 601 == 600:", f"    read({a})"]
        self.repeat(self.rng.randint(1300, 1700), body)
        self.emit(f"read({a})")

    def eager(self):
        name = self.array(lambda x: x.ndim and x.size and x.dtype.kind != "c")
        x, a = self.arrays[name], self.based_on(name)
        axis = self.rng.randrange(x.ndim)
        need(self.value(a).dtype.kind != "c")
        kind = self.pick("sort", "cumsum", "take", "take", "kernel", "kernel", "mask")
        if kind == "sort":
            self.bind(f"xp.{self.pick('sort', 'argsort')}({a}, {axis}, kind='stable')")
        elif kind == "cumsum":
            self.bind(f"near(xp.cumsum, {a}, axis={axis})")
        elif kind == "take":
            count = self.pick(1, 9, x.shape[axis])
            index = self.pick(f"xp.arange({count}) * 5", self.cast(self.operand((count,)), "int64"))
            self.bind(f"xp.take({a}, {index} % {x.shape[axis]}, {axis})")
        elif kind == "mask":
            self.emit(f"{name}[{a} > 0] = 1")
        else:
            flat = self.new_name()
            self.emit(f"{flat} = {self.cast(a, 'int32')}.flatten()")
            self.emit(f"{self.new_name()} = {flat} + 1", f"bump({flat})")

    def queue(self):
        name = self.bind(f"on({self.pick(0, 1, 1, 2)}, {self.array(lambda x: x.ndim)})")
        x = self.arrays[name]
        if x.flags.writeable and self.chance(0.5):
            self.emit(f"{name} {self.operator(x.dtype)}= {self.right_side(name)}")
        else:
            self.bind(self.expression(x.shape, 1, name))

    def threads(self):
        """Each thread has arrays of its own, and all read one that may still be pending."""
        shared, lines, jobs, results = self.array(lambda x: x.ndim), [], [], []
        for _ in range(self.pick(2, 2, 3)):
            result, queue = self.new_name(), self.pick(0, 0, 1, 2)
            inner = Writer(self.rng, self.shape, self.dtypes, f"{result}_")
            inner.arrays["shared"] = self.arrays[shared].view()
            inner.arrays["shared"].flags.writeable = False
            for kind in ["compute", *[None] * self.pick(0, 1, 2)]:
                inner.statement(kind)
            head = f"def make_{result}(shared):"
            body = [*inner.lines, f"return {inner.array()}"]
            lines += [head, *(f"    {line}" for line in body)]
            jobs.append(f"({queue}, lambda: make_{result}(on({queue}, {shared})))")
            results.append(result)
        self.emit(*lines, f"{', '.join(results)} = together({', '.join(jobs)})")

    def read(self):
        name = self.array()
        self.emit(f"read({self.pick(name, name, self.any_view(name))})")

    def drop(self):
        need(len(self.arrays) > 2)
        self.emit(f"del {self.pick(*list(self.arrays)[:-1])}")


def some_shape(rng, theme):
    if theme == "large" or rng.random() < 0.08:
        return rng.choice(LARGE)
    while True:
        shape = [rng.choice(EXTENTS) for _ in range(rng.choice([1, 1, 2, 2, 2, 2, 3, 3, 4]))]
        if rng.random() < 0.04:
            shape[rng.randrange(len(shape))] = 0
        if math.prod(shape) <= 20_000:
            return () if rng.random() < 0.02 else tuple(shape)


def program(seed, statements=None):
    """The source of a seed's program. Without a number of statements, it draws one."""
    rng, theme = random.Random(seed), THEMES[seed % len(THEMES)]
    dtypes = [rng.choice(FLOATS)] * 2 + [rng.choice(FLOATS + OTHERS)]
    if rng.random() < 0.2:
        dtypes[1] = rng.choice(RARE)
    writer = Writer(rng, some_shape(rng, theme), dtypes)
    kinds = [None] * (statements or rng.choice([3, 5, 8, 12, 20]))
    kinds[rng.randrange(len(kinds))] = "rows" if theme == "large" else theme
    with warnings.catch_warnings(), np.errstate(all="ignore"):
        warnings.simplefilter("ignore")
        for dtype in (dtypes[0], rng.choice(dtypes[1:])):
            writer.emit(f"{writer.new_name()} = {writer.fresh(writer.shape, dtype)}")
        for kind in kinds:
            writer.statement(kind)
        # Values that die before the first read are those that need no memory.
        names = list(writer.arrays)
        dead = [name for name in names[:-1] if rng.random() < 0.3]
        live = [name for name in rng.sample(names, len(names)) if name not in dead]
    ending = [f"del {name}" for name in dead] + [f"read({name})" for name in live]
    return "\n".join(writer.lines + ending)
