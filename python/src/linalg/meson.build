extension_sources += files('products.c')
extension_sources += files('spectra.c')
extension_sources += files('solvers.c')
extension_sources += files('einsum.c', 'norms.c')
