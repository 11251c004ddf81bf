"""A default size, neutral or limit is used only where it is sure to be right."""

import claret
import numpy as np
import pytest
from checks import same

SOURCE = """
kernel void copy(global const int *x, global int *y)
{
    size_t i = get_global_id(0);
    y[i] = x[i];
}
kernel void look_up(global int *y, global const int *x, global const int *scale)
{
    int i = (int)get_global_id(0);
    y[i] = x[i] * scale[0];
}
kernel void plane(global int *y) { y[get_global_id(1) * 2 + get_global_id(0)] = 1; }
kernel void unguarded(uint n, global int *y)
{
    if (n > 0) y[get_global_id(0)] = get_global_size(0);
}
kernel void half_guarded(uint n, global int *y)
{
    uint i = get_global_id(0);
    if (i < n) y[i] = 0;
    y[i] = get_global_size(0);
}
kernel void leaves(uint n, global int *y)
{
    uint i = get_global_id(0);
    if (i >= n) return;
    y[i] = get_global_size(0);
}
kernel void encloses(uint n, global int *y)
{
    if (get_global_id(0) < n) { y[get_global_id(0)] = get_global_size(0); }
}
"""


@pytest.fixture(scope="module")
def program():
    return claret.Program(SOURCE)


def ramp(count):
    return claret.asarray(np.arange(count, dtype="i4"))


@pytest.mark.parametrize(("inputs", "outputs"), [(1000, 8), (8, 1000), (8, 0)])
def test_a_writable_array_of_another_size_asks_for_the_size(program, inputs, outputs):
    whole = claret.asarray(np.full(1000, -1, "i4"))
    with pytest.raises(ValueError, match=f"y has {outputs} elements and x has {inputs}, so give"):
        program.copy(ramp(inputs), whole[:outputs])
    same(whole, np.full(1000, -1, "i4"))


def test_other_doubts_about_a_global_size(program):
    y = ramp(8)
    program.look_up(y, ramp(9), claret.asarray(np.int32([3])))
    same(y, 3 * np.arange(8, dtype="i4"))
    for call in [
        lambda: program.look_up(y, ramp(4), ramp(1)),
        lambda: program.copy(y, claret.Buffer(16)),
        lambda: program.copy(y, y, global_offset=2),
        lambda: program.plane(y.reshape(4, 2)),
    ]:
        with pytest.raises(ValueError, match="give a global size"):
            call()
    program.copy(ramp(1000), y, global_size=8)
    same(y, np.arange(8, dtype="i4"))


def test_a_tables_length_is_a_default_like_any_other(program):
    space = claret.Workspace()
    space["p"], space["y"] = claret.ParticleTable({"x": ramp(1000)}), -ramp(8)
    copy = claret.Map("const int *x, int *y", "if (x[i] >= 0) y[i] = x[i]")
    with pytest.raises(ValueError, match="y has 8 elements and p has 1000"):
        claret.Plan(space).kernel(program.copy, table="p").run()
    with pytest.raises(IndexError, match="y has 8 elements and p has 1000, so give a length"):
        claret.Plan(space).pattern(copy, table="p").run()
    claret.Plan(space).pattern(copy, table="p", length="y").run()
    same(space["y"], np.arange(8, dtype="i4"))


@pytest.mark.parametrize(
    ("name", "items"), [("unguarded", 7), ("half_guarded", 7), ("leaves", 8), ("encloses", 8)]
)
def test_only_a_kernel_that_checks_its_id_gets_whole_groups(program, name, items):
    space = claret.Workspace()
    space["p"] = claret.ParticleTable({"y": ramp(7)})
    claret.Plan(space).kernel(getattr(program, name), table="p").run()
    same(space["p.y"], np.full(7, items, "i4"))


@pytest.mark.parametrize(
    ("operation", "first", "second"),
    [
        ("y[i] = x[i]", 4, 8),
        ("if (x[i]) y[i] = 1", 8, 4),
        ("y[i] = x[0]", 1, 8),
        ("SET", 8, 4),
    ],
)
def test_a_pattern_asks_for_a_doubtful_length(operation, first, second):
    pattern = claret.Map("const int *x, int *y", operation, defines={"SET": "y[i] = x[i]"})
    with pytest.raises((ValueError, IndexError), match="so give a length"):
        pattern(ramp(first), ramp(second))


def test_a_pattern_keeps_a_sure_length():
    spans = claret.Reduce(
        "const int *x, const int *starts, const int *scale",
        "i4",
        "x[i] * (starts[i + 1] - starts[i]) * scale[1]",
    )
    assert spans(ramp(4), ramp(5), ramp(2)).get() == 6
    with pytest.raises(ValueError, match="so give a length"):
        claret.Reduce("const int *x, const int *y", "i4", "x[i] * y[i]")(ramp(2), ramp(3))


@pytest.mark.parametrize("combine", ["min(a, b)", "a * b", "a & b", "a + b + 1", "a > b ? a : b"])
def test_only_a_sum_and_its_like_have_a_default_neutral(combine):
    with pytest.raises(ValueError, match="needs the snippet `neutral`"):
        claret.Reduce("const int *x", "i4", "x[i]", combine)
    with pytest.raises(ValueError, match="needs the snippet `neutral`"):
        claret.Scan("int *x", "i4", "x[i]", "x[i] = item", combine)


def test_the_default_neutral():
    assert claret.Reduce("const int *x", "i4", "x[i]", "(b|a)")(ramp(5)).get() == 7


@pytest.mark.parametrize("operation", ["y[i] = get_global_id(0)", "y[i] = ID", "y[i] = twice()"])
def test_a_snippet_cannot_ask_for_its_work_item(operation):
    preamble = "#define ID own()\nint own() { return get_local_id(0); }\nint twice() { return ID; }"
    with pytest.raises(claret.UnsupportedError, match="use i and n"):
        claret.Map("int *y", operation, preamble=preamble)
    assert claret.Map("int *y", "y[i] = i", preamble=preamble).kind == "map"


def test_a_patterns_event_spans_its_kernels():
    with claret.Queue(profile=True) as queue:
        x, gate = ramp(100_000), claret.Event()
        queue.finish()
        queue.reset_profile()
        total = claret.Reduce("const int *x", "i8", "x[i]")
        _, event = total(x, queue=queue, after=gate, event=True)
        gate.complete()
        kernels = sum(row.total for row in claret.Profile(queue).rows if "reduc" in row.name)
        assert event.seconds >= kernels * 0.999 > 0


def test_the_default_limit_on_turns_is_not_silent():
    space = claret.Workspace()

    def turn(space):
        space["t"] += 1

    def count_to(end, **options):
        space["t"] = 0
        body = claret.Plan(space).host(turn)
        claret.Plan(space).group(body, until=f"t >= {end}", least=995, **options).run()
        return space["t"]

    assert count_to(1000) == 1000
    with pytest.raises(ValueError, match="after 1000 iterations; to allow more, set `most`"):
        count_to(1001)
    assert count_to(1010, most=2000) == 1010
    assert count_to(1010, most=1005) == 1005
