/* The base of ParticleTable, a set of named columns of one length. claret/_simulation.py has the
 * class that users see. */
#include "sim/tables.h"

#include "array/operands.h"
#include "ops/random.h"
#include "sim/object_locks.h"

PY_CLASS(table, .name = "claret._Table", .wanted = "a ParticleTable");

static claret_value table_operand(py_call *call, PyObject *object)
{
    claret_value generator;
    if (py_is_array(object)) return claret_value_array(py_array_handle(call, object));
    return py_generator(call, object, &generator) ? generator : py_operand(call, object);
}

claret_args py_named_operands(py_call *call, PyObject *dict)
{
    if (call->failed || !py_given(dict)) return CLARET_NO_ARGS;
    py_list pairs = py_items(call, py_hold_object(call, PyMapping_Items(dict)));
    claret_arg *args = py_scratch(call, pairs.count, sizeof *args);
    for (size_t i = 0; i < pairs.count && !call->failed; i++) {
        PyObject *name, *value;
        if (PyArg_ParseTuple(pairs.items[i], "UO", &name, &value))
            args[i] = (claret_arg){py_text(call, name, NULL), table_operand(call, value)};
        py_no_error(call);
    }
    return (claret_args){pairs.count, args};
}

PyObject *py_from_value(py_call *call, claret_value value)
{
    switch (value.kind) {
    case CLARET_VALUE_ARRAY: return py_result(call, claret_array_retain(value.as.array));
    case CLARET_VALUE_BOOL: return PyBool_FromLong(value.as.integer != 0);
    case CLARET_VALUE_INT: return PyLong_FromLongLong(value.as.integer);
    case CLARET_VALUE_UINT: return PyLong_FromUnsignedLongLong(value.as.natural);
    case CLARET_VALUE_FLOAT: return PyFloat_FromDouble(value.as.parts[0]);
    case CLARET_VALUE_COMPLEX: return PyComplex_FromDoubles(value.as.parts[0], value.as.parts[1]);
    case CLARET_VALUE_BYTES:
        return PyBytes_FromStringAndSize(value.as.bytes.data, (Py_ssize_t)value.as.bytes.size);
    default: Py_RETURN_NONE;
    }
}

claret_table *py_table(py_call *call, PyObject *object)
{
    claret_table *table = py_unwrap(call, &py_table_class, object);
    return table && py_use_queue(call, claret_table_queue(table)) ? table : NULL;
}

static claret_table_options table_options(py_call *call, PyObject *real, PyObject *capacity)
{
    return (claret_table_options){sizeof(claret_table_options), py_dtype(call, real, 0),
                                  py_integer(call, capacity, 0)};
}

/* `type` is the class, and `expression` gives `made`. */
#define NEW_TABLE(type, run, expression)                                                           \
    claret_table *made;                                                                            \
    return run(call, expression) ? py_adopt(call, &py_table_class, (PyObject *)(type), made) : NULL

#define PARAMETERS "columns=None, *, real=None, capacity=0, device=None"

PY_CONSTRUCTOR(ParticleTable, PARAMETERS)
{
    claret_table_options options = table_options(call, ARG(2), ARG(3));
    if (py_given(ARG(4))) py_queue(call, ARG(4));
    claret_args columns = py_named_operands(call, ARG(1));
    if (!call->failed && !call->queue && columns.count &&
        columns.items->value.kind == CLARET_VALUE_ARRAY)
        py_use_queue(call, claret_array_queue(columns.items->value.as.array));
    claret_queue *queue = py_call_queue(call);
    NEW_TABLE(ARG(0), PY_RUN, claret_table_from_arrays(&made, queue, columns, &options));
}

