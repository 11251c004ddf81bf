/* claret.load, load_all, list_arrays and save, and the reader and writer of parts. */
#include "array/bundles.h"
#include "array/operands.h"
#include "runtime/handles.h"

static char character(py_call *call, PyObject *object)
{
    const char *text = py_text(call, object, "");
    if (!text) return 0;
    if (strlen(text) > 1) py_fail(call, PyExc_ValueError, "%R is not one ASCII character", object);
    return *text;
}

#define LOAD_PARAMETERS                                                                            \
    "device=None, dtype=None, columns=None, first_line=None, last_line=None, "                     \
    "separator=None, decimal=None, missing=False, limit=None, comments=None, name=None"

/* `args` are those of LOAD_PARAMETERS. */
static claret_load_options load_options(py_call *call, PyObject *const *args)
{
    claret_load_options options = {.size = sizeof options};
    options.dtype = py_dtype(call, args[1], 0);
    options.columns = py_text(call, args[2], NULL);
    options.first_line = py_natural(call, args[3], 0);
    options.last_line = py_natural(call, args[4], 0);
    options.separator = character(call, args[5]);
    options.decimal = character(call, args[6]);
    options.missing = py_flag(call, args[7], false);
    options.limit = py_natural(call, args[8], 0);
    options.comments = py_text(call, args[9], NULL);
    options.name = py_text(call, args[10], NULL);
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

/* A name that a file lacks is a KeyError, as it is in NumPy and h5py. */
static void raise_as_key_error(void)
{
    if (PyErr_ExceptionMatches(PyExc_NameError)) {
        PyObject *message = py_from_text(claret_error_message());
        if (message) PyErr_SetObject(PyExc_KeyError, message);
        Py_XDECREF(message);
    }
}

static claret_file *open_file(py_call *call, PyObject *given, const claret_load_options *options)
{
    const char *path = py_path(call, given);
    claret_load_options open = *options;
    open.stays_open = true;
    claret_file *file;
    if (PY_RUN(call, claret_file_read(&file, path, &open)))
        return py_hold(call, release_file, file);
    raise_as_key_error();
    return NULL;
}

static claret_indices frames_of(py_call *call, PyObject *key)
{
    if (!py_given(key) || call->failed) return (claret_indices){0};
    claret_subscripts subscripts = py_subscripts(call, key);
    claret_index *items = py_scratch(call, subscripts.count, sizeof *items);
    for (size_t i = 0; !call->failed && i < subscripts.count; i++) {
        if (subscripts.items[i].by.kind)
            py_fail(call, PyExc_TypeError, "frames are chosen by integers and slices");
        items[i] = subscripts.items[i].basic;
    }
    return (claret_indices){subscripts.count, items};
}

PY_DEFINE(load,
          "file, mmap_mode=None, allow_pickle=False, fix_imports=True, encoding='ASCII', *, "
          "max_header_size=10000, " LOAD_PARAMETERS ", frames=None",
          "Reads an array from a file onto the device; an .npz file gives a dict of arrays.\n\n"
          "The file may be .npy, .npz, a text table, a TIFF stack, HDF5 or NeXus, and its\n"
          "content tells which. `name` picks one of several arrays. `frames`, an index of\n"
          "integers and slices, reads only a part. The other keywords after `max_header_size`\n"
          "are those of `load_all`. Unlike NumPy's, an .npz file is read whole.")
{
    /* No write could reach the file. NumPy's other arguments concern pickles, which it never reads.
     */
    py_choice(call, ARG(1), PY_WORDS("r", "c"));
    claret_queue *queue = py_queue(call, ARG(6));
    claret_load_options options = load_options(call, &ARG(6));
    claret_indices frames = frames_of(call, ARG(17));
    const claret_file *file = open_file(call, ARG(0), &options);
    if (!file) return NULL;
    size_t index = 0;
    if (py_given(ARG(17)))
        return claret_file_describe(file)->format == CLARET_FORMAT_TEXT ||
                       PY_CHECK(call, claret_file_find_main(&index, file))
                   ? PY_MAKE(call, claret_file_load_frames(OUT, queue, file, index, frames))
                   : NULL;
    if (claret_file_describe(file)->format != CLARET_FORMAT_NPZ || options.name)
        return PY_MAKE(call, claret_file_load_whole(OUT, queue, file));
    claret_bundle *bundle;
    return PY_RUN(call, load_members(&bundle, queue, file)) ? py_from_bundle(call, bundle, NULL)
                                                            : NULL;
}

PY_DEFINE(load_all, "path, *, " LOAD_PARAMETERS,
          "Reads every array of the file at `path` onto the device, as a dict by name.\n\n"
          "A text table gives its columns. `name` narrows the file to one member or group, and\n"
          "`limit` is the most bytes to read.\n\n"
          "The rest are for text tables. `columns`, such as \"q,I,dI\", replaces the headings.\n"
          "`first_line` and `last_line` count from 1. `separator`, `decimal` and `comments`\n"
          "give the marks where the file leaves a doubt. `missing` reads empty cells as NaN,\n"
          "and `dtype` is that of the columns.")
{
    const char *path = py_path(call, ARG(0));
    claret_queue *queue = py_queue(call, ARG(1));
    claret_load_options options = load_options(call, &ARG(1));
    claret_bundle *bundle;
    if (PY_RUN(call, claret_load(&bundle, queue, path, &options)))
        return py_from_bundle(call, bundle, NULL);
    raise_as_key_error();
    return NULL;
}

PY_DEFINE(list_arrays, "path, *, name=None",
          "The shape and dtype of each array in the file at `path`, as a dict by name.\n\n"
          "`name` narrows the file to one member or group. The call needs no device, and reads\n"
          "none of the data of a TIFF or HDF5 file.")
{
    claret_load_options options = {sizeof options, .name = py_text(call, ARG(1), NULL)};
    const claret_file *file = open_file(call, ARG(0), &options);
    PyObject *arrays = file ? PyDict_New() : NULL;
    for (size_t i = 0; arrays && i < claret_file_describe(file)->count; i++) {
        const claret_file_entry *entry = claret_file_entry_at(file, i);
        if (entry->problem) continue;
        PyObject *name = py_from_text(entry->name);
        PyObject *about =
            Py_BuildValue("NN", py_from_integers(entry->shape.dims, entry->shape.ndim),
                          py_from_dtype(entry->dtype));
        if (!name || !about || PyDict_SetItem(arrays, name, about) < 0) Py_CLEAR(arrays);
        Py_XDECREF(name);
        Py_XDECREF(about);
    }
    return arrays;
}

PY_DEFINE(save, "file, arr, allow_pickle=True, *, compress=False",
          "Writes an array, or a dict of arrays, in the format of the file's extension.\n\n"
          "That may be .npy, .npz, .txt, .csv, .tsv, .tif, .h5 or .nxs; a name without one gets\n"
          ".npy. `compress` deflates .npz, TIFF and HDF5, and .gz after the extension deflates\n"
          "the others. A save that fails leaves any old file as it was.")
{
    const char *path = py_path(call, ARG(0));
    claret_save_options options = {sizeof options, .compress = py_flag(call, ARG(3), false)};
    const claret_bundle *bundle = PyDict_Check(ARG(1)) ? py_bundle(call, ARG(1)) : NULL;
    const claret_array *array = bundle ? NULL : py_operand_array(call, ARG(1));
    return PY_NONE_IF(PY_RUN(call, bundle ? claret_save(path, bundle, &options)
                                          : claret_save_array(path, array, &options)));
}

/* Each waits for its thread when it is released, and that thread may be waiting for the GIL. */
#define THREADED_CLASS(noun, ...)                                                                  \
    static void retain_##noun(void *handle)                                                        \
    {                                                                                              \
        claret_##noun##_retain(handle);                                                            \
    }                                                                                              \
    static void release_##noun(void *handle)                                                       \
    {                                                                                              \
        PyThreadState *thread = PyEval_SaveThread();                                               \
        claret_##noun##_release(handle);                                                           \
        PyEval_RestoreThread(thread);                                                              \
    }                                                                                              \
    static py_class py_##noun##_class = {                                                          \
        .retain = retain_##noun, .release = release_##noun, __VA_ARGS__}

THREADED_CLASS(part_reader, .name = "claret._PartReader", .wanted = "a reader of parts");
THREADED_CLASS(part_writer, .name = "claret._PartWriter", .wanted = "a writer of parts");

PY_CONSTRUCTOR(_PartReader, "path, name, frames, axis, length, device")
{
    claret_queue *queue = py_queue(call, ARG(6));
    claret_part_options options = {sizeof options, .frames = frames_of(call, ARG(3))};
    claret_axes axis = py_axis(call, ARG(4));
    options.axis = axis.count ? *axis.items : 0;
    options.length = py_integer(call, ARG(5), 0);
    const claret_file *file = open_file(
        call, ARG(1), CLARET_OPTIONS(claret_load_options, .name = py_text(call, ARG(2), NULL)));
    size_t index;
    claret_part_reader *reader;
    if (!PY_CHECK(call, claret_file_find_main(&index, file)) ||
        !PY_RUN(call, claret_part_reader_open(&reader, queue, file, index, &options)))
        return NULL;
    return py_adopt(call, &py_part_reader_class, ARG(0), reader);
}

PY_DEFINE(describe_parts, "self, /",
          "The joined shape, the dtype, the axis, a part's length and the number of parts.")
{
    const claret_part_reader_info *info =
        claret_part_reader_describe(py_unwrap(call, &py_part_reader_class, ARG(0)));
    return info ? Py_BuildValue("NNiLn", py_from_integers(info->shape.dims, info->shape.ndim),
                                py_from_dtype(info->dtype), info->axis, (long long)info->length,
                                (Py_ssize_t)info->count)
                : NULL;
}

PY_DEFINE(next_part, "self, /", "The next part. There must be one.")
{
    claret_part_reader *reader = py_unwrap(call, &py_part_reader_class, ARG(0));
    return PY_MAKE(call, claret_part_reader_next(OUT, reader));
}

PY_CONSTRUCTOR(_PartWriter, "path, compress")
{
    const char *path = py_path(call, ARG(1));
    claret_save_options options = {sizeof options, .compress = py_flag(call, ARG(2), false)};
    claret_part_writer *writer;
    if (!PY_RUN(call, claret_part_writer_open(&writer, path, &options))) return NULL;
    return py_adopt(call, &py_part_writer_class, ARG(0), writer);
}

PY_DEFINE(append_part, "self, name, part, /", "Joins a part to the earlier ones of that name.")
{
    claret_part_writer *writer = py_unwrap(call, &py_part_writer_class, ARG(0));
    const char *name = py_text(call, ARG(1), NULL);
    const claret_array *part = py_operand_array(call, ARG(2));
    return PY_NONE_IF(PY_RUN(call, claret_part_writer_append(writer, name, part)));
}

PY_DEFINE(finish_parts, "self, /", "Puts the file in its place.")
{
    claret_part_writer *writer = py_unwrap(call, &py_part_writer_class, ARG(0));
    return PY_NONE_IF(PY_RUN(call, claret_part_writer_finish(writer)));
}

PY_DEFINE(_set_package_folders, "paths, /",
          "Names the folders in which pip may have put libraries.")
{
    claret_strings paths = py_paths(call, ARG(0));
    return PY_NONE_IF(PY_CHECK(call, claret_set_package_folders(paths)));
}

PY_PART(files)
{
    return PY_FUNCTIONS(&load_def, &load_all_def, &list_arrays_def, &save_def,
                        &_set_package_folders_def) &&
           py_add_class(&py_part_reader_class, PY_SLOTS({Py_tp_new, _PartReader_new})) &&
           PY_METHODS(py_part_reader_class.type, &describe_parts_def, &next_part_def) &&
           py_add_release(&py_part_reader_class) &&
           py_add_class(&py_part_writer_class, PY_SLOTS({Py_tp_new, _PartWriter_new})) &&
           PY_METHODS(py_part_writer_class.type, &append_part_def, &finish_parts_def) &&
           py_add_release(&py_part_writer_class);
}
