/* Copies and fills move bits, so a few kernels serve every dtype. */
#include "base/alloc.h"
#include "memory/transfer/commands.h"
#include "patterns/map.h"

enum {
    /* A CPU driver copies with one core; from here on a kernel is worth its build. */
    CPU_KERNEL_FROM = 4 << 20,
};

const char *clr_unit_type(int64_t bytes)
{
    switch (bytes) {
    case 1: return "uchar";
    case 2: return "ushort";
    case 4: return "uint";
    case 8: return "uint2";
    default: return "uint4";
    }
}

/* An element that is wider than its alignment becomes a last axis of units. */
static claret_status split_into_units(clr_layout *out, const claret_array *array, int64_t unit)
{
    *out = array->layout;
    out->item = unit;
    return array->layout.item == unit ? CLARET_OK
                                      : clr_layout_append(out, array->layout.item / unit, unit);
}

static bool suits_the_driver(const claret_queue *queue, const claret_array *target,
                             const claret_array *source)
{
    if (!clr_shape_equal(claret_array_shape(target), claret_array_shape(source)) ||
        (queue->device->capabilities.runs_on_host && claret_array_bytes(target) >= CPU_KERNEL_FROM))
        return false;
    int order[CLARET_MAX_DIMS];
    const clr_layout *layout = &target->layout;
    clr_layout_order(order, layout->ndim, &layout, 1);
    return clr_layout_is_dense(layout, order) && clr_layout_is_dense(&source->layout, order);
}

static claret_status copy_apart(claret_queue *queue, const claret_array *target,
                                const claret_array *source)
{
    if (suits_the_driver(queue, target, source))
        return clr_buffer_copy(target->buffer, queue, claret_array_offset(target), source->buffer,
                               claret_array_offset(source), claret_array_bytes(target));
    int64_t unit = (int64_t)CLR_MIN(claret_dtype_alignment(target->dtype), CLR_WIDEST_UNIT);
    clr_layout from, to;
    CLR_TRY(split_into_units(&from, source, unit));
    CLR_TRY(split_into_units(&to, target, unit));
    clr_operand operands[] = {{source->buffer, &from, clr_unit_type(unit)},
                              {target->buffer, &to, clr_unit_type(unit)}};
    return clr_map_operands(queue, &clr_identity_snippet, operands, 1, 2);
}

claret_status clr_snapshot(claret_array **out, claret_queue *queue, const claret_array *source)
{
    int order[CLARET_MAX_DIMS];
    const clr_layout *layout = &source->layout;
    clr_layout_order(order, layout->ndim, &layout, 1);
    CLR_TRY(clr_array_allocate(out, queue, source->dtype, claret_array_shape(source), order));
    return clr_array_keep_if_ok(out, copy_apart(queue, *out, source));
}

claret_status clr_copy(claret_queue *queue, const claret_array *target, const claret_array *source)
{
    if (!claret_array_may_overlap(target, source)) return copy_apart(queue, target, source);
    if (clr_array_coincides(target, source)) return CLARET_OK;
    claret_array *snapshot;
    CLR_TRY(clr_snapshot(&snapshot, queue, source));
    claret_status status = copy_apart(queue, target, snapshot);
    claret_array_release(snapshot);
    return status;
}

/* An output may be the very same elements as an input, since a pack is loaded before its store. */
static bool is_overwritten(const claret_array *input, const claret_array *const *outputs,
                           size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (claret_array_may_overlap(outputs[i], input) && !clr_array_coincides(outputs[i], input))
            return true;
    return false;
}

claret_status clr_protect_inputs(clr_protected *copies, clr_operand *operands, claret_queue *queue,
                                 const clr_elements *elements, const claret_array *const *outputs,
                                 size_t count)
{
    copies->count = 0;
    for (size_t i = 0; i < elements->input_count; i++) {
        if (!is_overwritten(elements->inputs[i], outputs, count)) continue;
        claret_array **copy = &copies->arrays[copies->count];
        claret_status status = clr_snapshot(copy, queue, elements->inputs[i]);
        if (status) {
            clr_protected_free(copies);
            return status;
        }
        operands[i] = clr_operand_of(*copy);
        copies->count++;
    }
    return CLARET_OK;
}

void clr_protected_free(clr_protected *copies)
{
    while (copies->count)
        claret_array_release(copies->arrays[--copies->count]);
}

static void write_fill(clr_text *source, const void *type)
{
    clr_text_printf(source,
                    "INLINE void element(const ulong *scalars, %s *out)\n{\n"
                    "    union { ulong words[2]; %s unit; } given = {{scalars[0], scalars[1]}};\n"
                    "    EACH_LANE(l) out[l] = given.unit;\n}\n",
                    (const char *)type, (const char *)type);
}

static void describe_fill(clr_text *name, const void *type)
{
    (void)type;
    clr_text_add(name, " fill");
}

claret_status clr_fill_unit(claret_queue *queue, const claret_array *target, const void *element)
{
    uint64_t words[CLR_WIDEST_UNIT / sizeof(uint64_t)] = {0};
    memcpy(words, element, (size_t)target->layout.item);
    clr_operand output = {target->buffer, &target->layout, clr_unit_type(target->layout.item)};
    clr_snippet snippet = {.code = {{.low = 1}, write_fill, output.type, describe_fill, NULL},
                           .scalars = words,
                           .scalar_count = CLR_COUNT(words)};
    return clr_map_operands(queue, &snippet, &output, 0, 1);
}

claret_status clr_clear(claret_queue *queue, const claret_array *target)
{
    clr_layout flat;
    clr_layout_dense(&flat, CLARET_SHAPE((int64_t)claret_array_bytes(target)), 1, NULL);
    flat.offset = target->layout.offset;
    claret_array *bytes;
    CLR_TRY(clr_array_view(&bytes, target, CLARET_U8, &flat));
    claret_status status = clr_fill_unit(queue, bytes, &(uint8_t){0});
    claret_array_release(bytes);
    return status;
}

claret_status clr_allocate_zeroed(claret_array **out, claret_queue *queue, claret_dtype dtype,
                                  claret_shape shape)
{
    CLR_TRY(clr_array_allocate(out, queue, dtype, shape, NULL));
    return clr_array_keep_if_ok(out, clr_clear(queue, *out));
}
