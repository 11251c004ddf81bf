/* The BitGenerator class, which fills arrays with random numbers. claret.random builds
 * NumPy's interface on it. */
#include "ops/random.h"

#include "array/operands.h"

static PyTypeObject *bit_generator_type;

static claret_generator *generator_of(PyObject *self)
{
    return ((py_handle *)self)->handle;
}

bool py_generator(py_call *call, PyObject *object, claret_value *out)
{
    if (call->failed || PyFloat_Check(object) || PyLong_Check(object)) return false;
    if (PyObject_HasAttrString(object, "_bit_generator"))
        object = py_hold_object(call, PyObject_GetAttrString(object, "_bit_generator"));
    if (!object || !PyObject_TypeCheck(object, bit_generator_type)) return false;
    *out = claret_value_generator(generator_of(object));
    return true;
}

PY_CONSTRUCTOR(BitGenerator, "seed=None, stream=0, counter=0, algorithm='philox'")
{
    claret_random_state state;
    state.seed = py_natural(call, ARG(1), 0);
    state.stream = py_natural(call, ARG(2), 0);
    state.counter = py_natural(call, ARG(3), 0);
    int algorithm = py_choice(call, ARG(4), PY_WORDS("philox", "threefry"));
    py_handle *self =
        call->failed ? NULL
                     : (py_handle *)py_hold_object(call, py_new_instance((PyTypeObject *)ARG(0)));
    claret_generator *generator;
    if (!self || !PY_CHECK(call, claret_generator_create(&generator, algorithm, state.seed)))
        return NULL;
    claret_generator_set_state(generator, state);
    self->handle = generator;
    if (!py_given(ARG(1)) && !PY_CHECK(call, claret_generator_seed_from_system(generator)))
        return NULL;
    return Py_NewRef((PyObject *)self);
}

static void destroy(PyObject *self)
{
    claret_generator_release(generator_of(self));
    py_free_instance(self);
}

static PyObject *get_state(PyObject *self, void *Py_UNUSED(closure))
{
    claret_random_state state = claret_generator_state(generator_of(self));
    bool is_philox = claret_generator_algorithm(generator_of(self)) == CLARET_PHILOX;
    return Py_BuildValue("(KKKs)", (unsigned long long)state.seed, (unsigned long long)state.stream,
                         (unsigned long long)state.counter, is_philox ? "philox" : "threefry");
}

static int set_state(PyObject *self, PyObject *value, void *Py_UNUSED(closure))
{
    py_call frame, *call = &frame;
    py_begin(call);
    py_list parts = value && PyTuple_Check(value) ? py_items(call, value) : (py_list){0};
    if (parts.count == 4) {
        claret_random_state state;
        state.seed = py_natural(call, parts.items[0], 0);
        state.stream = py_natural(call, parts.items[1], 0);
        state.counter = py_natural(call, parts.items[2], 0);
        int algorithm = py_choice(call, parts.items[3], PY_WORDS("philox", "threefry"));
        if (algorithm != (int)claret_generator_algorithm(generator_of(self)))
            py_fail(call, PyExc_ValueError, "this state is of another algorithm");
        if (!call->failed) claret_generator_set_state(generator_of(self), state);
    } else {
        py_fail(call, PyExc_TypeError, "a state is a tuple: seed, stream, counter and algorithm");
    }
    py_end(call, NULL);
    return call->failed ? -1 : 0;
}

PY_DEFINE(_default, "cls, /", "The generator that texts draw from unless they are given another.")
{
    py_handle *self = (py_handle *)py_new_instance((PyTypeObject *)ARG(0));
    if (self) self->handle = claret_generator_retain(claret_generator_default());
    return py_no_error(call) ? (PyObject *)self : NULL;
}

PY_DEFINE(_reseed, "self, /", "Takes a seed from the system, and a new one after each fork.")
{
    return PY_CHECK(call, claret_generator_seed_from_system(generator_of(ARG(0))))
               ? Py_NewRef(Py_None)
               : NULL;
}

PY_DEFINE(__reduce__, "self, /", "")
{
    return Py_BuildValue("(ON)", Py_TYPE(ARG(0)), get_state(ARG(0), NULL));
}

