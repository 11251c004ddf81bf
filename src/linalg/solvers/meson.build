sources += files(
  'blocked.c',
  'blocked_cholesky.c',
  'blocked_lu.c',
  'lapack_solvers.c',
  'small_solvers.c',
  'solvers.c',
)
device_sources += files(
  'blocked.cl',
  'cholesky_columns.cl',
  'cholesky_panel.cl',
  'determinant.cl',
  'lu_backward.cl',
  'lu_forward.cl',
  'lu_panel.cl',
  'pivot_product.cl',
  'small_cholesky.cl',
  'small_det.cl',
  'small_lu.cl',
  'small_solve.cl',
)
