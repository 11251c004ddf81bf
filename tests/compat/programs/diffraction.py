"""pyFAI integrates a powder's rings, with each of its OpenCL methods."""

import numpy as np
from pyFAI.detectors import Detector
from pyFAI.integrator.azimuthal import AzimuthalIntegrator

detector = Detector(1e-4, 1e-4, max_shape=(256, 320))
integrator = AzimuthalIntegrator(0.05, 0.012, 0.015, detector=detector, wavelength=1e-10)
q = integrator.array_from_unit(unit="q_nm^-1")
rings = 100 + sum(900 * np.exp(-(((q - centre) / 0.3) ** 2)) for centre in (4, 9, 13))
frame = np.random.default_rng(0).poisson(rings).astype(np.int32)
options = {"unit": "q_nm^-1", "error_model": "poisson"}


def save(name, result):
    assert result.method.impl_lower == "opencl", f"pyFAI fell back to {result.method}"
    np.save(f"{name}.npy", result.intensity)


for split, algorithm in (("no", "histogram"), ("bbox", "csr"), ("bbox", "lut")):
    for _ in range(20):  # as for a series of frames
        line = integrator.integrate1d(frame, 200, method=(split, algorithm, "opencl"), **options)
    save(algorithm, line)
method = ("no", "csr", "opencl")
save("cake", integrator.integrate2d(frame, 100, 36, method=method, **options))
save("clipped", integrator.sigma_clip(frame, 100, method=method, **options))
