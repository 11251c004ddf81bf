extension_sources += files('driver_calls.c', 'launcher.c', 'pyopencl_arguments.c')
