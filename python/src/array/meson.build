extension_sources += files(
  'array.c',
  'bundles.c',
  'create.c',
  'neighbours.c',
  'operands.c',
  'scalars.c',
  'subscripts.c',
  'results.c',
  'transfer.c',
  'views.c',
)
