/* Fills arrays with random numbers, by recording draws in the graph. */
#include "base/alloc.h"
#include "expr/lower.h"
#include "graph/graph.h"

#include <claret/random.h>
#include <float.h>
#include <math.h>

typedef struct random_fill {
    const claret_array *target;
    claret_generator *generator;
    claret_dtype dtype; /* of an element, or of a vector's lanes */
    clr_layout layout;
    int code;
} random_fill;

static bool suits(clr_distribution kind, claret_dtype dtype)
{
    if (kind == CLR_UNIFORM || kind == CLR_NORMAL) return clr_is_float(dtype);
    return clr_is_integer(dtype) || (kind == CLR_RANDOM_INTEGERS && dtype == CLARET_BOOL);
}

/* Checks the target, and turns a vector's lanes into a last axis. */
static claret_status start_fill(random_fill *job, const claret_array *target,
                                claret_generator *generator, clr_distribution kind)
{
    *job = (random_fill){target, generator, target->dtype, target->layout, 0};
    CLR_TRY(clr_array_check_target(target, CLARET_SHAPE_0D));
    if (claret_dtype_kind(target->dtype) == CLARET_KIND_VECTOR) {
        job->dtype = claret_dtype_field(target->dtype, 0)->dtype;
        job->layout.item = (int64_t)claret_dtype_size(job->dtype);
        CLR_TRY(clr_layout_append(&job->layout, (int64_t)claret_dtype_field_count(target->dtype),
                                  job->layout.item));
    }
    static const char *const needs[] = {[CLR_RANDOM_BITS] = "an integer dtype",
                                        [CLR_UNIFORM] = "a float dtype",
                                        [CLR_NORMAL] = "a float dtype",
                                        [CLR_RANDOM_INTEGERS] = "an integer or bool dtype"};
    if (!suits(kind, job->dtype))
        return clr_fail(CLARET_ERROR_TYPE, "%s needs %s, not %s",
                        clr_draw_name(clr_draw_code(false, kind, CLARET_BOOL)), needs[kind],
                        claret_dtype_name(target->dtype));
    job->code =
        clr_draw_code(claret_generator_algorithm(generator) != CLARET_PHILOX, kind, job->dtype);
    const claret_device_info *info = &target->queue->device->capabilities.info;
    if (job->dtype == CLARET_F64 && !info->fp64)
        return clr_fail(CLARET_ERROR_UNSUPPORTED, "%s does not compute in float64", info->name);
    return CLARET_OK;
}

static claret_status run_fill(const random_fill *job,
                              const uint64_t parameters[CLR_DRAW_PARAMETERS])
{
    claret_shape shape = clr_layout_shape(&job->layout);
    claret_random_state state = claret_generator_advance(
        job->generator,
        (uint64_t)clr_divide_up(clr_shape_count(shape), clr_draws_per_block(job->code)));
    clr_layout positions;
    clr_layout_dense(&positions, shape, 1, NULL);
    clr_statement draw = {
        CLR_NODE_DRAW,
        job->code,
        .arity = 1,
        .draw = {state.seed, state.stream, state.counter, parameters[0], parameters[1],
                 parameters[2]},
        .target = {CLR_INPUT_ARRAY, job->dtype, job->target->buffer, &job->layout, {0}},
        .inputs = {{CLR_INPUT_POSITION, CLARET_I64, NULL, &positions, {0}}}};
    return clr_graph_record_call(job->target->queue, &draw);
}

static claret_status run_float_fill(const random_fill *job, double start, double scale, double most)
{
    return run_fill(job, (const uint64_t[]){clr_float_bits(start, job->dtype),
                                            clr_float_bits(scale, job->dtype),
                                            clr_float_bits(most, job->dtype)});
}

claret_status claret_random_bits(claret_array *target, claret_generator *generator)
{
    CLR_REQUIRE(target);
    CLR_REQUIRE(generator);
    random_fill job;
    CLR_TRY(start_fill(&job, target, generator, CLR_RANDOM_BITS));
    return run_fill(&job, (const uint64_t[CLR_DRAW_PARAMETERS]){0});
}

