/* The calls under claret.scipy.ndimage, whose functions arrange their arguments as SciPy's do. */
#include "array/operands.h"
#include "array/results.h"

/* The elements of a NumPy array in C order, which must be `count` of this size. None gives NULL. */
static const void *host_list(py_call *call, PyObject *object, int64_t count, size_t size)
{
    if (call->failed || !py_given(object)) return NULL;
    const Py_buffer *view = py_buffer_view(call, object, PyBUF_SIMPLE);
    if (!view) return NULL;
    if ((size_t)view->len == (size_t)count * size) return view->buf;
    return py_fail(call, PyExc_ValueError, "a list does not have %lld elements", (long long)count);
}

static int64_t count_of(claret_shape shape)
{
    uint64_t count = 1;
    for (size_t axis = 0; axis < shape.ndim; axis++)
        count *= (uint64_t)shape.dims[axis];
    return (int64_t)count;
}

static PyObject *const *fields_of(py_call *call, PyObject *tuple, size_t count)
{
    py_list fields = py_items(call, tuple);
    if (fields.count == count) return fields.items;
    return py_fail(call, PyExc_ValueError, "%zu fields are needed", count);
}

/* Each is an Array of weights, or (shape, footprint, weights). */
static const claret_window *windows_of(py_call *call, py_list given)
{
    claret_window *windows = py_scratch(call, given.count + 1, sizeof *windows);
    for (size_t k = 0; k < given.count && !call->failed; k++) {
        if (py_is_array(given.items[k])) {
            windows[k].array = py_array_handle(call, given.items[k]);
            continue;
        }
        PyObject *const *fields = fields_of(call, given.items[k], 3);
        if (!fields) break;
        windows[k].shape = py_shape(call, fields[0]);
        int64_t count = count_of(windows[k].shape);
        windows[k].footprint = host_list(call, fields[1], count, sizeof(bool));
        windows[k].weights = host_list(call, fields[2], count, sizeof(double));
    }
    return windows;
}

/* Reads the five arguments that every call ends with: output, axes, modes, cval and origins. The
 * output is an Array or a dtype. */
static claret_ndimage_options options_of(py_call *call, PyObject *const *last)
{
    claret_ndimage_options options = {.size = sizeof options};
    if (py_is_array(last[0]))
        options.output = py_out_array(call, last[0]);
    else
        options.dtype = py_dtype(call, last[0], 0);
    options.axes = py_axes(call, last[1]);
    claret_shape codes = py_shape(call, last[2]);
    claret_boundary *modes = py_scratch(call, codes.ndim, sizeof *modes);
    for (size_t k = 0; modes && k < codes.ndim; k++)
        modes[k] = (claret_boundary)codes.dims[k];
    options.modes = (claret_boundaries){codes.ndim, modes};
    bool is_complex = PyComplex_Check(last[3]);
    options.cval[0] = is_complex ? PyComplex_RealAsDouble(last[3]) : py_real(call, last[3], 0);
    options.cval[1] = is_complex ? PyComplex_ImagAsDouble(last[3]) : 0;
    options.origins = py_shape(call, last[4]);
    return options;
}

/* An Array that was given as the output is itself the result. */
static PyObject *deliver(PyObject *result, PyObject *output)
{
    if (!result || !py_is_array(output)) return result;
    Py_DECREF(result);
    return Py_NewRef(output);
}

typedef struct filter_operands {
    const claret_array *image, *mask;
    const claret_window *windows;
    int64_t number; /* an axis, a rank or the iterations */
    claret_ndimage_options options;
} filter_operands;

static claret_status run_filter(claret_array **out, int kind, const filter_operands *f)
{
    const claret_array *x = f->image;
    const claret_window *w = f->windows;
    const claret_ndimage_options *o = &f->options;
    switch (kind) {
    case 0: return claret_correlate_separable(out, NULL, x, w, o);
    case 1: return claret_convolve_separable(out, NULL, x, w, o);
    case 2: return claret_correlate(out, NULL, x, w, o);
    case 3: return claret_convolve(out, NULL, x, w, o);
    case 4: return claret_uniform_filter(out, NULL, x, w->shape, o);
    case 5: return claret_rank_filter(out, NULL, x, w, f->number, o);
    case 6: return claret_minimum_filter(out, NULL, x, w, o);
    case 7: return claret_maximum_filter(out, NULL, x, w, o);
    case 8: return claret_grey_dilation(out, NULL, x, w, o);
    case 9: return claret_binary_erosion(out, NULL, x, w, f->number, f->mask, o);
    case 10: return claret_binary_dilation(out, NULL, x, w, f->number, f->mask, o);
    case 11: return claret_sobel(out, NULL, x, (int)f->number, o);
    case 12: return claret_prewitt(out, NULL, x, (int)f->number, o);
    default: return claret_laplace(out, NULL, x, o);
    }
}

