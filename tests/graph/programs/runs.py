"""Runs a program in several ways, and compares the results.

A program is Python source in which `xp` is Claret or NumPy. Its results are what it gives to
`read`. Each call whose rounding is up to the library is written `near(function, ...)`. The run that
cuts after every call notes those values. NumPy's run checks each against its own, within a bound
for that one call, and goes on with Claret's. So errors never add up, no comparison can fall the
other way, and every result must equal NumPy's exactly. Likewise it takes Claret's values
for each `draw` of random numbers.
"""

import ast
import collections
import contextlib
import functools
import random
import sys
import warnings
from concurrent.futures import ThreadPoolExecutor

import numpy as np

BUMP = "kernel void bump(global int *x) { x[get_global_id(0)] ^= (int)get_global_id(0); }"


class Mismatch(AssertionError):
    """Its arguments are the run that went wrong, and how."""

    def __str__(self):
        return ": ".join(self.args)


def data(seed, shape, dtype):
    """Floats use all their bits, so that a change of order or a contraction shows."""
    rng, dtype = np.random.default_rng(seed), np.dtype(dtype)
    if dtype.kind == "b":
        return np.asarray(rng.random(shape) < 0.5)
    if dtype.kind in "iu":
        return np.asarray(rng.integers(-100, 100, shape)).astype(dtype)
    values = rng.uniform(-2, 2, shape)
    if dtype.kind == "c":
        values = values + 1j * rng.uniform(-2, 2, shape)
    return np.asarray(values).astype(dtype)


def calling_line():
    return sys._getframe(2).f_lineno


def widened(x):
    x = np.asarray(x)
    return x.astype(np.clongdouble if x.dtype.kind == "c" else np.longdouble)


def exact_and_bound(function, operands, options, dtype):
    """A call's value in long doubles, and how far from it a result of this dtype may be."""
    name, info = function.__name__, np.finfo(dtype)
    if name in ("min", "max", "minimum", "maximum", "clip"):
        return function(*operands, **options), 0  # Only the sign of a zero is open.
    wide = [widened(x) for x in operands]
    exact = function(*wide, **options)
    sizes = [abs(x) for x in wide]
    terms = max(x.size for x in wide) / max(1, exact.size)
    if name in ("sum", "mean", "cumsum", "matmul"):
        terms = wide[0].size if name == "cumsum" else terms
        size, ulps = function(*sizes, **options), min(terms, 2000)
        largest = size * max(1, terms)
    elif name in ("var", "std"):
        square = np.mean(sizes[0] ** 2, **options) + info.tiny
        size, ulps = square if name == "var" else np.sqrt(square), min(terms, 2000)
        largest = square * max(1, terms)
    elif name == "prod":
        size, ulps = abs(exact), 2 * terms
        largest = np.prod(np.maximum(sizes[0], 1 / sizes[0].clip(info.tiny)), **options)
    else:
        size, ulps = abs(exact), 8
        largest = sum(sizes, size) if dtype.kind == "c" else np.nan_to_num(size)
    bound = (8 + ulps) * (size * info.eps + info.smallest_subnormal)
    # Where a partial result may overflow, the order decides what comes out.
    return exact, np.where(largest < info.max / 4, bound, np.inf)


def describe(got, want, wrong):
    at = tuple(np.argwhere(wrong)[0].tolist())
    return f"{wrong.sum()} of {wrong.size} differ; at {at} got {got[at]!r}, want {want[at]!r}"


def require_type(got, want, run, line):
    if (got.dtype, got.shape) != (want.dtype, want.shape):
        raise Mismatch(run, f"line {line}: {got.dtype}{got.shape}, not {want.dtype}{want.shape}")


def other_bits(got, want):
    if want.dtype.kind == "c":
        return other_bits(got.real, want.real) | other_bits(got.imag, want.imag)
    bits = f"u{want.itemsize}"
    return np.asarray((got.view(bits) != want.view(bits)) & ((got == got) | (want == want)))


class Plainly(ast.NodeTransformer):
    """Keeps NumPy from two shortcuts. It reuses a large temporary, whose layout the result then
    has, and it may assign between overlapping vectors without reading the right side first."""

    def visit_BinOp(self, node):
        self.generic_visit(node)
        function = ast.parse("lambda a, b: a + b", mode="eval").body
        function.body.op = node.op
        return ast.copy_location(ast.Call(function, [node.left, node.right], []), node)

    def visit_Assign(self, node):
        self.generic_visit(node)
        if isinstance(node.targets[0], ast.Subscript):
            node.value = ast.Call(ast.Name("snapshot", ast.Load()), [node.value], [])
        return node


class Run:
    """One run of a program. Its public methods are the program's helpers."""

    def __init__(self, xp):
        self.xp = xp
        # A line belongs to one thread, so values are in a fixed order when they are kept by line.
        self.results = collections.defaultdict(list)

    def names(self):
        helpers = ("read", "near", "upload", "on", "bump", "together", "flush", "snapshot", "draw")
        found = {name: getattr(self, name) for name in helpers if hasattr(self, name)}
        return found | {"xp": self.xp, "data": data}

    def read(self, x):
        self.results[calling_line()].append(np.array(x))

    def upload(self, seed, shape, dtype):
        return self.xp.asarray(data(seed, shape, dtype))

    def together(self, *jobs):
        """Calls each (queue, function) on a thread of its own, and gives their results."""
        with ThreadPoolExecutor(len(jobs)) as threads:
            return list(threads.map(lambda job: self.within(*job), jobs))

    def execute(self, source):
        names, code = self.names(), self.compiled(source)
        try:
            self.within(0, lambda: exec(code, names))
        finally:
            names.clear()
        return self.results


