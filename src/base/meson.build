sources += files('alloc.c', 'brief_lock.c', 'error.c', 'file.c', 'hash.c', 'host_memory.c', 'lru.c', 'number.c', 'options.c', 'settings.c', 'shared_library.c', 'text.c', 'version.c')
