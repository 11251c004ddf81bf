/* The entry point of claret._core, the C extension under the Python package. It is the only file
 * that knows every part, and it starts them in order. */
#include "array/array.h"

/* A part may add methods to the types of the parts before it. */
/* clang-format off */
#define EACH_MODULE_PART(X) \
    X(errors) X(dtypes) X(callbacks) \
    X(devices) X(platforms) X(queues) X(contexts) X(events) \
    X(profiles) \
    X(array) X(create) X(views) X(scalars) X(transfer) \
    X(host_memory) X(mappings) X(buffers) X(copies) X(images) X(samplers) X(pools) X(allocators) \
    X(programs) X(models) X(cache) \
    X(ufunc) X(ufunc_methods) \
    X(elementwise) X(reductions) X(cumulative) X(random) X(ranges) X(arrange) X(take) X(sorting) \
    X(search) X(histogram) X(statistics) \
    X(building) \
    X(products) X(fft) X(eval) \
    X(spectra) \
    X(solvers) \
    X(einsum) X(norms) \
    X(signal) X(ndimage) \
    X(sparse) X(iterative) \
    X(arguments) X(kernels) X(patterns) X(host_functions) \
    X(files) X(dlpack) \
    X(object_locks) X(tables) X(workspaces) X(plans) \
    X(groups) \
    X(driver_calls) X(launcher)
/* clang-format on */

#define DECLARE_PART(name) bool py_init_##name(void);
EACH_MODULE_PART(DECLARE_PART)

/* Python fixes a type's slots when it is made, so Array is given those of later layers here. */
extern const PyType_Slot py_operator_slots[], py_sequence_slots[], py_scalar_slots[],
    py_product_slots[];

bool py_init_array(void)
{
    return py_add_array_types((const PyType_Slot *const[]){
        py_operator_slots, py_sequence_slots, py_scalar_slots, py_product_slots, NULL});
}

static bool start_parts(void)
{
#define START_PART(name)                                                                           \
    if (!py_init_##name()) return false;
    EACH_MODULE_PART(START_PART)
    return true;
}

PyMODINIT_FUNC PyInit__core(void);

PyMODINIT_FUNC PyInit__core(void)
{
    static PyModuleDef definition = {PyModuleDef_HEAD_INIT, .m_name = "claret._core", .m_size = -1};
    py.module = PyModule_Create(&definition);
    bool started = py.module && py_import_numpy() &&
                   PyModule_AddStringConstant(py.module, "__version__", claret_version()) == 0 &&
                   start_parts();
    return started ? Py_NewRef(py.module) : NULL;
}
