/* Particle tables and workspaces, and the named values that they hold. */
#ifndef PY_SIM_TABLES_H
#define PY_SIM_TABLES_H

#include "runtime/handles.h"

PY_SHARED py_class py_table_class, py_workspace_class;

/* Converts a ParticleTable, and makes its queue the call's. */
claret_table *py_table(py_call *call, PyObject *object);
/* Converts a dict of values, or None. Host data is copied to the call's queue. */
claret_args py_named_operands(py_call *call, PyObject *dict);
/* Gives an Array, a number or bytes. */
PyObject *py_from_value(py_call *call, claret_value value);

#endif
