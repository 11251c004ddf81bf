extension_sources += files('programs.c')
