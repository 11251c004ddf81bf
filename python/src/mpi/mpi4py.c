/* Sends the library's messages between ranks by calling the methods of an mpi4py communicator. */
#include "mpi/mpi4py.h"

#include <stdlib.h>

typedef struct mpi4py_link {
    PyObject *communicator;
    int ranks;
    PyObject *requests[CLARET_MPI_REQUESTS];
} mpi4py_link;

/* Messages go on while an exception waits to be raised, since the other ranks wait for them. */
typedef struct gil_scope {
    PyGILState_STATE lock;
    PyObject *type, *value, *traceback;
} gil_scope;

static gil_scope take_gil(void)
{
    gil_scope v = {.lock = PyGILState_Ensure()};
    PyErr_Fetch(&v.type, &v.value, &v.traceback);
    return v;
}

/* Takes over the result. Without one, the other ranks can only be told by ending the job. */
static void return_gil(gil_scope v, const mpi4py_link *own, PyObject *result)
{
    if (!result) {
        PyErr_WriteUnraisable(own->communicator);
        result = PyObject_CallMethod(own->communicator, "Abort", "i", 1);
    }
    Py_XDECREF(result);
    PyErr_Restore(v.type, v.value, v.traceback);
    PyGILState_Release(v.lock);
}

static PyObject *memory_view(const void *data, Py_ssize_t bytes)
{
    return PyMemoryView_FromMemory((char *)data, bytes, PyBUF_WRITE);
}

static void start_request(void *user, int request, claret_mpi_message kind, void *data, int bytes,
                          int peer, int tag)
{
    mpi4py_link *own = user;
    gil_scope v = take_gil();
    own->requests[request] =
        kind == CLARET_MPI_BROADCAST
            ? PyObject_CallMethod(own->communicator, "Ibcast", "Ni", memory_view(data, bytes), peer)
            : PyObject_CallMethod(own->communicator, kind == CLARET_MPI_SEND ? "Isend" : "Irecv",
                                  "Nii", memory_view(data, bytes), peer, tag);
    return_gil(v, own, Py_XNewRef(own->requests[request]));
}

static void wait_for_request(void *user, int request)
{
    mpi4py_link *own = user;
    gil_scope v = take_gil();
    PyObject *result = PyObject_CallMethod(own->requests[request], "Wait", NULL);
    Py_CLEAR(own->requests[request]);
    return_gil(v, own, result);
}

static void call_allgather(void *user, const void *sent, void *received, int bytes)
{
    const mpi4py_link *own = user;
    gil_scope v = take_gil();
    return_gil(v, own,
               PyObject_CallMethod(own->communicator, "Allgather", "NN", memory_view(sent, bytes),
                                   memory_view(received, (Py_ssize_t)bytes * own->ranks)));
}

static void call_alltoall(void *user, const void *sent, void *received, int bytes)
{
    const mpi4py_link *own = user;
    Py_ssize_t all = (Py_ssize_t)bytes * own->ranks;
    gil_scope v = take_gil();
    return_gil(v, own,
               PyObject_CallMethod(own->communicator, "Alltoall", "NN", memory_view(sent, all),
                                   memory_view(received, all)));
}

/* It may come too late to reach MPI, as the interpreter ends, and that does no harm. */
static void free_communicator(void *user)
{
    mpi4py_link *own = user;
    gil_scope v = take_gil();
    PyObject *ended = py_call_python("mpi4py.MPI", "Is_finalized", "()");
    if (ended == Py_False) Py_XDECREF(PyObject_CallMethod(own->communicator, "Free", NULL));
    Py_XDECREF(ended);
    Py_DECREF(own->communicator);
    return_gil(v, own, Py_NewRef(Py_None));
    free(own);
}

bool py_mpi4py_transport(claret_mpi_transport *transport, PyObject *communicator)
{
    mpi4py_link *own = calloc(1, sizeof *own);
    if (!own) return PyErr_NoMemory();
    own->communicator = Py_NewRef(communicator);
    own->ranks = transport->ranks;
    transport->start = start_request;
    transport->wait = wait_for_request;
    transport->all_gather = call_allgather;
    transport->all_to_all = call_alltoall;
    transport->close = free_communicator;
    transport->user = own;
    return true;
}
