/* unique: sort, mark where each run of equal items starts, and read the answers off the marks.
 * Many integers in a narrow range are counted instead. */
#include "base/alloc.h"
#include "base/options.h"
#include "graph/trees/trees.h"
#include "ops/readback.h"
#include "ops/work.h"

#include <claret/claret.h>

/* Finding the range costs a wait, and the bins should fit in a work-group's local memory. */
enum { FEWEST_COUNTED = 1 << 17, MOST_BINS = 4096 };

typedef struct runs {
    claret_array *order;  /* that sorts the items; NULL when nothing needs it */
    claret_array *marks;  /* true at the start of each run, and once more after the last item */
    claret_array *starts; /* the marks without that last one */
    int64_t count;        /* of items */
} runs;

/* `differs` compares each item but the first with the one before. */
static claret_status mark_runs(runs *r, clr_work *work, claret_value differs)
{
    claret_array *part;
    CLR_TRY(clr_work_empty(&r->marks, work, CLARET_BOOL, CLARET_SHAPE(r->count + 1)));
    CLR_HOLD(work, claret_view, &part, r->marks,
             CLARET_INDICES(claret_slice(0, CLARET_NONE, CLR_MAX(r->count, 1))));
    CLR_TRY(claret_fill(part, &(uint8_t){1}, 1));
    CLR_TRY(clr_work_part(&part, work, r->marks, 0, 1, CLR_MAX(r->count - 1, 0)));
    CLR_TRY(clr_work_assign(work, part, differs));
    return clr_work_part(&r->starts, work, r->marks, 0, 0, r->count);
}

static claret_status compare_neighbours(claret_value *out, clr_work *work,
                                        const claret_array *sorted, bool distinct_nan)
{
    int64_t length = CLR_MAX(sorted->layout.shape[0] - 1, 0);
    claret_array *before, *after;
    CLR_TRY(clr_work_part(&before, work, sorted, 0, 0, length));
    CLR_TRY(clr_work_part(&after, work, sorted, 0, 1, length));
    *out = CLR_OP2(work, NOT_EQUAL, after, before);
    if (clr_is_inexact(sorted->dtype) && !distinct_nan) /* only NaN follows NaN */
        *out = CLR_OP2(work, LOGICAL_AND, *out, CLR_OP2(work, EQUAL, before, before));
    return work->status;
}

static claret_status take_rows(claret_array **out, clr_work *work, const claret_array *array,
                               const claret_array *rows, int axis)
{
    CLR_HOLD(work, claret_take, out, work->queue, CLARET_VALUE(array), CLARET_VALUE(rows),
             CLARET_OPTIONS(claret_take_options, .axis = CLARET_AXES(axis),
                            .bounds = CLARET_BOUNDS_CLIP));
    return CLARET_OK;
}

static claret_status unique_elements(claret_array **out, runs *r, clr_work *work,
                                     const claret_array *array,
                                     const claret_unique_options *options)
{
    claret_array *flat, *sorted;
    CLR_TRY(clr_work_flat(&flat, work, CLARET_VALUE(array)));
    r->count = claret_array_size(flat);
    if (options->first || options->inverse) {
        CLR_HOLD(work, claret_argsort, &r->order, work->queue, CLARET_VALUE(flat), NULL);
        CLR_TRY(take_rows(&sorted, work, flat, r->order, 0));
    } else {
        CLR_HOLD(work, claret_sort, &sorted, work->queue, CLARET_VALUE(flat), NULL);
    }
    claret_value differs;
    CLR_TRY(compare_neighbours(&differs, work, sorted, options->distinct_nan));
    CLR_TRY(mark_runs(r, work, differs));
    CLR_HOLD(work, claret_select, out, work->queue, CLARET_VALUE(sorted), CLARET_VALUE(r->starts));
    return CLARET_OK;
}

