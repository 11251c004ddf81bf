"""Random numbers on the device, as in `numpy.random`.

    rng = claret.random.default_rng(42)
    counts = rng.poisson(image)

A seed gives the same numbers on any device, but not NumPy's numbers. The module's own distributions
are the methods of one shared RandomState.
"""

# These only make seeds, so they are NumPy's own.
from numpy.random import MT19937 as MT19937
from numpy.random import PCG64 as PCG64
from numpy.random import PCG64DXSM as PCG64DXSM
from numpy.random import SFC64 as SFC64
from numpy.random import Philox as Philox
from numpy.random import SeedSequence as SeedSequence

from claret._exports import export as _export
from claret.random import mtrand as mtrand
from claret.random._bits import BitGenerator as BitGenerator
from claret.random._generator import Generator as Generator
from claret.random._generator import default_rng as default_rng
from claret.random._legacy import RandomState as RandomState
from claret.random._legacy import _shared
from claret.random._legacy import get_bit_generator as get_bit_generator
from claret.random._legacy import set_bit_generator as set_bit_generator

# NumPy's older functions share one generator, which is also that of texts.
beta = _shared.beta
binomial = _shared.binomial
bytes = _shared.bytes
chisquare = _shared.chisquare
choice = _shared.choice
dirichlet = _shared.dirichlet
exponential = _shared.exponential
f = _shared.f
gamma = _shared.gamma
geometric = _shared.geometric
get_state = _shared.get_state
gumbel = _shared.gumbel
hypergeometric = _shared.hypergeometric
laplace = _shared.laplace
logistic = _shared.logistic
lognormal = _shared.lognormal
logseries = _shared.logseries
multinomial = _shared.multinomial
multivariate_normal = _shared.multivariate_normal
negative_binomial = _shared.negative_binomial
noncentral_chisquare = _shared.noncentral_chisquare
noncentral_f = _shared.noncentral_f
normal = _shared.normal
pareto = _shared.pareto
permutation = _shared.permutation
poisson = _shared.poisson
power = _shared.power
rand = _shared.rand
randint = _shared.randint
randn = _shared.randn
random = _shared.random
random_integers = _shared.random_integers
random_sample = _shared.random_sample
ranf = _shared.random_sample
rayleigh = _shared.rayleigh
sample = _shared.random_sample
seed = _shared.seed
set_state = _shared.set_state
shuffle = _shared.shuffle
standard_cauchy = _shared.standard_cauchy
standard_exponential = _shared.standard_exponential
standard_gamma = _shared.standard_gamma
standard_normal = _shared.standard_normal
standard_t = _shared.standard_t
triangular = _shared.triangular
uniform = _shared.uniform
vonmises = _shared.vonmises
wald = _shared.wald
weibull = _shared.weibull
zipf = _shared.zipf


_export(globals())
