"""Views with strides of your own choice, as numpy.lib.stride_tricks."""

from claret._exports import export as _export
from claret.lib._strided_views import as_strided as as_strided
from claret.lib._strided_views import sliding_window_view as sliding_window_view

_export(globals())