PY_DEFINE(from_matrix, "cls, /, matrix, names=None, *, real=None, capacity=0, device=None",
          "A table with a column for each row of `matrix`, which is on the host.\n\n"
          "The default `names` are x, px, y, py, theta and gamma.")
{
    claret_strings names = py_strings(call, ARG(2));
    claret_table_options options = table_options(call, ARG(3), ARG(4));
    claret_queue *queue = py_queue(call, ARG(5));
    if (call->failed) return NULL;
    PyObject *host =
        py_hold_object(call, py_call_python("claret._simulation", "_matrix", "(O)", ARG(1)));
    const Py_buffer *view = host ? py_buffer_view(call, host, PyBUF_STRIDES) : NULL;
    if (!view) return NULL;
    claret_host_matrix matrix = {
        view->buf,
        py_dtype(call, py_hold_object(call, PyObject_GetAttrString(host, "dtype")), 0),
        {view->shape[0], view->shape[1]},
        (const int64_t *)view->strides};
    NEW_TABLE(ARG(0), PY_RUN, claret_table_from_matrix(&made, queue, &matrix, names, &options));
}

PY_DEFINE(load, "cls, /, path, *, real=None, capacity=0, device=None",
          "Reads a table from `path`: an .npz file, or any other with columns of one length.")
{
    const char *path = py_path(call, ARG(1));
    claret_table_options options = table_options(call, ARG(2), ARG(3));
    claret_queue *queue = py_queue(call, ARG(4));
    NEW_TABLE(ARG(0), PY_RUN, claret_table_load(&made, queue, path, &options));
}

PY_DEFINE(save, "self, /, path, *, compress=False",
          "Writes the columns to `path`, in the format of its extension or else as an .npz.\n\n"
          "`compress` deflates them. An old file is replaced only once the new one is whole.")
{
    claret_table *table = py_table(call, ARG(0));
    const char *path = py_path(call, ARG(1));
    claret_save_options options = {sizeof options, .compress = py_flag(call, ARG(2), false)};
    return PY_NONE_IF(PY_LOOK(call, claret_table_save(path, table, &options)));
}

PY_DEFINE(_get, "self, name, /", "")
{
    claret_table *table = py_table(call, ARG(0));
    const char *name = py_text(call, ARG(1), NULL);
    claret_value value;
    return py_lock_objects(call, false) && PY_CHECK(call, claret_table_get(&value, table, name))
               ? py_from_value(call, value)
               : NULL;
}

PY_DEFINE(add_column, "self, /, name, value=0, dtype=None",
          "Adds the column `name`, filled with `value`, which is a number or an array.\n\n"
          "The default `dtype` is an array's own, and for a plain number the table's precision.")
{
    claret_table *table = py_table(call, ARG(0));
    const char *name = py_text(call, ARG(1), NULL);
    claret_value value = ARG(2) ? py_operand(call, ARG(2)) : claret_value_int(0);
    claret_dtype dtype = py_dtype(call, ARG(3), 0);
    return PY_NONE_IF(PY_CHANGE(call, claret_table_add_column(table, name, dtype, value)));
}

PY_DEFINE(_set_column, "self, name, value, /", "")
{
    claret_table *table = py_table(call, ARG(0));
    const char *name = py_text(call, ARG(1), NULL);
    claret_value value = table_operand(call, ARG(2));
    return PY_NONE_IF(PY_CHANGE(call, claret_table_set_column(table, name, value)));
}

PY_DEFINE(drop_column, "self, name, /", "Removes the column `name` from the table.")
{
    claret_table *table = py_table(call, ARG(0));
    const char *name = py_text(call, ARG(1), NULL);
    return PY_NONE_IF(PY_CHANGE(call, claret_table_drop_column(table, name)));
}

PY_DEFINE(reserve, "self, capacity, /",
          "Keeps room for exactly `capacity` rows, or for all that there are if that is more.")
{
    claret_table *table = py_table(call, ARG(0));
    int64_t rows = py_integer(call, ARG(1), -1);
    return PY_NONE_IF(PY_CHANGE(call, claret_table_reserve(table, rows)));
}

PY_DEFINE(resize, "self, rows, /",
          "Makes the length `rows`: drops rows from the end, or adds rows of zeros.")
{
    claret_table *table = py_table(call, ARG(0));
    int64_t rows = py_integer(call, ARG(1), -1);
    return PY_NONE_IF(PY_CHANGE(call, claret_table_resize(table, rows)));
}

