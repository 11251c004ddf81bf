extension_sources += files('products.c')
