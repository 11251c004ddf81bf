/* Keeps a mask's places and ranks with its buffer. A caller takes them away while it uses them, so
 * another thread can at worst find them again. */
#include "ops/index/mask_places.h"

#include "base/alloc.h"
#include "graph/limits.h"
#include "memory/deferred.h"

#include <claret/scan.h>
#include <claret/select.h>

enum {
    LARGEST_MASK = 1 << 22, /* elements; for more, a few launches do not matter */
    MOST_BYTES = 64 << 20,  /* for all masks, since the program cannot see this memory */
};

typedef struct memory_of_mask {
    clr_attachment attachment;
    uint64_t stamp;
    clr_layout layout;
    claret_array *places, *ranks;
    size_t bytes;
} memory_of_mask;

static atomic_size_t remembered_bytes;

static void forget(clr_attachment *attachment)
{
    memory_of_mask *memory = (memory_of_mask *)attachment;
    remembered_bytes -= memory->bytes;
    claret_array_release(memory->places);
    claret_array_release(memory->ranks);
    free(memory);
}

bool clr_is_familiar_mask(const clr_work *work, const claret_expr *mask)
{
    const claret_array *array = mask->kind == CLR_NODE_ARRAY ? mask->as.array : NULL;
    return array && array->queue == work->queue && !array->buffer->origin &&
           claret_array_size(array) <= LARGEST_MASK && clr_mask_count(array) >= 0;
}

/* A result that could not be computed, as for lack of memory, would stay so. */
static bool has_failed(const claret_array *array)
{
    return array && array->buffer->root->block.usage.failure;
}

static bool is_same_layout(const clr_layout *a, const clr_layout *b)
{
    return a->offset == b->offset && clr_shape_equal(clr_layout_shape(a), clr_layout_shape(b)) &&
           !memcmp(a->strides, b->strides, (size_t)a->ndim * sizeof *a->strides);
}

/* Gives NULL if what the buffer remembers does not hold for this mask now. */
static memory_of_mask *take(const claret_array *mask)
{
    memory_of_mask *memory = (memory_of_mask *)atomic_exchange(&mask->buffer->root->derived, NULL);
    if (!memory ||
        (memory->stamp == clr_buffer_stamp(mask->buffer) && memory->places->queue == mask->queue &&
         is_same_layout(&memory->layout, &mask->layout) && !has_failed(memory->places) &&
         !has_failed(memory->ranks)))
        return memory;
    forget(&memory->attachment);
    return NULL;
}

static void put_back(const claret_array *mask, memory_of_mask *memory)
{
    clr_attachment *other = atomic_exchange(&mask->buffer->root->derived, &memory->attachment);
    if (other) other->destroy(other);
}

static bool reserve(memory_of_mask *memory, size_t bytes)
{
    if (atomic_fetch_add(&remembered_bytes, bytes) + bytes > MOST_BYTES) {
        remembered_bytes -= bytes;
        return false;
    }
    memory->bytes += bytes;
    return true;
}

static claret_status remember(claret_array **out, clr_work *work, const claret_array *mask)
{
    uint64_t stamp = clr_buffer_stamp(mask->buffer);
    CLR_HOLD(work, claret_flatnonzero, out, work->queue, CLARET_VALUE(mask));
    memory_of_mask *memory = clr_alloc(sizeof *memory);
    if (!memory) return CLARET_ERROR_MEMORY;
    *memory = (memory_of_mask){{forget}, stamp, .places = claret_array_retain(*out)};
    clr_layout_copy(&memory->layout, &mask->layout);
    if (reserve(memory, claret_array_bytes(*out)))
        put_back(mask, memory);
    else
        forget(&memory->attachment);
    return CLARET_OK;
}

claret_status clr_mask_places(claret_array **out, clr_work *work, const claret_expr *mask)
{
    if (!clr_is_familiar_mask(work, mask))
        return clr_work_hold(work, out, claret_flatnonzero(out, work->queue, CLARET_VALUE(mask)));
    memory_of_mask *memory = take(mask->as.array);
    if (!memory) return remember(out, work, mask->as.array);
    *out = claret_array_retain(memory->places);
    put_back(mask->as.array, memory);
    return clr_work_hold(work, out, CLARET_OK);
}

static claret_status find_ranks(memory_of_mask *memory, clr_work *work, const claret_array *mask)
{
    claret_array *flat, *counts, *ranks;
    CLR_TRY(clr_work_flat(&flat, work, CLARET_VALUE(mask)));
    CLR_HOLD(work, claret_cumsum, &counts, work->queue, CLARET_VALUE(flat),
             CLARET_OPTIONS(claret_cumulative_options, .dtype = CLARET_I32));
    CLR_TRY(clr_work_array(&ranks, work,
                           CLR_OP2(work, MAXIMUM, CLR_OP2(work, SUBTRACT, counts, 1), 0)));
    clr_array_set_limits(ranks, (clr_limits){claret_array_size(memory->places), false});
    return claret_reshape_view(&memory->ranks, ranks, claret_array_shape(mask));
}

claret_status clr_mask_ranks(claret_array **out, clr_work *work, const claret_expr *mask)
{
    *out = NULL;
    memory_of_mask *memory = clr_is_familiar_mask(work, mask) ? take(mask->as.array) : NULL;
    if (!memory) return CLARET_OK;
    const claret_array *array = mask->as.array;
    bool is_wanted = !memory->ranks && claret_array_size(memory->places) &&
                     reserve(memory, (size_t)claret_array_size(array) * sizeof(int32_t));
    claret_status status = is_wanted ? find_ranks(memory, work, array) : CLARET_OK;
    if (status) {
        forget(&memory->attachment);
        return status;
    }
    *out = claret_array_retain(memory->ranks);
    put_back(array, memory);
    return *out ? clr_work_hold(work, out, CLARET_OK) : CLARET_OK;
}
