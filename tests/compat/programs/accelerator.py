"""Xsuite tracks a bunch round a ring, in which an aperture takes some of its particles."""

import numpy as np
import xobjects as xo
import xtrack as xt

context = xo.ContextPyopencl()
cell = [
    xt.Multipole(knl=[0, 0.3, 2.0]),
    xt.Drift(length=2.0),
    xt.Multipole(knl=[0, -0.3]),
    xt.Drift(length=2.0),
    xt.LimitEllipse(a=8e-3, b=8e-3),
]
line = xt.Line(elements=cell)
line.build_tracker(_context=context)
x, px, y = np.random.default_rng(0).normal(0, [[2e-3], [1e-4], [2e-3]], (3, 2000))
bunch = xt.Particles(p0c=7e9, x=x, px=px, y=y, _context=context)
line.track(bunch, num_turns=50, turn_by_turn_monitor=True)
np.save("monitor.npy", line.record_last_track.x)
bunch.x[:10] += 1e-4
bunch.px *= 0.5
line.track(bunch, num_turns=50)

get = context.nparray_from_context_array
assert 0 < np.count_nonzero(get(bunch.state) > 0) < len(x)
for name in ("x", "px", "y", "state", "at_turn"):
    np.save(f"{name}.npy", get(getattr(bunch, name)))
np.save("moments.npy", [bunch.x.sum(), bunch.x.mean(), bunch.x[::2].copy().sum()])
