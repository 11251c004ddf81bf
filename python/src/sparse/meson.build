extension_sources += files('iterative.c', 'matrices.c')
