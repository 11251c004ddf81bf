tool_sources += files('eval.c', 'long_integers.c', 'parts.c')
