extension_include = include_directories('.')
extension_sources = files('module.c')

# Each layer adds its sources, and may use only the layers before it.
foreach layer : [
  'core',
  'runtime',
  'profile',
  'array',
  'memory',
  'program',
  'ops',
  'linalg',
  'kernel',
  'io',
  'sim',
  'mpi',
  'pyopencl',
]
  subdir(layer)
endforeach
