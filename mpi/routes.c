/* Sends rows from every rank to every rank, which is how all collective calls move data. */
#include "routes.h"

#include "stream.h"

claret_status clr_mpi_route_create(clr_mpi_route *out, clr_mpi_job *job)
{
    SCRATCH(job, out->sent, 2 * (size_t)job->group->size);
    out->received = out->sent + job->group->size;
    return CLARET_OK;
}

claret_status clr_mpi_route_announce(const clr_mpi_route *route, int64_t *end, clr_mpi_job *job)
{
    const claret_mpi_transport *transport = &job->group->transport;
    TRY(clr_mpi_agree(job, CLARET_OK, 0));
    transport->all_to_all(transport->user, route->sent, route->received, sizeof *route->sent);
    for (int rank = 0; rank < job->group->size; rank++) {
        route->received[rank].start = *end;
        *end += route->received[rank].count;
    }
    return CLARET_OK;
}

clr_mpi_span clr_mpi_share(int64_t total, int rank, int size)
{
    int64_t each = total / size, extra = total % size;
    return (clr_mpi_span){rank * each + LEAST(rank, extra), each + (rank < extra)};
}

typedef struct shipment {
    size_t count;
    clr_mpi_port *ports; /* the sources, then the targets */
    clr_mpi_piece *pieces;
    const clr_mpi_route *routes;
    size_t route_count;
} shipment;

static clr_mpi_piece piece_of(const clr_mpi_port *port, clr_mpi_span rows)
{
    if (!rows.count) return (clr_mpi_piece){port, 0, 0};
    size_t row =
        claret_array_bytes(port->dense) / (size_t)clr_mpi_rows(claret_array_shape(port->dense));
    return (clr_mpi_piece){port, (size_t)rows.start * row, (size_t)rows.count * row};
}

static claret_status copy_piece(clr_mpi_job *job, clr_mpi_piece to, clr_mpi_piece from)
{
    if (!to.bytes) return CLARET_OK;
    claret_array *target = to.port->dense, *source = from.port->dense;
    claret_queue *queue = claret_array_queue(target);
    if (claret_queue_context(queue) != claret_queue_context(claret_array_queue(source)))
        MAKE(job, claret_copy_to, &source, from.port->dense, queue);
    return claret_buffer_copy(claret_array_buffer(target), queue,
                              claret_array_offset(target) + to.offset, claret_array_buffer(source),
                              claret_array_offset(source) + from.offset, to.bytes, NULL);
}

static claret_status open_ports(const shipment *s, clr_mpi_job *job, const clr_mpi_pair *pairs)
{
    for (size_t i = 0; i < s->count; i++) {
        if (pairs[i].source)
            TRY(clr_mpi_open_source(&s->ports[i], job, pairs[i].source, pairs[i].target));
        if (pairs[i].target)
            TRY(clr_mpi_open_target(&s->ports[s->count + i], job, pairs[i].target));
    }
    for (size_t i = 0; i < 2 * s->count; i++)
        TRY(clr_mpi_connect(&s->ports[i], job->group));
    return CLARET_OK;
}

/* In round k each rank sends to the one k after it, so all links are busy and none is crowded. */
static claret_status run_rounds(const shipment *s, claret_mpi_group *group,
                                const clr_mpi_route *route, claret_status status)
{
    for (int round = 1; round < group->size; round++) {
        int to = (group->rank + round) % group->size;
        int from = (group->rank + group->size - round) % group->size;
        if (!route->sent[to].count && !route->received[from].count) continue;
        for (size_t i = 0; i < 2 * s->count; i++)
            s->pieces[i] =
                piece_of(&s->ports[i], i < s->count ? route->sent[to] : route->received[from]);
        clr_mpi_flow out = {CLARET_MPI_SEND, to, CLR_MPI_TAG_ROWS, s->pieces, s->count};
        clr_mpi_flow in = {CLARET_MPI_RECEIVE, from, CLR_MPI_TAG_ROWS, s->pieces + s->count,
                           s->count};
        status = clr_mpi_stream(group, out, in, status);
    }
    return status;
}

/* A rank's rows for itself never leave the device. */
static claret_status copy_own_rows(const shipment *s, clr_mpi_job *job)
{
    int rank = job->group->rank;
    for (const clr_mpi_route *route = s->routes; route < s->routes + s->route_count; route++)
        for (size_t i = 0; i < s->count; i++)
            TRY(copy_piece(job, piece_of(&s->ports[s->count + i], route->received[rank]),
                           piece_of(&s->ports[i], route->sent[rank])));
    return CLARET_OK;
}

claret_status clr_mpi_move(clr_mpi_job *job, const clr_mpi_pair *pairs, size_t count,
                           const clr_mpi_route *routes, size_t route_count)
{
    shipment s = {.count = count, .routes = routes, .route_count = route_count};
    SCRATCH(job, s.ports, 2 * count);
    SCRATCH(job, s.pieces, 2 * count);
    claret_status status = clr_mpi_agree(job, open_ports(&s, job, pairs), 0);
    for (size_t i = 0; i < route_count && !job->all_know; i++)
        status = run_rounds(&s, job->group, &routes[i], status);
    TRY(clr_mpi_disconnect(s.ports, 2 * count, status));
    return clr_mpi_close(s.ports, 2 * count, copy_own_rows(&s, job));
}
