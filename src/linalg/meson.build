sources += files(
  'clblast.c',
  'clblast_routines.c',
  'gemm_clblast.c',
  'gemm_tiled.c',
  'lapack.c',
  'products.c',
  'steps.c',
)
device_sources += files(
  'gemm_tiled.cl',
)

# What the decompositions share.
sources += files('scalars.c', 'small/small.c', 'stacks.c')
device_sources += files('scalars.cl', 'small/small_kernel.cl', 'small/small_team.cl')
subdir('spectra')
