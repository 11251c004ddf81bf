/* The Pattern class, which runs a user's snippets of OpenCL C as a map, reduction, scan, sort or
 * histogram. claret/_patterns.py has a subclass for each. */
#include "array/array.h"
#include "kernel/arguments.h"
#include "program/programs.h"
#include "runtime/events.h"

PY_CLASS(pattern, .name = "claret.Pattern", .wanted = "a Pattern");

static const char *const kinds[] = {"map", "reduce", "scan", "sort", "histogram", NULL};

/* Every kind has the first six options, and then its own. */
#define SHARED_OPTIONS "queue", "after", "event", "length", "range", "slice"
enum { QUEUE, AFTER, EVENT, LENGTH, RANGE, SLICE, OWN };
enum { TARGET = OWN };
enum { CARRY = OWN, DESCENDING, KEY_BITS };
static py_definition options_of[CLARET_PATTERN_HISTOGRAM + 1];

const claret_parameter *py_pattern_parameter(const void *pattern, size_t index)
{
    return claret_pattern_parameter(pattern, index);
}

static claret_type_names type_names(py_call *call, PyObject *object)
{
    if (call->failed || !py_given(object)) return (claret_type_names){0};
    py_list pairs = py_items(call, py_hold_object(call, PyMapping_Items(object)));
    claret_type_name *names = py_scratch(call, pairs.count, sizeof *names);
    for (size_t i = 0; names && i < pairs.count; i++) {
        py_list pair = py_items(call, pairs.items[i]);
        if (pair.count != 2) py_reject(call, object, "a dict");
        if (pair.count != 2) break;
        names[i].name = py_text(call, pair.items[0], NULL);
        names[i].dtype = py_dtype(call, pair.items[1], 0);
    }
    return (claret_type_names){pairs.count, names};
}

static void read_snippets(py_call *call, claret_pattern_spec *spec)
{
    const char *const *names = PY_WORDS("operation", "output", "input", "combine", "neutral",
                                        "segment", "key", "bin", "weight", "before", "after");
    const char **places[] = {&spec->operation, &spec->output,  &spec->input, &spec->combine,
                             &spec->neutral,   &spec->segment, &spec->key,   &spec->bin,
                             &spec->weight,    &spec->before,  &spec->after};
    for (size_t i = 0; i < call->named.count; i++) {
        size_t at = 0;
        while (names[at] && PyUnicode_CompareWithASCIIString(call->named.names[i], names[at]))
            at++;
        if (names[at])
            *places[at] = py_text(call, call->named.items[i], NULL);
        else
            py_fail(call, PyExc_TypeError, "Pattern() got an unexpected keyword argument %R",
                    call->named.names[i]);
    }
}

#define PARAMETERS                                                                                 \
    "kind, parameters, dtype=None, *, " PY_BUILD_OPTIONS                                           \
    ", preamble=None, types=None, index_dtype=None, ordered=False, **snippets"

PY_CONSTRUCTOR(Pattern, PARAMETERS)
{
    claret_program_options build = py_build_options(call, &ARG(4));
    claret_pattern_spec spec = {.size = sizeof spec,
                                .kind = py_choice(call, ARG(1), kinds),
                                .parameters = py_text(call, ARG(2), NULL),
                                .dtype = py_dtype(call, ARG(3), 0),
                                .name = build.name,
                                .defines = build.defines,
                                .include_folders = build.include_folders,
                                .flags = build.flags,
                                .structs = build.structs,
                                .preamble = py_text(call, ARG(9), NULL),
                                .types = type_names(call, ARG(10)),
                                .index_dtype = py_dtype(call, ARG(11), 0),
                                .ordered = py_flag(call, ARG(12), false)};
    read_snippets(call, &spec);
    claret_pattern *pattern;
    if (!PY_RUN(call, claret_pattern_create(&pattern, &spec))) return NULL;
    return py_adopt(call, &py_pattern_class, ARG(0), pattern);
}

typedef struct pattern_run {
    claret_pattern *pattern;
    claret_queue *queue;
    claret_args args;
    claret_pattern_options options;
    int64_t length;
    claret_range range;
    claret_index slice;
} pattern_run;