PY_DEFINE(_append, "self, values, /", "")
{
    claret_table *table = py_table(call, ARG(0));
    claret_args values = py_named_operands(call, ARG(1));
    return PY_NONE_IF(PY_CHANGE(call, claret_table_append(table, values)));
}

/* The lock covers one context, so the other table has to be from it. */
static claret_table *other_table(py_call *call, PyObject *object)
{
    claret_table *other = py_unwrap(call, &py_table_class, object);
    if (!other ||
        claret_queue_context(claret_table_queue(other)) == claret_queue_context(call->queue))
        return other;
    return py_fail(call, PyExc_ValueError, "the tables are from different contexts");
}

PY_DEFINE(merge, "self, other, /",
          "Appends the rows of the table `other`, which has the same columns and dtypes.")
{
    claret_table *table = py_table(call, ARG(0)), *other = other_table(call, ARG(1));
    return PY_NONE_IF(PY_CHANGE(call, claret_table_merge(table, other)));
}

PY_DEFINE(swap, "self, other, /", "Exchanges the columns and rows of this table and of `other`.")
{
    claret_table *table = py_table(call, ARG(0)), *other = other_table(call, ARG(1));
    return PY_NONE_IF(PY_CHANGE(call, claret_table_swap(table, other)));
}

PY_DEFINE(_get_rows, "self, start, stop, /", "")
{
    claret_table *table = py_table(call, ARG(0));
    int64_t start = py_integer(call, ARG(1), 0), stop = py_integer(call, ARG(2), 0);
    NEW_TABLE(Py_TYPE(ARG(0)), PY_LOOK, claret_table_get_rows(&made, table, start, stop));
}

PY_DEFINE(_set_rows, "self, start, stop, values, /", "")
{
    claret_table *table = py_table(call, ARG(0));
    int64_t start = py_integer(call, ARG(1), 0), stop = py_integer(call, ARG(2), 0);
    claret_args values = py_named_operands(call, ARG(3));
    return PY_NONE_IF(PY_CHANGE(call, claret_table_set_rows(table, start, stop, values)));
}

typedef struct text_call {
    claret_table *table;
    const char *text;
    claret_args args;
} text_call;

static text_call read_text_call(py_call *call)
{
    text_call c = {py_table(call, ARG(0)), py_text(call, ARG(1), NULL), CLARET_NO_ARGS};
    c.args = py_named_operands(call, py_keywords(call));
    return c;
}

PY_DEFINE(eval, "self, text, /, **operands",
          "The value of `text`, as from `claret.eval`, which sees the columns and `operands`.")
{
    text_call c = read_text_call(call);
    if (!PY_LOOK(call, claret_table_eval(OUT, c.table, c.text, c.args))) return NULL;
    call->gives_scalar =
        !py_views_any(call->made, c.args) && !py_views_any(call->made, claret_table_args(c.table));
    return py_result(call, call->made);
}

PY_DEFINE(update, "self, text, /, **operands",
          "Runs the statements of `text`, and stores each name that they assign in its column.\n\n"
          "    table.update(\"x += v * dt\", dt=0.1)\n\n"
          "A new name makes a new column, unless it starts with an underscore. `operands` gives\n"
          "the other names their values.")
{
    text_call c = read_text_call(call);
    return PY_NONE_IF(PY_CHANGE(call, claret_table_update(c.table, c.text, c.args)));
}

PY_DEFINE(remove, "self, condition, /, **operands",
          "Removes the rows that meet `condition`, and waits to give their number.\n\n"
          "The condition is a text over the columns and `operands`, such as \"x > limit\".")
{
    text_call c = read_text_call(call);
    int64_t removed;
    return PY_CHANGE(call, claret_table_remove(&removed, c.table, c.text, c.args))
               ? PyLong_FromLongLong(removed)
               : NULL;
}

PY_DEFINE(select, "self, condition, /, **operands",
          "A new table with a copy of the rows that meet `condition`.\n\n"
          "The condition is a text over the columns and `operands`, such as \"x > limit\".")
{
    text_call c = read_text_call(call);
    NEW_TABLE(Py_TYPE(ARG(0)), PY_LOOK, claret_table_select(&made, c.table, c.text, c.args));
}

