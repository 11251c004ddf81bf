/* The base of claret.mpi's Group, whose collective operations span MPI's ranks. claret/mpi/
 * has the classes that users see, and tells the other ranks of a failure that comes before the
 * library's call. */
#include "array/operands.h"
#include "mpi/mpi4py.h"
#include "sim/object_locks.h"
#include "sim/tables.h"

#include <claret/mpi/arrays.h>
#include <claret/mpi/tables.h>
#include <claret/mpi/totals.h>

PY_CLASS(mpi_group, .name = "claret._Group", .wanted = "a Group");
PY_CLASS(mpi_halo, .name = "claret._Halo", .wanted = "a Halo");

/* Marks the exception as one that the other ranks have had too. Gives false. */
static bool mark_as_told(void)
{
    PyObject *type, *value, *traceback;
    PyErr_Fetch(&type, &value, &traceback);
    PyErr_NormalizeException(&type, &value, &traceback);
    PyObject_SetAttrString(value, "_told", Py_True);
    PyErr_Restore(type, value, traceback);
    return false;
}

#define COLLECTIVE(expression)                                                                     \
    (py_lock_objects(call, true) && py_release_gil(call) &&                                        \
     (py_restore_gil(call, (expression)) || mark_as_told()))
#define MAKE_COLLECTIVE(expression) (COLLECTIVE(expression) ? array_or_none(call) : NULL)

static PyObject *array_or_none(py_call *call)
{
    return call->made ? py_result(call, call->made) : Py_NewRef(Py_None);
}

static claret_mpi_group *own_group(py_call *call)
{
    claret_mpi_group *group = py_unwrap(call, &py_mpi_group_class, ARG(0));
    return group && py_use_queue(call, claret_mpi_queue(group)) ? group : NULL;
}

static int rank_argument(py_call *call, PyObject *object, int fallback)
{
    if (!py_given(object)) return fallback;
    int64_t rank = py_integer(call, object, 0);
    if (rank < 0 || rank > INT_MAX)
        py_fail(call, PyExc_IndexError, "there is no rank %lld", (long long)rank);
    return (int)rank;
}

static claret_array *optional_array(py_call *call, PyObject *object)
{
    if (call->failed || !py_given(object)) return NULL;
    return py_is_array(object) ? py_array_handle(call, object)
                               : py_reject(call, object, "an Array");
}

static claret_reduction reduction_of(py_call *call, PyObject *object)
{
    claret_reduction reduction = 0;
    const char *name = py_text(call, object, "sum");
    return PY_CHECK(call, claret_reduction_find(&reduction, name)) ? reduction : 0;
}

PY_CONSTRUCTOR(Group, "comm, rank, size, rank_in_node, spec, queue, chunk, always_stage")
{
    claret_mpi_transport transport = {sizeof transport, .rank = rank_argument(call, ARG(2), 0),
                                      .ranks = rank_argument(call, ARG(3), 0),
                                      .rank_in_node = rank_argument(call, ARG(4), 0)};
    claret_mpi_options options = {sizeof options, .device = py_text(call, ARG(5), NULL)};
    if (py_given(ARG(6))) options.queue = py_queue(call, ARG(6));
    options.chunk = py_natural(call, ARG(7), 0);
    options.always_stage = py_flag(call, ARG(8), false);
    if (call->failed || !py_mpi4py_transport(&transport, ARG(1))) return NULL;
    claret_mpi_group *group;
    if (!PY_RUN(call, claret_mpi_open_transport(&group, &transport, &options))) return NULL;
    return py_adopt(call, &py_mpi_group_class, ARG(0), group);
}

PY_DEFINE(_agree, "self, failure, /", "")
{
    claret_mpi_group *group = own_group(call);
    const char *failure = py_text(call, ARG(1), NULL);
    claret_status status = failure ? claret_error_set(CLARET_ERROR_CALLER, failure) : CLARET_OK;
    return PY_NONE_IF(COLLECTIVE(claret_mpi_agree(group, status)));
}

PY_DEFINE(_exchange, "self, target, sender, source, receiver, /", "")
{
    claret_mpi_group *group = own_group(call);
    claret_array *target = optional_array(call, ARG(1));
    const claret_array *source = py_given(ARG(3)) ? py_operand_array(call, ARG(3)) : NULL;
    int from = rank_argument(call, ARG(2), CLARET_MPI_NOBODY);
    int to = rank_argument(call, ARG(4), CLARET_MPI_NOBODY);
    return PY_NONE_IF(COLLECTIVE(claret_mpi_exchange(group, target, from, source, to)));
}

