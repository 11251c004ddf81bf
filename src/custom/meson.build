sources += files(
  'arguments.c',
  'glue.c',
  'guest.c',
  'job.c',
  'macros.c',
  'pattern.c',
  'roles.c',
  'run.c',
  'types.c',
  'uses.c',
  'work_items.c',
)
device_sources += files(
  'lanes.cl',
  'totals.cl',
)
