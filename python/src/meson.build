extension_include = include_directories('.')
extension_sources = files('module.c')

# Each layer adds its sources, and may use only the layers before it.
# Unlike in the library, memory comes after array, since buffers and images take and give Arrays.
foreach layer : [
  'core',
  'runtime',
  'profile',
  'array',
  'memory',
  'program',
  'ops',
  'linalg',
  'fft',
  'ndimage',
  'sparse',
  'eval',
  'kernel',
  'io',
  'sim',
  'mpi',
  'pyopencl',
]
  subdir(layer)
endforeach
