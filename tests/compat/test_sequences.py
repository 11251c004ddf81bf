"""Seeded sequences of calls give the same values, types and exceptions as on PyOpenCL."""

import json
import re
from pathlib import Path

import numpy as np

PROGRAM = Path(__file__).with_name("programs") / "sequences.py"
# The differences that docs/reference/pyopencl.md lists: the calls, and then each side's outcome.
LISTED = [
    (r".\.set\(.*", "AssertionError", "TypeError|WrongValueOrType"),
    (r".*\.reshape\(\(2\.0,6\).*", "ValueError", "TypeError"),
    (r"cla\.arange\(queue, ., -.*", "ValueError", r"Array \w+ \(0,\)"),
    (r".\[. : -13\]\.size", "[1-3]", "0"),
    (r"cl\.enqueue_copy\(.*byte_count=0\)", "LogicError", "Event"),
    (r"cl\.device_type\.to_string.*", r"'ALL \| GPU'", "'GPU'"),
]


def agree(theirs, ours):
    if "raises" in theirs:
        return theirs["raises"][0] in ours.get("raises", ())
    return theirs["type"] == ours.get("type") and np.allclose(
        ours["values"], theirs["values"], rtol=1e-6, atol=0
    )


def is_listed(theirs, ours):
    seen = [theirs["call"], *(side.get("type") or side["raises"][0] for side in (theirs, ours))]
    return any(all(map(re.fullmatch, patterns, seen)) for patterns in LISTED)


def test_sequences(both):
    runs = both(PROGRAM, 300, 30)
    theirs, ours = (json.loads((run.folder / "outcomes.json").read_text()) for run in runs)
    pairs = list(zip(theirs, ours, strict=True))
    assert len(pairs) >= 9000
    assert [pair for pair in pairs if not agree(*pair) and not is_listed(*pair)] == []
