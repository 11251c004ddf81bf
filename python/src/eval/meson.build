extension_sources += files('eval.c')
