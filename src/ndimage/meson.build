sources += files(
  'comparing.c',
  'constants.c',
  'fftconvolve.c',
  'image_call.c',
  'launch.c',
  'linear.c',
  'network.c',
  'passes.c',
  'sliding_dot.c',
  'tiling.c',
  'window.c',
)
device_sources += files(
  'ndimage_common.cl',
  'sliding_dot.cl',
  'window.cl',
  'window_least.cl',
  'window_rank.cl',
  'window_sum.cl',
  'window_tile.cl',
)
