tool_sources += files('cache.c', 'devices.c', 'info.c')
