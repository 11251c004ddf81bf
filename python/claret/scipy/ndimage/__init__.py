"""Filters, morphology, interpolation and labels for images, as in `scipy.ndimage`.

`mode` says what lies beyond an edge, and `cval` is the constant there. `axes` filters every frame
of a stack in one call. A result has the image's dtype, unless `output` is a dtype or an array, so
ask for floats when you filter counts. In interpolation, `order` is 0 for the nearest element, 1 for
straight lines, and 2 to 5 for splines.
"""

from claret._exports import export as _export
from claret._routines.host_only import host_lookup as _host_lookup
from claret.scipy.ndimage._filters import convolve as convolve
from claret.scipy.ndimage._filters import convolve1d as convolve1d
from claret.scipy.ndimage._filters import correlate as correlate
from claret.scipy.ndimage._filters import correlate1d as correlate1d
from claret.scipy.ndimage._filters import gaussian_filter as gaussian_filter
from claret.scipy.ndimage._filters import gaussian_filter1d as gaussian_filter1d
from claret.scipy.ndimage._filters import gaussian_gradient_magnitude as gaussian_gradient_magnitude
from claret.scipy.ndimage._filters import gaussian_laplace as gaussian_laplace
from claret.scipy.ndimage._filters import laplace as laplace
from claret.scipy.ndimage._filters import maximum_filter as maximum_filter
from claret.scipy.ndimage._filters import maximum_filter1d as maximum_filter1d
from claret.scipy.ndimage._filters import median_filter as median_filter
from claret.scipy.ndimage._filters import minimum_filter as minimum_filter
from claret.scipy.ndimage._filters import minimum_filter1d as minimum_filter1d
from claret.scipy.ndimage._filters import percentile_filter as percentile_filter
from claret.scipy.ndimage._filters import prewitt as prewitt
from claret.scipy.ndimage._filters import rank_filter as rank_filter
from claret.scipy.ndimage._filters import sobel as sobel
from claret.scipy.ndimage._filters import uniform_filter as uniform_filter
from claret.scipy.ndimage._filters import uniform_filter1d as uniform_filter1d
from claret.scipy.ndimage._interpolation import affine_transform as affine_transform
from claret.scipy.ndimage._interpolation import map_coordinates as map_coordinates
from claret.scipy.ndimage._interpolation import rotate as rotate
from claret.scipy.ndimage._interpolation import shift as shift
from claret.scipy.ndimage._interpolation import spline_filter as spline_filter
from claret.scipy.ndimage._interpolation import spline_filter1d as spline_filter1d
from claret.scipy.ndimage._interpolation import zoom as zoom
from claret.scipy.ndimage._measurements import center_of_mass as center_of_mass
from claret.scipy.ndimage._measurements import find_objects as find_objects
from claret.scipy.ndimage._measurements import label as label
from claret.scipy.ndimage._measurements import maximum as maximum
from claret.scipy.ndimage._measurements import mean as mean
from claret.scipy.ndimage._measurements import minimum as minimum
from claret.scipy.ndimage._measurements import standard_deviation as standard_deviation
from claret.scipy.ndimage._measurements import sum as sum
from claret.scipy.ndimage._measurements import sum_labels as sum_labels
from claret.scipy.ndimage._measurements import variance as variance
from claret.scipy.ndimage._morphology import binary_closing as binary_closing
from claret.scipy.ndimage._morphology import binary_dilation as binary_dilation
from claret.scipy.ndimage._morphology import binary_erosion as binary_erosion
from claret.scipy.ndimage._morphology import binary_fill_holes as binary_fill_holes
from claret.scipy.ndimage._morphology import binary_opening as binary_opening
from claret.scipy.ndimage._morphology import generate_binary_structure as generate_binary_structure
from claret.scipy.ndimage._morphology import grey_closing as grey_closing
from claret.scipy.ndimage._morphology import grey_dilation as grey_dilation
from claret.scipy.ndimage._morphology import grey_erosion as grey_erosion
from claret.scipy.ndimage._morphology import grey_opening as grey_opening

__getattr__ = _host_lookup(__name__, "scipy.ndimage")


_export(globals())
