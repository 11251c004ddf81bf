sources += files(
  'products.c',
)
