/* Calls that take or give named arrays: texts to evaluate, and files. */
#include "array/array.h"

static void release_bundle(void *bundle)
{
    claret_bundle_release(bundle);
}

bool py_views_any(const claret_array *array, claret_args operands)
{
    for (size_t i = 0; i < operands.count && claret_array_is_writable(array); i++) {
        claret_value operand = operands.items[i].value;
        if (operand.kind == CLARET_VALUE_ARRAY && claret_array_may_overlap(operand.as.array, array))
            return true;
    }
    return false;
}

static PyObject *text_result(py_call *call, claret_array *array, claret_args operands)
{
    call->gives_scalar = !py_views_any(array, operands);
    return py_result(call, array);
}

/* The operands are those of the text that gave the bundle, or NULL if a file did. */
static PyObject *dict_of(py_call *call, claret_bundle *bundle, const claret_args *operands)
{
    if (!py_hold(call, release_bundle, bundle)) return NULL;
    PyObject *dict = py_hold_object(call, PyDict_New());
    for (size_t i = 0; dict && i < claret_bundle_count(bundle); i++) {
        const char *text = claret_bundle_name(bundle, i); /* a file's need not be UTF-8 */
        PyObject *name = py_hold_object(
            call, PyUnicode_DecodeUTF8(text, (Py_ssize_t)strlen(text), "backslashreplace"));
        if (!name) return NULL;
        claret_array *item = claret_array_retain(claret_bundle_array(bundle, i));
        PyObject *array = py_hold_object(call, operands ? text_result(call, item, *operands)
                                                        : py_result(call, item));
        if (!array || PyDict_SetItem(dict, name, array) < 0) return NULL;
    }
    return Py_XNewRef(dict);
}

/* Host data is refused, because a text may write to it. */
static claret_args named_operands(py_call *call)
{
    claret_arg *args = py_scratch(call, call->named.count, sizeof *args);
    for (size_t i = 0; args && i < call->named.count; i++) {
        PyObject *object = call->named.items[i];
        args[i].name = py_text(call, call->named.names[i], NULL);
        if (py_is_array(object))
            args[i].value = claret_value_array(py_array_handle(call, object));
        else if (!py_number(call, object, &args[i].value))
            py_fail(call, PyExc_TypeError,
                    "%R must be a claret.Array or a number, not %R; see claret.asarray",
                    call->named.names[i], Py_TYPE(object));
    }
    return (claret_args){call->named.count, args};
}

PY_DEFINE(eval, "text, /, **operands",
          "Runs NumPy-style text as fused kernels, and gives its last statement's value.")
{
    const char *text = py_text(call, ARG(0), NULL);
    claret_args args = named_operands(call);
    claret_queue *queue = py_call_queue(call);
    return PY_RUN(call, claret_eval(OUT, queue, text, args)) ? text_result(call, call->made, args)
                                                             : NULL;
}

PY_DEFINE(eval_all, "text, /, **operands",
          "As eval, but gives a dict of the names that the text assigns or writes to.")
{
    const char *text = py_text(call, ARG(0), NULL);
    claret_args args = named_operands(call);
    claret_queue *queue = py_call_queue(call);
    claret_bundle *bundle;
    return PY_RUN(call, claret_eval_all(&bundle, queue, text, args)) ? dict_of(call, bundle, &args)
                                                                     : NULL;
}

static char character(py_call *call, PyObject *object)
{
    const char *text = py_text(call, object, "");
    if (!text) return 0;
    if (strlen(text) > 1) py_fail(call, PyExc_ValueError, "%R is not one ASCII character", object);
    return *text;
}

#define LOAD_PARAMETERS                                                                            \
    "path, *, device=None, dtype=None, columns=None, first_line=None, last_line=None, "            \
    "separator=None, decimal=None, missing=False, limit=None, comments=None"