PY_DEFINE(sort, "self, key, /, *, descending=False, key_bits=0, **operands",
          "Sorts the rows, stably, by the value of `key`, a text over columns and `operands`.\n\n"
          "`descending` and `key_bits` are as for `claret.sort_by_key`.")
{
    text_call c = read_text_call(call);
    int key_bits = py_key_bits(call, ARG(3));
    claret_table_sort_options options = {sizeof options, py_flag(call, ARG(2), false), key_bits};
    return PY_NONE_IF(PY_CHANGE(call, claret_table_sort(c.table, c.text, c.args, &options)));
}

PY_DEFINE(_set_grid, "self, positions, axes, /", "")
{
    claret_table *table = py_table(call, ARG(0));
    claret_grid grid = {sizeof grid, .positions = py_strings(call, ARG(1))};
    py_list axes = py_items(call, ARG(2));
    for (size_t k = 0; k < axes.count && k < PY_COUNT(grid.cells); k++) {
        py_list axis = py_items(call, axes.items[k]);
        if (axis.count != 4) return py_reject(call, ARG(2), "four values for each axis");
        grid.origin[k] = py_real(call, axis.items[0], 0);
        grid.width[k] = py_real(call, axis.items[1], 0);
        grid.cells[k] = py_integer(call, axis.items[2], 0);
        grid.periodic[k] = py_flag(call, axis.items[3], false);
    }
    return PY_NONE_IF(PY_CHANGE(call, claret_table_set_grid(table, &grid)));
}

PY_DEFINE(bin, "self, /, *, keep_order=False",
          "Finds each row's cell in the grid, and sorts the rows by cell unless `keep_order`.\n\n"
          "The table then also has the names `cell`, `cell_place`, `cell_order`, `cell_counts`,\n"
          "`cell_offsets` and `outside`.")
{
    claret_table *table = py_table(call, ARG(0));
    claret_bin_options options = {sizeof options, py_flag(call, ARG(1), false)};
    return PY_NONE_IF(PY_CHANGE(call, claret_table_bin(table, &options)));
}

static PyObject *name_at(const void *table, size_t index)
{
    return py_from_text(claret_table_column_name(table, index));
}

#define LOCKED(value) (py_lock_objects(call, false) ? (value) : NULL)
PY_GETTER(names, table, LOCKED(py_tuple_of(claret_table_column_count(x), name_at, x)))
PY_GETTER(length, table, LOCKED(PyLong_FromLongLong(claret_table_length(x))))
PY_GETTER(capacity, table, LOCKED(PyLong_FromLongLong(claret_table_capacity(x))))
PY_GETTER(real, table, py_from_dtype(claret_table_real(x)))
PY_GETTER(queue, table, py_from_queue(claret_table_queue(x)))

PY_PART(tables)
{
    static PyGetSetDef properties[] = {
        PY_PROPERTY(names, "The columns' names, in order."),
        PY_PROPERTY(length, "The number of rows."),
        PY_PROPERTY(capacity, "The number of rows that there is room for."),
        PY_PROPERTY(real, "The precision: the dtype of columns that are given none."),
        PY_PROPERTY(queue, "The queue of its columns."),
        {0},
    };
    const py_class *cls = &py_table_class;
    return py_add_class(&py_table_class,
                        PY_SLOTS({Py_tp_doc, "_Table(" PARAMETERS ")\n--\n\n"},
                                 {Py_tp_new, ParticleTable_new}, {Py_tp_getset, properties})) &&
           py_add_class_method(cls->type, &from_matrix_def) &&
           py_add_class_method(cls->type, &load_def) &&
           PY_METHODS(cls->type, &save_def, &_get_def, &add_column_def, &_set_column_def,
                      &drop_column_def, &reserve_def, &resize_def, &_append_def, &merge_def,
                      &swap_def, &_get_rows_def, &_set_rows_def, &eval_def, &update_def,
                      &remove_def, &select_def, &sort_def, &_set_grid_def, &bin_def);
}