/* The neighbour of one of the dtype's values, in the direction of `sign`. */
static double neighbour(double value, int sign, claret_dtype dtype)
{
    if (dtype == CLARET_F64) return nextafter(value, sign * (double)INFINITY);
    if (dtype == CLARET_F32) return nextafterf((float)value, (float)sign * INFINITY);
    if (value == 0) return sign * 0x1p-24;
    int step = (value > 0) == (sign > 0) ? 1 : -1;
    return claret_half_to_double((uint16_t)(claret_half_from_double(value) + step));
}

claret_status claret_random_uniform(claret_array *target, claret_generator *generator, double low,
                                    double high)
{
    CLR_REQUIRE(target);
    CLR_REQUIRE(generator);
    random_fill job;
    CLR_TRY(start_fill(&job, target, generator, CLR_UNIFORM));
    /* These keep within the bounds, whether or not a caller rounds those to the dtype. */
    double least = clr_round_to(low, job.dtype), end = clr_round_to(high, job.dtype);
    if (least < low) least = neighbour(least, 1, job.dtype);
    if (!(least < end))
        return clr_fail(CLARET_ERROR_VALUE, "no %s lies from %g up to %g",
                        claret_dtype_name(job.dtype), low, high);
    if (end - least > (job.dtype == CLARET_F64 ? DBL_MAX : FLT_MAX) ||
        isinf(clr_round_to(low, job.dtype)))
        return clr_fail(CLARET_ERROR_OVERFLOW, "the range from %g to %g is too wide for %s", low,
                        high, claret_dtype_name(job.dtype));
    return run_float_fill(&job, least, end - least, neighbour(end, -1, job.dtype));
}

static bool overflows(double value, claret_dtype dtype)
{
    return isfinite(value) && isinf(clr_round_to(value, dtype));
}

claret_status claret_random_normal(claret_array *target, claret_generator *generator, double mean,
                                   double deviation)
{
    CLR_REQUIRE(target);
    CLR_REQUIRE(generator);
    random_fill job;
    CLR_TRY(start_fill(&job, target, generator, CLR_NORMAL));
    if (!(deviation >= 0))
        return clr_fail(CLARET_ERROR_VALUE, "a deviation must be 0 or more, not %g", deviation);
    if (overflows(mean, job.dtype) || overflows(deviation, job.dtype))
        return clr_fail(CLARET_ERROR_OVERFLOW, "a mean of %g with a deviation of %g overflows %s",
                        mean, deviation, claret_dtype_name(job.dtype));
    return run_float_fill(&job, mean, deviation, 0);
}

static claret_status read_bound(clr_integer *out, claret_value value, const char *name)
{
    if (value.kind == CLARET_VALUE_UINT)
        *out = value.as.natural;
    else if (value.kind == CLARET_VALUE_INT || value.kind == CLARET_VALUE_BOOL)
        *out = value.as.integer;
    else
        return clr_fail(CLARET_ERROR_TYPE, "random integers: %s must be an integer number", name);
    return CLARET_OK;
}

static claret_status check_bound(clr_integer bound, claret_dtype dtype, const char *name)
{
    if (dtype == CLARET_BOOL ? bound == 0 || bound == 1 : clr_integer_fits(bound, dtype))
        return CLARET_OK;
    return clr_fail(CLARET_ERROR_VALUE, "random integers: %s is out of bounds for %s", name,
                    claret_dtype_name(dtype));
}

claret_status claret_random_integers(claret_array *target, claret_generator *generator,
                                     claret_value low, claret_value high, bool endpoint)
{
    CLR_REQUIRE(target);
    CLR_REQUIRE(generator);
    random_fill job;
    clr_integer least, greatest;
    CLR_TRY(start_fill(&job, target, generator, CLR_RANDOM_INTEGERS));
    CLR_TRY(read_bound(&least, low, "low"));
    CLR_TRY(read_bound(&greatest, high, "high"));
    greatest -= !endpoint;
    if (greatest < least)
        return clr_fail(CLARET_ERROR_VALUE, "random integers: low must be %s high",
                        endpoint ? "at most" : "less than");
    CLR_TRY(check_bound(least, job.dtype, "low"));
    CLR_TRY(check_bound(greatest, job.dtype, "high"));
    clr_integer words = (clr_integer)1 << (8 * clr_draw_word_bytes(job.code));
    return run_fill(&job, (const uint64_t[]){(uint64_t)least, (uint64_t)(greatest - least),
                                             (uint64_t)(words % (greatest - least + 1))});
}
