tool_sources += files('arguments.c', 'arrays.c', 'build.c', 'program.c', 'run.c')
