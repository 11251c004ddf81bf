tool_sources += files('patterns.c', 'rows.c', 'search.c', 'trial.c', 'tune.c')
