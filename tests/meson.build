# Each C test is a program, in the folder and the suite of its subject. It is linked statically, so
# that it can reach inside the library, and runs wherever it is copied.
cmocka = dependency('cmocka', version: '>=1.1.5')
test_dep = declare_dependency(
  include_directories: include_directories('.'),
  dependencies: [claret_internal_dep, cmocka, dependency('jansson')],
)
support = static_library(
  'support',
  files(
    'support/arrays.c',
    'support/events.c',
    'support/guarded.c',
    'support/kernels.c',
    'support/memory.c',
    'support/process.c',
    'support/raw.c',
    'support/spy.c',
    'support/tour.c',
  ),
  dependencies: test_dep,
)

# Each program has its further suites beside it:
#   full       too slow for the quick tier
#   shapes     runs again in the GPU shape of each kernel, and under Oclgrind
#   lookback   runs again with groups that wait for each other
#   threads    runs again under ThreadSanitizer
#   pinned     runs a second time, downloading small arrays through pinned memory as a GPU does
subjects = {
  'runtime': {
    'api': [],
    'devices': [],
    'endurance': ['full'],
    'events': ['threads'],
    'fault_sweeps': ['full'],
    'faults': ['full'],
    'host_functions': ['threads', 'pinned'],
    'process': [],
    'queues': [],
    'schedules': ['threads'],
    'statuses': [],
    'threads': ['threads'],
    'waits': ['pinned'],
  },
  'memory': {
    'buffers': [],
    'images': [],
    'limits': ['full'],
    'mappings': [],
    'pool': [],
    'staging': ['threads'],
    'transfers': ['pinned'],
  },
  'profile': {'profile': []},
  'program': {'cache': [], 'programs': [], 'progress': ['threads'], 'shared_cache': ['full']},
  'array': {'dtypes': [], 'numbers': []},
  'patterns': {
    'long_inputs': ['full'],
    'map_reduce': ['shapes'],
    'patterns': ['shapes'],
    'scans': ['shapes', 'lookback'],
    'snippets': [],
    'sorts': ['shapes', 'lookback'],
    'tuning': [],
  },
  'expr': {'fusion': [], 'special_parts': ['shapes'], 'trees': []},
  'graph': {'graph': ['shapes', 'threads'], 'meetings': ['lookback']},
  'ops': {
    'building': [],
    'histograms': ['shapes'],
    'indexing': ['shapes'],
    'ufuncs': ['shapes'],
    'masks': [],
    'pitfalls': [],
    'random': ['shapes'],
    'ranks': ['shapes'],
  },
  'linalg': {'linalg': ['shapes', 'lookback'], 'ordering': []},
  'ndimage': {'image_filters': ['shapes'], 'regions': []},
  'sparse': {'sparse': ['shapes']},
  'kernel': {
    'arguments': [],
    'launches': [],
    'precisions': [],
    'samplers': [],
    'view_arguments': [],
  },
  'io': {'files': []},
  'sim': {'cells': [], 'plans': [], 'tables': []},
}

foreach subject, programs : subjects
  foreach name, suites : programs
    program = executable(
      'test_' + name,
      subject / 'test_@0@.c'.format(name),
      link_with: support,
      dependencies: test_dep,
    )
    test(name, program, suite: [subject] + suites, timeout: 600)
    if 'pinned' in suites
      test(
        name + '-pinned',
        program,
        suite: [subject] + ('full' in suites ? ['full'] : []),
        env: ['CLARET_STAGING=pin_small=1'],
        timeout: 600,
      )
    endif
  endforeach
endforeach

# With stand-ins for the tool's timing and checks.
tune_search = executable(
  'test_tune_search',
  files('cli/test_tune_search.c'),
  link_with: support,
  dependencies: [test_dep, tune_search_dep],
)
test('tune_search', tune_search, suite: 'cli')

if mpi.found()
  test_mpi = executable(
    'test_mpi',
    files('mpi/arrays.c', 'mpi/main.c', 'mpi/tables.c'),
    dependencies: [claret_mpi_static_dep, claret_internal_dep, cmocka.partial_dependency(compile_args: true)],
  )
  # One rank goes first and alone, so that the others find most kernels in the driver's cache.
  foreach ranks : [1, 3]
    test(
      'mpi-@0@'.format(ranks),
      find_program('../scripts/run-ranks'),
      args: [ranks.to_string(), test_mpi],
      env: {'RANKS_TIMEOUT': '500'},
      suite: 'mpi',
      is_parallel: false,
      timeout: 600,
    )
  endforeach
endif

# Makes the machine's device pass for a smaller one, for any program that loads it.
small_device = shared_library(
  'small_device',
  'support/simulated/habits.c',
  'support/simulated/limits.c',
  include_directories: [public_include, private_include],
  dependencies: [cc.find_library('dl', required: false), dependency('threads')],
  override_options: ['b_sanitize=none'],
)
foreach name, suites : {'small_device': ['simulated', 'full'], 'other_drivers': ['full']}
  test(
    name,
    executable(
      'test_' + name,
      'runtime/test_@0@.c'.format(name),
      link_with: [support, small_device],
      dependencies: test_dep,
    ),
    suite: ['runtime'] + suites,
    timeout: 600,
  )
endforeach
