/* Checks that a text gives the same results whether a table's columns of very large integers are
 * read as integers or as floats. */
#include "eval/long_integers.h"

#include "common/report.h"

static bool holds_long_integers(const cli_source *source)
{
    return source->array &&
           claret_file_describe(source->input->file)->format == CLARET_FORMAT_TEXT &&
           claret_dtype_kind(claret_array_dtype(source->array)) != CLARET_KIND_FLOAT;
}

const char *cli_find_long_integers(const cli_bindings *bindings)
{
    for (size_t i = 0; i < bindings->count; i++)
        if (holds_long_integers(&bindings->sources[i])) return bindings->args[i].name;
    return NULL;
}

int cli_round_long_integers(cli_bindings *bindings)
{
    for (size_t i = 0; i < bindings->count; i++) {
        if (!holds_long_integers(&bindings->sources[i])) continue;
        claret_array *integers = bindings->sources[i].array, *floats;
        bool fp64 = claret_device_describe(claret_queue_device(claret_array_queue(integers)))->fp64;
        CLI_TRY(cli_check(claret_cast(&floats, integers, fp64 ? CLARET_F64 : CLARET_F32)));
        /* Two names of one column go on sharing an array. */
        for (size_t k = bindings->count; k-- > i;) {
            if (bindings->sources[k].array != integers) continue;
            claret_array_release(integers);
            bindings->sources[k].array = claret_array_retain(floats);
            bindings->args[k].value = claret_value_array(floats);
        }
        claret_array_release(floats);
    }
    return CLI_OK;
}

static claret_status are_close(uint8_t *close, const claret_array *a, const claret_array *b)
{
    claret_shape shape = claret_array_shape(a), other = claret_array_shape(b);
    *close = shape.ndim == other.ndim;
    for (size_t axis = 0; *close && axis < shape.ndim; axis++)
        *close = shape.dims[axis] == other.dims[axis];
    if (!*close || claret_dtype_kind(claret_array_dtype(a)) > CLARET_KIND_COMPLEX) return CLARET_OK;
    claret_array *verdict;
    claret_status status = claret_eval(&verdict, claret_array_queue(a),
                                       "x = a * 1.0; y = b * 1.0; all((x == y) | ((x != x) & (y != "
                                       "y)) | (abs(x - y) <= 1e-4 * abs(x)))",
                                       CLARET_ARGS(CLARET_ARG("a", a), CLARET_ARG("b", b)));
    if (!status) status = claret_download(verdict, close, sizeof *close);
    claret_array_release(verdict);
    return status;
}

int cli_check_agreement(const claret_bundle *exact, const claret_bundle *rounded, const char *name)
{
    uint8_t close = true;
    for (size_t i = 0; close && i < claret_bundle_count(exact); i++)
        CLI_TRY(cli_check(
            are_close(&close, claret_bundle_array(exact, i), claret_bundle_array(rounded, i))));
    if (close) return CLI_OK;
    return cli_fail(
        "%s holds integers that are too long for a float, and the result depends on how "
        "they are read: give --dtype float64 to round them, or --exact to keep 64-bit "
        "integers, which wrap when they overflow",
        name);
}
