extension_sources += files('profiles.c')
