# What cliffs.py --interfaces calls.
shared_module('c_calls', 'c_calls.c', dependencies: claret_dep)

if get_option('benchmarks')
  # For every architecture, so that it can go to another machine: see compare.py --cub.
  custom_target(
    'cub',
    input: 'cub.cu',
    output: 'cub',
    command: [find_program('nvcc'), '-O3', '-std=c++17', '-arch=all-major', '@INPUT@', '-o', '@OUTPUT@'],
    build_by_default: true,
  )
endif
