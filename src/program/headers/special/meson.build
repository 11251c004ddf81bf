device_sources += files('beta.cl', 'logistic.cl', 'pairs.cl', 'special_lanes.cl', 'vocabulary.cl')
foreach family : [
  'bessel',
  'bessel_order',
  'dawson',
  'elementary',
  'error',
  'error_inverse',
  'faddeeva',
  'gamma',
  'incomplete_gamma',
  'modified_bessel',
  'trigonometric_integrals',
]
  device_sources += files(family + '.cl', 'tables' / family + '_tables.cl')
endforeach
