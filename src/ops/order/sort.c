/* Sorting along any axis. That axis is turned to be the last and the fastest, and the results are
 * turned back. One array of small elements travels with the keys; more are gathered by
 * the positions that do. */
#include "patterns/sort/sort.h"

#include "base/alloc.h"
#include "base/options.h"
#include "graph/limits.h"
#include "graph/trees/trees.h"
#include "ops/permute.h"
#include "patterns/map.h"

#include <claret/ops.h>
#include <claret/sort.h>

typedef struct sort_request {
    claret_queue *queue;
    claret_sort_options options;
    claret_expr *keys;
    int order[CLARET_MAX_DIMS]; /* the axes, with the sorted one last */
} sort_request;

static claret_status replace(claret_array **array, claret_array *by, claret_status status)
{
    claret_array_release(*array);
    *array = by;
    return status;
}

/* An array of the keys' shape, as rows. */
static claret_status turn(claret_array **out, const sort_request *asked, const claret_array *array)
{
    if (asked->options.flatten)
        return claret_reshape(out, array, CLARET_SHAPE(claret_array_size(array)));
    return claret_transpose(out, array, (claret_axes){claret_array_ndim(array), asked->order});
}

/* Gives the rows the keys' shape again, with the axes in `order` in memory. */
static claret_status turn_back(claret_array **rows, const sort_request *asked, const int *order)
{
    size_t ndim = claret_array_ndim(*rows);
    if (ndim == 1) return CLARET_OK;
    int axes[CLARET_MAX_DIMS];
    for (size_t place = 0; place < ndim; place++)
        axes[asked->order[place]] = (int)place;
    claret_array *turned;
    claret_status status = claret_transpose(&turned, *rows, (claret_axes){ndim, axes});
    CLR_TRY(replace(rows, turned, status));
    status = clr_reorder(&turned, *rows, order);
    return replace(rows, turned, status);
}

/* A node's value as dense rows, which are spare if they had to be computed. */
static claret_status lay_out(claret_array **out, bool *is_spare, const sort_request *asked,
                             claret_expr *node)
{
    *is_spare = node->kind != CLR_NODE_ARRAY || !clr_layout_is_dense(&node->layout, asked->order);
    if (!*is_spare) {
        CLR_TRY(clr_array_check_queue(node->as.array, asked->queue));
        return turn(out, asked, node->as.array);
    }
    claret_array *array;
    CLR_TRY(
        clr_array_allocate(&array, asked->queue, node->dtype, clr_node_shape(node), asked->order));
    claret_status status = clr_run(asked->queue, &(clr_store){array, node}, 1);
    if (!status) status = turn(out, asked, array);
    claret_array_release(array);
    return status;
}

static claret_status sort_real(claret_array **keys, claret_array **values,
                               const sort_request *asked, const claret_array *carried,
                               claret_dtype positions)
{
    clr_sort_job job = {.descending = asked->options.descending,
                        .key_bits = asked->options.key_bits,
                        .values = carried,
                        .positions = positions};
    claret_array *rows;
    CLR_TRY(lay_out(&rows, &job.keys_are_spare, asked, asked->keys));
    job.keys = rows;
    claret_status status = clr_sort(keys, values, asked->queue, &job);
    claret_array_release(rows);
    return status;
}

/* Sorts `*order`, or the positions when that is NULL, by a part of the complex keys or by whether
 * that is NaN. */
static claret_status sort_by_part(claret_array **order, const sort_request *asked,
                                  const claret_array *rows, claret_op part, bool by_nan)
{
    claret_array *key, *next, *sorted = NULL;
    claret_status status = claret_unary(&key, asked->queue, part, rows);
    if (!status && by_nan) {
        status = claret_unary(&next, asked->queue, CLARET_OP_ISNAN, key);
        status = replace(&key, next, status);
    }
    if (!status && *order) {
        status = clr_permute(&next, asked->queue, key, *order);
        status = replace(&key, next, status);
    }
    if (!status) {
        clr_sort_job job = {.keys = key,
                            .keys_are_spare = true,
                            .descending = asked->options.descending && !by_nan,
                            .values = *order,
                            .positions = *order ? 0 : CLARET_I64};
        status = clr_sort(&sorted, &next, asked->queue, &job);
        status = replace(order, next, status);
    }
    claret_array_release(key);
    claret_array_release(sorted);
    return status;
}

