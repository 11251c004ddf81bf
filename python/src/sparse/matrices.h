/* The class that holds a sparse matrix's handle. */
#ifndef PY_SPARSE_MATRICES_H
#define PY_SPARSE_MATRICES_H

#include "runtime/handles.h"

PY_SHARED py_class py_sparse_class;

#endif
