/* The only file that calls MPI. Its errors are fatal: one rank could not tell the others of them.
 */
#include "job.h"

#include <claret/mpi.h>

typedef struct mpi_channel {
    MPI_Comm communicator;
    MPI_Request requests[CLARET_MPI_REQUESTS];
} mpi_channel;

static void start(void *user, int request, claret_mpi_message kind, void *data, int bytes, int peer,
                  int tag)
{
    mpi_channel *own = user;
    MPI_Request *handle = &own->requests[request];
    if (kind == CLARET_MPI_SEND)
        MPI_Isend(data, bytes, MPI_BYTE, peer, tag, own->communicator, handle);
    else if (kind == CLARET_MPI_RECEIVE)
        MPI_Irecv(data, bytes, MPI_BYTE, peer, tag, own->communicator, handle);
    else
        MPI_Ibcast(data, bytes, MPI_BYTE, peer, own->communicator, handle);
}

static void wait_for(void *user, int request)
{
    MPI_Wait(&((mpi_channel *)user)->requests[request], MPI_STATUS_IGNORE);
}

static void all_gather(void *user, const void *sent, void *received, int bytes)
{
    MPI_Allgather(sent, bytes, MPI_BYTE, received, bytes, MPI_BYTE,
                  ((mpi_channel *)user)->communicator);
}

static void all_to_all(void *user, const void *sent, void *received, int bytes)
{
    MPI_Alltoall(sent, bytes, MPI_BYTE, received, bytes, MPI_BYTE,
                 ((mpi_channel *)user)->communicator);
}

static bool is_running(void)
{
    int begun, ended;
    MPI_Initialized(&begun);
    MPI_Finalized(&ended);
    return begun && !ended;
}

static void close_channel(void *user)
{
    if (is_running()) MPI_Comm_free(&((mpi_channel *)user)->communicator);
    free(user);
}

static int rank_in_node(MPI_Comm communicator)
{
    MPI_Comm node;
    int rank;
    MPI_Comm_split_type(communicator, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &node);
    MPI_Comm_rank(node, &rank);
    MPI_Comm_free(&node);
    return rank;
}

static claret_status check_communicator(MPI_Comm communicator)
{
    if (!is_running())
        return FAIL(CLARET_ERROR_VALUE, "open a group between MPI_Init and MPI_Finalize");
    int joins_two = 0;
    if (communicator != MPI_COMM_NULL) MPI_Comm_test_inter(communicator, &joins_two);
    if (communicator != MPI_COMM_NULL && !joins_two) return CLARET_OK;
    return FAIL(CLARET_ERROR_VALUE, "a group needs an intracommunicator");
}

claret_status claret_mpi_open(claret_mpi_group **out, MPI_Comm communicator,
                              const claret_mpi_options *options)
{
    if (out) *out = NULL;
    TRY(check_communicator(communicator));
    mpi_channel *own = calloc(1, sizeof *own);
    if (!own) return FAIL(CLARET_ERROR_MEMORY, "no host memory for a group");
    if (MPI_Comm_dup(communicator, &own->communicator) != MPI_SUCCESS) {
        free(own);
        return FAIL(CLARET_ERROR_VALUE, "MPI cannot duplicate the communicator");
    }
    MPI_Comm_set_errhandler(own->communicator, MPI_ERRORS_ARE_FATAL);
    claret_mpi_transport transport = {.size = sizeof transport,
                                      .rank_in_node = rank_in_node(own->communicator),
                                      .start = start,
                                      .wait = wait_for,
                                      .all_gather = all_gather,
                                      .all_to_all = all_to_all,
                                      .close = close_channel,
                                      .user = own};
    MPI_Comm_rank(own->communicator, &transport.rank);
    MPI_Comm_size(own->communicator, &transport.ranks);
    return claret_mpi_open_transport(out, &transport, options);
}