static claret_load_options load_options(py_call *call)
{
    claret_load_options options = {.size = sizeof options};
    options.dtype = py_dtype(call, ARG(2), 0);
    options.columns = py_text(call, ARG(3), NULL);
    options.first_line = py_natural(call, ARG(4), 0);
    options.last_line = py_natural(call, ARG(5), 0);
    options.separator = character(call, ARG(6));
    options.decimal = character(call, ARG(7));
    options.missing = py_flag(call, ARG(8), false);
    options.limit = py_natural(call, ARG(9), 0);
    options.comments = py_text(call, ARG(10), NULL);
    return options;
}

static void release_file(void *file)
{
    claret_file_release(file);
}

static claret_status load_members(claret_bundle **out, claret_queue *queue, const claret_file *file)
{
    claret_status status = claret_bundle_create(out);
    for (size_t i = 0; !status && i < claret_file_describe(file)->count; i++) {
        claret_array *array;
        status = claret_file_load(&array, queue, file, i);
        if (!status) status = claret_bundle_set(*out, claret_file_entry_at(file, i)->name, array);
        claret_array_release(array);
    }
    if (status) claret_bundle_release(*out);
    return status;
}

PY_DEFINE(load, LOAD_PARAMETERS,
          "An .npy file or a text table as an array, or an .npz file as a dict of arrays.")
{
    const char *path = py_path(call, ARG(0));
    claret_queue *queue = py_queue(call, ARG(1));
    claret_load_options options = load_options(call);
    claret_file *file;
    if (!PY_READ(call, claret_file_read(&file, path, &options)) ||
        !py_hold(call, release_file, file))
        return NULL;
    if (claret_file_describe(file)->format != CLARET_FORMAT_NPZ)
        return PY_MAKE(call, claret_file_load_whole(OUT, queue, file));
    claret_bundle *bundle;
    return PY_READ(call, load_members(&bundle, queue, file)) ? dict_of(call, bundle, NULL) : NULL;
}

PY_DEFINE(load_all, LOAD_PARAMETERS, "Any file as a dict of arrays; a table's are its columns.")
{
    const char *path = py_path(call, ARG(0));
    claret_queue *queue = py_queue(call, ARG(1));
    claret_load_options options = load_options(call);
    claret_bundle *bundle;
    return PY_READ(call, claret_load(&bundle, queue, path, &options)) ? dict_of(call, bundle, NULL)
                                                                      : NULL;
}

static claret_bundle *bundle_of(py_call *call, PyObject *dict)
{
    claret_bundle *bundle;
    if (!PY_CHECK(call, claret_bundle_create(&bundle)) || !py_hold(call, release_bundle, bundle))
        return NULL;
    py_list pairs = py_items(call, py_hold_object(call, PyDict_Items(dict)));
    for (size_t i = 0; i < pairs.count; i++) {
        const char *name = py_text(call, PyTuple_GetItem(pairs.items[i], 0), NULL);
        const claret_array *array = py_operand_array(call, PyTuple_GetItem(pairs.items[i], 1));
        if (!PY_CHECK(call, claret_bundle_set(bundle, name, array))) return NULL;
    }
    return bundle;
}

PY_DEFINE(save, "path, data, *, compress=False",
          "Writes an array, or a dict of them, as .npy, .npz, .txt, .csv or .tsv, by the "
          "extension; .gz after it compresses.")
{
    const char *path = py_path(call, ARG(0));
    claret_save_options options = {sizeof options, .compress = py_flag(call, ARG(2), false)};
    const claret_bundle *bundle = PyDict_Check(ARG(1)) ? bundle_of(call, ARG(1)) : NULL;
    const claret_array *array = bundle ? NULL : py_operand_array(call, ARG(1));
    return PY_READ(call, bundle ? claret_save(path, bundle, &options)
                                : claret_save_array(path, array, &options))
               ? Py_NewRef(Py_None)
               : NULL;
}

bool py_init_bundles(void)
{
    return PY_FUNCTIONS(&eval_def, &eval_all_def, &load_def, &load_all_def, &save_def);
}
