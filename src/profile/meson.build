sources += files(
  'at_exit.c',
  'ledger.c',
  'profile.c',
  'recorder.c',
  'text.c',
)
