/* A transport that calls mpi4py, so that the package links no MPI and works with any. */
#ifndef PY_MPI_MPI4PY_H
#define PY_MPI_MPI4PY_H

#include "core/convert.h"

#include <claret/mpi/group.h>

/* Fills in the functions. The communicator is then the transport's, which frees it on closing. */
bool py_mpi4py_transport(claret_mpi_transport *transport, PyObject *communicator);

#endif
