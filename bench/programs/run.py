#!/usr/bin/env python3
"""Time whole NumPy programs on Claret, beside whichever peers are installed.

A ratio is the peer's time over Claret's. The exit status is 1 if Claret fails or gives a wrong
result in any program; the others still run. A peer that fails is reported and leaves the status 0.
"""

import argparse
import importlib.util
import json
import sys
import tempfile
import time
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import summary
from catalogue import PROGRAMS
from digests import difference
from worker import Reply, Worker

from program import SCALES, SIZES, Program

# Results are checked against those of the first peer here that has any.
PEERS = ("numpy", "cupy", "jax")


def some_of(choices: Iterable[str]) -> Callable[[str], list[str]]:
    known = list(dict.fromkeys(choice.lower() for choice in choices))

    def parse(text: str) -> list[str]:
        words = set(text.lower().split(","))
        if unknown := words - set(known):
            raise argparse.ArgumentTypeError(f"'{min(unknown)}' is not among {', '.join(known)}")
        return [word for word in known if word in words]

    return parse


def positive(text: str) -> int:
    if int(text) < 1:
        raise argparse.ArgumentTypeError("it must be at least 1")
    return int(text)


def saved_report(path: str) -> Reply:
    try:
        report = json.loads(Path(path).read_text("utf-8"))
        return {key: report[key] for key in ("libraries", "cases")}
    except (OSError, ValueError, KeyError, TypeError) as error:
        raise argparse.ArgumentTypeError(f"cannot read a report in {path}: {error}") from None


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    names = [*(program.row for program in PROGRAMS.values()), *PROGRAMS]
    add(
        "--rows",
        metavar="LIST",
        type=some_of(["W", "H", "L", *names]),
        default=["w", "h", "l"],
        help="rows (W1 to W11, H1 to H4, L1 to L4, or W, H or L for all) or programs: "
        + ", ".join(PROGRAMS),
    )
    add("--sizes", metavar="LIST", type=some_of(SIZES), help="small, large or both (the default)")
    add("--scale", choices=SCALES, help="what the sizes are to suit (default: the device's type)")
    add(
        "--peers",
        metavar="LIST",
        type=some_of([*PEERS, "none"]),
        help="some of numpy,cupy,jax, or none (default: cupy,jax on a GPU, else numpy,jax)",
    )
    add("--device", metavar="SPEC", help="Claret's device, as for claret bench")
    add("--repeats", metavar="N", type=positive, help="timed runs (default: 3 to 25, by time)")
    add("--timeout", metavar="SECONDS", type=positive, default=180, help="for a library's turn")
    add("--json", metavar="FILE", type=Path, help="save the figures, after each program")
    add(
        "--reuse",
        metavar="FILE",
        type=saved_report,
        help="take peers' times and results from a saved file, and run only those in --peers",
    )
    add(
        "--first-run",
        action="store_true",
        help="row H5 instead: each W program's first run in a new process with empty caches, "
        "less its second run (default size: small)",
    )
    return parser.parse_args()


def chosen_cases(arguments: argparse.Namespace, scale: str) -> list[Reply]:
    wanted = arguments.sizes or (SIZES[:1] if arguments.first_run else SIZES)
    cases = []
    for program in PROGRAMS.values():
        row, sizes = program.row.lower(), program.sizes(scale)
        if not {row[0], row, program.name} & set(arguments.rows):
            continue
        if arguments.first_run and row[0] != "w":
            continue
        for name, size in sizes.items():
            if name in wanted or len(sizes) == 1:
                cases.append(
                    {"row": program.row, "name": program.name, "size": name, "extent": str(size)}
                )
    return cases


def takes_part(library: str, program: Program) -> bool:
    # JAX has no time for an operation, because it runs no Python in a loop.
    return not (library == "jax" and program.operations)


def reuse(case: Reply, saved: Reply) -> None:
    for old in saved["cases"]:
        if (old["name"], old["extent"]) == (case["name"], case["extent"]):
            case.update({key: old[key] for key in (*PEERS, "reference") if key in old})


def check(case: Reply, libraries: Iterable[str]) -> None:
    """Compare the libraries' results with one peer's, which alone are kept."""
    given = {
        name: [case[name].pop(key) for key in ("results", "last_results") if key in case[name]]
        for name in libraries
    }
    if source := next((name for name in PEERS if given.get(name)), None):
        case.setdefault("reference", {"library": source, "results": given[source][0]})
    if reference := case.get("reference"):
        tolerance = PROGRAMS[case["name"]].tolerance
        for name, runs in given.items():
            for results in runs:
                if how := difference(results, reference["results"], tolerance):
                    case[name]["wrong"] = f"{how}, against {summary.TITLES[reference['library']]}"


