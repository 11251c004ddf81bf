/* Gathers elements by indices that need no check, such as those from a sort. */
#include "ops/permute.h"

#include "base/alloc.h"
#include "patterns/map.h"

typedef struct types {
    const char *index, *unit;
} types;

/* `start` is the byte at which the unit would be found with an index of 0. */
static void write_gather(clr_text *source, const void *details)
{
    const types *type = details;
    clr_text_printf(
        source,
        "#define ELEMENT_TAKES_COUNT\n"
        "INLINE void element(const ulong *scalars, const %s *index, const long *start,\n"
        "                    %s *out, int count)\n{\n"
        "    EACH_LANE(l) if (l < count)\n"
        "        out[l] = *(global %s *)(POINTER(uchar, 0) + start[l] + index[l] * "
        "(long)scalars[0]);\n}\n",
        type->index, type->unit, type->unit);
}

static void describe_gather(clr_text *name, const void *details)
{
    (void)details;
    clr_text_add(name, " permute");
}

static claret_status gather(const claret_array *target, claret_queue *queue,
                            const claret_array *source, const claret_array *indices)
{
    int last = source->layout.ndim - 1;
    int64_t unit = (int64_t)CLR_MIN(claret_dtype_alignment(source->dtype), CLR_WIDEST_UNIT);
    int64_t units = source->layout.item / unit;
    clr_layout index = indices->layout, start = source->layout, to = target->layout;
    start.shape[last] = 1;
    start.item = sizeof(int64_t);
    to.item = unit;
    if (units > 1) {
        CLR_TRY(clr_layout_append(&index, 1, 0));
        CLR_TRY(clr_layout_append(&start, units, unit));
        CLR_TRY(clr_layout_append(&to, units, unit));
    }
    types type = {clr_storage_type(indices->dtype), clr_unit_type(unit)};
    clr_pointer elements = clr_pointer_to(source, false);
    clr_snippet snippet = {.code = {.key = clr_hash_bytes("permute", 7),
                                    .write = write_gather,
                                    .details = &type,
                                    .describe = describe_gather},
                           .scalars = (uint64_t[]){(uint64_t)source->layout.strides[last]},
                           .scalar_count = 1,
                           .pointers = &elements,
                           .pointer_count = 1};
    clr_operand operands[] = {{indices->buffer, &index, type.index},
                              {NULL, &start, "long"},
                              {target->buffer, &to, type.unit}};
    return clr_map_operands(queue, &snippet, operands, 2, CLR_COUNT(operands));
}

claret_status clr_permute(claret_array **out, claret_queue *queue, const claret_array *source,
                          const claret_array *indices)
{
    CLR_TRY(clr_array_allocate(out, queue, source->dtype, claret_array_shape(indices), NULL));
    return clr_array_keep_if_ok(out, gather(*out, queue, source, indices));
}
