"""SciPy's special functions. They fuse with the arithmetic around them, as NumPy's ufuncs do."""

from claret._exports import export as _export
from claret._routines.host_only import host_lookup as _host_lookup
from claret.scipy._functions import beta as beta
from claret.scipy._functions import betaln as betaln
from claret.scipy._functions import dawsn as dawsn
from claret.scipy._functions import digamma as digamma
from claret.scipy._functions import erf as erf
from claret.scipy._functions import erfc as erfc
from claret.scipy._functions import erfcinv as erfcinv
from claret.scipy._functions import erfcx as erfcx
from claret.scipy._functions import erfi as erfi
from claret.scipy._functions import erfinv as erfinv
from claret.scipy._functions import expit as expit
from claret.scipy._functions import gamma as gamma
from claret.scipy._functions import gammainc as gammainc
from claret.scipy._functions import gammaincc as gammaincc
from claret.scipy._functions import gammainccinv as gammainccinv
from claret.scipy._functions import gammaincinv as gammaincinv
from claret.scipy._functions import gammaln as gammaln
from claret.scipy._functions import gammasgn as gammasgn
from claret.scipy._functions import i0 as i0
from claret.scipy._functions import i0e as i0e
from claret.scipy._functions import i1 as i1
from claret.scipy._functions import i1e as i1e
from claret.scipy._functions import j0 as j0
from claret.scipy._functions import j1 as j1
from claret.scipy._functions import jn as jn
from claret.scipy._functions import jv as jv
from claret.scipy._functions import k0 as k0
from claret.scipy._functions import k0e as k0e
from claret.scipy._functions import k1 as k1
from claret.scipy._functions import k1e as k1e
from claret.scipy._functions import log_expit as log_expit
from claret.scipy._functions import log_ndtr as log_ndtr
from claret.scipy._functions import logit as logit
from claret.scipy._functions import logsumexp as logsumexp
from claret.scipy._functions import ndtr as ndtr
from claret.scipy._functions import ndtri as ndtri
from claret.scipy._functions import psi as psi
from claret.scipy._functions import rgamma as rgamma
from claret.scipy._functions import sici as sici
from claret.scipy._functions import spherical_jn as spherical_jn
from claret.scipy._functions import voigt_profile as voigt_profile
from claret.scipy._functions import wofz as wofz
from claret.scipy._functions import xlog1py as xlog1py
from claret.scipy._functions import xlogy as xlogy
from claret.scipy._functions import y0 as y0
from claret.scipy._functions import y1 as y1

__getattr__ = _host_lookup(__name__, "scipy.special")
_export(globals())
