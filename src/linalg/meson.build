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
