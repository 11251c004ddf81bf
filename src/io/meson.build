dependencies += dependency('minizip', kwargs: linkage, not_found_message: 'On Debian and Ubuntu, install libminizip-dev')
dependencies += dependency('zlib', kwargs: linkage, not_found_message: 'On Debian and Ubuntu, install zlib1g-dev')

sources += files(
  'contents.c',
  'convert.c',
  'gunzip.c',
  'load.c',
  'output.c',
  'rewrite.c',
  'save.c',
  'dlpack/export.c',
  'dlpack/import.c',
  'npy/npy.c',
  'npy/record.c',
  'npz/pack.c',
  'npz/unpack.c',
  'text/cell.c',
  'text/decode.c',
  'text/digits.c',
  'text/headings.c',
  'text/lines.c',
  'text/print.c',
  'text/row_checks.c',
  'text/rows.c',
  'text/span.c',
  'text/table.c',
)
