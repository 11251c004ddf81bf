"""The applications, at small sizes, against NumPy. CI also runs each at its default size."""

import re
import struct
import subprocess

import numpy as np
import pytest
from tool import BUILD, optional_sample, run_ranks

PARTICLES_MPI = BUILD / "examples/particles/particles-mpi"


@pytest.fixture
def example(tmp_path, monkeypatch):
    """Runs one in an empty folder. Gives what it prints, or after a failure its complaint."""
    monkeypatch.chdir(tmp_path)

    def run(name, *arguments, status=0):
        command = [BUILD / "examples" / name / name, *map(str, arguments)]
        done = subprocess.run(command, capture_output=True, text=True, timeout=600, check=False)
        assert done.returncode == status, done.stdout + done.stderr
        return done.stderr if status else done.stdout

    return run


def result(output):
    """The numbers of the last line."""
    last = output.splitlines()[-1]
    return [float(word) for word in re.findall(r"(?<![\w(])[-+]?\d[\d.]*(?:e[-+]\d+)?", last)]


def picture_size(path):
    with open(path, "rb") as file:
        signature, width, height = struct.unpack(">8s8xII", file.read(24))
    assert signature == b"\x89PNG\r\n\x1a\n"
    return width, height


def shell(q, radius, thickness):
    def ball(r):
        return 3 * (np.sin(q * r) - q * r * np.cos(q * r)) / q**3

    outer = radius + thickness
    return ((ball(outer) - ball(radius)) / (outer**3 - radius**3)) ** 2


def test_scattering_by_itself(example):
    output = example("scattering")
    errors = re.findall(r"(float\d+): relative error (\S+)", output)
    assert len(errors) == 4
    assert all(float(error) < (1e-10 if real == "float64" else 1e-4) for real, error in errors)
    assert result(output)[:4] == pytest.approx([40, 24, 0.5, 0.002], rel=0.02)
    assert picture_size("scattering.png") == (896, 384)


@pytest.mark.parametrize("name", ["curve.txt", "curve.npy", "curve.npz"])
def test_scattering_fits_a_file(example, rng, name):
    q = np.geomspace(0.004, 0.2, 40)
    exact = 7 * shell(q, 81.5, 12.25) + 0.03
    error = 0.01 * exact
    intensity = rng.normal(exact, error)
    rows = np.vstack([np.c_[q, intensity, error], [0.21, np.nan, 1], [0.22, 5, 0]])
    np.savetxt("curve.txt", rows)
    np.save("curve.npy", rows)
    np.savez("curve.npz", q=rows[:, 0], I=rows[:, 1], err=rows[:, 2])

    output = example("scattering", name, "--radius", "70:110")
    assert "40 of 42 rows" in output

    radii, thicknesses = np.linspace(70, 110, 161), np.linspace(5, 40, 141)
    shapes = shell(q, radii[:, None, None], thicknesses[:, None])
    design = np.stack([shapes, np.ones_like(shapes)], axis=-1) / error[:, None]
    linear = np.linalg.pinv(design) @ (intensity / error)
    chi_squared = (((design @ linear[..., None])[..., 0] - intensity / error) ** 2).sum(-1)
    i, j = np.unravel_index(chi_squared.argmin(), chi_squared.shape)
    best = [radii[i], thicknesses[j], *linear[i, j], chi_squared[i, j] / 36]
    assert result(output) == pytest.approx(best, rel=1e-5)


@pytest.mark.full
def test_scattering_fits_apoferritin(example):
    measured = optional_sample("data/apoferritin.txt")
    radius, thickness, _, _, reduced = result(example("scattering", measured))
    assert (radius, thickness, reduced) == (40.25, 23.5, 2.140677)


def exact_long_axis(time):
    """From the kinetic energy, which is constant: b'^2 (1 + 1 / b^4) = 2 * 100^2."""
    b = np.linspace(1, 2, 100_001)
    slowness = np.sqrt((1 + b**-4) / 2) / 100
    times = np.r_[0, np.cumsum((slowness[1:] + slowness[:-1]) / 2 * np.diff(b))]
    return np.interp(time, times, b)


