extension_sources += files('groups.c', 'mpi4py.c')