PY_DEFINE(_filter, "kind, image, windows, number, mask, output, axes, modes, cval, origins, /",
          "Any of the filters of claret.scipy.ndimage.")
{
    int kind =
        py_choice(call, ARG(0),
                  PY_WORDS("correlate_separable", "convolve_separable", "correlate", "convolve",
                           "uniform", "rank", "minimum", "maximum", "grey_dilation",
                           "binary_erosion", "binary_dilation", "sobel", "prewitt", "laplace"));
    filter_operands f = {.image = py_operand_array(call, ARG(1))};
    py_list windows = py_items(call, ARG(2));
    f.windows = windows_of(call, windows);
    f.number = py_integer(call, ARG(3), 0);
    f.mask = py_given(ARG(4)) ? py_operand_array(call, ARG(4)) : NULL;
    f.options = options_of(call, &ARG(5));
    if (kind < 2 && (!f.options.axes.items || f.options.axes.count != windows.count))
        py_fail(call, PyExc_ValueError, "each axis needs one window");
    return deliver(PY_MAKE(call, run_filter(OUT, kind, &f)), ARG(5));
}

static int order_of(py_call *call, PyObject *order)
{
    int64_t given = py_integer(call, order, 0);
    return (int)Py_MAX(Py_MIN(given, INT_MAX), -1);
}

PY_DEFINE(_gaussian_weights, "radius, sigma, order, /", "The bytes of a Gaussian's weights.")
{
    uint64_t given = py_natural(call, ARG(0), 0);
    int64_t radius = (int64_t)Py_MIN(given, INT64_MAX / 32);
    double sigma = py_real(call, ARG(1), 1);
    int order = order_of(call, ARG(2));
    size_t count = 2 * (size_t)radius + 1;
    double *weights = py_scratch(call, count, sizeof *weights);
    if (!PY_CHECK(call, claret_gaussian_weights(weights, radius, sigma, order))) return NULL;
    return PyBytes_FromStringAndSize((char *)weights, (Py_ssize_t)(count * sizeof *weights));
}

PY_DEFINE(_spline_filter, "image, order, output, axes, modes, cval, origins, /",
          "The coefficients of a spline.")
{
    const claret_array *image = py_operand_array(call, ARG(0));
    int order = order_of(call, ARG(1));
    claret_ndimage_options options = options_of(call, &ARG(2));
    return deliver(PY_MAKE(call, claret_spline_filter(OUT, NULL, image, order, &options)), ARG(2));
}

/* A sequence of so many numbers, or NULL for None. */
static const double *reals_of(py_call *call, PyObject *object, size_t count)
{
    PyObject *const *items = py_given(object) ? fields_of(call, object, count) : NULL;
    double *reals = items ? py_scratch(call, count, sizeof *reals) : NULL;
    for (size_t i = 0; reals && i < count; i++)
        reals[i] = py_real(call, items[i], 0);
    return reals;
}

PY_DEFINE(_interpolate, "image, points, order, prefilter, output, axes, modes, cval, origins, /",
          "A spline at an Array of points, or at those of (shape, matrix, shift, offset).")
{
    const claret_array *image = py_operand_array(call, ARG(0));
    int order = order_of(call, ARG(2));
    claret_ndimage_options options = options_of(call, &ARG(4));
    options.no_prefilter = !py_flag(call, ARG(3), true);
    if (py_is_array(ARG(1))) {
        const claret_array *points = py_array_handle(call, ARG(1));
        return deliver(
            PY_MAKE(call, claret_map_coordinates(OUT, NULL, image, points, order, &options)),
            ARG(4));
    }
    PyObject *const *fields = fields_of(call, ARG(1), 4);
    if (call->failed) return NULL;
    size_t rows = options.axes.items ? options.axes.count : claret_array_ndim(image);
    claret_affine_map map = {.shape = py_shape(call, fields[0])};
    map.matrix = reals_of(call, fields[1], rows * map.shape.ndim);
    map.shift = reals_of(call, fields[2], map.shape.ndim);
    map.offset = reals_of(call, fields[3], rows);
    return deliver(PY_MAKE(call, claret_affine_transform(OUT, NULL, image, &map, order, &options)),
                   ARG(4));
}

PY_DEFINE(_label, "image, structure, /", "The labels of connected regions, and their number.")
{
    const claret_array *image = py_operand_array(call, ARG(0));
    int64_t places = 1, count = 0;
    for (size_t axis = 0; image && axis < claret_array_ndim(image); axis++)
        places *= 3;
    const bool *structure = host_list(call, ARG(1), places, sizeof(bool));
    PyObject *labels = PY_MAKE(call, claret_label(OUT, &count, NULL, image, structure));
    return labels ? Py_BuildValue("NL", labels, (long long)count) : NULL;
}

PY_DEFINE(_label_boxes, "labels, count, /", "The bounds of each label.")
{
    const claret_array *labels = py_operand_array(call, ARG(0));
    int64_t count = py_integer(call, ARG(1), 0);
    return PY_MAKE(call, claret_label_boxes(OUT, NULL, labels, count));
}

PY_DEFINE(_label_measure, "statistic, image, labels, index, /", "A statistic for each label.")
{
    int statistic = py_choice(
        call, ARG(0), PY_WORDS("sum", "mean", "variance", "center_of_mass", "minimum", "maximum"));
    const claret_array *image = py_operand_array(call, ARG(1));
    const claret_array *labels = py_operand_array(call, ARG(2));
    const claret_array *index = py_operand_array(call, ARG(3));
    return PY_MAKE(call, claret_label_measure(OUT, NULL, statistic, image, labels, index));
}

PY_PART(ndimage)
{
    return PY_FUNCTIONS(&_filter_def, &_gaussian_weights_def, &_spline_filter_def,
                        &_interpolate_def, &_label_def, &_label_boxes_def, &_label_measure_def);
}
