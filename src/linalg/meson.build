sources += files(
  'compositions.c',
  'einsum/contraction.c',
  'einsum/einsum.c',
  'einsum/ordering.c',
  'einsum/subscripts.c',
  'lapack.c',
  'multivariate_normal.c',
  'norms.c',
  'products.c',
  'stack_product.c',
  'steps.c',
)

# What the decompositions share.
sources += files('small/small.c', 'stacks.c')
device_sources += files('scalars.cl', 'small/small_kernel.cl', 'small/small_team.cl')
subdir('spectra')
subdir('solvers')
