tool_sources += files('bindings.c', 'inputs.c', 'results.c', 'uses.c')
