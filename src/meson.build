private_include = include_directories('.')

# Each layer adds to these, and may use only the layers before it.
sources = []
device_sources = []
objects = []
dependencies = [
  dependency('threads'),
  cc.find_library('m', required: false),
  cc.find_library('dl', required: false),
]
foreach layer : [
  'base',
  'driver',
  'runtime',
  'memory',
  'profile',
  'program',
  'array',
  'patterns',
  'expr',
  'graph',
  'ops',
  'linalg',
  'fft',
  'ndimage',
  'sparse',
  'eval',
  'check',
  'kernel',
  'io',
  'sim',
]
  subdir(layer)
endforeach

sources += custom_target(
  'device code',
  input: device_sources,
  output: 'device_code.c',
  command: [find_program('../scripts/embed.py'), '@OUTPUT@', '@INPUT@'],
)

libclaret = both_libraries(
  'claret',
  sources,
  objects: objects,
  include_directories: [public_include, private_include],
  dependencies: dependencies,
  gnu_symbol_visibility: 'hidden',
  # Drivers and exit handlers call back into the library, so it must stay loaded.
  link_args: cc.get_supported_link_arguments('-Wl,-z,nodelete'),
  version: meson.project_version(),
  soversion: 0,
  build_by_default: not get_option('wheel'),
  install: not get_option('wheel'),
)

claret_dep = declare_dependency(link_with: libclaret.get_shared_lib(), include_directories: public_include)
claret_static_dep = declare_dependency(
  link_with: libclaret.get_static_lib(),
  include_directories: public_include,
  dependencies: dependencies,
)
# For tests that reach inside.
claret_internal_dep = declare_dependency(dependencies: claret_static_dep, include_directories: private_include)

if not get_option('wheel')
  import('pkgconfig').generate(
    libclaret,
    description: 'Arrays and fused expressions on any OpenCL device',
  )
endif
