/* Host memory, both ways: Python's for the library, and the library's as NumPy arrays.
 *
 * Nothing can take a pointer back from an array or a memoryview that Python code has kept. So
 * memory that will not stay in place is lent as a copy, and other memory is kept alive. */
#include "memory/host_memory.h"

#include "array/array.h"

/* In a buffer's format, the names of fields stand between colons. */
static bool holds_objects(const char *format)
{
    for (bool in_name = false; format && *format; format++) {
        if (*format == ':') in_name = !in_name;
        if (*format == 'O' && !in_name) return true;
    }
    return false;
}

const Py_buffer *py_host_view(py_call *call, PyObject **keeper, PyObject *object, int flags)
{
    *keeper = NULL;
    if (py_is_array(object) || !PyObject_CheckBuffer(object))
        py_reject(call, object, "host memory, such as a NumPy array or bytes");
    if (call->failed) return NULL;
    *keeper = py_hold_object(call, PyMemoryView_FromObject(object));
    const Py_buffer *view = *keeper ? py_buffer_view(call, *keeper, PyBUF_RECORDS_RO) : NULL;
    if (!view) return NULL;
    if (holds_objects(view->format))
        return py_fail(call, PyExc_TypeError, "the host memory holds Python objects");
    if (flags & PyBUF_WRITABLE && view->readonly)
        return py_fail(call, PyExc_ValueError, "the host memory is read-only");
    if ((flags & PyBUF_ANY_CONTIGUOUS) == PyBUF_ANY_CONTIGUOUS && !PyBuffer_IsContiguous(view, 'A'))
        return py_fail(call, PyExc_ValueError, "the host memory is not contiguous");
    return view;
}

typedef struct lender {
    PyObject_HEAD claret_mapping *mapping;
    claret_buffer *buffer;
    char *low;    /* the lowest byte of what Python sees */
    char *origin; /* the first element that a copy goes back to; NULL for no need */
    bool is_copy, writable;
    int64_t first, span; /* the first element's offset from `low`, and the bytes from there on */
    size_t item_bytes, ndim;
    int64_t dims[CLARET_MAX_DIMS + 1], strides[CLARET_MAX_DIMS + 1];
} lender;

static PyTypeObject *lender_type;

bool py_maps_in_place(const claret_queue *queue)
{
    const claret_device_info *device = claret_device_describe(claret_queue_device(queue));
    return device->type == CLARET_DEVICE_CPU && device->host_memory;
}

static void measure_span(lender *self, const claret_mapping_info *info)
{
    self->ndim = info->shape.ndim;
    self->item_bytes = claret_dtype_size(info->dtype);
    self->span = (int64_t)self->item_bytes;
    for (size_t i = 0; i < self->ndim; i++) {
        self->dims[i] = info->shape.dims[i];
        self->strides[i] = info->strides[i];
        int64_t reach = (self->dims[i] - 1) * self->strides[i];
        self->span += Py_ABS(reach);
        self->first -= Py_MIN(reach, 0);
    }
    if (!info->data) self->span = self->first = 0;
}

/* Copies only the elements, since what lies between them may be another view's. */
static void copy_from_axis(const lender *self, char *target, const char *source, size_t axis)
{
    if (axis == self->ndim) {
        memcpy(target, source, self->item_bytes);
    } else if (axis + 1 == self->ndim && self->strides[axis] == (int64_t)self->item_bytes) {
        memcpy(target, source, (size_t)self->dims[axis] * self->item_bytes);
    } else {
        for (int64_t i = 0, step = self->strides[axis]; i < self->dims[axis]; i++)
            copy_from_axis(self, target + i * step, source + i * step, axis + 1);
    }
}

void py_take_back(PyObject *object)
{
    lender *self = (lender *)object;
    int64_t bytes = (int64_t)self->item_bytes;
    for (size_t i = 0; self->origin && i < self->ndim; i++)
        bytes *= self->dims[i];
    if (self->origin && bytes == self->span)
        memcpy(self->origin - self->first, self->low, (size_t)bytes);
    else if (self->origin)
        copy_from_axis(self, self->origin, self->low + self->first, 0);
    self->origin = NULL;
    claret_mapping *mapping = self->mapping;
    self->mapping = NULL;
    claret_mapping_release(mapping);
}

static lender *new_lender(const py_loan *loan)
{
    lender *self = py_new_instance(lender_type);
    if (!self) return NULL;
    measure_span(self, &loan->info);
    self->mapping = claret_mapping_retain(loan->mapping);
    self->writable = loan->info.writable;
    self->is_copy = loan->copy || !self->span;
    if (!self->is_copy) {
        self->buffer = claret_buffer_retain(loan->buffer);
        self->low = (char *)loan->info.data - self->first;
        return self;
    }
    if (!claret_host_make_room((uint64_t)self->span)) self->low = PyMem_Malloc((size_t)self->span);
    if (!self->low) {
        Py_DECREF(self);
        return (lender *)PyErr_NoMemory();
    }
    if (self->span) memcpy(self->low, (char *)loan->info.data - self->first, (size_t)self->span);
    if (self->writable) self->origin = loan->info.data;
    return self;
}

PyObject *py_lend(PyObject **out, const py_loan *loan)
{
    lender *self = new_lender(loan);
    *out = (PyObject *)self;
    if (!self) return NULL;
    PyObject *strides =
        self->span ? py_from_integers(self->strides, self->ndim) : Py_NewRef(Py_None);
    return PyObject_CallFunction((PyObject *)py.ndarray, "NNOLN",
                                 py_from_integers(self->dims, self->ndim),
                                 py_from_dtype(loan->info.dtype), self, self->first, strides);
}

static int export_bytes(PyObject *object, Py_buffer *view, int flags)
{
    const lender *self = (lender *)object;
    return PyBuffer_FillInfo(view, object, self->low, self->span, !self->writable, flags);
}

static void destroy(PyObject *object)
{
    lender *self = (lender *)object;
    py_take_back(object);
    if (self->is_copy) PyMem_Free(self->low);
    claret_buffer_release(self->buffer);
    py_free_instance(object);
}

PY_PART(host_memory)
{
    PyType_Slot slots[] = {{Py_tp_dealloc, destroy}, {Py_bf_getbuffer, export_bytes}, {0}};
    lender_type = py_add_type(&(PyType_Spec){"claret._LentMemory", sizeof(lender), 0,
                                             Py_TPFLAGS_DISALLOW_INSTANTIATION, slots});
    return lender_type;
}
