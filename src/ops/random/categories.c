/* Distributions over several categories, which lie along the last axis, and weighted choices. */
#include "ops/permute.h"
#include "ops/random/distributions.h"

#include "base/alloc.h"

#include <claret/ops.h>
#include <claret/queue.h>
#include <claret/scan.h>
#include <claret/search.h>
#include <claret/select.h>
#include <claret/sort.h>
#include <float.h>
#include <math.h>

enum { FEW_CATEGORIES = 4 };

static int64_t count_categories(claret_value parameter)
{
    claret_shape shape = clr_sampling_shape_of(parameter);
    return shape.ndim ? shape.dims[shape.ndim - 1] : 0;
}

static claret_array *reduce_last(clr_sampling *s, claret_reduction reduction, claret_value x,
                                 bool keepdims)
{
    claret_array *result = NULL;
    clr_sampling_hold(
        s, claret_reduce, &result, s->work.queue, reduction, x,
        CLARET_OPTIONS(claret_reduce_options, .axes = CLARET_AXES(-1), .keepdims = keepdims));
    return result;
}

static claret_array *part_of(clr_sampling *s, const claret_array *array, int64_t start,
                             int64_t length)
{
    claret_array *part = NULL;
    clr_sampling_note(s,
                      clr_work_part(&part, &s->work, array, array->layout.ndim - 1, start, length));
    return part;
}

static void assign(clr_sampling *s, claret_array *target, claret_value value)
{
    clr_sampling_note(s, clr_work_assign(&s->work, target, value));
}

static claret_array *array_of(clr_sampling *s, claret_value value)
{
    claret_array *array = NULL;
    clr_sampling_note(s, clr_work_array(&array, &s->work, value));
    return array;
}

static claret_array *copy_of(clr_sampling *s, const claret_array *array)
{
    claret_array *copy = NULL;
    clr_sampling_hold(s, claret_copy, &copy, array, NULL);
    return copy;
}

/* Gamma variates over their sum. Those of small shapes could all underflow, but not their logs. */
claret_value clr_sample_dirichlet(clr_sampling *s, const claret_value *p)
{
    clr_work *w = &s->work;
    clr_sampling_extend(s, count_categories(p[0]));
    claret_value logs = clr_sampling_variate(s, CLR_VARIATE_LOG_GAMMA, "rr", p);
    if (!count_categories(p[0])) return logs;
    /* As in NumPy, alphas that are all 0 give zeros. */
    claret_value top = CLR_OP2(w, MAXIMUM, reduce_last(s, CLARET_MAX, logs, true),
                               s->real == CLARET_F64 ? -DBL_MAX : -FLT_MAX);
    claret_array *shares = array_of(s, CLR_OP1(w, EXP, CLR_OP2(w, SUBTRACT, logs, top)));
    return CLR_OP2(w, DIVIDE, shares,
                   CLR_OP2(w, MAXIMUM, reduce_last(s, CLARET_SUM, CLARET_VALUE(shares), true), 1));
}

/* Shares the count in the first of `counts` among all of them. The second half of the categories is
 * folded onto the first, the count is shared among those pairs, and each pair then parts its own.
 * So the steps are as many as the logarithm of the categories. */
static void share_out(clr_sampling *s, claret_array *counts, const claret_array *weights)
{
    if (s->work.status) return;
    clr_work *w = &s->work;
    int64_t categories = count_categories(CLARET_VALUE(weights));
    int64_t pairs = categories / 2, half = categories - pairs;
    if (!pairs) return;
    claret_array *left = part_of(s, weights, 0, pairs), *right = part_of(s, weights, half, pairs);
    claret_array *folded = copy_of(s, part_of(s, weights, 0, half));
    claret_array *sums = part_of(s, folded, 0, pairs), *shared = part_of(s, counts, 0, pairs);
    assign(s, sums, CLR_OP2(w, ADD, left, right));
    share_out(s, counts, folded);
    if (s->work.status) return;
    s->dims[s->shape.ndim - 1] = pairs;
    /* Steps that run apart share a program, where together each would be compiled anew. */
    bool runs_apart = count_categories(CLARET_VALUE(counts)) > FEW_CATEGORIES;
    if (runs_apart) clr_sampling_note(s, claret_queue_flush(w->queue));
    claret_value moved;
    if (clr_is_integer(weights->dtype)) {
        moved = clr_sampling_hypergeometric(s, CLARET_VALUE(right), CLARET_VALUE(left),
                                            CLARET_VALUE(shared));
    } else {
        claret_value chance =
            CLR_WHERE(w, CLR_OP2(w, GREATER, sums, 0), CLR_OP2(w, DIVIDE, right, sums), 0);
        moved = clr_sampling_variate(s, CLR_VARIATE_BINOMIAL, "iir",
                                     (claret_value[]){CLARET_VALUE(shared), chance});
    }
    assign(s, part_of(s, counts, half, pairs), moved);
    assign(s, shared, CLR_OP2(w, SUBTRACT, shared, moved));
}

