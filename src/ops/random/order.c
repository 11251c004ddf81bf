/* Random numbers that are all different: permutations, and samples without replacement. */
#include "array/array.h"
#include "base/alloc.h"
#include "ops/permute.h"
#include "ops/work.h"
#include "patterns/map.h"
#include "patterns/sort/sort.h"

#include <claret/ops.h>
#include <claret/random.h>
#include <claret/search.h>
#include <claret/sort.h>
#include <inttypes.h>

extern const char clr_ties_cl[];

/* A population is shuffled whole if it is small, or not many times the sample. */
enum { SMALL_POPULATION = 1 << 14, DENSE_RATIO = 4 };

/* From here on, halving a radix sort's passes saves more than another kernel costs. */
enum { LONG_PERMUTATION = 1 << 16 };

static void write_ties(clr_text *source, const void *details)
{
    (void)details;
    clr_text_add(source, clr_ties_cl);
}

static bool suits_halves(int64_t count)
{
    return count >= LONG_PERMUTATION && count <= UINT32_MAX;
}

/* Gives what an argsort along the last axis would, but as indices into the flattened words. These
 * are random and dense, and their indices fit in 32 bits. */
static claret_status order_by_halves(claret_array **out, clr_work *work, const claret_array *words)
{
    claret_shape shape = claret_array_shape(words);
    clr_layout places;
    clr_layout_dense(&places, shape, 1, NULL);
    claret_array *entries, *sorted;
    claret_value index = clr_work_cast(work, clr_work_position(work, &places), CLARET_U64);
    CLR_HOLD(work, clr_array_defer, &entries, work->queue, CLARET_U64, shape, NULL);
    CLR_TRY(clr_work_assign(work, entries,
                            CLR_OP2(work, BITWISE_OR, CLR_OP2(work, LEFT_SHIFT, index, 32),
                                    CLR_OP2(work, RIGHT_SHIFT, words, 32))));
    CLR_HOLD(work, claret_sort, &sorted, work->queue, CLARET_VALUE(entries),
             CLARET_OPTIONS(claret_sort_options, .key_bits = 32));
    CLR_TRY(clr_work_empty(out, work, CLARET_I64, shape));
    clr_pointer pointers[] = {clr_pointer_to(sorted, false), clr_pointer_to(words, false)};
    clr_snippet snippet = {
        {.key = clr_hash_bytes("ties", 4), .write = write_ties},
        (uint64_t[]){(uint64_t)shape.dims[shape.ndim - 1], (uint64_t)clr_shape_count(shape)},
        2,
        pointers,
        CLR_COUNT(pointers)};
    clr_operand operands[] = {{NULL, &places, "long"}, clr_operand_of(*out)};
    return clr_map_operands(work->queue, &snippet, operands, 1, CLR_COUNT(operands));
}

static claret_status order_by_words(claret_array **out, clr_work *work, claret_generator *generator,
                                    int64_t count)
{
    claret_array *words;
    CLR_TRY(clr_work_empty(&words, work, CLARET_U64, CLARET_SHAPE(count)));
    CLR_TRY(claret_random_bits(words, generator));
    if (suits_halves(count)) return order_by_halves(out, work, words);
    CLR_HOLD(work, claret_argsort, out, work->queue, CLARET_VALUE(words), NULL);
    return CLARET_OK;
}

/* Equal keys keep their order, and among 64-bit keys they are too rare to matter. */
claret_status claret_random_permutation(claret_array **out, claret_queue *queue,
                                        claret_generator *generator, int64_t count)
{
    CLR_OUTPUT(out);
    CLR_REQUIRE(queue);
    clr_work work;
    CLR_TRY(clr_work_start(&work, queue, (claret_values){0}));
    return clr_work_give(&work, out, order_by_words(out, &work, generator, count));
}

static claret_status sample_by_shuffling(claret_array **out, clr_work *work,
                                         claret_generator *generator, int64_t population,
                                         int64_t count)
{
    claret_array *order, *front;
    CLR_HOLD(work, claret_random_permutation, &order, work->queue, generator, population);
    CLR_TRY(clr_work_part(&front, work, order, 0, 0, count));
    CLR_HOLD(work, claret_copy, out, front, NULL);
    return CLARET_OK;
}

/* Draws with replacement, and keeps the first `count` that are new, if there are that many. No
 * step looks at more than which draws are equal, so every ordered sample is as likely. */
