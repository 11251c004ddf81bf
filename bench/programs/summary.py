"""The tables that the runner prints. A ratio over 1 means that Claret is faster than the peer."""

from collections import defaultdict
from collections.abc import Iterator
from statistics import geometric_mean

from catalogue import PROGRAMS
from worker import Reply

TITLES = {"claret": "Claret", "numpy": "NumPy", "cupy": "CuPy", "jax": "JAX"}
# Its time is that of the matrix products, which have targets of their own.
NOT_IN_MEANS = "W11"


def figure(value: float | None, unit: float = 1) -> str:
    if value is None:
        return "-"
    return f"{value / unit:.0f}" if value / unit >= 100 else f"{value / unit:.3g}"


def milliseconds(timing: Reply, key: str = "seconds") -> str:
    if "error" in timing:
        return "failed"
    return "wrong" if "wrong" in timing else figure(timing.get(key), 1e-3)


def is_good(timing: Reply) -> bool:
    return "seconds" in timing and "error" not in timing and "wrong" not in timing


def speed(case: Reply, peer: str) -> float | None:
    ours, theirs = case["claret"], case.get(peer, {})
    return theirs["seconds"] / ours["seconds"] if is_good(ours) and is_good(theirs) else None


def line(label: str, cells: list[str]) -> str:
    return label.ljust(30) + "".join(cell.rjust(10) for cell in cells)


def label(case: Reply) -> str:
    return f"{case['row']:<4}{case['name']} {case['size']}"


def heading(peers: list[str]) -> str:
    cells = ["Claret ms", "host ms", "kernels", "MB moved"]
    for peer in peers:
        cells += [f"{TITLES[peer]} ms", "ratio"]
    return line("", cells)


def timing_line(case: Reply, peers: list[str]) -> str:
    ours = case["claret"]
    cells = [milliseconds(ours), figure(ours.get("host_seconds"), 1e-3)]
    cells += [figure(ours.get("kernels")), figure(ours.get("bytes"), 1e6)]
    for peer in peers:
        cells += [milliseconds(case.get(peer, {})), figure(speed(case, peer))]
    return line(label(case), cells)


def means(cases: list[Reply], peers: list[str]) -> Iterator[str]:
    counted = [case for case in cases if case["row"][0] == "W" and case["row"] != NOT_IN_MEANS]
    for peer in peers:
        ratios, rows = {}, defaultdict(list)
        for case in counted:
            if ratio := speed(case, peer):
                ratios[f"{case['name']} {case['size']}"] = ratio
                rows[case["row"]].append(ratio)
        if ratios:
            worst = min(ratios, key=ratios.__getitem__)
            by_row = geometric_mean(map(geometric_mean, rows.values()))
            yield (
                f"Speed against {TITLES[peer]}, in {len(ratios)} of {len(counted)} cases without "
                f"{NOT_IN_MEANS}: geometric mean {figure(geometric_mean(ratios.values()))} "
                f"({figure(by_row)} with rows weighted equally), "
                f"worst {figure(ratios[worst])} ({worst})"
            )


def loop_target(case: Reply) -> Iterator[str]:
    program, ours = PROGRAMS[case["name"]], case["claret"]
    if program.against == "stepwise":
        value = ours["stepwise_seconds"] / ours["seconds"]
        peer = f"one step at a time, which took {milliseconds(ours, 'stepwise_seconds')} ms"
    else:
        value, peer = speed(case, "jax"), TITLES["jax"]
    if value:
        verdict = f"≥ {program.target}: {'met' if value >= program.target else 'short'}"
        yield f"{program.row} {program.name}: {figure(value)} × the speed of {peer} ({verdict})"


def targets(cases: list[Reply], scale: str) -> Iterator[str]:
    for case in cases:
        program, ours = PROGRAMS[case["name"]], case["claret"]
        if not program.target or not is_good(ours):
            continue
        if program.against:
            yield from loop_target(case)
            continue
        if program.operations:
            steps = program.sizes(scale)[case["size"]].options["steps"]
            value = ours["host_seconds"] * 1e6 / (steps * program.operations)
            unit = "µs of host time for an operation or slice, with the driver's"
        else:
            value = ours["seconds"] / ours["floor_seconds"]
            unit = f"× the floor of {milliseconds(ours, 'floor_seconds')} ms"
        verdict = f"≤ {program.target}: {'met' if value <= program.target else 'short'}"
        yield f"{program.row} {program.name}: {figure(value)} {unit} ({verdict})"


def first_run_heading() -> str:
    return line("H5, with empty caches", ["first ms", "second ms", "extra ms"])


def first_run_line(case: Reply) -> str:
    keys = "first_seconds", "second_seconds", "extra_seconds"
    return line(label(case), [milliseconds(case["claret"], key) for key in keys])


def notes(cases: list[Reply]) -> Iterator[str]:
    for case in cases:
        for library, title in TITLES.items():
            timing = case.get(library, {})
            if trouble := timing.get("error") or timing.get("wrong"):
                yield f"{case['name']} {case['size']}, {title}: {trouble}"
    if unchecked := sum("reference" not in case for case in cases):
        yield f"In {unchecked} of {len(cases)} cases no peer gave results to check against."