/* Reads the bounds of a range or of a slice. */
static claret_range start_stop_step(py_call *call, PyObject *object)
{
    static const char *const names[] = {"start", "stop", "step"};
    int64_t parts[3] = {0};
    for (size_t i = 0; i < 3 && !call->failed; i++)
        parts[i] = py_integer(call, py_hold_object(call, PyObject_GetAttrString(object, names[i])),
                              CLARET_NONE);
    return (claret_range){parts[0], parts[1], parts[2] == CLARET_NONE ? 1 : parts[2]};
}

static void read_index_options(py_call *call, pattern_run *r)
{
    r->length = py_integer(call, ARG(LENGTH), 0);
    if (py_given(ARG(LENGTH))) r->options.length = &r->length;
    if (py_given(ARG(RANGE))) {
        if (!PyRange_Check(ARG(RANGE))) py_reject(call, ARG(RANGE), "a range");
        r->range = start_stop_step(call, ARG(RANGE));
        r->options.range = &r->range;
    }
    if (py_given(ARG(SLICE))) {
        if (!PySlice_Check(ARG(SLICE))) py_reject(call, ARG(SLICE), "a slice");
        claret_range bounds = start_stop_step(call, ARG(SLICE));
        r->slice = claret_slice(bounds.start, bounds.stop, bounds.step);
        r->options.slice = &r->slice;
    }
}

/* Each of these gives the pattern's result, or NULL when it has none or fails. */

static PyObject *run_map(py_call *call, pattern_run *r)
{
    (void)PY_RUN(call, claret_pattern_map(r->pattern, r->queue, r->args, &r->options));
    return NULL;
}

static PyObject *run_scan(py_call *call, pattern_run *r)
{
    (void)PY_RUN(call, claret_pattern_scan(r->pattern, r->queue, r->args, &r->options));
    return NULL;
}

static PyObject *run_into(py_call *call, pattern_run *r,
                          claret_status (*action)(claret_array *, claret_pattern *, claret_queue *,
                                                  claret_args, const claret_pattern_options *))
{
    claret_array *target = py_array_handle(call, ARG(TARGET));
    bool done = PY_RUN(call, action(target, r->pattern, r->queue, r->args, &r->options));
    return done ? ARG(TARGET) : NULL;
}

static PyObject *run_reduce(py_call *call, pattern_run *r)
{
    if (py_given(ARG(TARGET))) return run_into(call, r, claret_pattern_reduce_into);
    claret_array *total;
    if (!PY_RUN(call, claret_pattern_reduce(&total, r->pattern, r->queue, r->args, &r->options)))
        return NULL;
    call->gives_scalar = true;
    return py_hold_object(call, py_result(call, total));
}

static PyObject *run_histogram(py_call *call, pattern_run *r)
{
    if (py_given(ARG(TARGET))) return run_into(call, r, claret_pattern_histogram);
    return py_fail(call, PyExc_TypeError, "a histogram needs bins=, the Array that it adds to");
}

static PyObject *run_sort(py_call *call, pattern_run *r)
{
    bool is_one = ARG(CARRY) && py_is_array(ARG(CARRY));
    py_list list = is_one ? (py_list){1, &ARG(CARRY)} : py_items(call, ARG(CARRY));
    claret_array **carried = py_scratch(call, 2 * list.count + 1, sizeof *carried);
    if (!carried) return NULL;
    for (size_t i = 0; i < list.count; i++)
        carried[i] = py_array_handle(call, list.items[i]);
    r->options.descending = py_flag(call, ARG(DESCENDING), false);
    r->options.key_bits = py_key_bits(call, ARG(KEY_BITS));
    PyObject *all = py_hold_object(call, PyTuple_New((Py_ssize_t)list.count + 1));
    claret_array **sorted = carried + list.count;
    if (!PY_RUN(call, claret_pattern_sort(sorted, sorted + 1, r->pattern, r->queue, r->args,
                                          (claret_arrays){list.count, carried}, &r->options)))
        return NULL;
    for (size_t i = 0; i <= list.count; i++)
        PyTuple_SetItem(all, (Py_ssize_t)i, py_result(call, sorted[i]));
    return py_no_error(call) ? all : NULL;
}