static claret_status keep_new_draws(claret_array **out, clr_work *work, claret_generator *generator,
                                    int64_t population, int64_t count, int64_t length)
{
    claret_array *draws, *distinct, *first;
    CLR_TRY(clr_work_empty(&draws, work, CLARET_I64, CLARET_SHAPE(length)));
    CLR_TRY(
        claret_random_integers(draws, generator, CLARET_VALUE(0), CLARET_VALUE(population), false));
    CLR_TRY(claret_unique(&distinct, work->queue, claret_value_array(draws),
                          CLARET_OPTIONS(claret_unique_options, .first = &first)));
    int64_t found = claret_array_size(distinct);
    claret_array_release(distinct);
    CLR_TRY(clr_work_hold(work, &first, CLARET_OK));
    if (found < count) return CLARET_OK;
    if (length == count) {
        *out = draws;
        return CLARET_OK;
    }
    claret_array *in_order, *kept;
    CLR_HOLD(work, claret_sort, &in_order, work->queue, claret_value_array(first), NULL);
    CLR_TRY(clr_work_part(&kept, work, in_order, 0, 0, count));
    CLR_HOLD(work, clr_permute, out, work->queue, draws, kept);
    return CLARET_OK;
}

static claret_status sample_by_drawing(claret_array **out, clr_work *work,
                                       claret_generator *generator, int64_t population,
                                       int64_t count)
{
    /* About twice the repeats that are expected. */
    int64_t extra = (int64_t)((clr_integer)count * count / population);
    for (; !*out; extra = 2 * extra + 8)
        CLR_TRY(keep_new_draws(out, work, generator, population, count, count + extra));
    return CLARET_OK;
}

claret_status claret_random_sample(claret_array **out, claret_queue *queue,
                                   claret_generator *generator, int64_t population, int64_t count)
{
    CLR_OUTPUT(out);
    CLR_REQUIRE(queue);
    CLR_REQUIRE(generator);
    if (count < 0 || count > population)
        return clr_fail(CLARET_ERROR_VALUE,
                        "cannot choose %" PRId64 " of %" PRId64 " without replacement", count,
                        population);
    if (!count) return claret_empty(out, queue, CLARET_I64, CLARET_SHAPE(0), NULL);
    clr_work work;
    CLR_TRY(clr_work_start(&work, queue, (claret_values){0}));
    bool is_dense = population <= SMALL_POPULATION || population / DENSE_RATIO <= count;
    return clr_work_give(&work, out,
                         is_dense ? sample_by_shuffling(out, &work, generator, population, count)
                                  : sample_by_drawing(out, &work, generator, population, count));
}

static claret_status permute_along(claret_array **out, clr_work *work, claret_generator *generator,
                                   claret_value operand, claret_axes axes)
{
    claret_array *whole, *array, *keys;
    int axis;
    CLR_TRY(clr_work_array(&whole, work, operand));
    CLR_TRY(clr_work_along(&array, &axis, work, CLARET_VALUE(whole), axes));
    CLR_TRY(clr_work_empty(&keys, work, CLARET_U64, claret_array_shape(array)));
    CLR_TRY(claret_random_bits(keys, generator));
    clr_tuning tuning;
    CLR_TRY(clr_tuning_for(&tuning, work->queue, CLR_PATTERN_SORT));
    if (axis == array->layout.ndim - 1 && suits_halves(claret_array_size(array)) &&
        claret_array_is_contiguous(array, CLARET_ORDER_C) &&
        array->layout.shape[axis] > clr_sort_short_row(&tuning, sizeof(uint64_t))) {
        claret_array *order;
        CLR_TRY(order_by_halves(&order, work, keys));
        CLR_TRY(clr_work_flat(&order, work, CLARET_VALUE(order)));
        CLR_TRY(clr_work_flat(&array, work, CLARET_VALUE(array)));
        CLR_HOLD(work, clr_permute, out, work->queue, array, order);
    } else {
        CLR_TRY(clr_work_hold(
            work, out,
            claret_sort_by_key(NULL, out, work->queue, CLARET_VALUE(keys), CLARET_ARRAYS(array),
                               CLARET_OPTIONS(claret_sort_options, .axis = CLARET_AXES(axis)))));
    }
    CLR_HOLD(work, claret_reshape, out, *out, claret_array_shape(whole));
    return CLARET_OK;
}

claret_status claret_random_permuted(claret_array **out, claret_queue *queue,
                                     claret_generator *generator, claret_value operand,
                                     claret_axes axis)
{
    CLR_OUTPUT(out);
    CLR_REQUIRE(generator);
    clr_work work;
    CLR_TRY(clr_work_start(&work, queue, CLARET_VALUES(operand)));
    return clr_work_give(&work, out, permute_along(out, &work, generator, operand, axis));
}
