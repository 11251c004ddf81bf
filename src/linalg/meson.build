sources += files(
  'lapack.c',
  'products.c',
  'steps.c',
)

# What the decompositions share.
sources += files('scalars.c', 'small/small.c', 'stacks.c')
device_sources += files('scalars.cl', 'small/small_kernel.cl', 'small/small_team.cl')
subdir('spectra')
subdir('solvers')
