/* The two ends of a stream of chunks: an array's bytes, in place or through a dense copy. */
#include "stream.h"

claret_status clr_mpi_open_source(clr_mpi_port *port, clr_mpi_job *job, const claret_array *source,
                                  const claret_array *target)
{
    REQUIRE(source);
    claret_array *dense = (claret_array *)source;
    if (!claret_array_is_contiguous(source, CLARET_ORDER_C) ||
        (target && claret_array_may_overlap(source, target)))
        MAKE(job, claret_copy, &dense, source, NULL);
    *port = (clr_mpi_port){.dense = dense};
    return CLARET_OK;
}

claret_status clr_mpi_open_target(clr_mpi_port *port, clr_mpi_job *job, claret_array *target)
{
    REQUIRE(target);
    if (!claret_array_is_writable(target))
        return FAIL(CLARET_ERROR_VALUE, "the target is read-only");
    claret_array *dense = target;
    if (!claret_array_is_contiguous(target, CLARET_ORDER_C))
        MAKE(job, claret_empty, &dense, claret_array_queue(target), claret_array_dtype(target),
             claret_array_shape(target), NULL);
    *port = (clr_mpi_port){dense, dense == target ? NULL : target, .writes = true};
    return CLARET_OK;
}

static claret_status pin_chunks(claret_mpi_group *group)
{
    if (group->staging) return CLARET_OK;
    claret_array *pinned;
    TRY(claret_empty(&pinned, group->queue, CLARET_U8,
                     CLARET_SHAPE((int64_t)group->chunk * CLARET_MPI_REQUESTS),
                     CLARET_OPTIONS(claret_array_options, .memory = CLARET_MEMORY_PINNED)));
    claret_status status = claret_array_map(&group->staging, pinned, CLARET_ACCESS_OVERWRITE, NULL);
    claret_array_release(pinned);
    return status;
}

claret_status clr_mpi_connect(clr_mpi_port *port, claret_mpi_group *group)
{
    const claret_array *dense = port->dense;
    if (!dense || !claret_array_bytes(dense)) return CLARET_OK;
    const claret_device *device = claret_queue_device(claret_array_queue(dense));
    if (group->always_stage || !claret_device_describe(device)->host_memory)
        return pin_chunks(group);
    return claret_array_map(&port->mapping, dense,
                            port->writes ? CLARET_ACCESS_READ_WRITE : CLARET_ACCESS_READ, NULL);
}

claret_status clr_mpi_disconnect(clr_mpi_port *ports, size_t count, claret_status status)
{
    for (size_t i = 0; i < count; i++) {
        if (ports[i].mapping && !status) status = claret_mapping_unmap(ports[i].mapping, NULL);
        claret_mapping_release(ports[i].mapping);
        ports[i].mapping = NULL;
    }
    return status;
}

claret_status clr_mpi_close(clr_mpi_port *ports, size_t count, claret_status status)
{
    status = clr_mpi_disconnect(ports, count, status);
    for (size_t i = 0; i < count && !status; i++)
        if (ports[i].unpack_to)
            status = claret_assign(ports[i].unpack_to, CLARET_VALUE(ports[i].dense));
    return status;
}
