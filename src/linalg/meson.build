sources += files(
  'products.c',
  'steps.c',
)
