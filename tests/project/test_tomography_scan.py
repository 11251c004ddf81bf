"""The Python example, small: against its phantom, and step by step against NumPy and SciPy."""

import runpy
import sys
import types

import claret
import h5py
import numpy as np
import pytest
import scipy.ndimage
from PIL import Image
from tool import ROOT

pytestmark = pytest.mark.full

EXAMPLE = str(ROOT / "examples/tomography_scan.py")
SIZE = 96


def test_a_simulated_scan_and_a_file_of_it(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    example = runpy.run_path(EXAMPLE)
    monkeypatch.setattr(sys, "argv", ["", f"--size={SIZE}"])
    assert example["main"]() == 0
    assert "RMS error" in capsys.readouterr().out
    assert Image.open("scan.png").size == (3 * SIZE, SIZE)
    with h5py.File("slices.h5") as file:
        slices = file["data"][()]
    truth = example["phantom"](SIZE, 12).get()
    assert slices.shape == truth.shape
    # Away from the edges, which the detector blurs, only noise and artefacts are left.
    flat = scipy.ndimage.maximum_filter(truth, (1, 5, 5)) == scipy.ndimage.minimum_filter(
        truth, (1, 5, 5)
    )
    error = np.sqrt(np.mean((slices * SIZE / 2 - truth)[flat] ** 2))
    assert error < 0.035

    example["simulate"]("scan.nxs", SIZE, 12)
    with h5py.File("scan.nxs") as source, h5py.File("exchange.h5", "w") as file:
        data, keys, angles = (
            source["entry/data"][n][()] for n in ("data", "image_key", "rotation_angle")
        )
        for key, name in enumerate(["data", "data_white", "data_dark"]):
            file.create_dataset(f"exchange/{name}", data=data[keys == key], compression="gzip")
        file["exchange/theta"] = angles[keys == 0]
    monkeypatch.setattr(sys, "argv", ["", "exchange.h5", "--slices=slices.tif"])
    assert example["main"]() == 0
    np.testing.assert_allclose(claret.load("slices.tif").get(), slices, atol=1e-6)

    on_host = {**example, "np": np, "ndimage": scipy.ndimage}
    step = {
        name: types.FunctionType(value.__code__, on_host, argdefs=value.__defaults__)
        for name, value in example.items()
        if isinstance(value, types.FunctionType)
    }
    flats, darks = (np.median(data[keys == key].astype(np.float32), axis=0) for key in (1, 2))
    clean = step["remove_outliers"](step["flat_field"](data[keys == 0], flats, darks))
    sinograms = step["remove_rings"](step["attenuation"](clean))
    wanted = step["reconstruct"](sinograms, np.radians(angles[keys == 0]), (SIZE - 1) / 2)
    np.testing.assert_allclose(slices, wanted, atol=2e-3 * wanted.max())
