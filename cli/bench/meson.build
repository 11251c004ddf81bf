tool_sources += files(
  'bench.c',
  'cache.c',
  'check.c',
  'data.c',
  'launch.c',
  'measure.c',
  'options.c',
  'print.c',
  'references.c',
  'rows.c',
  'timing.c',
)
