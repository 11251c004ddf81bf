project(
  'claret',
  'c',
  version: '0.1.0',
  license: 'MIT',
  meson_version: '>=0.61',
  default_options: [
    'c_std=c11',
    'warning_level=2',
    'buildtype=debugoptimized',
    'default_library=both',
    'libdir=lib', # Meson may choose lib64, where Debian's CMake does not look
  ],
)

# This comes first, since installing what else is missing would not help.
if get_option('python') or get_option('wheel')
  python = import('python').find_installation('python3')
  is_free_threaded = '@0@'.format(python.get_variable('Py_GIL_DISABLED', 0)) == '1'
  if python.language_version().version_compare('<3.11') or is_free_threaded
    error('Claret needs CPython 3.11 or later, and not its free-threaded build; this is @0@@1@'.format(
      python.language_version(), is_free_threaded ? 't' : ''))
  endif
endif

cc = meson.get_compiler('c')
add_project_arguments(
  '-D_GNU_SOURCE',
  cc.get_supported_arguments('-Wshadow', '-Wvla', '-Wstrict-prototypes', '-Wmissing-prototypes'),
  # Lets the library call its own public functions directly, and inline them.
  cc.get_supported_arguments('-fno-semantic-interposition'),
  language: 'c',
)

# Headers only: the OpenCL loader is opened at run time, xxHash is inlined, and Random123 is device code.
foreach header, package : {
  'CL/cl.h': 'opencl-headers',
  'Random123/philox.h': 'librandom123-dev',
  'uthash.h': 'uthash-dev',
  'xxhash.h': 'libxxhash-dev',
}
  if not cc.has_header(header, args: '-DCL_TARGET_OPENCL_VERSION=300')
    error('@0@ is missing; on Debian and Ubuntu, install @1@'.format(header, package))
  endif
endforeach

# A wheel carries its small dependencies, so that it needs only an OpenCL driver.
linkage = get_option('wheel') ? {'static': true} : {}

if not get_option('wheel')
  install_data('CHANGELOG.md', 'LICENSE', 'NOTICE', 'README.md', install_dir: get_option('datadir') / 'doc/claret')
  install_subdir('docs', install_dir: get_option('datadir') / 'doc/claret')
  install_man('cli/claret.1')
  subdir('cmake')
endif

public_include = include_directories('include')
subdir('include')
subdir('src')
subdir('mpi')
subdir('cli')
if get_option('python') or get_option('wheel')
  subdir('python')
endif
if get_option('tests')
  subdir('tests')
endif
if get_option('examples') or get_option('tests')
  subdir('examples')
endif
if get_option('tests') or get_option('fuzz')
  subdir('tests/fuzz')
endif
if not get_option('wheel')
  subdir('bench')
endif
