extension_sources += files('arguments.c', 'host_functions.c', 'kernels.c', 'patterns.c')