static claret_value sample_counts(clr_sampling *s, claret_value total, const claret_array *weights)
{
    clr_sampling_check(s);
    if (s->work.status) return (claret_value){0};
    int64_t categories = count_categories(CLARET_VALUE(weights));
    clr_sampling_extend(s, categories);
    /* With the categories slowest in memory, each step works on long runs. */
    int order[CLARET_MAX_DIMS];
    for (size_t i = 0; i < s->shape.ndim; i++)
        order[i] = (int)((i + s->shape.ndim - 1) % s->shape.ndim);
    claret_array *counts = NULL, *first = NULL;
    clr_sampling_hold(s, clr_array_defer, &counts, s->work.queue, CLARET_I64, s->shape, order);
    if (!categories) return CLARET_VALUE(counts);
    clr_sampling_hold(s, claret_view, &first, counts,
                      CLARET_INDICES(claret_ellipsis(), claret_at(0)));
    assign(s, first, total);
    share_out(s, counts, weights);
    return CLARET_VALUE(counts);
}

static double tolerance_of(const clr_sampling *s, double of_doubles)
{
    return s->has_singles || s->real == CLARET_F32 ? sqrtf(FLT_EPSILON) : of_doubles;
}

/* As in NumPy, the last category has whatever the others leave. */
claret_value clr_sample_multinomial(clr_sampling *s, const claret_value *p)
{
    clr_work *w = &s->work;
    int64_t last = count_categories(p[1]) - 1;
    clr_sampling_refuse(s, claret_value_bool(last < 0), "pvals", "must not be empty");
    clr_sampling_refuse(s, CLR_COMBINE(s, GREATER, p[0], INT64_MAX), "n", "is too large");
    claret_array *given = array_of(s, p[1]), *weights = copy_of(s, given);
    claret_array *others =
        reduce_last(s, CLARET_SUM, CLARET_VALUE(part_of(s, given, 0, last)), true);
    clr_sampling_refuse(s, CLR_OP2(w, GREATER, others, 1 + tolerance_of(s, 1e-12)),
                        "sum(pvals[:-1])", "must be at most 1");
    assign(s, part_of(s, weights, last, 1),
           CLR_OP2(w, MAXIMUM, CLR_OP2(w, SUBTRACT, 1, others), 0));
    return sample_counts(s, p[0], weights);
}

claret_value clr_sample_colors(clr_sampling *s, const claret_value *p)
{
    clr_work *w = &s->work;
    /* Each is clipped, so that the sum cannot wrap around. */
    claret_array *colors =
        array_of(s, clr_work_cast(w, CLR_OP2(w, MINIMUM, p[0], (int)CLR_MOST_IN_URN), CLARET_I64));
    claret_array *total = reduce_last(s, CLARET_SUM, CLARET_VALUE(colors), false);
    clr_sampling_refuse(s, CLR_OP2(w, GREATER_EQUAL, total, (int)CLR_MOST_IN_URN), "sum(colors)",
                        "must be less than 1000000000");
    clr_sampling_refuse(s, CLR_OP2(w, GREATER, p[1], total), "nsample",
                        "must be at most sum(colors)");
    return sample_counts(s, p[1], colors);
}

/* Integers add up exactly, so that an item of no weight is never chosen. */
static claret_value choose_with_replacement(clr_sampling *s, claret_value p)
{
    clr_work *w = &s->work;
    claret_array *ends = NULL, *total = NULL, *chosen = NULL;
    claret_value weights = clr_work_cast(w, CLR_OP2(w, MULTIPLY, p, 0x1p62), CLARET_U64);
    clr_sampling_hold(s, claret_cumsum, &ends, w->queue, weights, NULL);
    clr_sampling_hold(s, claret_view, &total, ends, CLARET_INDICES(claret_at(-1)));
    claret_value last = CLR_OP2(w, SUBTRACT, total, 1);
    claret_value places = clr_sampling_variate(s, CLR_VARIATE_BOUNDED, "uu", &last);
    clr_sampling_hold(s, claret_searchsorted, &chosen, w->queue, CLARET_VALUE(ends), places,
                      CLARET_OPTIONS(claret_search_options, .right = true));
    return CLARET_VALUE(chosen);
}

