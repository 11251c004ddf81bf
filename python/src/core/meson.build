extension_sources += files(
  'call.c',
  'callbacks.c',
  'convert.c',
  'definition.c',
  'dtypes.c',
  'errors.c',
  'extension.c',
)
