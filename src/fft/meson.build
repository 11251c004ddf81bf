sources += files(
  'fft.c',
  'plan.c',
)

has_vkfft = get_option('vkfft').require(
  cc.has_header('vkFFT.h'),
  error_message: 'vkFFT.h is missing; on Debian and Ubuntu, install libvkfft-dev',
).allowed()
if has_vkfft
  # The header is a code generator of 30,000 lines, which would take minutes to optimise.
  objects += static_library(
    'vkfft',
    'vkfft.c',
    include_directories: [public_include, private_include],
    gnu_symbol_visibility: 'hidden',
    pic: true,
    override_options: ['optimization=0', 'debug=false', 'b_sanitize=none'],
  ).extract_all_objects(recursive: false)
else
  sources += files('no_vkfft.c')
endif
