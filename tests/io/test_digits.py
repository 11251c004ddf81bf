"""Floats as text and back, against Python's own conversions."""

import claret
import numpy as np
import pytest

EXACT_DIGITS = {"float16": 3, "float32": 6, "float64": 15}


def shortest(value):
    for precision in range(EXACT_DIGITS[value.dtype.name], 18):
        text = f"{float(value):.{precision}g}"
        if value.dtype.type(float(text)) == value:
            break
    return text if "." in text or "e" in text else text + ".0"


def awkward_floats(rng, dtype):
    info = np.finfo(dtype)
    twos = 2.0 ** np.arange(info.minexp - info.nmant, info.maxexp)
    tens = np.array([float(f"1e{power}") for power in range(-323, 309)])
    marks = np.r_[twos, tens, info.max, 0].astype(dtype)
    values = [
        marks,
        np.nextafter(marks, 0),
        np.nextafter(marks, np.inf),
        rng.integers(0, 256, 4000 * info.bits // 8, "u1").view(dtype),
        rng.normal(size=2000).round(3),
        rng.integers(0, 1 << 24, 2000) / 2.0 ** rng.integers(0, 40, 2000),  # ties in decimal
        rng.integers(0, 1 << 62, 2000) >> rng.integers(0, 20, 2000),
    ]
    values = np.concatenate([part.astype(dtype) for part in values])
    values = values[np.isfinite(values)]
    return np.r_[values, -values[::7], -marks[-1:]]


@pytest.mark.filterwarnings("ignore::RuntimeWarning")
@pytest.mark.parametrize("dtype", EXACT_DIGITS)
def test_floats_are_written_with_the_fewest_digits(tmp_path, dtype):
    values = awkward_floats(np.random.default_rng(1), dtype)
    claret.save(tmp_path / "x.txt", claret.asarray(values))
    assert (tmp_path / "x.txt").read_text().split() == [shortest(value) for value in values]


@pytest.mark.parametrize("dtype", ["int8", "uint8", "int64", "uint64"])
def test_integers_are_written_whole(tmp_path, dtype):
    values = [np.iinfo(dtype).min, 0, 9, 10, 100, np.iinfo(dtype).max]
    claret.save(tmp_path / "x.txt", claret.asarray(np.array(values, dtype)))
    assert (tmp_path / "x.txt").read_text().split() == list(map(str, values))


@pytest.mark.filterwarnings("ignore::RuntimeWarning")
def test_numbers_of_any_length_are_read_to_the_nearest_float(tmp_path):
    rng = np.random.default_rng(2)
    values = awkward_floats(rng, "float64")
    values = values[abs(values) < 1e308]
    texts = [f"{value:.{rng.integers(0, 22)}e}" for value in values]
    texts += [f"{value:.{rng.integers(4, 30)}f}" for value in rng.normal(size=2000) ** 9]
    # Halfway between two floats, and on either side of that.
    texts += [f"{(1 << 53) + 1 + 2 * k << shift}e0" for k in range(9) for shift in range(11)]
    texts += [f"{(1 << 52) + k}.{rest}e0" for k in range(9) for rest in ("499", "5", "501")]
    texts += ["1.7976931348623158e308", "2.2250738585072011e-308", "2.4703282292062328e-324"]
    texts += ["1e-400", "0e400", "-0.0000", "1e-99999999999999999999", "000.0001", ".5e1"]
    (tmp_path / "x.txt").write_text("\n".join(texts) + "\n")
    got = claret.load(tmp_path / "x.txt").get()
    assert got.tobytes() == np.array([float(text) for text in texts]).tobytes()
