/* The method `at` of ufuncs. Sums are a histogram. Otherwise a CPU takes the indices in order, and
 * a GPU uses atomics where the order cannot matter, or else sorts the indices. */
#include "base/alloc.h"
#include "expr/table.h"
#include "graph/trees/trees.h"
#include "ops/index/selection.h"
#include "ops/ufunc/combining.h"
#include "patterns/map.h"
#include "patterns/walk.h"

#include <claret/ops.h>
#include <claret/sort.h>

extern const char clr_at_cl[];

/* Element k of the selection lies `indices[k]` strides past `origin` in the target's buffer. */
typedef struct update {
    clr_combining combining;
    const clr_selection *selection;
    claret_array *indices, *operands;
    int64_t origin, extent, stride;
} update;

static claret_status kept_apart(claret_array **array, clr_work *work, const claret_array *target)
{
    if (!claret_array_may_overlap(*array, target)) return CLARET_OK;
    return clr_work_hold(work, array, clr_snapshot(array, work->queue, *array));
}

/* These two check the indices. After the first, none is negative, and they count elements. */
static claret_status count_places(update *u, clr_work *work)
{
    const clr_layout *whole = &u->selection->array->layout;
    clr_span span = clr_layout_span(whole);
    u->origin = span.low;
    u->stride = whole->item;
    u->extent = (span.high - span.low) / whole->item;
    return clr_selection_places(&u->indices, work, u->selection, &u->selection->layout, u->origin,
                                u->stride);
}

static claret_status find_places(update *u, clr_work *work)
{
    const clr_selection *selection = u->selection;
    const clr_picker *picker = selection->pickers;
    bool is_direct = selection->count == 1 && clr_shape_equal(claret_array_shape(picker->indices),
                                                              clr_layout_shape(&selection->layout));
    if (!is_direct) return count_places(u, work);
    u->origin = selection->layout.offset;
    u->stride = picker->stride;
    u->extent = picker->extent;
    CLR_TRY(clr_selection_check(work, selection));
    CLR_TRY(clr_work_array(&u->indices, work,
                           clr_work_cast(work, CLARET_VALUE(picker->indices), CLARET_I64)));
    return kept_apart(&u->indices, work, selection->array);
}

static claret_status update_each(update *u, clr_work *work, const char *form, bool in_order)
{
    CLR_TRY(find_places(u, work));
    CLR_TRY(kept_apart(&u->operands, work, u->selection->array));
    u->combining.form = form;
    uint64_t scalars[] = {(uint64_t)u->extent, (uint64_t)u->stride};
    clr_pointer target = {u->selection->array->buffer, (size_t)u->origin, true};
    clr_snippet snippet = {clr_combining_code(&u->combining), scalars, CLR_COUNT(scalars), &target,
                           1};
    clr_operand operands[] = {clr_operand_of(u->indices), clr_operand_of(u->operands)};
    return clr_walk(work->queue, &(clr_walk_job){&snippet, operands, 2, 2,
                                                 claret_array_shape(u->indices), in_order});
}

/* Applies a stretch of the sorted indices and operands. A run may go on in the next one. */
static claret_status walk_runs(const update *u, claret_queue *queue, claret_array *const sorted[2],
                               int64_t first, int64_t count)
{
    uint64_t scalars[] = {0, (uint64_t)u->stride, (uint64_t)count};
    clr_pointer pointers[] = {{u->selection->array->buffer, (size_t)u->origin, true},
                              clr_pointer_to(sorted[0], false),
                              clr_pointer_to(sorted[1], false)};
    for (int k = 0; k < 2; k++)
        pointers[1 + k].offset += (size_t)(first * sorted[k]->layout.item);
    clr_snippet snippet = {clr_combining_code(&u->combining), scalars, CLR_COUNT(scalars), pointers,
                           CLR_COUNT(pointers)};
    clr_layout numbers;
    clr_layout_dense(&numbers, CLARET_SHAPE(count), 1, NULL);
    return clr_walk(queue, &(clr_walk_job){&snippet, &(clr_operand){NULL, &numbers, "long"}, 1, 1,
                                           clr_layout_shape(&numbers), false});
}

static claret_status update_runs(update *u, clr_work *work)
{
    CLR_TRY(count_places(u, work));
    claret_array *operands, *sorted[2];
    CLR_HOLD(work, claret_broadcast_to, &operands, u->operands, claret_array_shape(u->indices));
    int bits = 64 - __builtin_clzll((uint64_t)u->extent);
    CLR_TRY(claret_sort_by_key(
        &sorted[0], &sorted[1], work->queue, CLARET_VALUE(u->indices), CLARET_ARRAYS(operands),
        CLARET_OPTIONS(claret_sort_options, .flatten = true, .key_bits = bits)));
    u->combining.form = "SORTED";
    int64_t count = claret_array_size(u->indices), most = clr_most_steps(work->queue);
    claret_status status = CLARET_OK;
    for (int64_t first = 0; first < count && !status; first += most)
        status = walk_runs(u, work->queue, sorted, first, CLR_MIN(most, count - first));
    claret_array_release(sorted[0]);
    claret_array_release(sorted[1]);
    return status;
}

