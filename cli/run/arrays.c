/* Converts arrays between the form that a file holds and the form that a kernel's parameter
 * takes, such as float4 for a last axis of four. */
#include "run/arrays.h"

#include "common/report.h"

#include <string.h>

static bool is_vector(claret_dtype dtype)
{
    return claret_dtype_kind(dtype) == CLARET_KIND_VECTOR;
}

claret_dtype cli_lane_dtype(claret_dtype dtype)
{
    return is_vector(dtype) ? claret_dtype_field(dtype, 0)->dtype : dtype;
}

/* Makes `in_file`, which has an axis for the lanes, from the dense `passed`. */
static claret_status show_lanes(cli_array *array)
{
    claret_dtype dtype = claret_array_dtype(array->passed), lane = cli_lane_dtype(dtype);
    if (!is_vector(dtype)) {
        array->in_file = claret_array_retain(array->passed);
        return CLARET_OK;
    }
    claret_shape shape = claret_array_shape(array->passed);
    int64_t dims[CLARET_MAX_DIMS + 1], strides[CLARET_MAX_DIMS + 1];
    for (size_t axis = 0; axis < shape.ndim; axis++) {
        dims[axis] = shape.dims[axis];
        strides[axis] = claret_array_strides(array->passed)[axis];
    }
    dims[shape.ndim] = (int64_t)claret_dtype_field_count(dtype);
    strides[shape.ndim] = (int64_t)claret_dtype_size(lane);
    return claret_array_from_buffer(&array->in_file, claret_array_queue(array->passed),
                                    claret_array_buffer(array->passed), 0, lane,
                                    (claret_shape){shape.ndim + 1, dims}, strides);
}

int cli_array_zeros(cli_array *out, claret_queue *queue, claret_dtype dtype, claret_shape shape)
{
    CLI_TRY(cli_check(claret_zeros(&out->passed, queue, dtype, shape, NULL)));
    return cli_check(show_lanes(out));
}

/* Packing takes a copy, since a vector of three lanes has the size of four. */
static int pack_lanes(cli_array *out, const claret_array *numbers,
                      const claret_parameter *parameter)
{
    claret_shape shape = claret_array_shape(numbers);
    size_t lanes = claret_dtype_field_count(parameter->dtype);
    if (!shape.ndim || shape.dims[--shape.ndim] != (int64_t)lanes)
        return cli_fail("%s is of %s, so it takes %zu numbers, along the last axis",
                        parameter->name, claret_dtype_c_name(parameter->dtype), lanes);
    CLI_TRY(cli_array_zeros(out, claret_array_queue(numbers), parameter->dtype, shape));
    return cli_check(claret_assign(out->in_file, CLARET_VALUE(numbers)));
}

static int check_cast(const claret_array *from, const claret_array *to, const char *name)
{
    bool from_float = claret_dtype_kind(claret_array_dtype(from)) == CLARET_KIND_FLOAT;
    bool to_integer = claret_dtype_kind(claret_array_dtype(to)) < CLARET_KIND_FLOAT;
    /* Past 2**53, a table's digits were rounded when it was read. */
    const char *test = !to_integer  ? "all(isfinite(x) == isfinite(y))"
                       : from_float ? "all((x == y) & (abs(x) < 2.0**53))"
                                    : "all(x == y)";
    claret_array *verdict;
    CLI_TRY(cli_check(claret_eval(&verdict, claret_array_queue(to), test,
                                  CLARET_ARGS(CLARET_ARG("x", from), CLARET_ARG("y", to)))));
    uint8_t fits = 0;
    claret_status status = claret_download(verdict, &fits, sizeof fits);
    claret_array_release(verdict);
    if (status || fits) return cli_check(status);
    return cli_fail("%s holds a value that %s cannot%s", name,
                    claret_dtype_name(claret_array_dtype(to)),
                    to_integer && from_float ? ", or one past 2**53, which needs --dtype" : "");
}

/* The dtype in which the parameter takes such numbers. The launch refuses what is left wrong. */
static claret_dtype wanted_for(claret_dtype given, claret_dtype parameter)
{
    claret_kind kind = claret_dtype_kind(given);
    if (!parameter || kind > CLARET_KIND_COMPLEX) return given;
    if (given == CLARET_BOOL && (parameter == CLARET_U8 || parameter == CLARET_I8)) return given;
    if (kind != CLARET_KIND_COMPLEX) return cli_lane_dtype(parameter);
    const char *name = claret_dtype_c_name(parameter);
    return !strcmp(name, "float2") ? CLARET_C64 : !strcmp(name, "double2") ? CLARET_C128 : given;
}

static int cast(claret_array **out, const claret_array *loaded, const claret_parameter *parameter,
                bool may_cast)
{
    claret_dtype given = claret_array_dtype(loaded), wanted = wanted_for(given, parameter->dtype);
    if (wanted == given) {
        *out = claret_array_retain(loaded);
        return CLI_OK;
    }
    if (!may_cast)
        return cli_fail("%s takes %s, and its file holds %s; --cast converts it", parameter->name,
                        claret_dtype_name(wanted), claret_dtype_name(given));
    CLI_TRY(cli_check(claret_cast(out, loaded, wanted)));
    return check_cast(loaded, *out, parameter->name);
}

int cli_array_adapt(cli_array *out, const claret_array *loaded, const claret_parameter *parameter,
                    bool may_cast)
{
    claret_array *numbers = NULL;
    int status = cast(&numbers, loaded, parameter, may_cast);
    if (!status && is_vector(parameter->dtype) &&
        claret_array_dtype(numbers) == cli_lane_dtype(parameter->dtype))
        status = pack_lanes(out, numbers, parameter);
    else if (!status)
        *out = (cli_array){claret_array_retain(numbers), claret_array_retain(numbers)};
    claret_array_release(numbers);
    return status;
}

void cli_array_free(cli_array *array)
{
    claret_array_release(array->in_file);
    claret_array_release(array->passed);
}
