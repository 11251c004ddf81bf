extension_sources += files('object_locks.c', 'plans.c', 'tables.c', 'workspaces.c')
