sources += files(
  'build.c',
  'cache_folder.c',
  'compile.c',
  'compiler_room.c',
  'directives.c',
  'disk_cache.c',
  'headers.c',
  'includes.c',
  'kernel.c',
  'launch.c',
  'memory_cache.c',
  'probe.c',
  'progress.c',
  'signature.c',
  'special.c',
  'tokens.c',
  'launch/first_launch.c',
  'launch/group_limit.c',
  'launch/loop_guards.c',
  'launch/split_launch.c',
)
device_sources += files(
  'headers/cells.cl',
  'headers/multiply_high.cl',
  'headers/random.cl',
  'headers/random_real.cl',
)
device_sources += custom_target(
  'Random123 as device code',
  input: 'headers/random123.in',
  output: 'random123.cl',
  depfile: 'random123.d',
  command: [
    cc.cmd_array(), get_option('c_args'),
    ['-E', '-P', '-undef', '-x', 'c', '-MD', '-MF', '@DEPFILE@', '-MT', '@OUTPUT@'],
    ['@INPUT@', '-o', '@OUTPUT@'],
  ],
)
subdir('headers/special')
