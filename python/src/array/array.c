/* The Array and Scalar types: making and freeing them, and properties such as shape and dtype.
 * Other files add the methods. */
#include "array/array.h"

#include "array/neighbours.h"
#include "array/operands.h"

#include <structmember.h>

PyTypeObject *py_array_type, *py_scalar_type;

static void release_expr(void *expr)
{
    claret_expr_release(expr);
}

claret_expr *py_hold_expr(py_call *call, claret_expr *expr)
{
    return py_hold(call, release_expr, expr);
}

static inline bool bind_handle(py_array *self, claret_array *array)
{
    if (!py_is_scalar((PyObject *)self)) {
        self->handle = array;
        return true;
    }
    claret_status status = claret_broadcast_to(&self->handle, array, CLARET_SHAPE_0D);
    claret_array_release(array);
    return !status || py_raise(status);
}

/* Nearly every operation makes one of these and frees one, which the generic ways do more slowly.
 */
static PyObject *new_plain_instance(PyTypeObject *type)
{
    py_array *self = PyObject_Malloc(sizeof *self);
    if (!self) return PyErr_NoMemory();
    self->handle = NULL;
    self->heritage = self->base = self->weak_references = NULL;
    return PyObject_Init((PyObject *)self, type);
}

PyObject *py_from_array(PyTypeObject *type, claret_array *array)
{
    if (!type) type = py_array_type;
    PyObject *self = py_is_plain_type(type) ? new_plain_instance(type) : py_new_instance(type);
    if (!self)
        claret_array_release(array);
    else if (!bind_handle((py_array *)self, array))
        Py_CLEAR(self);
    return self;
}

static PyTypeObject *result_type(const py_call *call, const claret_array *result)
{
    bool is_scalar = call->gives_scalar && !call->result_type && !claret_array_ndim(result) &&
                     claret_array_dtype(result) <= CLARET_C128;
    return is_scalar ? py_scalar_type : call->result_type;
}

PyObject *py_result(py_call *call, claret_array *array)
{
    py_array *result = (py_array *)py_from_array(result_type(call, array), array);
    if (result && call->result_type) result->heritage = Py_XNewRef(call->heritage);
    return (PyObject *)result;
}

static bool shares_buffer(const claret_array *a, const claret_array *b)
{
    return a && b && claret_array_buffer(a) == claret_array_buffer(b);
}

/* Gives a view, which has no base yet, the owner of the memory of `source`. */
static void note_base(py_array *view, PyObject *source)
{
    const py_array *from = (py_array *)source;
    if (!py_is_array(source) || !shares_buffer(view->handle, from->handle)) return;
    PyObject *owner = from->base ? from->base : source;
    if (owner != (PyObject *)view) view->base = Py_NewRef(owner);
}

PyObject *py_view_result(py_call *call, claret_array *array)
{
    PyObject *view = py_result(call, array);
    if (view && call->count && ARG(0)) note_base((py_array *)view, ARG(0));
    return view;
}

PyObject *py_results(py_call *call, claret_array *const *arrays, size_t count)
{
    for (size_t i = 0; i < count; i++)
        py_hold_array(call, arrays[i]);
    PyObject *tuple = call->failed ? NULL : py_hold_object(call, PyTuple_New((Py_ssize_t)count));
    for (size_t i = 0; tuple && i < count; i++) {
        PyObject *item = py_result(call, claret_array_retain(arrays[i]));
        if (!item || PyTuple_SetItem(tuple, (Py_ssize_t)i, item) < 0) return NULL;
    }
    return Py_XNewRef(tuple);
}

claret_queue *py_array_queue(PyObject *array)
{
    const py_array *self = (py_array *)array;
    return self->handle ? claret_array_queue(self->handle) : NULL;
}

static claret_queue *first_queue(PyObject *const *objects, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (objects[i] && py_is_array(objects[i])) return py_array_queue(objects[i]);
    return NULL;
}

static claret_queue *queue_of_first_array(const py_call *call)
{
    claret_queue *queue = first_queue(call->args, call->count);
    if (!queue) queue = first_queue(call->rest.items, call->rest.count);
    return queue ? queue : first_queue(call->named.items, call->named.count);
}

