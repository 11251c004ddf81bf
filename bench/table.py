"""Claret's figures and the peers', as one table of targets and verdicts."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

from rows import CALLS, GPU_LAUNCH, ROWS

Figures = dict[str, Any]
Line = dict[str, str]  # cells by their column's heading

TEXT_COLUMNS = ("Row", "Work", "Target", "Verdict")


@dataclass
class PeerRun:
    about: str = ""
    seconds: dict[tuple[str, bool], float] = field(default_factory=dict)  # by (row, fused)
    failed: set[tuple[str, bool]] = field(default_factory=set)
    notes: list[str] = field(default_factory=list)


def microseconds(seconds: float) -> str:
    return f"{seconds * 1e6:.{1 if seconds < 1e-3 else 0}f}"


def verdict(met: bool, *runs: Figures) -> str:
    if any(run["wrong"] for run in runs):
        return "WRONG"
    return "met" if met else "short"


def peer_cells(peers: dict[str, PeerRun], row: str, fused: bool) -> Line:
    cells = {name: "failed" for name, run in peers.items() if (row, fused) in run.failed}
    for name, run in peers.items():
        if (row, fused) in run.seconds:
            cells[name] = microseconds(run.seconds[row, fused])
    return cells


def target_cells(figures: Figures, gpu: bool, peers: dict[str, PeerRun]) -> Line:
    name = figures["name"]
    target = ROWS[name].gpu if gpu else ROWS[name].cpu
    if not target:
        return {"Verdict": "WRONG" if figures["wrong"] else "no target"}
    if target.against == "floor":
        theirs = figures["floor_seconds"]
    else:
        theirs = peers.get(target.against, PeerRun()).seconds.get((name, False))
    if theirs is None:
        return {"Target": str(target), "Verdict": "WRONG" if figures["wrong"] else "no peer"}
    ratio = target.ratio(figures["seconds"], theirs)
    outcome = verdict(target.is_met(ratio), figures)
    return {"Target": str(target), "Ratio": f"{ratio:.3f}", "Verdict": outcome}


def python_lines(figures: Figures, gpu: bool, peers: dict[str, PeerRun]) -> Iterator[Line]:
    run, key = peers.get("Python", PeerRun()), (figures["name"], False)
    line = {"Work": "  from Python"}
    if key in run.failed:
        yield line | {"Claret": "failed"}
    elif key in run.seconds:
        ours = figures | {"seconds": run.seconds[key], "wrong": None}
        yield line | {"Claret": microseconds(run.seconds[key])} | target_cells(ours, gpu, peers)


def call_lines(report: Figures, peers: dict[str, PeerRun]) -> Iterator[Line]:
    for name, call in CALLS.items():
        times = {
            who: run.seconds[name, False]
            for who, run in peers.items()
            if (name, False) in run.seconds
        }
        if "Python" not in times:
            continue
        times["Claret"] = times.pop("Python")
        if name in ("small add", "kernel"):
            times["Floor"] = report["launch"]["floor_seconds"]
        line = {"Row": call.label, "Work": f"Python: {call.work}"}
        line |= {who: f"{seconds * 1e6:.2f}" for who, seconds in times.items()}
        if report["device"]["type"] != "gpu":
            yield line | {"Verdict": "no target"}
        elif call.gpu.against not in times:
            yield line | {"Target": str(call.gpu), "Verdict": "no peer"}
        else:
            ratio = call.gpu.ratio(times["Claret"], times[call.gpu.against])
            yield line | {
                "Target": str(call.gpu),
                "Ratio": f"{ratio:.3f}",
                "Verdict": verdict(call.gpu.is_met(ratio)),
            }


def speed_lines(report: Figures, peers: dict[str, PeerRun]) -> Iterator[Line]:
    for figures in report.get("rows", []):
        line = {
            "Row": figures["label"],
            "Work": figures["work"],
            "Claret": microseconds(figures["seconds"]),
        }
        if "floor_seconds" in figures:
            line["Floor"] = microseconds(figures["floor_seconds"])
        else:
            line["Work"] += f", {figures['input_bytes'] / figures['seconds'] / 1e9:.1f} GB/s"
        if "nominal_seconds" in figures:
            line["/ 3 TB/s"] = f"{figures['seconds'] / figures['nominal_seconds']:.3f}"
        line |= peer_cells(peers, figures["name"], fused=False)
        yield line | target_cells(figures, report["device"]["type"] == "gpu", peers)
        if cells := peer_cells(peers, figures["name"], fused=True):
            yield {"Work": "  fused by hand", **cells}
        yield from python_lines(figures, report["device"]["type"] == "gpu", peers)


def launch_lines(report: Figures) -> Iterator[Line]:
    if not (launch := report.get("launch")):
        return
    for way in ("position", "name", "plan"):
        ours, floor = launch[f"by_{way}_seconds"], launch["floor_seconds"]
        ratio = GPU_LAUNCH.ratio(ours, floor)
        line = {
            "Row": launch["label"],
            "Work": f"launch by {way}",
            "Claret": f"{ours * 1e6:.2f}",
            "Floor": f"{floor * 1e6:.2f}",
            "Ratio": f"{ratio:.3f}",
        }
        if report["device"]["type"] == "gpu":
            outcome = verdict(GPU_LAUNCH.is_met(ratio), launch)
            yield line | {"Target": str(GPU_LAUNCH), "Verdict": outcome}
        else:
            yield line | {"Verdict": "WRONG" if launch["wrong"] else "no target"}


def scratch_lines(report: Figures) -> Iterator[Line]:
    for figures in report.get("rows", []):
        limit = ROWS[figures["name"]].scratch
        if limit is None:
            continue
        share = figures["scratch_bytes"] / (figures["input_bytes"] or figures["output_bytes"])
        yield {
            "Row": "scratch",
            "Work": figures["work"],
            "Claret": f"{figures['scratch_bytes']} B",
            "Target": f"under {limit:.0%} of the input" if limit else "only the output",
            "Ratio": f"{share:.3%}",
            "Verdict": verdict(share == 0 or share < limit, figures),
        }


def scaling_lines(report: Figures, key: str, what: str) -> Iterator[Line]:
    for entry in report.get("scaling", []):
        runs = entry["small"], entry["large"]
        small, large = (run[key] / run["elements"] for run in runs)
        yield {
            "Row": "10 x n",
            "Work": entry["work"],
            "Target": f"{what} per element <= 1 x",
            "Ratio": f"{large / small:.3f}" if small else "from 0" if large else "both 0",
            "Verdict": verdict(large <= small, *runs),
        }


def cache_lines(report: Figures) -> Iterator[Line]:
    if cache := report.get("warm_cache"):
        yield {
            "Row": "cache",
            "Work": "a second process",
            "Claret": f"{cache['compiled']} built",
            "Target": "compiles nothing",
            "Verdict": "met" if cache["compiled"] == 0 < cache["loaded"] else "short",
        }


def lay_out(headings: list[str], sections: list[list[Line]]) -> str:
    """Leaves out the columns and sections that are empty."""
    lines = [line for section in sections for line in section]
    widths = {
        heading: max(len(heading), *(len(line.get(heading, "")) for line in lines))
        for heading in headings
        if any(heading in line for line in lines)
    }

    def text(line: Line) -> str:
        return "  ".join(
            f"{line.get(heading, ''):{'<' if heading in TEXT_COLUMNS else '>'}{width}}"
            for heading, width in widths.items()
        ).rstrip()

    rule = text({heading: "-" * width for heading, width in widths.items()})
    blocks = [[{heading: heading for heading in widths}], *filter(None, sections)]
    return f"\n{rule}\n".join("\n".join(map(text, block)) for block in blocks)


def describe(report: Figures, peers: dict[str, PeerRun]) -> Iterator[str]:
    device = report["device"]
    yield f"Claret {report['version']} on {device['name']}, driver {device['driver']}"
    yield from (f"{name} {run.about}" for name, run in peers.items() if run.about)
    if copy := report.get("copy_bytes_per_second"):
        yield (
            f"Times in us, for 2^{report['size']} {report['dtype']} or "
            f"{report['height']} x {report['width']}. "
            f"The floor is at the {copy['best'] / 1e9:.1f} GB/s of a device copy."
        )
    if "launch" in report:
        yield "A launch is in us, and its floor is the same launch in plain OpenCL."
    if scaling := report.get("scaling"):
        small, large = (scaling[0][size]["elements"] for size in ("small", "large"))
        yield f"'10 x n' compares {large} elements with {small}."


def render(report: Figures, peers: dict[str, PeerRun]) -> str:
    others = [name for name in peers if name != "Python"]
    headings = ["Row", "Work", "Claret", "Floor", *others, "/ 3 TB/s", "Target", "Ratio", "Verdict"]
    sections = (
        speed_lines(report, peers),
        launch_lines(report),
        call_lines(report, peers),
        scratch_lines(report),
        scaling_lines(report, "seconds", "time"),
        scaling_lines(report, "scratch_bytes", "scratch"),
        cache_lines(report),
    )
    notes = [f"Claret: {part} failed; the cause is above" for part in report.get("failed", [])]
    notes += [f"{name}: {note}" for name, run in peers.items() for note in run.notes]
    table = lay_out(headings, [list(section) for section in sections])
    return "\n\n".join(filter(None, ["\n".join(describe(report, peers)), table, "\n".join(notes)]))
