"""One library in a process of its own, which confines its crashes, and the runner's end of it.

Requests and replies are lines of JSON.
"""

import contextlib
import gc
import json
import os
import select
import statistics
import subprocess
import sys
import time
from typing import Any, TypeAlias

from catalogue import PROGRAMS
from digests import digest
from libraries import LIBRARIES, Claret, Library

from program import Array, Arrays

Reply: TypeAlias = dict[str, Any]

WARM_UPS = 2
FEWEST_REPEATS = 3
MOST_REPEATS = 25
ENOUGH_SECONDS = 0.1


class Case:
    """A program at one size, with its inputs on the device."""

    def __init__(self, library: Library, name: str, scale: str, size: str) -> None:
        self.library = library
        self.program = PROGRAMS[name]
        chosen = self.program.sizes(scale)[size]
        self.inputs = tuple(map(library.upload, self.program.inputs(chosen)))
        self.size = chosen
        self.call = library.bind(self.program, chosen)
        self.results: Arrays = ()

    def run(self) -> dict[str, float]:
        library, writes = self.library, self.program.writes
        self.results = ()
        inputs = tuple(x.copy() if i in writes else x for i, x in enumerate(self.inputs))
        library.wait(inputs)
        before = library.counts()
        start = time.perf_counter()
        # A lazy library never computes a result that is dropped.
        self.results = self.call(*inputs)
        if self.program.operations:
            # The time for an operation includes scheduling it.
            library.flush()
        returned = time.perf_counter()
        library.wait(self.results)
        end = time.perf_counter()
        counts = {key: count - before[key] for key, count in library.counts().items()}
        return {"seconds": end - start, "host_seconds": returned - start, **counts}

    def run_stepwise(self, *arrays: Array) -> Arrays:
        for _ in range(int(self.size.options["steps"])):
            arrays = self.program.run(self.library.np, *arrays, steps=1)
            self.library.flush()
        return arrays

    def warm_up(self) -> Reply:
        first, second, *_ = (self.run()["seconds"] for _ in range(WARM_UPS))
        results = [digest(self.library.download(result)) for result in self.results]
        return {"first_seconds": first, "second_seconds": second, "results": results}

    def measure(self, repeats: int | None) -> Reply:
        runs = [self.run() for _ in range(repeats or FEWEST_REPEATS)]
        while not repeats and len(runs) < MOST_REPEATS:
            if sum(run["seconds"] for run in runs) > ENOUGH_SECONDS:
                break
            runs.append(self.run())
        reply: Reply = {key: statistics.median(run[key] for run in runs) for key in runs[0]}
        if isinstance(self.library, Claret):
            # Later runs may replay the first ones' work, so their results are checked too.
            reply["last_results"] = [digest(self.library.download(x)) for x in self.results]
            if moved := self.program.passes * self.inputs[0].nbytes:
                reply["floor_seconds"] = self.library.floor(moved)
            if self.program.against == "stepwise":
                self.call = self.run_stepwise
                reply["stepwise_seconds"] = min(self.run()["seconds"] for _ in range(WARM_UPS))
        return reply | {"repeats": len(runs)}


class Server:
    """Each method is a request."""

    library: Library
    case: Case

    def start(self, library: str, device: str | None) -> Reply:
        self.library = LIBRARIES[library](device)
        return self.library.about()

    def prepare(self, name: str, scale: str, size: str) -> Reply:
        self.case = Case(self.library, name, scale, size)
        return self.case.warm_up()

    def measure(self, repeats: int | None) -> Reply:
        return self.case.measure(repeats)

    def release(self) -> Reply:
        vars(self).pop("case", None)
        gc.collect()
        self.library.release()
        return {}


def serve() -> None:
    # Drivers print too, so the replies get the pipe to themselves.
    replies = os.fdopen(os.dup(1), "w")
    os.dup2(2, 1)
    server = Server()
    for line in sys.stdin:
        request, *arguments = json.loads(line)
        try:
            reply = getattr(server, request)(*arguments)
        except Exception as error:
            reply = {"error": " ".join(f"{type(error).__name__}: {error}".split())[:300]}
        print(json.dumps(reply), file=replies, flush=True)


class Worker:
    """It starts its process when it is first asked, and again after a failure."""

    def __init__(self, library: str, device: str | None, timeout: float, **variables: str) -> None:
        self.opening = library, device
        self.timeout = timeout
        self.variables = variables
        self.process: subprocess.Popen[bytes] | None = None
        self.about: Reply = {}

    def start(self) -> Reply:
        if not self.process:
            self.process = subprocess.Popen(
                [sys.executable, __file__],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                env=os.environ | self.variables,
            )
            self.about = self.exchange("start", *self.opening)
        return self.about

    def ask(self, *request: object) -> Reply:
        about = self.start()
        return about if "error" in about else self.exchange(*request)

    def exchange(self, *request: object) -> Reply:
        process = self.process
        assert process and process.stdin and process.stdout
        with contextlib.suppress(BrokenPipeError):
            os.write(process.stdin.fileno(), json.dumps(request).encode() + b"\n")
        reply: Reply
        if not select.select([process.stdout], [], [], self.timeout)[0]:
            process.kill()
            reply = {"error": f"stopped after {self.timeout:g} s"}
        elif (line := process.stdout.readline()).endswith(b"\n"):
            reply = json.loads(line)
        else:
            reply = {"error": f"its process ended with status {process.wait()}"}
        if "error" in reply:
            # A failure may leave the device's context unusable.
            self.stop()
        return reply

    def stop(self) -> None:
        process, self.process = self.process, None
        if process:
            try:
                process.communicate(timeout=5)
            except subprocess.TimeoutExpired:
                process.kill()
                process.communicate()


if __name__ == "__main__":
    serve()
