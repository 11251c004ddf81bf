/* Filling arrays with random numbers: a map whose only input is the position. */
#include "base/alloc.h"
#include "expr/lower.h"
#include "patterns/map.h"
#include "program/headers.h"

#include <claret/random.h>
#include <float.h>
#include <math.h>

extern const char clr_random_fill_cl[];

enum { BLOCK_BYTES = 16, PARAMETERS = 3 };

typedef enum distribution { BITS, UNIFORM, NORMAL, INTEGERS } distribution;

static const struct {
    const char *name, *macro, *needs;
} distributions[] = {
    [BITS] = {"bits", "BITS", "an integer dtype"},
    [UNIFORM] = {"uniform", "UNIFORM", "a float dtype"},
    [NORMAL] = {"normal", "NORMAL", "a float dtype"},
    [INTEGERS] = {"integers", "INTEGERS", "an integer or bool dtype"},
};

/* All that a kernel's text depends on; it has no padding, as its bytes are the key. */
typedef struct random_variant {
    int32_t algorithm, distribution, contiguous;
    claret_dtype dtype; /* integers are unsigned here */
} random_variant;

typedef struct random_fill {
    const claret_array *target;
    claret_generator *generator;
    distribution distribution;
    claret_dtype dtype; /* of an element, or of a vector's lanes */
    clr_layout layout;
} random_fill;

static claret_dtype unsigned_dtype(size_t bytes)
{
    return bytes == 1 ? CLARET_U8 : bytes == 2 ? CLARET_U16 : bytes == 4 ? CLARET_U32 : CLARET_U64;
}

/* The bytes of the stream that one element takes. */
static size_t word_bytes(distribution kind, claret_dtype dtype)
{
    size_t size = claret_dtype_size(dtype);
    return kind == BITS ? size : CLR_MAX(size, sizeof(uint32_t));
}

static void write_snippet(clr_text *source, const void *details)
{
    static const char header[] = "claret/random.cl";
    const random_variant *v = details;
    size_t bytes = word_bytes(v->distribution, v->dtype);
    clr_write_header(source, header, sizeof header - 1);
    clr_text_printf(source,
                    "#define %s\n#define SCRAMBLE clr_%s\n#define WORD_BYTES %zu\n"
                    "#define CONTIGUOUS %d\n#define HALF %d\n"
                    "typedef %s Word;\ntypedef %s Out;\n",
                    distributions[v->distribution].macro,
                    v->algorithm == CLARET_PHILOX ? "philox" : "threefry", bytes, v->contiguous,
                    v->dtype == CLARET_F16, claret_dtype_c_name(unsigned_dtype(bytes)),
                    clr_storage_type(v->dtype));
    if (clr_is_float(v->dtype))
        clr_text_printf(source, "typedef %s Real;\n", v->dtype == CLARET_F64 ? "double" : "float");
    clr_text_add(source, clr_random_fill_cl);
}

static void describe_snippet(clr_text *name, const void *details)
{
    const random_variant *v = details;
    clr_text_printf(name, " random %s (%s)", distributions[v->distribution].name,
                    claret_dtype_name(v->dtype));
}

static bool suits(distribution kind, claret_dtype dtype)
{
    if (kind == UNIFORM || kind == NORMAL) return clr_is_float(dtype);
    return clr_is_integer(dtype) || (kind == INTEGERS && dtype == CLARET_BOOL);
}

/* Checks the target, and turns a vector's lanes into a last axis. */
static claret_status start_fill(random_fill *job, const claret_array *target,
                                claret_generator *generator, distribution kind)
{
    *job = (random_fill){target, generator, kind, target->dtype, target->layout};
    CLR_TRY(clr_array_check_target(target, CLARET_SHAPE_0D));
    if (claret_dtype_kind(target->dtype) == CLARET_KIND_VECTOR) {
        job->dtype = claret_dtype_field(target->dtype, 0)->dtype;
        job->layout.item = (int64_t)claret_dtype_size(job->dtype);
        CLR_TRY(clr_layout_append(&job->layout, (int64_t)claret_dtype_field_count(target->dtype),
                                  job->layout.item));
    }
    if (!suits(kind, job->dtype))
        return clr_fail(CLARET_ERROR_TYPE, "random %s needs %s, not %s", distributions[kind].name,
                        distributions[kind].needs, claret_dtype_name(target->dtype));
    const claret_device_info *info = &target->queue->device->capabilities.info;
    if (job->dtype == CLARET_F64 && !info->fp64)
        return clr_fail(CLARET_ERROR_UNSUPPORTED, "%s does not compute in float64", info->name);
    return CLARET_OK;
}

static claret_status run_fill(const random_fill *job, const uint64_t parameters[PARAMETERS])
{
    random_variant v = {claret_generator_algorithm(job->generator), job->distribution,
                        clr_layout_is_dense(&job->layout, NULL),
                        clr_is_float(job->dtype) ? job->dtype
                                                 : unsigned_dtype((size_t)job->layout.item)};
    claret_array *output;
    CLR_TRY(clr_array_view(&output, job->target, v.dtype, &job->layout));
    int64_t per_block = BLOCK_BYTES / (int64_t)word_bytes(job->distribution, job->dtype);
    claret_random_state state = claret_generator_advance(
        job->generator, (uint64_t)clr_divide_up(claret_array_size(output), per_block));

    const uint64_t scalars[] = {state.seed,    state.stream,  state.counter,
                                parameters[0], parameters[1], parameters[2]};
    clr_hash key = clr_hash_string(clr_hash_bytes(&v, sizeof v), "random");
    clr_snippet snippet = {.code = {key, write_snippet, &v, describe_snippet, NULL},
                           .scalars = scalars,
                           .scalar_count = CLR_COUNT(scalars)};
    clr_elements elements = {&snippet, NULL, 0, true, claret_array_shape(output)};
    claret_status status =
        clr_map_elements(output->queue, &elements, (const claret_array *[]){output}, 1);
    claret_array_release(output);
    return status;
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
    CLR_TRY(start_fill(&job, target, generator, BITS));
    return run_fill(&job, (const uint64_t[PARAMETERS]){0});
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
    CLR_TRY(start_fill(&job, target, generator, UNIFORM));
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
    CLR_TRY(start_fill(&job, target, generator, NORMAL));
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
    CLR_TRY(start_fill(&job, target, generator, INTEGERS));
    CLR_TRY(read_bound(&least, low, "low"));
    CLR_TRY(read_bound(&greatest, high, "high"));
    greatest -= !endpoint;
    if (greatest < least)
        return clr_fail(CLARET_ERROR_VALUE, "random integers: low must be %s high",
                        endpoint ? "at most" : "less than");
    CLR_TRY(check_bound(least, job.dtype, "low"));
    CLR_TRY(check_bound(greatest, job.dtype, "high"));
    clr_integer words = (clr_integer)1 << (8 * word_bytes(INTEGERS, job.dtype));
    return run_fill(&job, (const uint64_t[]){(uint64_t)least, (uint64_t)(greatest - least),
                                             (uint64_t)(words % (greatest - least + 1))});
}