PY_DEFINE(_broadcast, "self, array, root, /", "")
{
    claret_mpi_group *group = own_group(call);
    claret_array *array = optional_array(call, ARG(1));
    int root = rank_argument(call, ARG(2), 0);
    return PY_NONE_IF(COLLECTIVE(claret_mpi_broadcast(group, array, root)));
}

PY_DEFINE(_gather, "self, array, root, /", "")
{
    claret_mpi_group *group = own_group(call);
    const claret_array *array = py_operand_array(call, ARG(1));
    int root = rank_argument(call, ARG(2), CLARET_MPI_EVERYONE);
    return MAKE_COLLECTIVE(claret_mpi_gather(OUT, group, array, root));
}

PY_DEFINE(_scatter, "self, target, source, root, /", "")
{
    claret_mpi_group *group = own_group(call);
    claret_array *target = optional_array(call, ARG(1));
    int root = rank_argument(call, ARG(3), 0);
    bool gives = root == claret_mpi_rank(group);
    const claret_array *source = gives ? py_operand_array(call, ARG(2)) : NULL;
    return PY_NONE_IF(COLLECTIVE(claret_mpi_scatter(group, target, source, root)));
}

PY_DEFINE(_allreduce, "self, array, op, /", "")
{
    claret_mpi_group *group = own_group(call);
    const claret_array *array = py_operand_array(call, ARG(1));
    claret_reduction reduction = reduction_of(call, ARG(2));
    return MAKE_COLLECTIVE(claret_mpi_allreduce(OUT, group, reduction, array));
}

PY_DEFINE(_reduce, "self, x, op, axis, dtype, keepdims, ddof, /", "")
{
    claret_mpi_group *group = own_group(call);
    claret_value x = py_operand(call, ARG(1));
    claret_reduction reduction = reduction_of(call, ARG(2));
    claret_reduce_options options = {sizeof options, .axes = py_axes(call, ARG(3))};
    options.dtype = py_dtype(call, ARG(4), 0);
    options.keepdims = py_flag(call, ARG(5), false);
    options.ddof = py_real(call, ARG(6), 0);
    call->gives_scalar = true;
    return MAKE_COLLECTIVE(claret_mpi_reduce(OUT, group, reduction, x, &options));
}

PY_DEFINE(_scan, "self, x, multiplies, axis, dtype, include_initial, /", "")
{
    claret_mpi_group *group = own_group(call);
    claret_value x = py_operand(call, ARG(1));
    bool multiplies = py_flag(call, ARG(2), false);
    claret_cumulative_options options = {sizeof options, .axis = py_axis(call, ARG(3))};
    options.dtype = py_dtype(call, ARG(4), 0);
    options.include_initial = py_flag(call, ARG(5), false);
    return MAKE_COLLECTIVE(
        (multiplies ? claret_mpi_cumprod : claret_mpi_cumsum)(OUT, group, x, &options));
}

PY_DEFINE(_bincount, "self, x, weights, minlength, /", "")
{
    claret_mpi_group *group = own_group(call);
    claret_value x = py_index_operand(call, ARG(1));
    claret_bincount_options options = {sizeof options,
                                       .weights = py_optional_operand(call, ARG(2))};
    options.minlength = py_integer(call, ARG(3), 0);
    return MAKE_COLLECTIVE(claret_mpi_bincount(OUT, group, x, &options));
}

PY_DEFINE(_histogram, "self, x, bins, low, high, density, weights, /", "")
{
    claret_mpi_group *group = own_group(call);
    claret_value x = py_operand(call, ARG(1));
    claret_histogram_options options = {sizeof options, .bins = py_optional_operand(call, ARG(2))};
    options.low = py_optional_operand(call, ARG(3));
    options.high = py_optional_operand(call, ARG(4));
    options.density = py_flag(call, ARG(5), false);
    options.weights = py_optional_operand(call, ARG(6));
    claret_array *results[2];
    return COLLECTIVE(claret_mpi_histogram(&results[0], &results[1], group, x, &options))
               ? py_results(call, results, 2)
               : NULL;
}

