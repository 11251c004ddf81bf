/* Copies between devices. Contexts share no memory, so between them the bytes cross the host. */
#include "array/array.h"
#include "base/alloc.h"
#include "base/error.h"

#include <claret/device.h>
#include <claret/mapping.h>
#include <claret/ops.h>
#include <claret/queue.h>
#include <claret/transfer.h>

/* Bounds the host memory that a card's mapping takes. */
enum { PIECE_BYTES = 64 << 20 };

/* One side is mapped, and the other reads or writes there: a single copy if that side is a CPU. */
static claret_status copy_mapped_piece(const claret_array *target, const claret_array *source,
                                       size_t offset, size_t bytes)
{
    bool maps_target = claret_device_describe(claret_queue_device(target->queue))->host_memory;
    const claret_array *mapped = maps_target ? target : source;
    const claret_array *other = maps_target ? source : target;
    claret_mapping *mapping;
    CLR_TRY(claret_buffer_map(&mapping, mapped->buffer, mapped->queue,
                              claret_array_offset(mapped) + offset, bytes,
                              maps_target ? CLARET_ACCESS_OVERWRITE : CLARET_ACCESS_READ, NULL));
    void *host = claret_mapping_describe(mapping)->data;
    offset += claret_array_offset(other);
    claret_status status =
        maps_target ? claret_buffer_read(other->buffer, other->queue, offset, host, bytes, NULL)
                    : claret_buffer_write(other->buffer, other->queue, offset, host, bytes, NULL);
    if (!status) status = claret_mapping_unmap(mapping, NULL);
    claret_mapping_release(mapping);
    return status;
}

static claret_status copy_across(const claret_array *target, const claret_array *source)
{
    claret_array *packed = NULL;
    if (!claret_array_is_contiguous(source, CLARET_ORDER_C))
        CLR_TRY(claret_copy(&packed, source, NULL));
    claret_status status = CLARET_OK;
    size_t bytes = claret_array_bytes(source);
    for (size_t done = 0; done < bytes && !status; done += PIECE_BYTES)
        status = copy_mapped_piece(target, packed ? packed : source, done,
                                   CLR_MIN(bytes - done, (size_t)PIECE_BYTES));
    claret_array_release(packed);
    return status;
}

claret_status claret_copy_to(claret_array **out, const claret_array *array, claret_queue *queue)
{
    CLR_OUTPUT(out);
    CLR_REQUIRE(array);
    CLR_REQUIRE(queue);
    CLR_TRY(claret_empty(out, queue, array->dtype, claret_array_shape(array), NULL));
    bool shares_context = claret_queue_context(queue) == claret_queue_context(array->queue);
    return clr_array_keep_if_ok(out, shares_context ? claret_assign(*out, CLARET_VALUE(array))
                                                    : copy_across(*out, array));
}
