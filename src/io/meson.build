dependencies += dependency('minizip', kwargs: linkage, not_found_message: 'On Debian and Ubuntu, install libminizip-dev')
dependencies += dependency('zlib', kwargs: linkage, not_found_message: 'On Debian and Ubuntu, install zlib1g-dev')

sources += files(
  'cell.c',
  'contents.c',
  'convert.c',
  'decode.c',
  'digits.c',
  'dlpack_export.c',
  'dlpack_import.c',
  'gunzip.c',
  'headings.c',
  'lines.c',
  'load.c',
  'npy.c',
  'output.c',
  'pack.c',
  'print.c',
  'record.c',
  'rewrite.c',
  'row_checks.c',
  'rows.c',
  'save.c',
  'span.c',
  'table.c',
  'unpack.c',
)
