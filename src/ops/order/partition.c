/* partition and argpartition. The elements of the given ranks are selected first. They divide the
 * rest into a few classes, and one pass of a radix sort gathers each class. */
#include "base/alloc.h"
#include "base/options.h"
#include "ops/work.h"
#include "patterns/sort/sort.h"

#include <claret/ops.h>
#include <claret/sort.h>
#include <claret/statistics.h>
#include <inttypes.h>
#include <math.h>

/* Up to this many ranks, selecting is cheaper than sorting. Their classes fit in CLASS_BITS. */
enum { MOST_RANKS = 6, CLASS_BITS = 4 };

typedef struct partition_request {
    clr_work work;
    claret_array *array;
    int axis;
    const int64_t *ranks;
    size_t count;
} partition_request;

static claret_status read_request(partition_request *asked, claret_value operand,
                                  const claret_partition_options *options)
{
    if (options->flatten && options->axis.items)
        return clr_fail(CLARET_ERROR_VALUE, "a flattened partition takes no axis");
    CLR_TRY(
        (options->flatten ? clr_work_flat : clr_work_array)(&asked->array, &asked->work, operand));
    CLR_TRY(clr_one_axis(&asked->axis, options->axis, -1, claret_array_ndim(asked->array)));
    int64_t length = asked->array->layout.shape[asked->axis];
    for (size_t i = 0; i < asked->count && claret_array_size(asked->array); i++)
        if (asked->ranks[i] < -length || asked->ranks[i] >= length)
            return clr_fail(CLARET_ERROR_VALUE,
                            "kth is %" PRId64 ", which is out of bounds for %" PRId64 " elements",
                            asked->ranks[i], length);
    return CLARET_OK;
}

/* A sorted row is partitioned at every rank. Keys of up to two bytes sort in as many passes. */
static claret_status prefers_sorting(bool *out, const partition_request *asked)
{
    const claret_array *array = asked->array;
    clr_tuning tuning;
    CLR_TRY(clr_tuning_for(&tuning, array->queue, CLR_PATTERN_RANK));
    *out = !asked->count || asked->count > MOST_RANKS || !claret_array_size(array) ||
           !clr_is_number(array->dtype) || clr_is_complex(array->dtype) || array->layout.item < 4 ||
           array->layout.shape[asked->axis] <= clr_sort_short_row(&tuning, (int)array->layout.item);
    return CLARET_OK;
}

/* Each element's class counts the pivots that it is not below, and again those that it is above. */
static claret_status classify(claret_value *out, partition_request *asked)
{
    clr_work *work = &asked->work;
    claret_array *pivots, *array = asked->array;
    CLR_HOLD(work, claret_take_ranks, &pivots, work->queue, CLARET_VALUE(array), asked->ranks,
             asked->count,
             CLARET_OPTIONS(claret_take_ranks_options, .axes = CLARET_AXES(asked->axis),
                            .keepdims = true));
    *out = claret_value_typed(CLARET_VALUE(2 * asked->count), CLARET_U8);
    for (size_t i = 0; i < asked->count; i++) {
        claret_array *one;
        CLR_HOLD(work, claret_view, &one, pivots, CLARET_INDICES(claret_at((int64_t)i)));
        /* NaN is in the last class, and every number comes before a pivot that is NaN. */
        claret_value pivot =
            clr_is_float(array->dtype) ? CLR_OP2(work, FMIN, one, INFINITY) : CLARET_VALUE(one);
        *out = CLR_OP2(work, SUBTRACT, *out, CLR_OP2(work, LESS, array, pivot));
        *out = CLR_OP2(work, SUBTRACT, *out, CLR_OP2(work, LESS_EQUAL, array, pivot));
    }
    return work->status;
}

static claret_status arrange(claret_array **out, partition_request *asked, bool as_indices)
{
    clr_work *work = &asked->work;
    claret_sort_options options = {.size = sizeof options, .axis = {1, &asked->axis}};
    claret_value keys = CLARET_VALUE(asked->array);
    bool sorts;
    CLR_TRY(prefers_sorting(&sorts, asked));
    if (!sorts) {
        CLR_TRY(classify(&keys, asked));
        options.key_bits = CLASS_BITS;
    }
    claret_status status = as_indices ? claret_argsort(out, work->queue, keys, &options)
                           : sorts    ? claret_sort(out, work->queue, keys, &options)
                                      : claret_sort_by_key(NULL, out, work->queue, keys,
                                                           CLARET_ARRAYS(asked->array), &options);
    return clr_work_hold(work, out, status);
}

static claret_status partition(claret_array **out, claret_queue *queue, claret_value operand,
                               partition_request asked, const claret_partition_options *options,
                               bool as_indices)
{
    CLR_OUTPUT(out);
    if (asked.count) CLR_REQUIRE(asked.ranks);
    claret_partition_options given;
    CLR_TRY(clr_options_read(&given, sizeof given, options));
    CLR_TRY(clr_work_start(&asked.work, queue, CLARET_VALUES(operand)));
    claret_status status = read_request(&asked, operand, &given);
    if (!status) status = arrange(out, &asked, as_indices);
    return clr_work_give(&asked.work, out, status);
}

claret_status claret_partition(claret_array **out, claret_queue *queue, claret_value operand,
                               const int64_t *ranks, size_t count,
                               const claret_partition_options *options)
{
    return partition(out, queue, operand, (partition_request){.ranks = ranks, .count = count},
                     options, false);
}

claret_status claret_argpartition(claret_array **out, claret_queue *queue, claret_value operand,
                                  const int64_t *ranks, size_t count,
                                  const claret_partition_options *options)
{
    return partition(out, queue, operand, (partition_request){.ranks = ranks, .count = count},
                     options, true);
}
