/* Shares host memory both ways: Python's with the library, and mapped device memory with Python. */
#ifndef PY_MEMORY_HOST_MEMORY_H
#define PY_MEMORY_HOST_MEMORY_H

#include "runtime/events.h"

/* Views an object's plain data, with flags as for PyObject_GetBuffer. The memory stays in place for
 * as long as `*keeper` lives, which is a memoryview that the call holds. */
const Py_buffer *py_host_view(py_call *call, PyObject **keeper, PyObject *object, int flags);

/* Memory of the library's that Python is to see as a NumPy array. */
typedef struct py_loan {
    claret_mapping_info info;
    claret_mapping *mapping; /* these two may be NULL, and are kept alive */
    claret_buffer *buffer;
    bool copy; /* lend a copy, which stays valid whatever becomes of the memory */
} py_loan;

/* Whether mapped memory of a buffer stays where it is after the mapping has ended. */
bool py_maps_in_place(const claret_queue *queue);
/* Makes the NumPy array. `out` receives a new reference to its base object, the lender. */
PyObject *py_lend(PyObject **out, const py_loan *loan);
/* Ends a lender's loan, and writes a copy back. Dropping its last reference does so too. */
void py_take_back(PyObject *object);

/* Makes a Mapping, which takes over `mapping`. `buffer` is NULL for an image, and `copy` is the
 * argument of map(). */
PyObject *py_from_mapping(py_call *call, claret_mapping *mapping, claret_buffer *buffer,
                          py_command *command, PyObject *copy);

#endif