PY_DEFINE(_migrate, "self, table, rank, values, /", "")
{
    claret_mpi_group *group = own_group(call);
    claret_table *table = py_table(call, ARG(1));
    const char *rank = py_text(call, ARG(2), NULL);
    claret_args values = py_named_operands(call, ARG(3));
    return PY_NONE_IF(COLLECTIVE(claret_mpi_migrate(group, table, rank, values)));
}

PY_DEFINE(_rebalance, "self, table, /", "")
{
    claret_mpi_group *group = own_group(call);
    claret_table *table = py_table(call, ARG(1));
    return PY_NONE_IF(COLLECTIVE(claret_mpi_rebalance(group, table)));
}

/* Reads the slabs from arguments 2 and 3: a column's name, and the caller's own array of float64
 * edges. */
static claret_mpi_slabs slabs_of(py_call *call, const claret_mpi_group *group)
{
    claret_mpi_slabs slabs = {sizeof slabs, .position = py_text(call, ARG(2), NULL)};
    Py_buffer *edges = call->failed ? NULL : py_buffer_view(call, ARG(3), PyBUF_WRITABLE);
    if (!edges) return slabs;
    Py_ssize_t size = claret_mpi_size(group), given = edges->len / (Py_ssize_t)sizeof(double);
    if (given != size + 1)
        py_fail(call, PyExc_ValueError, "%zd ranks need %zd edges, not %zd", size, size + 1, given);
    slabs.edges = edges->buf;
    return slabs;
}

PY_DEFINE(_fill_slabs, "self, table, position, edges, rebalances, /", "")
{
    claret_mpi_group *group = own_group(call);
    claret_table *table = py_table(call, ARG(1));
    claret_mpi_slabs slabs = slabs_of(call, group);
    bool rebalances = py_flag(call, ARG(4), false);
    return PY_NONE_IF(COLLECTIVE((rebalances ? claret_mpi_rebalance_slabs
                                             : claret_mpi_migrate_slabs)(group, table, &slabs)));
}

PY_DEFINE(_add_halo, "self, table, position, edges, periodic, distance, /", "")
{
    claret_mpi_group *group = own_group(call);
    claret_table *table = py_table(call, ARG(1));
    claret_mpi_slabs slabs = slabs_of(call, group);
    slabs.periodic = py_flag(call, ARG(4), false);
    double distance = py_real(call, ARG(5), -1);
    claret_mpi_halo *halo;
    return COLLECTIVE(claret_mpi_halo_add(&halo, group, table, &slabs, distance))
               ? py_adopt(call, &py_mpi_halo_class, NULL, halo)
               : NULL;
}

PY_DEFINE(update, "self, columns, /", "")
{
    claret_mpi_halo *halo = py_unwrap_on(call, &py_mpi_halo_class, ARG(0), NULL);
    claret_strings columns = py_strings(call, ARG(1));
    return PY_NONE_IF(COLLECTIVE(claret_mpi_halo_update(halo, columns)));
}

PY_DEFINE(remove, "self, /", "")
{
    claret_mpi_halo *halo = py_unwrap_on(call, &py_mpi_halo_class, ARG(0), NULL);
    return PY_NONE_IF(PY_CHANGE(call, claret_mpi_halo_remove(halo)));
}

PY_GETTER(rank, mpi_group, PyLong_FromLong(claret_mpi_rank(x)))
PY_GETTER(size, mpi_group, PyLong_FromLong(claret_mpi_size(x)))
PY_GETTER(queue, mpi_group, py_from_queue(claret_mpi_queue(x)))

PY_PART(groups)
{
    static PyGetSetDef properties[] = {
        PY_PROPERTY(rank, "This process's number in the group, from 0."),
        PY_PROPERTY(size, "The number of ranks."),
        PY_PROPERTY(queue, "The queue of this rank's device."),
        {0},
    };
    static const PyType_Slot no_slots[] = {{0}};
    return py_add_class(&py_mpi_group_class,
                        PY_SLOTS({Py_tp_new, Group_new}, {Py_tp_getset, properties})) &&
           PY_METHODS(py_mpi_group_class.type, &_agree_def, &_exchange_def, &_broadcast_def,
                      &_gather_def, &_scatter_def, &_allreduce_def, &_reduce_def, &_scan_def,
                      &_bincount_def, &_histogram_def, &_migrate_def, &_rebalance_def,
                      &_fill_slabs_def, &_add_halo_def) &&
           py_add_class(&py_mpi_halo_class, no_slots) &&
           PY_METHODS(py_mpi_halo_class.type, &update_def, &remove_def);
}
