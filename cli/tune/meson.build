tool_sources += files('patterns.c', 'search.c', 'trial.c', 'tune.c')
