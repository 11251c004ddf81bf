tool_sources += files('cache.c', 'check.c', 'devices.c', 'info.c')
