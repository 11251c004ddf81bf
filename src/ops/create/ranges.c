/* arange and linspace, with NumPy's order of operations and so with its rounding. */
#include "base/alloc.h"
#include "base/options.h"
#include "ops/work.h"

#include <claret/ops.h>
#include <claret/ranges.h>
#include <inttypes.h>
#include <math.h>

#define TOO_LONG 0x1p60

static double real_of(const claret_expr *number)
{
    return clr_is_float(number->dtype) ? number->as.number.real : (double)number->as.number.integer;
}

typedef struct range {
    claret_expr *start, *stop, *step;
    bool whole; /* all three are integers */
} range;

static claret_status read_range(range *out, clr_work *work, claret_values given)
{
    claret_expr **nodes[] = {&out->start, &out->stop, &out->step};
    out->whole = true;
    for (size_t i = 0; i < CLR_COUNT(nodes); i++) {
        CLR_TRY(clr_work_node(nodes[i], work, given.items[i]));
        const claret_expr *node = *nodes[i];
        if (node->kind != CLR_NODE_NUMBER || clr_is_complex(node->dtype))
            return clr_fail(CLARET_ERROR_TYPE, "arange takes real numbers on the host");
        out->whole &= !clr_is_float(node->dtype);
    }
    if (real_of(out->step) != 0) return CLARET_OK;
    return clr_fail(CLARET_ERROR_VALUE, "the step of arange cannot be zero");
}

static claret_status count_range(int64_t *out, const range *r)
{
    double distance = real_of(r->stop) - real_of(r->start), steps = distance / real_of(r->step);
    if (isnan(steps))
        return clr_fail(CLARET_ERROR_VALUE, "arange cannot count its steps, which come to NaN");
    if (steps >= TOO_LONG) return clr_fail(CLARET_ERROR_LIMIT, "this arange is too long");
    if (r->whole) {
        clr_integer step = r->step->as.number.integer, nearly = step < 0 ? step + 1 : step - 1;
        clr_integer count =
            (r->stop->as.number.integer - r->start->as.number.integer + nearly) / step;
        *out = (int64_t)CLR_MAX(count, 0);
    } else {
        /* A step so long that the quotient underflows still leaves the start. */
        *out = distance == 0 || signbit(steps) ? 0 : (int64_t)fmax(ceil(steps), 1);
    }
    return CLARET_OK;
}

/* The first element, or the second, in the result's dtype. Fails if it does not fit. */
static claret_status find_element(claret_value *out, clr_work *work, const range *r, int index,
                                  claret_dtype dtype)
{
    claret_expr *plain;
    if (r->whole || (!index && !clr_is_float(r->start->dtype))) {
        clr_integer value = r->start->as.number.integer + index * r->step->as.number.integer;
        CLR_TRY(clr_node_plain_integer(&plain, value));
    } else {
        double value = index ? real_of(r->start) + real_of(r->step) : real_of(r->start);
        CLR_TRY(clr_node_number(&plain, CLARET_F64, true, (clr_number){.real = value}));
    }
    *out = clr_work_cast(work, CLARET_VALUE(plain), dtype);
    claret_expr_release(plain);
    return work->status;
}

/* The step is the distance between the first two elements, as they were rounded. */
static claret_value range_tree(clr_work *work, claret_value positions, claret_value first,
                               claret_value second, claret_dtype dtype)
{
    claret_dtype working = dtype == CLARET_F16 ? CLARET_F32 : clr_real_dtype(dtype);
    if (dtype == CLARET_BOOL) working = CLARET_U8;
    first = clr_work_cast(work, first, working);
    second = clr_work_cast(work, second, working);
    claret_value place = clr_work_cast(work, positions, working);
    claret_value step = CLR_OP2(work, SUBTRACT, second, first);
    claret_value later = CLR_OP2(work, ADD, first, CLR_OP2(work, MULTIPLY, place, step));
    if (!clr_is_float(working)) return later;
    return CLR_WHERE(work, CLR_OP2(work, EQUAL, place, 0), first,
                     CLR_WHERE(work, CLR_OP2(work, EQUAL, place, 1), second, later));
}

static claret_status check_number_dtype(claret_dtype dtype, const char *function)
{
    CLR_TRY(clr_dtype_check(dtype));
    if (clr_is_number(dtype)) return CLARET_OK;
    return clr_fail(CLARET_ERROR_TYPE, "%s does not make %s", function, claret_dtype_name(dtype));
}

static claret_status arange(claret_array **out, clr_work *work, claret_values given,
                            claret_dtype dtype)
{
    range r;
    int64_t count;
    CLR_TRY(read_range(&r, work, given));
    CLR_TRY(count_range(&count, &r));
    if (!dtype) dtype = r.whole ? CLARET_I64 : CLARET_F64;
    CLR_TRY(check_number_dtype(dtype, "arange"));
    if (dtype == CLARET_BOOL && count > 2)
        return clr_fail(CLARET_ERROR_TYPE, "an arange of bool may have 2 elements, not %" PRId64,
                        count);
    CLR_TRY(clr_work_empty(out, work, dtype, CLARET_SHAPE(count)));
    if (!count) return CLARET_OK;

    claret_value first, second;
    CLR_TRY(find_element(&first, work, &r, 0, dtype));
    CLR_TRY(find_element(&second, work, &r, count > 1, dtype));
    clr_layout counting;
    clr_layout_dense(&counting, CLARET_SHAPE(count), 1, NULL);
    claret_value positions = clr_work_position(work, &counting);
    return clr_work_assign(work, *out, range_tree(work, positions, first, second, dtype));
}

