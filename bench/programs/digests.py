"""Short summaries of results, so that processes can compare them and a file can keep them."""

from typing import Any, TypeAlias

import numpy

from program import Array

Digest: TypeAlias = dict[str, Any]
POINTS = 256


def digest(result: Array) -> Digest:
    """Some elements, and the means of blocks that together cover all of them."""
    flat = numpy.ravel(result)
    values = flat
    if flat.size > 2 * POINTS:
        sample = flat[numpy.random.default_rng(0).integers(flat.size, size=POINTS)]
        means = [block.mean(dtype=float) for block in numpy.array_split(flat, POINTS)]
        values = numpy.concatenate([sample, means])
    return {"type": f"{result.dtype}{list(result.shape)}", "values": values.tolist()}


def difference(results: list[Digest], expected: list[Digest], tolerance: float) -> str | None:
    """How the results differ from those expected, if they do. A NaN always differs."""
    types, expected_types = ([each["type"] for each in side] for side in (results, expected))
    if types != expected_types:
        return f"it gives {', '.join(types)} for {', '.join(expected_types)}"
    for i, (result, reference) in enumerate(zip(results, expected, strict=True)):
        error = numpy.abs(numpy.subtract(result["values"], reference["values"])).max()
        scale = numpy.abs(reference["values"]).max()
        if not error <= tolerance * scale:
            return f"result {i} is off by {error:.2g} in {scale:.2g}"
    return None
