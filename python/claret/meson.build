package_folder = python.get_install_dir(pure: false) / 'claret'

shared_module(
  '_core',
  extension_sources,
  include_directories: extension_include,
  name_prefix: '',
  name_suffix: 'abi3.so',
  c_args: ['-DPy_LIMITED_API=0x030B0000'] + cc.get_supported_arguments('-fno-plt'),
  dependencies: [mpi_calls_dep, claret_static_dep, python.dependency()],
  gnu_symbol_visibility: 'hidden',
  # Only PyInit__core is exported, so another copy of zlib or of Claret in the process is no matter.
  link_args: ['-Wl,--exclude-libs,ALL', '-Wl,-z,nodelete'],
  install: get_option('wheel'),
  install_dir: package_folder,
)

if get_option('wheel')
  install_data(meson.project_source_root() / 'NOTICE', install_dir: package_folder)
endif
if get_option('bundled') != ''
  install_subdir(get_option('bundled'), install_dir: package_folder / 'bundled', strip_directory: true)
endif

foreach name : [
  '__init__.py',
  '_arguments.py',
  '_core.pyi',
  '_dispatch.py',
  '_dtypes.py',
  '_exports.py',
  '_fallback.py',
  '_flat.py',
  '_interop.py',
  '_methods.py',
  '_ndarray.py',
  '_neighbours.py',
  '_operands.py',
  '_packages.py',
  '_patterns.py',
  '_pickling.py',
  '_plans.py',
  '_printing.py',
  '_scalars.py',
  '_ranks.pyi',
  '_runtime.pyi',
  '_sim.pyi',
  '_simulation.py',
  '_standard.py',
  '_ufuncs.py',
  '_unsupported.py',
  'ctypeslib.py',
  'dtypes.py',
  'exceptions.py',
  'polynomial.py',
  'py.typed',
  'testing.py',
  'typing.py',
]
  if get_option('wheel')
    install_data(name, install_dir: package_folder)
  else
    # With links beside the extension, the build's python folder can go on PYTHONPATH.
    custom_target(
      'link ' + name,
      input: name,
      output: name,
      command: ['ln', '-sfr', '@INPUT@', '@OUTPUT@'],
      build_by_default: true,
    )
  endif
endforeach

subpackages = ['_routines', 'demo', 'fft', 'lib', 'linalg', 'ma', 'mpi', 'random', 'scipy']

if get_option('wheel')
  caches = ['__pycache__', 'path/__pycache__', 'path/pyopencl/__pycache__']
  foreach folder : ['_array', '_constants', '_kernel', '_memory', '_patterns', '_runtime', 'characterize', 'compyte']
    caches += 'path/pyopencl' / folder / '__pycache__'
  endforeach
  install_subdir('compat', install_dir: package_folder, exclude_directories: caches)
  foreach folder : subpackages
    install_subdir(folder, install_dir: package_folder, exclude_directories: ['__pycache__', 'ndimage/__pycache__', 'sparse/__pycache__'])
  endforeach
else
  foreach folder : ['compat'] + subpackages
    custom_target(
      'link ' + folder,
      output: folder,
      command: ['ln', '-sfnr', meson.current_source_dir() / folder, '@OUTPUT@'],
      build_by_default: true,
    )
  endforeach
endif
