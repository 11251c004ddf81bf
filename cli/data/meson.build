tool_sources += files('bindings.c', 'inputs.c', 'results.c', 'selection.c', 'uses.c')
