/* Converts the operands of array operations: Arrays, numbers, lists and NumPy's arrays. What is
 * returned lasts until the call ends. */
#ifndef PY_ARRAY_OPERANDS_H
#define PY_ARRAY_OPERANDS_H

#include "array/array.h"

/* Converts a bool, int, float or complex, or one of NumPy's numbers, which keeps its dtype. For any
 * other object it gives false, and does not fail the call. */
bool py_number(py_call *call, PyObject *object, claret_value *out);

/* Whether each object is one of Python's or NumPy's numbers. */
bool py_are_numbers(PyObject *const *objects, size_t count);
/* Gives what NumPy's function of the same name gives for the call's arguments. It is for plain
 * numbers, which are not worth a kernel and a wait. */
PyObject *py_ask_numpy(py_call *call);

/* Converts an operand that takes no Python code to convert, borrowing it as py_borrow does. For any
 * other it gives false, and does not fail the call. */
static inline bool py_plain_operand(py_call *call, PyObject *object, claret_value *out)
{
    int overflow = 0;
    out->dtype = 0;
    if (PyFloat_CheckExact(object)) {
        out->kind = CLARET_VALUE_FLOAT;
        out->as.parts[0] = PyFloat_AsDouble(object);
    } else if (PyLong_CheckExact(object)) {
        out->kind = CLARET_VALUE_INT;
        out->as.integer = PyLong_AsLongLongAndOverflow(object, &overflow);
    } else {
        out->kind = CLARET_VALUE_ARRAY;
        return (out->as.array = py_borrow(call, object)) != NULL;
    }
    return !overflow;
}

/* Gives an array, an expression or a number. Host data is copied to the call's queue. NULL or None
 * is refused, unless the operand is optional. */
claret_value py_operand(py_call *call, PyObject *object);
claret_value py_optional_operand(py_call *call, PyObject *object);
claret_values py_operands(py_call *call, py_list objects);
/* When `floats` is true, an int too large for any integer dtype is taken too, as a float. */
claret_value py_operand_among(py_call *call, PyObject *object, bool floats);
/* Converts a value that is to be stored in `target`, which may be NULL after a failure. */
claret_value py_operand_for(py_call *call, PyObject *object, const claret_array *target);
/* Convert where= and initial=. Their defaults give no value. */
claret_value py_mask(py_call *call, PyObject *where);
claret_value py_initial(py_call *call, PyObject *initial);
/* Converts indices or a mask. Unlike elsewhere, an empty list holds integers. */
claret_value py_index_operand(py_call *call, PyObject *object);
/* Converts as py_operand does, but makes even a number an array. */
claret_array *py_operand_array(py_call *call, PyObject *object);
/* Converts the key of x[key]. */
claret_subscripts py_subscripts(py_call *call, PyObject *object);
/* Whether an operator should take the object, or leave the operation to the other side. */
bool py_is_operand(PyObject *object);

/* Gives the dtype of an array or a tree, or the one that a number has alone, or 0 for no value. */
claret_dtype py_value_dtype(claret_value value);
claret_shape py_value_shape(claret_value value);
/* Converts order=. 'A' becomes 'F' if x is contiguous only in Fortran's order, and else 'C'. */
char py_order_for(py_call *call, PyObject *order, char fallback, claret_value x);
/* Gives the dtype to sum x in: the one given, or one that holds both x and a float `out`, or 0. */
claret_dtype py_total_dtype(py_call *call, claret_value x, PyObject *dtype, PyObject *out);
/* Makes the expression tree of a cast. A dtype of 0 is the value's own. */
claret_expr *py_cast_tree(py_call *call, claret_value value, claret_dtype dtype);
/* Whether the array is a writable view of one of the operands. A result of no dimensions that is
 * such a view must stay an Array, where any other becomes a Scalar. */
bool py_views_any(const claret_array *array, claret_args operands);

/* Stores the object in `target`, cast as astype would cast it. */
bool py_assign_object(py_call *call, claret_array *target, PyObject *object);
/* Does target[...] = object, which also refuses a scalar that does not fit the dtype. With `is_one`
 * the target is a single element, and a sequence is refused. */
bool py_set_object(py_call *call, claret_array *target, PyObject *object, bool is_one);

#endif
