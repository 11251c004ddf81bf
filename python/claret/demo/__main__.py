"""Runs _double_slit.py on NumPy and on Claret, compares the answers and times, and draws it."""

import argparse
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image

import claret

PROGRAM = Path(__file__).with_name("_double_slit.py")
# A device may round a multiply and an add as one, and float32 carries that through every step.
TOLERANCE = 1e-4

Wave = NDArray[np.float32]


def load(source: str) -> Callable[[], Any]:
    names: dict[str, Any] = {}
    exec(compile(source, PROGRAM, "exec"), names)
    simulate: Callable[[], Any] = names["simulate"]
    return simulate


def timed(simulate: Callable[[], Any]) -> tuple[Wave, float]:
    """The clock stops when the answer is in the host's memory."""
    start = time.perf_counter()
    wave = np.asarray(simulate())
    return wave, time.perf_counter() - start


def draw(wave: Wave, path: Path) -> None:
    """Crests are red and troughs blue, on a scale that shows the faint waves past the slits."""
    level = np.tanh(wave / np.quantile(abs(wave), 0.8))[..., None]
    full = np.where(level > 0, (178, 24, 43), (33, 102, 172))
    Image.fromarray((255 + abs(level) * (full - 255)).astype(np.uint8)).save(path, "PNG")


def report(label: str, seconds: float, remark: str = "") -> None:
    print(f"{label:<19}{seconds:7.3f} s   {remark}".rstrip(), flush=True)


def compare(picture: Path) -> None:
    queue = claret.zeros(0, claret.float32).queue
    source = PROGRAM.read_text()
    print(source)
    print(f"Claret's device is {queue.device.name}.\n", flush=True)

    expected, numpy_seconds = timed(load(source))
    report("NumPy", numpy_seconds)

    simulate = load(source.replace("import numpy as np", "import claret as np"))
    first, seconds = timed(simulate)
    cache = claret.cache_info()
    report(
        "Claret, first run",
        seconds,
        f"includes compiling {cache.compiled} programs, and loading {cache.loaded} from the cache",
    )
    before = queue.kernel_count
    wave, seconds = timed(simulate)
    launches = queue.kernel_count - before
    report(
        "Claret, second run",
        seconds,
        f"{numpy_seconds / seconds:.1f} times NumPy's speed, in {launches} kernel launches",
    )

    error = abs(np.stack([first, wave]) - expected).max() / abs(expected).max()
    if not error <= TOLERANCE:
        sys.exit(f"WRONG: the answers differ by {error:.1e} of the highest wave")
    print(f"\nThe answers agree: they differ by at most {error:.1e} of the highest wave.")
    draw(wave, picture)
    print(f"The picture is in {picture}.")


def main() -> None:
    parser = argparse.ArgumentParser(
        "python -m claret.demo",
        description="Run one NumPy program on NumPy and on Claret. CLARET_DEVICE picks the device.",
    )
    parser.add_argument(
        "--picture",
        type=Path,
        default="double_slit.png",
        metavar="FILE",
        help="where to write the PNG picture (default: %(default)s)",
    )
    try:
        compare(parser.parse_args().picture)
    except (claret.Error, OSError) as error:
        sys.exit(f"claret.demo: {error}")


if __name__ == "__main__":
    main()
