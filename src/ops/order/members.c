/* Builds members.cl's table of a set, and looks elements up in it. */
#include "ops/order/members.h"

#include "base/alloc.h"
#include "patterns/map.h"
#include "patterns/sort/sort.h"
#include "patterns/walk.h"

#include <claret/ops.h>

extern const char clr_members_cl[];

/* The least table has a byte for every integer of 16 bits. A slot has 32 bits for a place. */
enum { LEAST_SLOTS = 1 << 14, MOST_MEMBERS = 1 << 29 };

typedef struct set_kernel {
    claret_dtype dtype;
    bool inserts;
} set_kernel;

/* The unsigned type with a number's bits. */
static const char *key_type(claret_dtype dtype)
{
    if (clr_is_complex(dtype)) return dtype == CLARET_C64 ? "uint2" : "ulong2";
    return clr_unsigned_type((int)claret_dtype_size(dtype));
}

static void write_members(clr_text *source, const void *details)
{
    const set_kernel *kernel = details;
    claret_dtype part = clr_real_dtype(kernel->dtype);
    const clr_constant constants[] = {{"PARTS", 1 + clr_is_complex(kernel->dtype)},
                                      {"EXPONENT_BITS", clr_exponent_bits(part)},
                                      {"IS_BOOL", part == CLARET_BOOL},
                                      {"INSERTS", kernel->inserts}};
    clr_define_constants(source, constants, CLR_COUNT(constants));
    clr_text_printf(source, "typedef %s Part;\ntypedef %s Key;\n%s", key_type(part),
                    key_type(kernel->dtype), clr_members_cl);
}

static void describe_members(clr_text *name, const void *details)
{
    const set_kernel *kernel = details;
    clr_text_printf(name, " %s set (%s)", kernel->inserts ? "build" : "search",
                    claret_dtype_name(kernel->dtype));
}

/* Walks over the keys, and with them over their places or else their results. */
static claret_status walk_keys(claret_queue *queue, clr_snippet snippet, const claret_array *keys,
                               const claret_array *results)
{
    set_kernel kernel = {keys->dtype, !results};
    snippet.code =
        (clr_code){.key = {(uintptr_t)clr_members_cl, 2 * (uint64_t)keys->dtype + kernel.inserts},
                   .write = write_members,
                   .details = &kernel,
                   .describe = describe_members};
    clr_layout places;
    clr_layout_dense(&places, claret_array_shape(keys), 1, NULL);
    places.item = sizeof(int64_t);
    clr_operand operands[] = {{keys->buffer, &keys->layout, key_type(keys->dtype)},
                              results ? clr_operand_of(results)
                                      : (clr_operand){NULL, &places, "long"}};
    return clr_walk(queue, &(clr_walk_job){&snippet, operands, results ? 1 : 2, CLR_COUNT(operands),
                                           claret_array_shape(keys), false});
}

/* The members are dense, and at most MOST_MEMBERS. */
static claret_status find_among(claret_array **out, clr_work *work, const claret_array *elements,
                                const claret_array *members)
{
    int count =
        CLR_MAX(clr_power_of_two(2 * claret_array_size(members), 2 * MOST_MEMBERS), LEAST_SLOTS);
    claret_array *slots, *end;
    CLR_HOLD(work, clr_allocate_zeroed, &slots, work->queue, CLARET_U32, CLARET_SHAPE(count));
    clr_pointer pointers[4] = {clr_pointer_to(slots, true), clr_pointer_to(members, false)};
    for (int i = 0; i < 2 && clr_is_integer(members->dtype); i++) {
        CLR_HOLD(work, claret_reduce, &end, work->queue, i ? CLARET_MAX : CLARET_MIN,
                 CLARET_VALUE(members), NULL);
        pointers[2 + i] = clr_pointer_to(end, false);
    }
    clr_snippet snippet = {.scalars = &(uint64_t){(uint64_t)count - 1},
                           .scalar_count = 1,
                           .pointers = pointers,
                           .pointer_count = CLR_COUNT(pointers)};
    CLR_TRY(walk_keys(work->queue, snippet, members, NULL));
    CLR_TRY(clr_work_empty(out, work, CLARET_BOOL, claret_array_shape(elements)));
    return walk_keys(work->queue, snippet, elements, *out);
}

claret_status clr_find_members(claret_value *out, clr_work *work, const claret_array *elements,
                               claret_value members)
{
    claret_array *all, *part, *found;
    CLR_TRY(clr_work_flat(&all, work, members));
    if (!clr_layout_is_dense(&all->layout, NULL)) CLR_HOLD(work, claret_copy, &all, all, NULL);
    for (int64_t first = 0, count = claret_array_size(all); first < count; first += MOST_MEMBERS) {
        CLR_TRY(clr_work_part(&part, work, all, 0, first, CLR_MIN(count - first, MOST_MEMBERS)));
        CLR_TRY(find_among(&found, work, elements, part));
        *out = first ? CLR_OP2(work, LOGICAL_OR, *out, found) : CLARET_VALUE(found);
    }
    return work->status;
}
