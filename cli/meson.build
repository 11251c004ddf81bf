tool_sources = files('main.c')

# Each layer adds its sources, and may use only the layers before it.
foreach layer : [
  'common',
  'data',
  'inspect',
  'eval',
  'run',
  'bench',
  'tune',
]
  subdir(layer)
endforeach

claret_tool = executable(
  'claret',
  tool_sources,
  dependencies: [
    claret_static_dep,
    dependency('jansson', kwargs: linkage, not_found_message: 'On Debian and Ubuntu, install libjansson-dev'),
  ],
  install: true,
)

# The search of `claret tune` alone, for a test that stands in for its timing and checks.
tune_search_dep = declare_dependency(
  sources: files('common/progress.c', 'common/report.c', 'tune/search.c'),
  include_directories: include_directories('.'),
)
