/* numpy.convolve, numpy.correlate and scipy.signal.fftconvolve. */
#include "array/operands.h"

static claret_overlap overlap_of(py_call *call, PyObject *mode, claret_overlap fallback)
{
    if (!mode) return fallback;
    if (!PyUnicode_Check(mode)) py_reject(call, mode, "a str");
    return py_choice(call, mode, PY_WORDS("full", "same", "valid"));
}

/* A number is a vector of one element. */
static const claret_array *vector_of(py_call *call, PyObject *object)
{
    claret_array *array = py_operand_array(call, object), *vector;
    if (!array || claret_array_ndim(array)) return array;
    bool made = PY_CHECK(call, claret_expand_dims(&vector, array, CLARET_AXES(0)));
    return made ? py_hold_array(call, vector) : NULL;
}

PY_DEFINE(convolve, "a, v, mode='full'",
          "The convolution of two vectors, by direct sums.\n\n"
          "`mode` is 'full', 'same' or 'valid'. For long ones, `scipy.signal.fftconvolve` of\n"
          "Claret is faster.")
{
    const claret_array *a = vector_of(call, ARG(0)), *v = vector_of(call, ARG(1));
    claret_overlap overlap = overlap_of(call, ARG(2), CLARET_OVERLAP_FULL);
    claret_queue *queue = py_call_queue(call);
    return PY_MAKE(call, claret_convolve_vectors(OUT, queue, a, v, overlap));
}

PY_DEFINE(correlate, "a, v, mode='valid'",
          "The cross-correlation of two vectors: the sums of `a[n + k] * conj(v[n])` over `n`.\n\n"
          "`mode` is 'full', 'same' or 'valid'.")
{
    const claret_array *a = py_operand_array(call, ARG(0)), *v = py_operand_array(call, ARG(1));
    claret_overlap overlap = overlap_of(call, ARG(2), CLARET_OVERLAP_VALID);
    claret_queue *queue = py_call_queue(call);
    return PY_MAKE(call, claret_correlate_vectors(OUT, queue, a, v, overlap));
}

PY_DEFINE(_fftconvolve, "in1, in2, mode, axes, /", "See claret.scipy.signal.fftconvolve.")
{
    const claret_array *a = py_operand_array(call, ARG(0)), *b = py_operand_array(call, ARG(1));
    claret_overlap overlap = overlap_of(call, ARG(2), CLARET_OVERLAP_FULL);
    claret_axes axes = py_axes(call, ARG(3));
    claret_queue *queue = py_call_queue(call);
    return PY_MAKE(call, claret_fftconvolve(OUT, queue, a, b, overlap, axes));
}

PY_PART(signal)
{
    return PY_FUNCTIONS(&convolve_def, &correlate_def, &_fftconvolve_def);
}