PY_DEFINE(advance, "self, blocks, /",
          "Skips so many `blocks` of 128 bits, and gives the counter from before.")
{
    uint64_t blocks = py_natural(call, ARG(1), 0);
    if (call->failed) return NULL;
    return PyLong_FromUnsignedLongLong(
        claret_generator_advance(generator_of(ARG(0)), blocks).counter);
}

/* None is no number, and must not pass for the default. */
static double required_real(py_call *call, PyObject *object, double fallback)
{
    if (object == Py_None) py_reject(call, object, "a number");
    return py_real(call, object, fallback);
}

#define FILL(function, ...) (PY_RUN(call, function(target, __VA_ARGS__)) ? Py_NewRef(ARG(1)) : NULL)

PY_DEFINE(fill_bits, "self, out, /",
          "Fills `out`, an array of integers, with random bits, and returns it.")
{
    claret_array *target = py_array_handle(call, ARG(1));
    return FILL(claret_random_bits, generator_of(ARG(0)));
}

PY_DEFINE(fill_uniform, "self, out, /, low=0.0, high=1.0",
          "Fills the array `out` with floats from `low` up to, but never, `high`.")
{
    claret_array *target = py_array_handle(call, ARG(1));
    double low = required_real(call, ARG(2), 0), high = required_real(call, ARG(3), 1);
    return FILL(claret_random_uniform, generator_of(ARG(0)), low, high);
}

PY_DEFINE(fill_normal, "self, out, /, loc=0.0, scale=1.0",
          "Fills the array `out` with normal numbers of mean `loc` and deviation `scale`.")
{
    claret_array *target = py_array_handle(call, ARG(1));
    double mean = required_real(call, ARG(2), 0), deviation = required_real(call, ARG(3), 1);
    return FILL(claret_random_normal, generator_of(ARG(0)), mean, deviation);
}

PY_DEFINE(fill_integers, "self, out, /, low, high, endpoint=False",
          "Fills the array `out` with equally likely integers from `low` up to `high`.\n\n"
          "With `endpoint`, `high` is one of them.")
{
    claret_array *target = py_array_handle(call, ARG(1));
    claret_value low = py_operand(call, ARG(2)), high = py_operand(call, ARG(3));
    bool endpoint = py_flag(call, ARG(4), false);
    return FILL(claret_random_integers, generator_of(ARG(0)), low, high, endpoint);
}

static claret_distribution distribution_named(py_call *call, PyObject *object)
{
    const char *wanted = py_text(call, object, ""), *name;
    for (claret_distribution i = 1; !call->failed && (name = claret_distribution_name(i)); i++)
        if (strcmp(name, wanted) == 0) return i;
    py_fail(call, PyExc_ValueError, "there is no distribution named %R", object);
    return 0;
}

/* A size of None differs from one of no dimensions, which must therefore point to something. */
static claret_shape size_of(py_call *call, PyObject *object)
{
    static const int64_t unused = 0;
    if (!py_given(object)) return CLARET_SHAPE_0D;
    if (PyBool_Check(object)) py_reject(call, object, "an integer or a sequence of them");
    claret_shape shape = py_shape(call, object);
    return shape.ndim ? shape : (claret_shape){0, &unused};
}

PY_DEFINE(draw, "self, distribution, size, dtype, device, endpoint, /, *parameters",
          "A new array of `size` and `dtype` from the `distribution` of this name in NumPy.\n\n"
          "`parameters` are that distribution's, in order, and `endpoint` is for \"integers\". A\n"
          "Generator's methods call this, and are easier to use.")
{
    claret_distribution distribution = distribution_named(call, ARG(1));
    claret_draw_options options = {.size = sizeof options, .shape = size_of(call, ARG(2))};
    options.dtype = py_dtype(call, ARG(3), 0);
    options.endpoint = py_flag(call, ARG(5), false);
    claret_queue *queue = py_queue_hooks.queue_of_arguments(call);
    queue = queue ? py_use_queue(call, queue) : py_queue(call, ARG(4));
    claret_value *parameters = py_scratch(call, call->rest.count + 1, sizeof *parameters);
    for (size_t i = 0; i < call->rest.count && !call->failed; i++)
        parameters[i] =
            py_operand_among(call, call->rest.items[i], distribution != CLARET_RANDOM_INTEGERS);
    return PY_MAKE(call,
                   claret_random_draw(OUT, queue, generator_of(ARG(0)), distribution,
                                      (claret_values){call->rest.count, parameters}, &options));
}

