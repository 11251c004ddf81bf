extension_sources += files(
  'allocators.c',
  'buffers.c',
  'copies.c',
  'host_memory.c',
  'images.c',
  'mappings.c',
  'pools.c',
  'samplers.c',
)