static PyObject *invoke(PyObject *self, PyObject *args, PyObject *kwargs)
{
    static PyObject *(*const runners[])(py_call *, pattern_run *) = {run_map, run_reduce, run_scan,
                                                                     run_sort, run_histogram};
    py_call own, *call = &own;
    py_begin(call);
    pattern_run r = {.pattern = ((py_counted *)self)->handle, .options.size = sizeof r.options};
    claret_pattern_kind kind = claret_pattern_describe(r.pattern)->kind;
    py_callee callee = {r.pattern, py_pattern_parameter};
    r.args = py_arguments(call, callee, &options_of[kind], args, kwargs);
    r.queue = py_queue(call, ARG(QUEUE));
    read_index_options(call, &r);
    py_command command;
    py_command_read(call, &command, ARG(AFTER), ARG(EVENT), NULL);
    r.options.after = command.options.after;
    r.options.event = command.options.event;
    PyObject *result = runners[kind](call, &r);
    PyObject *event = py_hold_object(call, py_command_result(call, &command));
    if (!result || !event) return py_end(call, Py_XNewRef(event));
    return py_end(call, event == Py_None ? Py_NewRef(result) : PyTuple_Pack(2, result, event));
}

#define INFO claret_pattern_describe(x)
PY_GETTER(kind, pattern, PyUnicode_FromString(kinds[INFO->kind]))
PY_GETTER(name, pattern, py_from_text(INFO->name))
PY_GETTER(declaration, pattern, py_from_text(INFO->declaration))
PY_GETTER(parameters, pattern,
          py_from_parameters((py_callee){x, py_pattern_parameter}, INFO->parameter_count))
PY_GETTER(dtype, pattern, INFO->dtype ? py_from_dtype(INFO->dtype) : Py_NewRef(Py_None))
PY_GETTER(source, pattern, py_from_text(INFO->source))

PY_PART(patterns)
{
    static PyGetSetDef properties[] = {
        PY_PROPERTY(kind, "One of 'map', 'reduce', 'scan', 'sort' and 'histogram'."),
        PY_PROPERTY(name, "Its name in messages and profiles."),
        PY_PROPERTY(declaration, "Its name and parameters, as OpenCL C."),
        PY_PROPERTY(parameters, "A Parameter for each of its parameters, in order."),
        PY_PROPERTY(dtype, "The dtype of the totals, the keys or the weights."),
        PY_PROPERTY(source, "The preamble, and the snippets in their functions."),
        {0},
    };
    const char *const *options[] = {PY_WORDS(SHARED_OPTIONS), PY_WORDS(SHARED_OPTIONS, "out"),
                                    PY_WORDS(SHARED_OPTIONS),
                                    PY_WORDS(SHARED_OPTIONS, "carry", "descending", "key_bits"),
                                    PY_WORDS(SHARED_OPTIONS, "bins")};
    for (size_t i = 0; i < PY_COUNT(options); i++)
        if (!py_define_options(&options_of[i], kinds[i], options[i])) return false;
    return py_add_class(
        &py_pattern_class,
        PY_SLOTS(
            {Py_tp_doc,
             "Pattern(" PARAMETERS ")\n"
             "--\n\n"
             "The base of Map, Reduce, Scan, Sort and Histogram, which run your snippets of\n"
             "OpenCL C inside Claret's tuned kernels.\n\n"
             "`kind` says which, `parameters` declares the arguments, as in \"float a, const\n"
             "float *x\", and `dtype` is that of the totals, keys or weights. `snippets` see\n"
             "the parameters, the index `i` and the length `n`. `preamble` holds their\n"
             "functions and macros, and `types` maps the types that it defines to dtypes.\n"
             "`index_dtype` is the type of `i`, and `ordered` says that a reduction does not\n"
             "commute. `name` appears in profiles. `defines`, `include_folders`, `flags` and\n"
             "`structs` are as for a Program.\n\n"
             "A pattern is built at its first call, which takes arguments as a Kernel's does.\n"
             "`length`, `range` or `slice` chooses the indices; by default they are those of\n"
             "the first array."},
            {Py_tp_new, Pattern_new}, {Py_tp_call, invoke}, {Py_tp_getset, properties}));
}
