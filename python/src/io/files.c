/* claret.load, load_all and save, for .npy files, .npz files and text tables. */
#include "array/bundles.h"
#include "array/operands.h"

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
    if (!PY_RUN(call, claret_file_read(&file, path, &options)) ||
        !py_hold(call, release_file, file))
        return NULL;
    if (claret_file_describe(file)->format != CLARET_FORMAT_NPZ)
        return PY_MAKE(call, claret_file_load_whole(OUT, queue, file));
    claret_bundle *bundle;
    return PY_RUN(call, load_members(&bundle, queue, file)) ? py_from_bundle(call, bundle, NULL)
                                                            : NULL;
}

PY_DEFINE(load_all, LOAD_PARAMETERS, "Any file as a dict of arrays; a table's are its columns.")
{
    const char *path = py_path(call, ARG(0));
    claret_queue *queue = py_queue(call, ARG(1));
    claret_load_options options = load_options(call);
    claret_bundle *bundle;
    return PY_RUN(call, claret_load(&bundle, queue, path, &options))
               ? py_from_bundle(call, bundle, NULL)
               : NULL;
}

PY_DEFINE(save, "path, data, *, compress=False",
          "Writes an array, or a dict of them, as .npy, .npz, .txt, .csv or .tsv, by the "
          "extension; .gz after it compresses.")
{
    const char *path = py_path(call, ARG(0));
    claret_save_options options = {sizeof options, .compress = py_flag(call, ARG(2), false)};
    const claret_bundle *bundle = PyDict_Check(ARG(1)) ? py_bundle(call, ARG(1)) : NULL;
    const claret_array *array = bundle ? NULL : py_operand_array(call, ARG(1));
    return PY_NONE_IF(PY_RUN(call, bundle ? claret_save(path, bundle, &options)
                                          : claret_save_array(path, array, &options)));
}

PY_PART(files)
{
    return PY_FUNCTIONS(&load_def, &load_all_def, &save_def);
}
