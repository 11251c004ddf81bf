/* Converts between the library's bundles of named arrays and Python's dicts. */
#include "array/bundles.h"

#include "array/operands.h"

static void release_bundle(void *bundle)
{
    claret_bundle_release(bundle);
}

PyObject *py_from_bundle(py_call *call, claret_bundle *bundle, const claret_args *operands)
{
    if (!py_hold(call, release_bundle, bundle)) return NULL;
    PyObject *dict = py_hold_object(call, PyDict_New());
    for (size_t i = 0; dict && i < claret_bundle_count(bundle); i++) {
        PyObject *name = py_hold_object(call, py_from_text(claret_bundle_name(bundle, i)));
        if (!name) return NULL;
        claret_array *item = claret_array_retain(claret_bundle_array(bundle, i));
        if (operands) call->gives_scalar = !py_views_any(item, *operands);
        PyObject *array = py_hold_object(call, py_result(call, item));
        if (!array || PyDict_SetItem(dict, name, array) < 0) return NULL;
    }
    return Py_XNewRef(dict);
}

claret_bundle *py_bundle(py_call *call, PyObject *dict)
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
