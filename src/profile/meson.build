sources += files(
  'at_exit.c',
  'ledger.c',
  'open_queue.c',
  'profile.c',
  'recorder.c',
  'text.c',
)
