extension_sources += files('ndimage.c', 'signal.c')
