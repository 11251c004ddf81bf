/* The type claret.ufunc, whose objects are the elementwise functions and the products. */
#ifndef PY_OPS_UFUNC_H
#define PY_OPS_UFUNC_H

#include "array/array.h"
#include "runtime/handles.h"

PY_SHARED PyTypeObject *py_ufunc_type;

typedef struct py_ufunc {
    PyObject_HEAD py_vectorcall *vectorcall;
    claret_op ops[2]; /* one for each result; a product has none */
    size_t nin, nout;
    const char *signature; /* a product's core dimensions, or NULL */
    PyObject *on_host;     /* gives the result for plain numbers, or NULL */
    PyObject *attributes;
    py_definition definition; /* of a call; its first parameter is the ufunc */
} py_ufunc;

/* The keywords of a ufunc's call, after its operands and `out`. */
#define PY_UFUNC_KEYWORDS "casting='same_kind', order='K', dtype=None, subok=True"

/* Adds a product to the module as a ufunc. The definition's first parameter is the ufunc. */
bool py_add_product_ufunc(const py_definition *definition, const char *signature);

#endif