claret_status claret_arange(claret_array **out, claret_queue *queue, claret_value start,
                            claret_value stop, claret_value step, claret_dtype dtype)
{
    CLR_OUTPUT(out);
    CLR_REQUIRE(queue);
    clr_work work = {.queue = queue};
    return clr_work_give(&work, out, arange(out, &work, CLARET_VALUES(start, stop, step), dtype));
}

typedef struct samples {
    claret_value start, stop; /* numbers or arrays, in the working dtype */
    claret_dtype working;
    int64_t count;
    bool exclude_stop;
} samples;

/* As in NumPy, one step of zero changes the rounding for every pair of ends. */
static claret_value is_any_step_zero(clr_work *work, claret_value step)
{
    claret_value is_zero = CLR_OP2(work, EQUAL, step, 0);
    if (work->status || !is_zero.as.expr->layout.ndim) return is_zero;
    claret_array *any;
    work->status =
        clr_work_hold(work, &any, claret_reduce(&any, work->queue, CLARET_ANY, is_zero, NULL));
    return work->status ? (claret_value){0} : CLARET_VALUE(any);
}

/* NumPy divides a complex number by multiplying it by the reciprocal. */
static claret_value divide_by_steps(clr_work *work, claret_value value, int64_t steps,
                                    claret_dtype working)
{
    return clr_is_complex(working) ? CLR_OP2(work, MULTIPLY, value, 1 / (double)steps)
                                   : CLR_OP2(work, DIVIDE, value, steps);
}

static claret_value samples_tree(clr_work *work, claret_value positions, const samples *s)
{
    int64_t steps = CLR_MAX(s->count - !s->exclude_stop, 1);
    claret_value place = clr_work_cast(work, positions, clr_real_dtype(s->working));
    claret_value distance = CLR_OP2(work, SUBTRACT, s->stop, s->start);
    claret_value step = divide_by_steps(work, distance, steps, s->working);
    claret_value after_underflow =
        CLR_OP2(work, MULTIPLY, divide_by_steps(work, place, steps, s->working), distance);
    claret_value travelled = CLR_WHERE(work, is_any_step_zero(work, step), after_underflow,
                                       CLR_OP2(work, MULTIPLY, place, step));
    int64_t at_stop = s->exclude_stop || s->count == 1 ? -1 : steps;
    return CLR_WHERE(work, CLR_OP2(work, EQUAL, positions, at_stop), s->stop,
                     CLR_OP2(work, ADD, travelled, s->start));
}

static claret_status read_end(claret_value *end, clr_work *work)
{
    if (end->kind != CLARET_VALUE_EXPR || !end->as.expr || end->as.expr->kind == CLR_NODE_NUMBER)
        return CLARET_OK;
    claret_array *array;
    CLR_TRY(clr_work_array(&array, work, *end));
    *end = CLARET_VALUE(array);
    return CLARET_OK;
}

/* Converts the ends, and gives a tree with their common shape. */
static claret_status read_ends(claret_expr **both, clr_work *work, samples *s, claret_dtype result)
{
    CLR_TRY(read_end(&s->start, work));
    CLR_TRY(read_end(&s->stop, work));
    CLR_TRY(clr_work_node(both, work, CLR_OP2(work, DIVIDE, s->start, s->stop)));
    s->working = (*both)->dtype;
    if (result && !work->queue->device->capabilities.info.fp64 && s->working != CLARET_F16)
        s->working = clr_is_complex(s->working) ? CLARET_C64 : CLARET_F32;
    s->start = clr_work_cast(work, s->start, s->working);
    s->stop = clr_work_cast(work, s->stop, s->working);
    return work->status;
}

static claret_status move_first_axis(claret_array **array, clr_work *work, claret_axes axes)
{
    size_t ndim = claret_array_ndim(*array);
    int to, order[CLARET_MAX_DIMS];
    CLR_TRY(clr_one_axis(&to, axes, 0, ndim));
    for (int place = 0; place < (int)ndim; place++)
        order[place] = place == to ? 0 : place + (place < to);
    return clr_work_hold(work, array, claret_transpose(array, *array, (claret_axes){ndim, order}));
}

static claret_status linspace(claret_array **out, clr_work *work, samples *s,
                              const claret_linspace_options *options)
{
    claret_expr *ends;
    CLR_TRY(read_ends(&ends, work, s, options->dtype));
    claret_dtype dtype = options->dtype ? options->dtype : s->working;
    CLR_TRY(check_number_dtype(dtype, "linspace"));
    clr_layout counting = {.ndim = 1, .shape = {s->count}, .strides = {1}};
    for (int axis = 0; axis < ends->layout.ndim; axis++)
        CLR_TRY(clr_layout_append(&counting, ends->layout.shape[axis], 0));
    CLR_TRY(clr_work_empty(out, work, dtype, clr_layout_shape(&counting)));
    claret_value positions = clr_work_position(work, &counting);
    claret_value value = samples_tree(work, positions, s);
    if (clr_is_integer(dtype)) value = CLR_OP1(work, FLOOR, value);
    CLR_TRY(clr_work_assign(work, *out, value));
    return move_first_axis(out, work, options->axis);
}

claret_status claret_linspace(claret_array **out, claret_queue *queue, claret_value start,
                              claret_value stop, int64_t count,
                              const claret_linspace_options *options)
{
    CLR_OUTPUT(out);
    claret_linspace_options given;
    CLR_TRY(clr_options_read(&given, sizeof given, options));
    if (count < 0)
        return clr_fail(CLARET_ERROR_VALUE, "linspace cannot give %" PRId64 " samples", count);
    clr_work work;
    CLR_TRY(clr_work_start(&work, queue, CLARET_VALUES(start, stop)));
    samples s = {start, stop, 0, count, given.exclude_stop};
    return clr_work_give(&work, out, linspace(out, &work, &s, &given));
}