class Runner:
    def __init__(self, arguments: argparse.Namespace) -> None:
        self.arguments = arguments
        self.workers = {"claret": Worker("claret", arguments.device, arguments.timeout)}
        about = self.workers["claret"].start()
        if "error" in about:
            sys.exit(f"cannot start Claret: {about['error']}")
        self.kind = "cpu" if about["type"] == "cpu" else "gpu"
        self.scale: str = arguments.scale or self.kind
        self.libraries = {"claret": about}
        # Libraries compile and warm up together on a GPU, whose time is dear. Timing is in turn.
        self.threads = ThreadPoolExecutor(len(PEERS) + 1 if self.kind == "gpu" else 1)
        self.checker = Worker("numpy", None, arguments.timeout)

    def start_peers(self) -> None:
        arguments = self.arguments
        if arguments.reuse:
            saved = arguments.reuse["libraries"]
            self.libraries |= {
                name: saved[name] | {"saved": True} for name in PEERS if name in saved
            }
        usual = ["numpy" if self.kind == "cpu" else "cupy", "jax"]
        names = arguments.peers or ([] if arguments.reuse else usual)
        peers = {}
        for name in filter(PEERS.__contains__, names):
            if importlib.util.find_spec(name):
                peers[name] = Worker(name, self.kind, arguments.timeout)
            else:
                print(f"{summary.TITLES[name]} is not installed")
        for name, about in zip(peers, self.threads.map(Worker.start, peers.values()), strict=True):
            if "error" in about:
                print(f"{summary.TITLES[name]} did not start: {about['error']}")
            else:
                self.workers[name], self.libraries[name] = peers[name], about

    def time_warm(self, case: Reply) -> None:
        program = PROGRAMS[case["name"]]
        request = "prepare", program.name, self.scale, case["size"]
        names = [name for name in self.workers if takes_part(name, program)]
        replies = self.threads.map(lambda name: self.workers[name].ask(*request), names)
        case.update(zip(names, replies, strict=True))
        for name in names:
            if "error" not in case[name]:
                case[name] |= self.workers[name].ask("measure", self.arguments.repeats)
        list(self.threads.map(lambda name: self.workers[name].ask("release"), names))
        if not any("results" in case[name] for name in names[1:]):
            self.ask_checker(case)
        check(case, names)

    def time_first(self, case: Reply) -> None:
        with tempfile.TemporaryDirectory() as folder:
            caches = ("CLARET_CACHE_DIR", "POCL_CACHE_DIR", "CUDA_CACHE_PATH")
            variables = {name: tempfile.mkdtemp(dir=folder) for name in caches}
            worker = Worker("claret", self.arguments.device, self.arguments.timeout, **variables)
            ours = case["claret"] = worker.ask("prepare", case["name"], self.scale, case["size"])
            worker.stop()
        if "error" not in ours:
            ours["extra_seconds"] = ours["first_seconds"] - ours["second_seconds"]
        self.ask_checker(case)
        check(case, ["claret"])

    def ask_checker(self, case: Reply) -> None:
        """Get results from NumPy if no peer gave any, unless that would take long."""
        if "reference" not in case and self.scale != "gpu":
            reply = self.checker.ask("prepare", case["name"], self.scale, case["size"])
            if "results" in reply:
                case["reference"] = {"library": "numpy", "results": reply["results"]}

    def stop(self) -> None:
        list(self.threads.map(Worker.stop, [*self.workers.values(), self.checker]))


def describe(library: str, about: Reply) -> str:
    device = f" on {about['device']}" if "device" in about else ""
    saved = ", from the saved file" if about.get("saved") else ""
    return f"{summary.TITLES[library]} {about['version']}{device}{saved}"


def main() -> int:
    arguments = parse_arguments()
    start = time.perf_counter()
    runner = Runner(arguments)
    cases: list[Reply] = []
    try:
        if not arguments.first_run:
            runner.start_peers()
        peers = [name for name in PEERS if name in runner.libraries]
        for library, about in runner.libraries.items():
            print(describe(library, about))
        print(f"Sizes: {runner.scale}\n")
        print(summary.first_run_heading() if arguments.first_run else summary.heading(peers))
        for case in chosen_cases(arguments, runner.scale):
            if arguments.reuse:
                reuse(case, arguments.reuse)
            if arguments.first_run:
                runner.time_first(case)
                print(summary.first_run_line(case), flush=True)
            else:
                runner.time_warm(case)
                print(summary.timing_line(case, peers), flush=True)
            cases.append(case)
            if arguments.json:
                report = {"libraries": runner.libraries, "scale": runner.scale, "cases": cases}
                arguments.json.write_text(json.dumps(report), "utf-8")
    finally:
        runner.stop()
    lines = [*summary.means(cases, peers), *summary.targets(cases, runner.scale)]
    lines += summary.notes(cases)
    print("", *lines, f"The run took {time.perf_counter() - start:.0f} s.", sep="\n")
    return int(any("error" in case["claret"] or "wrong" in case["claret"] for case in cases))


if __name__ == "__main__":
    sys.exit(main())
