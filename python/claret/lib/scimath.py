"""Functions whose results turn complex outside the real domain, as numpy.emath.

The dtype of a result depends on the data, so each waits for a real operand.
"""

from claret._exports import export as _export
from claret.lib._complex_domains import arccos as arccos
from claret.lib._complex_domains import arcsin as arcsin
from claret.lib._complex_domains import arctanh as arctanh
from claret.lib._complex_domains import log as log
from claret.lib._complex_domains import log2 as log2
from claret.lib._complex_domains import log10 as log10
from claret.lib._complex_domains import logn as logn
from claret.lib._complex_domains import power as power
from claret.lib._complex_domains import sqrt as sqrt

_export(globals())
