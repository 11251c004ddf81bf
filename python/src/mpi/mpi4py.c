#include "mpi/mpi4py.h"

#include <stdlib.h>

typedef struct channel {
    PyObject *communicator;
    int ranks;
    PyObject *requests[CLARET_MPI_REQUESTS];
} channel;

/* Messages go on while an exception waits to be raised, since the other ranks wait for them. */
typedef struct visit {
    PyGILState_STATE lock;
    PyObject *type, *value, *traceback;
} visit;

static visit enter(void)
{
    visit v = {.lock = PyGILState_Ensure()};
    PyErr_Fetch(&v.type, &v.value, &v.traceback);
    return v;
}

/* Takes over the result. Without one, the other ranks can only be told by ending the job. */
static void leave(visit v, const channel *own, PyObject *result)
{
    if (!result) {
        PyErr_WriteUnraisable(own->communicator);
        result = PyObject_CallMethod(own->communicator, "Abort", "i", 1);
    }
    Py_XDECREF(result);
    PyErr_Restore(v.type, v.value, v.traceback);
    PyGILState_Release(v.lock);
}

static PyObject *lend(const void *data, Py_ssize_t bytes)
{
    return PyMemoryView_FromMemory((char *)data, bytes, PyBUF_WRITE);
}

static void start(void *user, int request, claret_mpi_message kind, void *data, int bytes, int peer,
                  int tag)
{
    channel *own = user;
    visit v = enter();
    own->requests[request] =
        kind == CLARET_MPI_BROADCAST
            ? PyObject_CallMethod(own->communicator, "Ibcast", "Ni", lend(data, bytes), peer)
            : PyObject_CallMethod(own->communicator, kind == CLARET_MPI_SEND ? "Isend" : "Irecv",
                                  "Nii", lend(data, bytes), peer, tag);
    leave(v, own, Py_XNewRef(own->requests[request]));
}

static void wait_for(void *user, int request)
{
    channel *own = user;
    visit v = enter();
    PyObject *result = PyObject_CallMethod(own->requests[request], "Wait", NULL);
    Py_CLEAR(own->requests[request]);
    leave(v, own, result);
}

static void all_gather(void *user, const void *sent, void *received, int bytes)
{
    const channel *own = user;
    visit v = enter();
    leave(v, own,
          PyObject_CallMethod(own->communicator, "Allgather", "NN", lend(sent, bytes),
                              lend(received, (Py_ssize_t)bytes * own->ranks)));
}

static void all_to_all(void *user, const void *sent, void *received, int bytes)
{
    const channel *own = user;
    Py_ssize_t all = (Py_ssize_t)bytes * own->ranks;
    visit v = enter();
    leave(v, own,
          PyObject_CallMethod(own->communicator, "Alltoall", "NN", lend(sent, all),
                              lend(received, all)));
}

/* It may come too late to reach MPI, as the interpreter ends, and that does no harm. */
static void close_channel(void *user)
{
    channel *own = user;
    visit v = enter();
    PyObject *ended = py_call_in("mpi4py.MPI", "Is_finalized", "()");
    if (ended == Py_False) Py_XDECREF(PyObject_CallMethod(own->communicator, "Free", NULL));
    Py_XDECREF(ended);
    Py_DECREF(own->communicator);
    leave(v, own, Py_NewRef(Py_None));
    free(own);
}

bool py_mpi4py_transport(claret_mpi_transport *transport, PyObject *communicator)
{
    channel *own = calloc(1, sizeof *own);
    if (!own) return PyErr_NoMemory();
    own->communicator = Py_NewRef(communicator);
    own->ranks = transport->ranks;
    transport->start = start;
    transport->wait = wait_for;
    transport->all_gather = all_gather;
    transport->all_to_all = all_to_all;
    transport->close = close_channel;
    transport->user = own;
    return true;
}