static py_array *as_operand(py_call *call, PyObject *object)
{
    if (call->failed) return NULL;
    if (py_is_plain_type(Py_TYPE(object))) return (py_array *)object;
    if (!py_is_array(object)) return py_reject(call, object, "a claret.Array");
    py_array *self = (py_array *)object;
    if (call->result_type) return self;
    call->heritage = self->heritage ? py_hold_object(call, Py_NewRef(self->heritage)) : NULL;
    call->result_type =
        (PyTypeObject *)py_hold_object(call, Py_NewRef((PyObject *)Py_TYPE(object)));
    return self;
}

claret_array *py_array_handle(py_call *call, PyObject *object)
{
    py_array *self = as_operand(call, object);
    if (!self) return NULL;
    if (!self->handle)
        return py_fail(call, PyExc_ValueError, "the array is not bound to any memory");
    /* A reference of the call's own, since another thread may rebind the object meanwhile. */
    return py_hold_array(call, claret_array_retain(self->handle));
}

claret_array *py_array_memory(py_call *call, PyObject *object)
{
    claret_array *array = py_array_handle(call, object), *copy;
    if (!array || !py_is_scalar(object)) return array;
    return PY_RUN(call, claret_copy(&copy, array, NULL)) ? py_hold_array(call, copy) : NULL;
}

claret_value py_array_value(py_call *call, PyObject *object)
{
    return (claret_value){CLARET_VALUE_ARRAY, .as.array = py_array_handle(call, object)};
}

py_outline py_array_outline(py_call *call, PyObject *object)
{
    claret_value value = py_array_value(call, object);
    return (py_outline){py_value_dtype(value), py_value_shape(value)};
}

/* Another layout of the same memory keeps the base. Otherwise it is that of `source`, if any. */
static bool bind_to(py_call *call, PyObject *object, PyObject *source)
{
    py_array *self = (py_array *)object;
    if (py_is_scalar(object)) return py_fail(call, PyExc_TypeError, "a Scalar cannot be changed");
    claret_array *handle = py_array_memory(call, source), *old = self->handle;
    if (!handle) return false;
    self->handle = claret_array_retain(handle);
    if (!shares_buffer(handle, old)) {
        PyObject *old_base = self->base, *base = ((py_array *)source)->base;
        self->base = base == object ? NULL : Py_XNewRef(base);
        Py_XDECREF(old_base);
    }
    claret_array_release(old);
    return true;
}

PY_DEFINE(rebind, "self, source, /",
          "Makes this object stand for the memory and layout of the array `source`.\n\n"
          "Nothing is copied, and other views of its old memory keep that memory.")
{
    return PY_NONE_IF(bind_to(call, ARG(0), ARG(1)));
}

PY_DEFINE(_view_of, "self, source, /", "Gives this array, with the base of a view of `source`.")
{
    py_array *self = (py_array *)ARG(0);
    if (!self->base) note_base(self, ARG(1));
    return Py_NewRef(ARG(0));
}

/* One Array gives a view of it. Any other arguments are those of NumPy's constructor. */
static int construct(PyObject *self, PyObject *args, PyObject *kwargs)
{
    py_call call;
    py_begin(&call);
    bool is_one = PyTuple_Size(args) == 1 && (!kwargs || !PyDict_Size(kwargs));
    PyObject *source = is_one ? PyTuple_GetItem(args, 0) : NULL;
    bool is_view = source && py_is_array(source);
    if (!is_view) {
        PyObject *module = py_hold_object(&call, PyImport_ImportModule("claret._ndarray"));
        PyObject *function =
            module ? py_hold_object(&call, PyObject_GetAttrString(module, "construct")) : NULL;
        source = function ? py_hold_object(&call, PyObject_Call(function, args, kwargs)) : NULL;
    }
    bool done = source && bind_to(&call, self, source);
    if (done && is_view && !((py_array *)self)->base) note_base((py_array *)self, source);
    py_end(&call, NULL);
    return done ? 0 : -1;
}

static PyObject *allocate(PyTypeObject *type, PyObject *args, PyObject *kwargs);

/* A subclass in NumPy's style has a __new__ of its own, which gives the array its memory. */
static bool has_own_new(PyTypeObject *type)
{
    return (newfunc)PyType_GetSlot(type, Py_tp_new) != allocate;
}

static PyObject *allocate(PyTypeObject *type, PyObject *args, PyObject *kwargs)
{
    PyObject *self = py_new_instance(type);
    bool has_arguments = PyTuple_Size(args) || (kwargs && PyDict_Size(kwargs));
    if (self && has_arguments && has_own_new(type) && construct(self, args, kwargs) < 0)
        Py_CLEAR(self);
    return self;
}

