extension_sources += files('dlpack.c')