/* NumPy's order: numbers, then those with only an imaginary NaN, only a real one, and both. */
static claret_status sort_complex(claret_array **keys, claret_array **order,
                                  const sort_request *asked)
{
    claret_array *rows;
    bool is_spare;
    CLR_TRY(lay_out(&rows, &is_spare, asked, asked->keys));
    claret_status status = CLARET_OK;
    for (int step = 0; step < 4 && !status; step++)
        status =
            sort_by_part(order, asked, rows, step % 2 ? CLARET_OP_REAL : CLARET_OP_IMAG, step >= 2);
    if (!status) status = clr_permute(keys, asked->queue, rows, *order);
    claret_array_release(rows);
    return status;
}

/* Gives rows. Complex keys give int64 positions whatever is asked. */
static claret_status sort_keys(claret_array **keys, claret_array **order, const sort_request *asked,
                               claret_dtype positions)
{
    return clr_is_complex(asked->keys->dtype) ? sort_complex(keys, order, asked)
                                              : sort_real(keys, order, asked, NULL, positions);
}

static claret_status sort_pairs(claret_array **keys, claret_array **sorted,
                                const sort_request *asked, const claret_array *carried)
{
    claret_expr *node;
    CLR_TRY(clr_node_array(&node, carried));
    claret_array *rows = NULL;
    bool is_spare;
    claret_status status = lay_out(&rows, &is_spare, asked, node);
    if (!status) status = sort_real(keys, sorted, asked, rows, 0);
    claret_array_release(rows);
    claret_expr_release(node);
    return status;
}

static claret_status sort_carrying(claret_array **keys, claret_array **sorted,
                                   const sort_request *asked, claret_arrays carried)
{
    if (carried.count == 1 && clr_sort_can_carry(carried.items[0]->dtype) &&
        !clr_is_complex(asked->keys->dtype))
        return sort_pairs(keys, sorted, asked, carried.items[0]);
    claret_dtype positions =
        clr_shape_count(clr_node_shape(asked->keys)) <= UINT32_MAX ? CLARET_U32 : CLARET_I64;
    claret_array *order = NULL;
    claret_status status = sort_keys(keys, &order, asked, carried.count ? positions : 0);
    for (size_t i = 0; i < carried.count && !status; i++) {
        claret_array *rows;
        status = turn(&rows, asked, carried.items[i]);
        if (!status) status = clr_permute(&sorted[i], asked->queue, rows, order);
        claret_array_release(rows);
    }
    claret_array_release(order);
    return status;
}

static claret_status check_keys(const sort_request *asked)
{
    claret_dtype dtype = asked->keys->dtype;
    int bits = asked->options.key_bits;
    if (!clr_is_number(dtype))
        return clr_fail(CLARET_ERROR_TYPE, "%s has no order; sort by a view of one field",
                        claret_dtype_name(dtype));
    if (bits && !clr_is_integer(dtype))
        return clr_fail(CLARET_ERROR_TYPE, "key_bits is for integer keys, not %s",
                        claret_dtype_name(dtype));
    if (bits < 0 || bits > 8 * (int)claret_dtype_size(dtype))
        return clr_fail(CLARET_ERROR_VALUE, "key_bits is %d, and a key of %s has %zu", bits,
                        claret_dtype_name(dtype), 8 * claret_dtype_size(dtype));
    if (asked->options.flatten && asked->options.axis.items)
        return clr_fail(CLARET_ERROR_VALUE, "a flattened sort takes no axis");
    return CLARET_OK;
}

