"""Tries random programs, and shrinks those that fail."""

import argparse
import ast
import functools
import multiprocessing
import textwrap
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from . import loops, writer
from .runs import check, failure, is_valid, listing


def program(seed, options):
    return loops.program(seed) if options.loops else writer.program(seed, options.statements)


def simpler(source):
    """Programs that lack one statement, and then those with an operand in place of an operation."""
    for index in reversed(range(len(list(ast.walk(ast.parse(source)))))):
        tree = ast.parse(source)
        block = getattr(list(ast.walk(tree))[index], "body", None)
        for at in reversed(range(len(block) if isinstance(block, list) else 0)):
            lines = source.split("\n")
            yield "\n".join(lines[: block[at].lineno - 1] + lines[block[at].end_lineno :])
    for node in ast.walk(ast.parse(source)):
        if isinstance(node, ast.BinOp):
            lines = source.split("\n")
            line = lines[node.lineno - 1]
            for part in (node.left, node.right):
                kept = f"({line[part.col_offset : part.end_col_offset]})"
                lines[node.lineno - 1] = (
                    line[: node.col_offset] + kept + line[node.end_col_offset :]
                )
                yield "\n".join(lines)


def shrink(source, mismatch, options):
    """A shorter program that fails in the same run, and its failure."""
    deadline = time.monotonic() + options.shrink_seconds
    while True:
        for candidate in filter(is_valid, simpler(source)):
            if time.monotonic() > deadline:
                return source, mismatch
            found = failure(candidate, options.once)
            if found and found.args[0] == mismatch.args[0]:
                source, mismatch = candidate, found
                break
        else:
            return source, mismatch


def search(options, deadline, seed, tried, failed):
    """Tries every so many seeds. The counters are shared, so they outlive a crash."""
    while time.time() < deadline:
        source = program(seed.value, options)
        if mismatch := failure(source, options.once):
            failed.value += 1
            print(f"seed {seed.value} fails: {mismatch}", flush=True)
            source, mismatch = shrink(source, mismatch, options)
            text = textwrap.indent(listing(source), "  ")
            print(f"seed {seed.value}, shrunken: {mismatch}\n{text}", flush=True)
        tried.value += 1
        seed.value += options.jobs


def supervise(options, job):
    """Searches in a process of its own, and starts another after a crash or a hang."""
    spawn, deadline = multiprocessing.get_context("spawn"), time.time() + options.seconds
    seed, tried, failed = (
        spawn.Value("q", n, lock=False) for n in (options.first_seed + job, 0, 0)
    )
    while time.time() < deadline:
        child = spawn.Process(target=search, args=(options, deadline, seed, tried, failed))
        child.start()
        last = None
        while child.is_alive() and seed.value != last:
            last = seed.value
            child.join(300 + options.shrink_seconds)
        if child.exitcode != 0:
            how = "hangs" if child.is_alive() else f"ends its process with status {child.exitcode}"
            child.kill()
            child.join()
            source = program(seed.value, options)
            print(f"seed {seed.value} {how}\n{listing(source)}", flush=True)
            tried.value += 1
            failed.value += 1
            seed.value += options.jobs
    return tried.value, failed.value


def main():
    parser = argparse.ArgumentParser(prog="programs", description=__doc__)
    parser.add_argument("--seconds", type=float, default=60, help="how long to start new programs")
    parser.add_argument("--first-seed", type=int, default=0)
    parser.add_argument("--jobs", type=int, default=1, help="how many processes search")
    parser.add_argument("--loops", action="store_true", help="write programs that are long loops")
    parser.add_argument("--once", action="store_true", help="make one deferred run, and not three")
    parser.add_argument("--statements", type=int, help="the length of each other program")
    parser.add_argument("--shrink-seconds", type=float, default=60, help="for each failure")
    parser.add_argument("--show", type=int, metavar="SEED", help="only print this program")
    parser.add_argument("--check", type=Path, metavar="FILE", help="only check this program")
    options = parser.parse_args()
    if options.show is not None:
        print(program(options.show, options))
        return 0
    if options.check:
        check(options.check.read_text(), options.once)
        return 0
    with ThreadPoolExecutor(options.jobs) as threads:
        counts = list(threads.map(functools.partial(supervise, options), range(options.jobs)))
    tried, failed = map(sum, zip(*counts, strict=True))
    print(f"{failed} of {tried} programs failed")
    return int(failed > 0)
