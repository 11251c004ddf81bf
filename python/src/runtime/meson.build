extension_sources += files(
  'contexts.c',
  'devices.c',
  'events.c',
  'handles.c',
  'platforms.c',
  'queues.c',
)
