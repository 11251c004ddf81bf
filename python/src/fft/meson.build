extension_sources += files('fft.c')
