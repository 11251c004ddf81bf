/* Converts Python's arguments to C values. An argument that is NULL or None gives the fallback,
 * or the library's default. What is returned lasts until the call ends. See call.h for failures. */
#ifndef PY_CORE_CONVERT_H
#define PY_CORE_CONVERT_H

#include "core/call.h"

static inline bool py_given(const PyObject *object)
{
    return object && object != Py_None;
}

bool py_flag(py_call *call, PyObject *object, bool fallback);
int64_t py_integer(py_call *call, PyObject *object, int64_t fallback);
/* Converts an integer that must not be negative. */
uint64_t py_natural(py_call *call, PyObject *object, uint64_t fallback);
double py_real(py_call *call, PyObject *object, double fallback);
/* Converts a str to UTF-8, and refuses null characters. */
const char *py_text(py_call *call, PyObject *object, const char *fallback);
/* Converts a str, bytes or an os.PathLike. */
const char *py_path(py_call *call, PyObject *object);
/* These take one string or path, or an iterable of them. Among strings, None becomes NULL. */
claret_strings py_strings(py_call *call, PyObject *object);
claret_strings py_paths(py_call *call, PyObject *object);
/* Converts a sort's key_bits. A number too large for an int becomes INT_MAX. */
int py_key_bits(py_call *call, PyObject *object);
/* Views the object's memory by the buffer protocol, with flags as for PyObject_GetBuffer. */
Py_buffer *py_buffer_view(py_call *call, PyObject *object, int flags);
/* Gathers the call's **kwargs in a dict. */
PyObject *py_keywords(py_call *call);
/* Gathers the arguments that were given, from parameter `first` on, in a dict by their names. */
PyObject *py_given_keywords(py_call *call, size_t first);
/* Converts NumPy's order=, to one of the letters C, F, A and K. */
char py_order(py_call *call, PyObject *object, char fallback);
/* Does the same for a new array, which can only be in C order or in Fortran's. */
claret_order py_layout_order(py_call *call, PyObject *object);
claret_casting py_casting(py_call *call, PyObject *object, claret_casting fallback);
/* Gives the word's place in a list that ends with NULL. The fallback is 0. */
int py_choice(py_call *call, PyObject *object, const char *const *words);
#define PY_WORDS(...) ((const char *const[]){__VA_ARGS__, NULL})

typedef struct py_list {
    size_t count;
    PyObject *const *items;
} py_list;

/* Gives the items of any iterable. */
py_list py_items(py_call *call, PyObject *object);

/* Converts an integer or a sequence of them. Only NULL gives the default, which has no
 * dimensions. */
claret_shape py_shape(py_call *call, PyObject *object);
claret_axes py_axes(py_call *call, PyObject *object);
/* Converts one integer, and refuses a sequence. */
claret_axes py_axis(py_call *call, PyObject *object);

bool py_is_same_shape(claret_shape a, claret_shape b);

/* Makes a tuple of ints, such as a shape. */
PyObject *py_from_integers(const int64_t *items, size_t count);

/* ---- dtypes.c: a dtype in Python is NumPy's ---- */

claret_dtype py_dtype(py_call *call, PyObject *object, claret_dtype fallback);
/* Refuses a number in the other byte order, which py_dtype takes for the device's own. */
claret_dtype py_exact_dtype(py_call *call, PyObject *object, claret_dtype fallback);
/* Converts a NumPy dtype that is a number in the host's byte order. Anything else gives 0. */
claret_dtype py_number_dtype(PyObject *dtype);
PyObject *py_from_dtype(claret_dtype dtype);
static inline bool py_is_inexact(claret_dtype dtype)
{
    return dtype >= CLARET_F16 && dtype <= CLARET_C128;
}
/* Gives float64, or float32 on a device without it. */
claret_dtype py_default_float(const claret_queue *queue);

#endif