def test_particles(example):
    _, tip, _, bulk, _, exact = result(example("particles", 1200, "--save", "drop.npz"))
    assert exact == pytest.approx(exact_long_axis(0.0076), abs=1e-4)
    drop = np.load("drop.npz")
    assert sorted(drop["id"]) == list(range(1200))
    assert [tip, bulk] == pytest.approx([abs(drop["y"]).max(), 2 * drop["y"].std()], abs=1e-4)
    assert 2 * drop["x"].std() == pytest.approx(1 / exact, rel=0.03)
    assert abs(drop["rho"] - 1).max() < 0.01
    assert picture_size("particles.png") == (840, 260)

    # Forces come in opposite pairs, so the momentum stays that of the start.
    k = np.arange(1200)
    start = np.mean(np.sqrt((k + 0.5) / 1200) * np.exp(1j * k * np.pi * (3 - np.sqrt(5))))
    momentum = [drop["u"].mean(), drop["v"].mean()]
    assert momentum == pytest.approx([-100 * start.real, 100 * start.imag], abs=1e-9)


@pytest.mark.full
@pytest.mark.skipif(not PARTICLES_MPI.exists(), reason="built without MPI")
def test_particles_on_several_ranks(example):
    def by_id(path):
        drop = np.load(path)
        return {name: drop[name][np.argsort(drop["id"])] for name in drop}

    example("particles", 750, "--save", "alone.npz")
    alone = by_id("alone.npz")
    for ranks in 1, 2, 4:
        run_ranks(ranks, PARTICLES_MPI, 750, "--save", "shared.npz")
        shared = by_id("shared.npz")
        assert list(shared) == list(alone)
        for name in "id", "x", "y", "u", "v", "rho":
            np.testing.assert_allclose(shared[name], alone[name], rtol=0, atol=1e-9)


@pytest.mark.full
def test_too_few_particles_fail_the_check(example):
    assert "not within 3%" in example("particles", 30, status=1)


def test_tomography_of_the_phantom(example):
    error, limit = result(example("tomography", "--images", "no", "--save", "slice.npy"))
    assert error < limit == 0.05
    image = np.load("slice.npy")
    # The brain, the spot above its middle, a ventricle, and the top of the skull.
    for x, y, density in [(0, -0.4, 0.2), (0, 0.35, 0.3), (-0.33, 0.33, 0), (0, 0.89, 1)]:
        row, column = int(256 - 256 * y), int(256 + 256 * x)
        patch = image[row - 2 : row + 3, column - 2 : column + 3]
        assert patch.mean() == pytest.approx(density, abs=0.01)
    assert picture_size("tomography.png") == (512, 512)


@pytest.mark.full
def test_too_few_angles_fail_the_check(example):
    assert "past its limit" in example("tomography", "--angles", 6, "--images", "no", status=1)


@pytest.mark.full
@pytest.mark.parametrize("images", [[], ["--images", "no"]], ids=["default", "buffers"])
def test_tomography_of_a_file(example, images):
    """A Gaussian off the centre, at sizes that fill no group or batch."""
    place, angle = np.arange(75) - 37, np.arange(70)[:, None] * np.pi / 70
    offset = place - (12 * np.cos(angle) + 7 * np.sin(angle))
    np.save("blob.npy", np.sqrt(2 * np.pi) * 5 * np.exp(-(offset**2) / 50))
    output = example("tomography", "blob.npy", "--save", "slice.npy", *images)
    assert result(output) == pytest.approx([50 * np.pi] * 2, rel=1e-3)
    blob = np.exp(-((place - 12) ** 2 + (place[::-1, None] - 7) ** 2) / 50)
    assert abs(np.load("slice.npy") - blob).max() < 0.015


@pytest.mark.parametrize(
    ("command", "status", "message"),
    [
        ("scattering absent.txt", 1, "absent.txt"),
        ("scattering pairs.npy", 1, "three columns"),
        ("scattering holes.npy", 1, "at least 5"),
        ("scattering complex.npy", 1, "real numbers, not complex128"),
        ("scattering --radius 9:3", 1, "not '9:3'"),
        ("scattering a b", 2, "unexpected argument 'b'"),
        ("particles 2.5", 1, "whole number"),
        ("particles -5", 1, "whole number"),
        ("particles --real int8", 1, "float32 or float64"),
        ("particles --save", 2, "a value must follow"),
        ("tomography pairs.npy", 1, "must be a matrix"),
        ("tomography holes.npy", 1, "nan at angle 0, bin 0"),
        ("tomography holes.npy --size 64", 1, "shape gives"),
        ("tomography --colour red", 2, "usage:"),
    ],
)
def test_bad_input(example, command, status, message):
    np.save("pairs.npy", np.ones((9, 2)))
    np.save("holes.npy", np.full((9, 9), np.nan, np.float32))
    np.save("complex.npy", np.ones((9, 9), complex))
    assert message in example(*command.split(), status=status)