/* Each item arrives after an exponential time at the rate of its weight, and the first are chosen.
 * Only those that arrive early need be sorted, if there are enough of them. */
static claret_value choose_without_replacement(clr_sampling *s, claret_value p)
{
    enum { FEW_ITEMS = 1 << 14, SPARSE_RATIO = 8 };
    clr_work *w = &s->work;
    int64_t dims[CLARET_MAX_DIMS], count = clr_shape_count(s->shape), items = count_categories(p);
    claret_shape shape = {s->shape.ndim, memcpy(dims, s->dims, sizeof dims)};
    s->shape.ndim = 0;
    clr_sampling_extend(s, items);
    /* The scale keeps the time of the least weight finite. */
    double scale = s->real == CLARET_F64 ? 0x1p-512 : 0x1p-64;
    claret_value delays = clr_sampling_variate(s, CLR_VARIATE_EXPONENTIAL, "rr",
                                               (claret_value[]){CLARET_VALUE(scale)});
    claret_array *times = array_of(s, CLR_OP2(w, DIVIDE, delays, CLR_OP1(w, ABS, p)));
    claret_array *early = NULL, *order = NULL, *chosen = NULL;
    if (items > FEW_ITEMS && count < items / SPARSE_RATIO) {
        claret_value is_early = CLR_OP2(w, LESS, times, (2 * (double)count + 64) * scale);
        clr_sampling_hold(s, claret_flatnonzero, &early, w->queue, is_early);
        if (early && claret_array_size(early) < count) early = NULL;
    }
    if (early) clr_sampling_hold(s, clr_permute, &times, w->queue, times, early);
    clr_sampling_hold(s, claret_argsort, &order, w->queue, CLARET_VALUE(times), NULL);
    order = part_of(s, order, 0, count);
    if (early) clr_sampling_hold(s, clr_permute, &order, w->queue, early, order);
    order = copy_of(s, order);
    clr_sampling_hold(s, claret_reshape, &chosen, order, shape);
    return CLARET_VALUE(chosen);
}

claret_status claret_random_choice(claret_array **out, claret_queue *queue,
                                   claret_generator *generator, claret_value probabilities,
                                   claret_shape shape, bool replace)
{
    CLR_OUTPUT(out);
    clr_sampling sampling, *s = &sampling;
    CLR_TRY(clr_sampling_start(s, "choice", queue, generator, CLARET_VALUES(probabilities),
                               CLARET_OPTIONS(claret_draw_options, .shape = shape)));
    clr_work *w = &s->work;
    claret_value p = clr_sampling_parameter(s, probabilities, "p", false), chosen = {0};
    clr_sampling_refuse(s, claret_value_bool(clr_sampling_shape_of(p).ndim != 1), "p",
                        "must have one axis");
    /* One number for each rule is less work than one for each item. */
    claret_array *total = reduce_last(s, CLARET_SUM, p, false);
    claret_array *is_negative = reduce_last(s, CLARET_ANY, CLR_OP2(w, LESS, p, 0), false);
    clr_sampling_refuse(s, CLR_OP1(w, ISNAN, total), "p", "must not be NaN");
    clr_sampling_refuse(s, CLARET_VALUE(is_negative), "p", "must not be negative");
    clr_sampling_refuse(s,
                        CLR_OP2(w, GREATER, CLR_OP1(w, ABS, CLR_OP2(w, SUBTRACT, total, 1)),
                                tolerance_of(s, sqrt(DBL_EPSILON))),
                        "p", "must sum to 1");
    if (!replace) {
        claret_array *possible = reduce_last(s, CLARET_SUM, CLR_OP2(w, GREATER, p, 0), false);
        clr_sampling_refuse(s, CLR_OP2(w, LESS, possible, clr_shape_count(s->shape)), "p",
                            "has too few entries above 0 for a sample without replacement");
    }
    clr_sampling_check(s);
    if (!w->status) chosen = (replace ? choose_with_replacement : choose_without_replacement)(s, p);
    return clr_sampling_finish(out, s, chosen);
}