/* The caller releases the keys, after a failure too. */
static claret_status start(sort_request *asked, claret_value keys,
                           const claret_sort_options *options)
{
    CLR_TRY(clr_options_read(&asked->options, sizeof asked->options, options));
    CLR_TRY(clr_node_from_value(&asked->keys, keys));
    CLR_TRY(check_keys(asked));
    int ndim = asked->keys->layout.ndim, axis = ndim - 1;
    if (!ndim && !asked->options.flatten) CLR_TRY(clr_axis_resolve(&axis, -1, 0));
    CLR_TRY(clr_axis_choose(&axis, asked->options.axis, (size_t)ndim));
    for (int place = 0; place < ndim; place++)
        asked->order[place] = place == ndim - 1 ? axis : place + (place >= axis);
    return clr_choose_queue(&asked->queue, (const claret_expr *[]){asked->keys}, 1);
}

static claret_status check_carried(const sort_request *asked, claret_arrays carried)
{
    claret_shape shape = clr_node_shape(asked->keys);
    for (size_t i = 0; i < carried.count; i++) {
        CLR_REQUIRE(carried.items[i]);
        CLR_TRY(clr_array_check_queue(carried.items[i], asked->queue));
        if (!clr_shape_equal(claret_array_shape(carried.items[i]), shape))
            return clr_fail(CLARET_ERROR_VALUE,
                            "carried array %zu has shape %s, and the keys have %s", i,
                            clr_shape_format(claret_array_shape(carried.items[i])).text,
                            clr_shape_format(shape).text);
    }
    return CLARET_OK;
}

claret_status claret_sort_by_key(claret_array **sorted_keys, claret_array **sorted,
                                 claret_queue *queue, claret_value keys, claret_arrays carried,
                                 const claret_sort_options *options)
{
    if (sorted_keys) *sorted_keys = NULL;
    for (size_t i = 0; i < carried.count; i++) {
        CLR_REQUIRE(sorted);
        sorted[i] = NULL;
    }
    if (carried.count) CLR_REQUIRE(carried.items);
    sort_request asked = {.queue = queue};
    claret_array *rows = NULL;
    int order[CLARET_MAX_DIMS];
    claret_status status = start(&asked, keys, options);
    if (!status) status = check_carried(&asked, carried);
    if (!status) status = sort_carrying(&rows, sorted, &asked, carried);
    for (size_t i = 0; i < carried.count && !status; i++)
        status = turn_back(&sorted[i], &asked, clr_copy_order(order, &carried.items[i]->layout));
    if (!status && sorted_keys)
        status = turn_back(&rows, &asked, clr_node_order(order, asked.keys));
    if (!status && sorted_keys) *sorted_keys = claret_array_retain(rows);
    for (size_t i = 0; i < carried.count; i++)
        clr_array_keep_if_ok(&sorted[i], status);
    claret_array_release(rows);
    claret_expr_release(asked.keys);
    return status;
}

claret_status claret_sort(claret_array **out, claret_queue *queue, claret_value keys,
                          const claret_sort_options *options)
{
    CLR_OUTPUT(out);
    return claret_sort_by_key(out, NULL, queue, keys, (claret_arrays){0}, options);
}

claret_status claret_argsort(claret_array **out, claret_queue *queue, claret_value keys,
                             const claret_sort_options *options)
{
    CLR_OUTPUT(out);
    sort_request asked = {.queue = queue};
    claret_array *rows = NULL;
    claret_status status = start(&asked, keys, options);
    if (!status) status = sort_keys(&rows, out, &asked, CLARET_I64);
    int64_t length = status ? 0 : (*out)->layout.shape[(*out)->layout.ndim - 1];
    if (!status) clr_array_set_limits(*out, (clr_limits){length, false});
    if (!status) status = turn_back(out, &asked, NULL);
    claret_array_release(rows);
    claret_expr_release(asked.keys);
    return clr_array_keep_if_ok(out, status);
}
