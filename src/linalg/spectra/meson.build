sources += files(
  'common.c',
  'cond.c',
  'eigen.c',
  'elements.c',
  'lstsq.c',
  'on_host.c',
  'qr.c',
  'rank.c',
  'svd.c',
)
device_sources += files(
  'small_eigh.cl',
  'small_householder.cl',
  'small_jacobi.cl',
  'small_qr.cl',
  'small_scaling.cl',
  'small_svd.cl',
)
