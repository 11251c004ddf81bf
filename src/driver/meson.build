sources += files('capabilities.c', 'commands.c', 'error_names.c', 'loader_lists.c', 'opencl.c', 'pocl.c', 'start_room.c')
