/* Python's arguments as C's. An argument that is NULL or None gives the fallback, or the library's
 * default. What is returned lasts until the call ends. See call.h for failures. */
#ifndef PY_CONVERT_H
#define PY_CONVERT_H

#include "core/call.h"

static inline bool py_given(const PyObject *object)
{
    return object && object != Py_None;
}

bool py_flag(py_call *call, PyObject *object, bool fallback);
int64_t py_integer(py_call *call, PyObject *object, int64_t fallback);
/* An integer that is not negative. */
uint64_t py_natural(py_call *call, PyObject *object, uint64_t fallback);
double py_real(py_call *call, PyObject *object, double fallback);
/* UTF-8, without null characters. */
const char *py_text(py_call *call, PyObject *object, const char *fallback);
/* From a str, bytes or os.PathLike. */
const char *py_path(py_call *call, PyObject *object);
/* The word's place in a list that ends with NULL. The fallback is 0. */
int py_choice(py_call *call, PyObject *object, const char *const *words);
#define PY_WORDS(...) ((const char *const[]){__VA_ARGS__, NULL})

typedef struct py_list {
    size_t count;
    PyObject *const *items;
} py_list;

/* The items of any iterable. */
py_list py_items(py_call *call, PyObject *object);

/* From an integer or a sequence of them. Only NULL is the default, which has no dimensions. */
claret_shape py_shape(py_call *call, PyObject *object);
claret_axes py_axes(py_call *call, PyObject *object);
/* From one integer. */
claret_axes py_axis(py_call *call, PyObject *object);

bool py_is_same_shape(claret_shape a, claret_shape b);

/* The other way. */
PyObject *py_from_integers(const int64_t *items, size_t count);

/* ---- dtypes.c: a dtype in Python is NumPy's ---- */

claret_dtype py_dtype(py_call *call, PyObject *object, claret_dtype fallback);
/* The dtype of a NumPy dtype that is a number in the host's byte order; otherwise 0. */
claret_dtype py_number_dtype(PyObject *dtype);
PyObject *py_from_dtype(claret_dtype dtype);
static inline bool py_is_inexact(claret_dtype dtype)
{
    return dtype >= CLARET_F16 && dtype <= CLARET_C128;
}
/* float64, or float32 on a device without it. */
claret_dtype py_default_float(const claret_queue *queue);

/* ---- operands.c ---- */

/* False, and no failure, unless it is a bool, int, float or complex, or one of NumPy's numbers,
 * which keeps its dtype. */
bool py_number(py_call *call, PyObject *object, claret_value *out);
/* An array, an expression or a number. Host data is copied to the call's queue. NULL or None is
 * refused, unless the operand is optional. */
claret_value py_operand(py_call *call, PyObject *object);
claret_value py_optional_operand(py_call *call, PyObject *object);
claret_values py_operands(py_call *call, py_list objects);
/* The same, but beside floats an int of any size is taken, as a float. */
claret_value py_operand_among(py_call *call, PyObject *object, bool floats);
/* A value to store in `target`, which may be NULL after a failure. */
claret_value py_operand_for(py_call *call, PyObject *object, const claret_array *target);
/* Indices or a mask. Unlike elsewhere, an empty list holds integers. */
claret_value py_index_operand(py_call *call, PyObject *object);
/* That of the array or tree, or which the number has when it stands alone; 0 for no value. */
claret_dtype py_value_dtype(claret_value value);
claret_shape py_value_shape(claret_value value);
/* As py_operand, but always an array. */
claret_array *py_operand_array(py_call *call, PyObject *object);
/* The dtype in which x is summed: that given, or one that holds both x and a float `out`, or 0. */
claret_dtype py_total_dtype(py_call *call, claret_value x, PyObject *dtype, PyObject *out);
/* Whether an operator should take it, or leave it to the other side. */
bool py_is_operand(PyObject *object);

#endif
