/* Recognises a generator among the operands of a text. */
#ifndef PY_OPS_RANDOM_H
#define PY_OPS_RANDOM_H

#include "core/call.h"

/* Converts a BitGenerator, a Generator or a RandomState. For any other object it gives false, and
 * does not fail the call. */
bool py_generator(py_call *call, PyObject *object, claret_value *out);

#endif