/* Each slice along the axis becomes a row. */
static claret_status view_as_rows(claret_array **out, clr_work *work, const claret_array *array,
                                  int axis)
{
    size_t ndim = claret_array_ndim(array);
    int order[CLARET_MAX_DIMS];
    for (int place = 0; place < (int)ndim; place++)
        order[place] = place ? place - (place <= axis) : axis;
    CLR_HOLD(work, claret_transpose, out, array, ((claret_axes){ndim, order}));
    int64_t columns = clr_shape_count((claret_shape){ndim - 1, (*out)->layout.shape + 1});
    CLR_HOLD(work, claret_reshape, out, *out, CLARET_SHAPE(array->layout.shape[axis], columns));
    return CLARET_OK;
}

/* By the first column, and where that is equal by the next, and so on. */
static claret_status sort_rows(claret_array **order, clr_work *work, const claret_array *rows)
{
    int64_t count = rows->layout.shape[0], columns = rows->layout.shape[1];
    if (count < 2 || !columns)
        return clr_work_hold(work, order,
                             claret_arange(order, work->queue, CLARET_VALUE(0), CLARET_VALUE(count),
                                           CLARET_VALUE(1), 0));
    claret_value *keys = clr_alloc_zeroed((size_t)columns, sizeof *keys);
    if (!keys) return CLARET_ERROR_MEMORY;
    claret_status status = CLARET_OK;
    for (int64_t i = 0; i < columns && !status; i++) {
        claret_array *column;
        status = clr_work_hold(
            work, &column,
            claret_view(&column, rows, CLARET_INDICES(claret_whole(), claret_at(columns - 1 - i))));
        keys[i] = CLARET_VALUE(column);
    }
    if (!status)
        status = claret_lexsort(order, work->queue, (claret_values){(size_t)columns, keys},
                                CLARET_AXES_DEFAULT);
    free(keys);
    return clr_work_hold(work, order, status);
}

static claret_status unique_slices(claret_array **out, runs *r, clr_work *work,
                                   const claret_array *array, int axis)
{
    claret_array *rows, *any, *firsts;
    r->count = array->layout.shape[axis];
    CLR_TRY(view_as_rows(&rows, work, array, axis));
    CLR_TRY(sort_rows(&r->order, work, rows));
    CLR_TRY(take_rows(&rows, work, rows, r->order, 0));
    claret_value differs;
    CLR_TRY(compare_neighbours(&differs, work, rows, true));
    CLR_HOLD(work, claret_reduce, &any, work->queue, CLARET_ANY, differs,
             CLARET_OPTIONS(claret_reduce_options, .axes = CLARET_AXES(1)));
    CLR_TRY(mark_runs(r, work, CLARET_VALUE(any)));
    CLR_HOLD(work, claret_select, &firsts, work->queue, CLARET_VALUE(r->order),
             CLARET_VALUE(r->starts));
    CLR_TRY(take_rows(out, work, array, firsts, axis));
    int order[CLARET_MAX_DIMS]; /* As in NumPy, each slice is contiguous. */
    for (int place = 0; place < array->layout.ndim; place++)
        order[place] = place ? place - (place <= axis) : axis;
    return clr_work_hold(work, out, clr_reorder(out, *out, order));
}

static claret_status find_inverse(claret_array **out, clr_work *work, const runs *r,
                                  claret_shape shape)
{
    claret_array *ranks;
    CLR_HOLD(work, claret_cumsum, &ranks, work->queue, CLARET_VALUE(r->starts), NULL);
    CLR_TRY(clr_work_assign(work, ranks, CLR_OP2(work, SUBTRACT, ranks, 1)));
    CLR_TRY(clr_work_empty(out, work, CLARET_I64, shape));
    return claret_put(
        *out, CLARET_VALUE(r->order), CLARET_VALUE(ranks),
        CLARET_OPTIONS(claret_put_options, .bounds = CLARET_BOUNDS_CLIP, .unique = true));
}

static claret_status find_counts(claret_array **out, clr_work *work, const runs *r)
{
    claret_array *edges;
    CLR_HOLD(work, claret_flatnonzero, &edges, work->queue, CLARET_VALUE(r->marks));
    return clr_work_hold(work, out, claret_diff(out, work->queue, CLARET_VALUE(edges), 1, NULL));
}

