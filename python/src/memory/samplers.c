/* The Sampler class, which says how a kernel reads an image. */
#include "memory/buffers.h"

#define PARAMETERS "addressing='edge', *, normalized=False, linear=False, context=None"

PY_WRAPPER(sampler)
PY_CLASS(sampler, .name = "claret.Sampler", .wanted = "a Sampler", .wrap = wrap_sampler);

static const char *const modes[] = {"edge", "border", "repeat", "mirror", "none", NULL};

PY_CONSTRUCTOR(Sampler, PARAMETERS)
{
    claret_sampler_options options = {sizeof options, py_choice(call, ARG(1), modes),
                                      py_flag(call, ARG(2), false), py_flag(call, ARG(3), false)};
    claret_context *context = py_context(call, ARG(4));
    claret_sampler *sampler;
    if (!PY_RUN(call, claret_sampler_create(&sampler, context, &options))) return NULL;
    return py_adopt(call, &py_sampler_class, ARG(0), sampler);
}

PY_GETTER(addressing, sampler, PyUnicode_FromString(modes[claret_sampler_describe(x)->addressing]))
PY_GETTER(normalized, sampler, PyBool_FromLong(claret_sampler_describe(x)->normalized))
PY_GETTER(linear, sampler, PyBool_FromLong(claret_sampler_describe(x)->linear))
PY_GETTER(context, sampler, py_wrap(call, &py_context_class, claret_sampler_describe(x)->context))
PY_GETTER(handle, sampler, PyLong_FromVoidPtr(claret_sampler_cl(x)))

PY_PART(samplers)
{
    static PyGetSetDef properties[] = {
        PY_PROPERTY(addressing, "What lies outside: 'edge', 'border', 'repeat', 'mirror', 'none'."),
        PY_PROPERTY(normalized, "Whether coordinates go from 0 to 1."),
        PY_PROPERTY(linear, "Whether a read interpolates between pixels."),
        PY_PROPERTY(context, "The Context in which kernels can use it."),
        PY_PROPERTY(handle, "OpenCL's `cl_sampler`, as an integer."),
        {0},
    };
    return py_add_class(
        &py_sampler_class,
        PY_SLOTS(
            {Py_tp_doc,
             "Sampler(" PARAMETERS ")\n"
             "--\n\n"
             "Says how a kernel reads an Image, within one `context`.\n\n"
             "`addressing` is what lies beyond the edges: 'edge', 'border', 'repeat', 'mirror'\n"
             "or 'none'. With `normalized`, coordinates go from 0 to 1. With `linear`, a read\n"
             "interpolates between pixels."},
            {Py_tp_new, Sampler_new}, {Py_tp_getset, properties}));
}
