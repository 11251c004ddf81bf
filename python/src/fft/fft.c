/* The one call under claret.fft, whose functions in claret/fft/ only arrange its arguments. */
#include "array/operands.h"

PY_DEFINE(_fft, "kind, x, lengths, axes, norm, /", "Any of the transforms of claret.fft.")
{
    int kind = py_choice(call, ARG(0), PY_WORDS("fft", "ifft", "rfft", "irfft", "hfft", "ihfft"));
    const claret_array *x = py_operand_array(call, ARG(1));
    claret_fft_options options = {.size = sizeof options};
    options.lengths = py_shape(call, py_given(ARG(2)) ? ARG(2) : NULL);
    options.axes = py_axes(call, ARG(3));
    options.norm = py_choice(call, ARG(4), PY_WORDS("backward", "ortho", "forward"));
    return PY_MAKE(call, claret_fft(OUT, NULL, kind, x, &options));
}

PY_PART(fft)
{
    return PY_FUNCTIONS(&_fft_def);
}
