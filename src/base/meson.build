sources += files('alloc.c', 'error.c', 'file.c', 'hash.c', 'host_memory.c', 'lru.c', 'number.c', 'options.c', 'settings.c', 'text.c', 'version.c')
