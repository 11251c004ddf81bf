extension_sources += files('cache.c', 'models.c', 'programs.c')