class NumpyRun(Run):
    def __init__(self, rounded=None):
        super().__init__(np)
        self.rounded, self.generator = rounded, np.random.default_rng(0)

    def compiled(self, source):
        tree = ast.fix_missing_locations(Plainly().visit(ast.parse(source)))
        return compile(tree, "<program>", "exec")

    def within(self, queue, function):
        with np.errstate(all="ignore"):
            return function()

    def near(self, function, *operands, **options):
        ours = function(*operands, **options)
        if self.rounded is None or ours.dtype.kind not in "fc":
            return ours
        line = calling_line()
        require_type(self.rounded[line][0], ours, "NumPy", line)
        got = self.rounded[line].popleft()
        exact, bound = exact_and_bound(function, operands, options, ours.dtype)
        right = (abs(got - exact) <= bound) | (got == exact) | np.isinf(bound)
        right |= np.isnan(got) & np.isnan(exact)
        if not right.all():
            how = describe(got, np.asarray(exact), np.asarray(~right))
            raise Mismatch("NumPy", f"line {line}, {function.__name__}: {how}")
        if not isinstance(ours, np.ndarray):
            return got[()]
        ours[...] = got
        return ours

    def draw(self, method, *arguments):
        ours = getattr(self.generator, method)(*arguments)
        return ours if self.rounded is None else self.rounded[calling_line()].popleft()

    def snapshot(self, x):
        return x.copy() if isinstance(x, np.ndarray) else x

    def on(self, queue, x):
        return x

    def bump(self, x):
        x ^= np.arange(x.size, dtype=x.dtype)

    def flush(self):
        pass


@functools.cache
def device():
    """Claret, queues and a kernel. It is imported late, since writing programs needs only NumPy."""
    import claret

    return claret, [claret.Queue() for _ in range(3)], claret.Kernel(BUMP)


class ClaretRun(Run):
    def __init__(self, defers):
        xp, self.queues, self.kernel = device()
        super().__init__(xp)
        self.defers, self.rounded = defers, collections.defaultdict(collections.deque)
        self.generator = xp.random.default_rng(0, device=self.queues[0])
        self.passes = collections.Counter()

    def compiled(self, source):
        return compile(source, "<program>", "exec")

    def execute(self, source):
        for queue in self.queues:
            queue.defers = self.defers
        results = super().execute(source)
        for queue in self.queues:
            queue.finish()
        return results

    def within(self, queue, function):
        with self.queues[queue]:
            return function()

    def near(self, function, *operands, **options):
        result = function(*operands, **options)
        if not self.defers and result.dtype.kind in "fc":
            self.rounded[calling_line()].append(result.get())
        return result

    def draw(self, method, *arguments):
        result = getattr(self.generator, method)(*arguments)
        if not self.defers:
            self.rounded[calling_line()].append(result.get())
        return result

    def on(self, queue, x):
        return x.to_device(self.queues[queue])

    def bump(self, x):
        self.kernel(x, global_size=x.size, queue=x.queue)

    def flush(self):
        """A line cuts only some turns of a long loop, so that the rest are still run as loops."""
        line = calling_line()
        self.passes[line] += 1
        if self.passes[line] <= 3 or self.passes[line] % 37 == 0:
            for queue in self.queues:
                queue.flush()


def with_cuts(source):
    """Flushes after some lines. They depend on each line's text, so shrinking keeps them."""

    def cut(line):
        is_simple = not line.endswith(":") and not line.lstrip().startswith(
            ("return", "break", "#")
        )
        return is_simple and line.strip() and random.Random(line).random() < 0.3

    return "\n".join(line + "; flush()" if cut(line) else line for line in source.split("\n"))


def compare(results, expected, run):
    for line in sorted(results.keys() | expected.keys()):
        for got, want in zip(results[line], expected[line], strict=True):
            require_type(got, want, run, line)
            if (wrong := other_bits(got, want)).any():
                raise Mismatch(run, f"line {line}: {describe(got, want, wrong)}")


@contextlib.contextmanager
def blamed_on(run):
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            yield
    except Mismatch:
        raise
    except Exception as error:
        raise Mismatch(f"{run}, {type(error).__name__}", str(error)) from error


def check(source, once=False):
    """Raises a Mismatch unless all the ways of running a program agree. With `once`, there is only
    one deferred run, which compiles far less."""
    oracle = ClaretRun(defers=False)
    with blamed_on("cut after every call"):
        expected = oracle.execute(source)
    # New small work may be fused only when it recurs, and a later run replays the launches.
    deferred = [("fused", source), ("fused again", source), ("cut", with_cuts(source))]
    for run, text in deferred[:1] if once else deferred:
        with blamed_on(run):
            compare(ClaretRun(defers=True).execute(text), expected, run)
    with blamed_on("NumPy"):
        compare(expected, NumpyRun(oracle.rounded).execute(source), "NumPy")


def listing(source):
    """The numbered lines. Only the run named "cut" has the calls of flush."""
    lines = with_cuts(source).replace("; flush()", "  # cut").split("\n")
    return "\n".join(f"{number:3}  {line}" for number, line in enumerate(lines, 1))


def failure(source, once=False):
    try:
        check(source, once)
    except Mismatch as mismatch:
        return mismatch
    return None


def is_valid(source):
    try:
        with blamed_on("NumPy"):
            NumpyRun().execute(source)
    except Mismatch:
        return False
    return True
