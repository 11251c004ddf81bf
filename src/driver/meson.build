sources += files(
  'build_log.c',
  'builtins.c',
  'capabilities.c',
  'commands.c',
  'compilers.c',
  'error_names.c',
  'loader_lists.c',
  'opencl.c',
  'pip_driver.c',
  'pocl.c',
  'start_room.c',
)
