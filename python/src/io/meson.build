extension_sources += files('dlpack.c', 'files.c')