static int initialize(PyObject *self, PyObject *args, PyObject *kwargs)
{
    return has_own_new(Py_TYPE(self)) && ((py_array *)self)->handle ? 0
                                                                    : construct(self, args, kwargs);
}

static void destroy(PyObject *object)
{
    py_array *self = (py_array *)object;
    if (self->weak_references) PyObject_ClearWeakRefs(object);
    claret_array_release(self->handle);
    Py_XDECREF(self->heritage);
    Py_XDECREF(self->base);
    PyTypeObject *type = Py_TYPE(object);
    if (py_is_plain_type(type)) {
        PyObject_Free(object);
        Py_DECREF(type);
    } else {
        py_free_instance(object);
    }
}

static int64_t size_of(claret_shape shape)
{
    int64_t size = 1;
    for (size_t i = 0; i < shape.ndim; i++)
        size *= shape.dims[i];
    return size;
}

static PyObject *flags_of(const claret_array *array)
{
    return Py_BuildValue("(NNN)",
                         PyBool_FromLong(claret_array_is_contiguous(array, CLARET_ORDER_C)),
                         PyBool_FromLong(claret_array_is_contiguous(array, CLARET_ORDER_F)),
                         PyBool_FromLong(claret_array_is_writable(array)));
}

/* `value` is in terms of x, which is what `look` gives for the array. */
#define GETTER(name, type, look, value)                                                            \
    static PyObject *get_##name(PyObject *self, void *Py_UNUSED(closure))                          \
    {                                                                                              \
        py_call call;                                                                              \
        py_begin(&call);                                                                           \
        type x = look(&call, self);                                                                \
        (void)x;                                                                                   \
        return py_end(&call, call.failed ? NULL : (value));                                        \
    }
#define OF_OUTLINE(name, value) GETTER(name, py_outline, py_array_outline, value)
#define OF_MEMORY(name, value) GETTER(name, claret_array *, py_array_handle, value)

OF_OUTLINE(dtype, py_from_dtype(x.dtype))
OF_OUTLINE(shape, py_from_integers(x.shape.dims, x.shape.ndim))
OF_OUTLINE(ndim, PyLong_FromSize_t(x.shape.ndim))
OF_OUTLINE(size, PyLong_FromLongLong(size_of(x.shape)))
OF_OUTLINE(itemsize, PyLong_FromSize_t(claret_dtype_size(x.dtype)))
OF_OUTLINE(nbytes, PyLong_FromSize_t((size_t)size_of(x.shape) * claret_dtype_size(x.dtype)))
OF_OUTLINE(queue, py_from_queue(py_array_queue(self)))
OF_OUTLINE(device, py_from_device(claret_queue_device(py_array_queue(self))))
OF_MEMORY(strides, py_from_integers(claret_array_strides(x), claret_array_ndim(x)))
OF_MEMORY(offset, PyLong_FromSize_t(claret_array_offset(x)))
OF_MEMORY(_layout_flags, flags_of(x))

/* A base that has since been given other memory owns this no longer. */
static PyObject *get_base(PyObject *object, void *Py_UNUSED(closure))
{
    const py_array *self = (py_array *)object, *base = (py_array *)self->base;
    return Py_NewRef(base && shares_buffer(self->handle, base->handle) ? self->base : Py_None);
}

/* The closure names the function of claret._ndarray that makes the change. */
static int set_layout(PyObject *self, PyObject *value, void *function)
{
    PyObject *none = value ? py_call_python("claret._ndarray", function, "(OO)", self, value)
                           : PyErr_Format(PyExc_AttributeError, "cannot delete this attribute");
    Py_XDECREF(none);
    return none ? 0 : -1;
}

static PyGetSetDef properties[] = {
    {"__class__", py_get_apparent_class, py_set_class, NULL, NULL},
    {"dtype", get_dtype, set_layout, "The type of each element, as a NumPy dtype.", "set_dtype"},
    {"shape", get_shape, set_layout, "The length of each axis.", "set_shape"},
    {"ndim", get_ndim, NULL, "The number of axes.", NULL},
    {"size", get_size, NULL, "The number of elements.", NULL},
    {"itemsize", get_itemsize, NULL, "The number of bytes in one element.", NULL},
    {"nbytes", get_nbytes, NULL, "The number of bytes in all the elements.", NULL},
    {"queue", get_queue, NULL, "The Queue on which operations on the array run.", NULL},
    {"device", get_device, NULL, "The Device whose memory holds the elements.", NULL},
    {"strides", get_strides, NULL, "Bytes between neighbours along each axis.", NULL},
    {"offset", get_offset, NULL, "Bytes from the start of the buffer to the first element.", NULL},
    {"base", get_base, NULL, "The array that owns a view's memory, and otherwise None.", NULL},
    {"_layout_flags", get__layout_flags, NULL, "c_contiguous, f_contiguous and writeable.", NULL},
    {0},
};

