# Linked statically, so that a test can reach inside, and runs wherever it is copied.
cmocka = dependency('cmocka', version: '>=1.1.5')
support = static_library(
  'support',
  files('c/support/arrays.c', 'c/support/process.c', 'c/support/raw.c', 'c/support/spy.c'),
  files('c/support/events.c'),
  files('c/support/guarded.c'),
  files('c/support/kernels.c'),
  files('c/support/memory.c'),
  files('c/support/tour.c'),
  dependencies: [claret_internal_dep, cmocka],
)

programs = {}
foreach name : [
  'api',
  'arguments',
  'bins',
  'buffers',
  'cache',
  'cells',
  'crowd',
  'devices',
  'dtypes',
  'endurance',
  'events',
  'faults',
  'fusion',
  'host',
  'images',
  'indexing',
  'large',
  'launches',
  'linalg',
  'mappings',
  'memory',
  'patterns',
  'plans',
  'pool',
  'precisions',
  'process',
  'profile',
  'programs',
  'queues',
  'random',
  'samplers',
  'samples',
  'scans',
  'schedules',
  'shapes',
  'snippets',
  'sorts',
  'staging',
  'sweeps',
  'tables',
  'threads',
  'transfers',
  'tuning',
  'waits',
  'windows',
]
  programs += {
    name: executable(
      'test_' + name,
      'c/test_@0@.c'.format(name),
      link_with: support,
      dependencies: [claret_internal_dep, cmocka, dependency('jansson')],
    ),
  }
  suites = name in ['bins', 'indexing', 'linalg', 'patterns', 'random', 'shapes'] ? ['shapes'] : ['runtime']
  if name in ['scans', 'sorts']
    suites = ['shapes', 'lookback']
  endif
  test(name, programs[name], suite: suites, timeout: 600)
endforeach

# A card's way with small downloads, on any device.
foreach name : ['host', 'transfers', 'waits']
  test(name + '-pinned', programs[name], suite: 'runtime', env: ['CLARET_STAGING=pin_small=1'], timeout: 600)
endforeach

# With stand-ins for the tool's timing and checks.
tune_search = executable(
  'test_tune_search',
  files('c/test_tune_search.c'),
  link_with: support,
  dependencies: [claret_internal_dep, cmocka, tune_search_dep],
)
test('tune_search', tune_search, suite: ['runtime'])

if mpi.found()
  test_mpi = executable(
    'test_mpi',
    files('c/mpi/arrays.c', 'c/mpi/main.c', 'c/mpi/tables.c'),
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
  'c/support/small_device.c',
  include_directories: [public_include, private_include],
  dependencies: cc.find_library('dl', required: false),
  override_options: ['b_sanitize=none'],
)
test(
  'small_device',
  executable(
    'test_small_device',
    'c/test_small_device.c',
    link_with: [support, small_device],
    dependencies: [claret_internal_dep, cmocka],
  ),
  suite: 'simulated',
  timeout: 600,
)