PY_DEFINE(multivariate_normal, "self, mean, cov, size, by_cholesky, tolerance, /",
          "Gives `size` normal points of this `mean` and `cov`, and whether `cov` is valid.\n\n"
          "`by_cholesky` factors `cov` that way, and not by its eigenvectors. `tolerance` is\n"
          "for the test of `cov`, which None leaves out.")
{
    claret_array *mean = py_array_handle(call, ARG(1)), *covariance = py_array_handle(call, ARG(2));
    bool is_valid = true;
    claret_multivariate_normal_options options = {.size = sizeof options,
                                                  .shape = size_of(call, ARG(3))};
    options.by_cholesky = py_flag(call, ARG(4), false);
    options.tolerance = py_real(call, ARG(5), 0);
    if (py_given(ARG(5))) options.is_valid = &is_valid;
    PyObject *points =
        PY_MAKE(call, claret_random_multivariate_normal(OUT, NULL, generator_of(ARG(0)), mean,
                                                        covariance, &options));
    return points ? Py_BuildValue("(NO)", points, is_valid ? Py_True : Py_False) : NULL;
}

PY_DEFINE(choice, "self, p, size, replace, /",
          "Draws `size` indices, each with its probability in `p`, and again if `replace`.")
{
    claret_value probabilities = py_array_value(call, ARG(1));
    claret_shape shape = size_of(call, ARG(2));
    bool replace = py_flag(call, ARG(3), true);
    return PY_MAKE(
        call, claret_random_choice(OUT, NULL, generator_of(ARG(0)), probabilities, shape, replace));
}

PY_DEFINE(permuted, "self, x, axis, /",
          "A copy of `x` with each line along `axis` in a random order of its own.")
{
    claret_value x = py_array_value(call, ARG(1));
    claret_axes axis = py_axis(call, ARG(2));
    return PY_MAKE(call, claret_random_permuted(OUT, NULL, generator_of(ARG(0)), x, axis));
}

PY_DEFINE(permutation, "self, count, /, *, device=None",
          "The numbers below `count`, in a random order.")
{
    int64_t count = py_integer(call, ARG(1), 0);
    claret_queue *queue = py_queue(call, ARG(2));
    return PY_MAKE(call, claret_random_permutation(OUT, queue, generator_of(ARG(0)), count));
}

PY_DEFINE(sample, "self, population, count, /, *, device=None",
          "Draws `count` different numbers below `population`, in a random order.")
{
    int64_t population = py_integer(call, ARG(1), 0), count = py_integer(call, ARG(2), 0);
    claret_queue *queue = py_queue(call, ARG(3));
    return PY_MAKE(call, claret_random_sample(OUT, queue, generator_of(ARG(0)), population, count));
}

PY_PART(random)
{
    static PyGetSetDef properties[] = {
        {"state", get_state, set_state, "The arguments that make a generator in this state.", NULL},
        {0}};
    PyType_Slot slots[] = {
        {Py_tp_doc,
         "BitGenerator(seed=None, stream=0, counter=0, algorithm='philox')\n--\n\n"
         "A counter-based generator, 'philox' or 'threefry'. Streams of one seed are independent."},
        {Py_tp_new, BitGenerator_new},
        {Py_tp_dealloc, destroy},
        {Py_tp_getset, properties},
        {0},
    };
    PyTypeObject *type = bit_generator_type =
        py_add_type(&(PyType_Spec){"claret.random.BitGenerator", sizeof(py_handle), 0,
                                   Py_TPFLAGS_DEFAULT | Py_TPFLAGS_BASETYPE, slots});
    return type && py_add_class_method(type, &_default_def) &&
           PY_METHODS(type, &__reduce___def, &advance_def, &permutation_def, &sample_def, &draw_def,
                      &multivariate_normal_def, &choice_def, &permuted_def, &_reseed_def,
                      &fill_bits_def, &fill_uniform_def, &fill_normal_def, &fill_integers_def);
}