static void append_slots(PyType_Slot *slots, const PyType_Slot *more)
{
    while (slots->slot)
        slots++;
    while (more->slot)
        *slots++ = *more++;
}

/* Programs tell a number from a sequence with hasattr, so a Scalar hides these two of Array's. */
static PyObject *get_scalar_attribute(PyObject *self, PyObject *name)
{
    if (!PyUnicode_Check(name) || (PyUnicode_CompareWithASCIIString(name, "__len__") &&
                                   PyUnicode_CompareWithASCIIString(name, "__iter__")))
        return PyObject_GenericGetAttr(self, name);
    return PyErr_Format(PyExc_AttributeError, "a Scalar has no attribute %R", name);
}

static bool add_scalar_type(void)
{
    PyType_Slot slots[] = {
        {Py_tp_doc,
         "One number on a device, where NumPy gives a scalar, as for `x[0]` and `x.sum()`.\n\n"
         "It stays on the device, and nothing waits for it until Python needs the number,\n"
         "as in `float(s)` or an `if`. It is a value: a later write to `x` does not change\n"
         "it, and `t += dt` makes a new one."},
        {Py_tp_base, py_array_type},
        {Py_tp_getattro, get_scalar_attribute},
        {Py_tp_dealloc, destroy},
        {0},
    };
    py_scalar_type = py_add_type(&(PyType_Spec){
        "claret.Scalar", 0, 0, Py_TPFLAGS_DEFAULT | Py_TPFLAGS_DISALLOW_INSTANTIATION, slots});
    return py_scalar_type != NULL;
}

/* Only subclasses have a heritage, and only they are tracked by the collector. */
static int traverse(PyObject *self, visitproc visit, void *arg)
{
    Py_VISIT(Py_TYPE(self));
    Py_VISIT(((py_array *)self)->heritage);
    Py_VISIT(((py_array *)self)->base);
    return 0;
}

bool py_add_array_types(const PyType_Slot *const *more_slots)
{
    static PyMemberDef members[] = {
        {"_heritage", T_OBJECT, offsetof(py_array, heritage), 0,
         "For a subclass: an object that results inherit."},
        {"__weaklistoffset__", T_PYSSIZET, offsetof(py_array, weak_references), READONLY, NULL},
        {0},
    };
    PyType_Slot slots[80] = {
        {Py_tp_doc,
         "Array(shape, dtype=None, buffer=None, offset=0, strides=None, order=None)\n"
         "--\n\n"
         "An N-dimensional array in a device's memory, with the members of NumPy's\n"
         "ndarray.\n\n"
         "Make one with `asarray`, `zeros` and the like, and bring it back with `get`.\n"
         "Most operations return at once, and run fused with their neighbours when a value\n"
         "is needed.\n\n"
         "The constructor is NumPy's: an array of this `shape`, `dtype` and `order`, over\n"
         "a `buffer` if one is given, from `offset` and with `strides`, both in bytes. An\n"
         "Array or a Buffer is shared, and the host's memory is copied. `Array(x)` of\n"
         "another Array is a view of all of it.\n\n"
         "`read`, `write` and `map` are single commands. They start after the events in\n"
         "`after`, and give their own Event if `event` is true. With `wait=False` a\n"
         "transfer gives its Event at once."},
        {Py_tp_new, allocate},
        {Py_tp_init, initialize},
        {Py_tp_dealloc, destroy},
        {Py_tp_traverse, traverse},
        {Py_tp_members, members},
        {Py_tp_getset, properties},
        {0},
    };
    for (; *more_slots; more_slots++)
        append_slots(slots, *more_slots);
    py_queue_hooks.queue_of_arguments = queue_of_first_array;
    py_array_type = py_add_type(&(PyType_Spec){"claret.Array", sizeof(py_array), 0,
                                               Py_TPFLAGS_DEFAULT | Py_TPFLAGS_BASETYPE, slots});
    return py_array_type && add_scalar_type() && py_make_generic(py_array_type) &&
           PY_METHODS(py_array_type, &rebind_def, &_view_of_def);
}