/* Hands over all that was asked for, or nothing. */
static claret_status give_extras(clr_work *work, const runs *r, claret_shape shape,
                                 const claret_unique_options *options)
{
    claret_array *first = NULL, *inverse = NULL, *counts = NULL;
    if (options->first)
        CLR_HOLD(work, claret_select, &first, work->queue, CLARET_VALUE(r->order),
                 CLARET_VALUE(r->starts));
    if (options->inverse) CLR_TRY(find_inverse(&inverse, work, r, shape));
    if (options->counts) CLR_TRY(find_counts(&counts, work, r));
    if (options->first) *options->first = claret_array_retain(first);
    if (options->inverse) *options->inverse = claret_array_retain(inverse);
    if (options->counts) *options->counts = claret_array_retain(counts);
    return CLARET_OK;
}

/* Leaves `*out` NULL if the integers lie too far apart. `counts` may be NULL. */
static claret_status unique_by_counting(claret_array **out, claret_array **counts, clr_work *work,
                                        const claret_array *array)
{
    claret_expr *node;
    clr_number ends[2];
    CLR_TRY(clr_work_node(&node, work, CLARET_VALUE(array)));
    CLR_TRY(clr_read_extremes(ends, work->queue, node));
    if (ends[1].integer - ends[0].integer >= MOST_BINS || ends[1].integer > INT64_MAX)
        return CLARET_OK;
    int64_t least = (int64_t)ends[0].integer;
    claret_array *flat, *bins, *filled;
    CLR_TRY(clr_work_flat(&flat, work, CLARET_VALUE(array)));
    claret_value places =
        CLR_OP2(work, SUBTRACT, clr_work_cast(work, CLARET_VALUE(flat), CLARET_I64), least);
    CLR_TRY(work->status);
    CLR_HOLD(work, claret_bincount, &bins, work->queue, places, NULL);
    CLR_HOLD(work, claret_flatnonzero, &filled, work->queue, CLARET_VALUE(bins));
    CLR_TRY(clr_work_array(out, work,
                           clr_work_cast(work, CLR_OP2(work, ADD, filled, least), array->dtype)));
    if (!counts) return CLARET_OK;
    CLR_TRY(take_rows(&bins, work, bins, filled, 0));
    *counts = claret_array_retain(bins);
    return CLARET_OK;
}

static claret_status unique(claret_array **out, clr_work *work, claret_value operand,
                            const claret_unique_options *options)
{
    claret_array *array;
    CLR_TRY(clr_work_array(&array, work, operand));
    if (!clr_is_number(array->dtype))
        return clr_fail(CLARET_ERROR_TYPE, "unique does not take %s; use a view of one field",
                        claret_dtype_name(array->dtype));
    int axis = 0;
    if (options->axis.items)
        CLR_TRY(clr_one_axis(&axis, options->axis, 0, claret_array_ndim(array)));
    runs r = {0};
    if (options->axis.items && array->layout.ndim > 1) {
        CLR_TRY(unique_slices(out, &r, work, array, axis));
        return give_extras(work, &r, CLARET_SHAPE(r.count), options);
    }
    if (clr_is_integer(array->dtype) && claret_array_size(array) >= FEWEST_COUNTED &&
        !options->first && !options->inverse) {
        CLR_TRY(unique_by_counting(out, options->counts, work, array));
        if (*out) return CLARET_OK;
    }
    CLR_TRY(unique_elements(out, &r, work, array, options));
    return give_extras(work, &r, claret_array_shape(array), options);
}

claret_status claret_unique(claret_array **out, claret_queue *queue, claret_value operand,
                            const claret_unique_options *options)
{
    CLR_OUTPUT(out);
    claret_unique_options given;
    CLR_TRY(clr_options_read(&given, sizeof given, options));
    claret_array **extras[] = {given.first, given.inverse, given.counts};
    for (size_t i = 0; i < CLR_COUNT(extras); i++)
        if (extras[i]) *extras[i] = NULL;
    clr_work work;
    CLR_TRY(clr_work_start(&work, queue, CLARET_VALUES(operand)));
    return clr_work_give(&work, out, unique(out, &work, operand, &given));
}
