sources += files(
  'apply.c',
  'code.c',
  'convert.c',
  'draw.c',
  'fold.c',
  'lower.c',
  'reducer.c',
  'reduction.c',
  'round.c',
  'snippet.c',
  'table.c',
  'tree.c',
)
device_sources += files(
  'complex.cl',
  'draw.cl',
  'extremum.cl',
  'half.cl',
  'integer.cl',
  'ranked.cl',
  'real.cl',
  'scaled.cl',
)