/* Whether the order of the operands is no matter, and one that came before changes nothing. */
static bool suits_atomics(const clr_combining *c, const claret_device *device)
{
    size_t bytes = claret_dtype_size(c->value);
    bool chooses = c->op >= CLARET_OP_MINIMUM && c->op <= CLARET_OP_FMAX;
    /* A cast between floats keeps their order. */
    bool keeps_order =
        c->value == c->operand || (chooses && clr_is_float(c->value) && clr_is_float(c->operand));
    return (chooses || c->op == CLARET_OP_BITWISE_AND || c->op == CLARET_OP_BITWISE_OR) &&
           keeps_order && (bytes == 4 || (bytes == 8 && device->capabilities.info.int64_atomics));
}

static claret_status run_update(update *u, clr_work *work)
{
    CLR_TRY(clr_combining_check(work, &u->combining));
    clr_tuning tuning;
    CLR_TRY(clr_tuning_for(&tuning, work->queue, CLR_PATTERN_MAP));
    bool may_repeat = u->selection->count && !u->selection->unique;
    if (!may_repeat || !tuning.gpu_shape) return update_each(u, work, "DIRECT", may_repeat);
    if (suits_atomics(&u->combining, work->queue->device))
        return update_each(u, work, "ATOMIC", false);
    return update_runs(u, work);
}

/* Whether adding in the target's dtype gives what the operation's own would. */
static bool is_sum(claret_op op, claret_dtype target, claret_dtype own)
{
    if (clr_is_integer(target))
        return clr_is_integer(own) && (op == CLARET_OP_ADD || op == CLARET_OP_SUBTRACT);
    return op == CLARET_OP_ADD && claret_dtype_kind(target) == claret_dtype_kind(own);
}

static claret_status combine_at(clr_work *work, claret_array *target, claret_op op,
                                claret_subscripts subscripts, claret_value value)
{
    claret_dtype dtype = target->dtype;
    claret_expr *node;
    CLR_TRY(clr_work_node(&node, work, value.kind ? value : claret_value_bool(false)));
    /* NumPy makes the number an array, so one that does not fit wraps round. */
    if (node->plain && clr_is_integer(node->dtype) && clr_is_integer(dtype) &&
        !clr_integer_fits(node->as.number.integer, dtype))
        CLR_TRY(clr_work_node(&node, work, clr_work_cast(work, value, node->dtype)));
    clr_typing typing;
    CLR_TRY(clr_type_operation(&typing, op,
                               (clr_operand_type[]){{dtype, false}, {node->dtype, node->plain}}));
    claret_value operands = clr_work_cast(work, CLARET_VALUE(node), typing.operands);
    if (is_sum(op, dtype, typing.operands)) {
        operands = clr_work_cast(work, operands, dtype);
        if (op == CLARET_OP_SUBTRACT) operands = CLR_OP1(work, NEGATIVE, operands);
        CLR_TRY(work->status);
        return claret_scatter_add(target, subscripts, operands);
    }

    clr_selection selection;
    CLR_TRY(clr_select_subscripts(&selection, work, target, subscripts));
    CLR_TRY(clr_selection_fits(&selection, node));
    if (!clr_shape_count(clr_layout_shape(&selection.layout)))
        return clr_selection_check(work, &selection);
    if (op == CLARET_OP_POWER) {
        claret_expr *power;
        CLR_TRY(clr_work_node(&power, work, CLR_OP2(work, POWER, operands, operands)));
        CLR_TRY(clr_check_exponents(work->queue, power));
    }
    update u = {.combining = {op, dtype, typing.operands, typing.result, clr_at_cl, NULL, 1},
                .selection = &selection};
    CLR_TRY(clr_work_array(&u.operands, work, operands));
    if (u.operands->layout.ndim > selection.layout.ndim)
        return clr_fail(CLARET_ERROR_VALUE, "the value has more axes than the selection");
    return run_update(&u, work);
}

claret_status claret_op_at(claret_array *target, claret_op op, claret_subscripts subscripts,
                           claret_value value)
{
    CLR_REQUIRE(target);
    size_t arity = claret_op_arity(op);
    if (arity != 1 && arity != 2)
        return clr_fail(CLARET_ERROR_VALUE, "at needs an operation of one or two operands");
    if ((arity == 2) != (value.kind != CLARET_VALUE_NONE))
        return clr_fail(CLARET_ERROR_VALUE, "%s at indices takes %s second operand",
                        claret_op_name(op), arity == 2 ? "a" : "no");
    if (op == CLARET_OP_ADD && !clr_is_number(target->dtype))
        return claret_scatter_add(target, subscripts, value);
    CLR_TRY(clr_array_check_target(target, CLARET_SHAPE_0D));
    clr_work work = {.queue = target->queue};
    return clr_work_end(&work, combine_at(&work, target, op, subscripts, value));
}
