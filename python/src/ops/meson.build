extension_sources += files(
  'arrange.c',
  'building.c',
  'cumulative.c',
  'elementwise.c',
  'histogram.c',
  'operators.c',
  'random.c',
  'ranges.c',
  'reductions.c',
  'search.c',
  'sorting.c',
  'take.c',
)
