/* The BitGenerator class, which fills arrays with random numbers. claret/random.py builds
 * NumPy's interface on it. */
#include "array/operands.h"

static claret_generator *generator_of(PyObject *self)
{
    return ((py_handle *)self)->handle;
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

PY_DEFINE(__reduce__, "self, /", "")
{
    return Py_BuildValue("(ON)", Py_TYPE(ARG(0)), get_state(ARG(0), NULL));
}

PY_DEFINE(advance, "self, blocks, /",
          "Skips blocks of 128 bits, and gives the counter from before.")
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

PY_DEFINE(fill_bits, "self, out, /", "Fills an array of integers with random bits.")
{
    claret_array *target = py_array_handle(call, ARG(1));
    return FILL(claret_random_bits, generator_of(ARG(0)));
}

PY_DEFINE(fill_uniform, "self, out, /, low=0.0, high=1.0",
          "Fills an array with floats from low up to, but never, high.")
{
    claret_array *target = py_array_handle(call, ARG(1));
    double low = required_real(call, ARG(2), 0), high = required_real(call, ARG(3), 1);
    return FILL(claret_random_uniform, generator_of(ARG(0)), low, high);
}

PY_DEFINE(fill_normal, "self, out, /, loc=0.0, scale=1.0", "Fills an array with normal deviates.")
{
    claret_array *target = py_array_handle(call, ARG(1));
    double mean = required_real(call, ARG(2), 0), deviation = required_real(call, ARG(3), 1);
    return FILL(claret_random_normal, generator_of(ARG(0)), mean, deviation);
}

PY_DEFINE(fill_integers, "self, out, /, low, high, endpoint=False",
          "Fills an array with equally likely integers.")
{
    claret_array *target = py_array_handle(call, ARG(1));
    claret_value low = py_operand(call, ARG(2)), high = py_operand(call, ARG(3));
    bool endpoint = py_flag(call, ARG(4), false);
    return FILL(claret_random_integers, generator_of(ARG(0)), low, high, endpoint);
}

PY_DEFINE(permutation, "self, count, /, *, device=None",
          "The numbers below count, in a random order.")
{
    int64_t count = py_integer(call, ARG(1), 0);
    claret_queue *queue = py_queue(call, ARG(2));
    return PY_MAKE(call, claret_random_permutation(OUT, queue, generator_of(ARG(0)), count));
}

PY_DEFINE(sample, "self, population, count, /, *, device=None",
          "Different numbers below population, in a random order.")
{
    int64_t population = py_integer(call, ARG(1), 0), count = py_integer(call, ARG(2), 0);
    claret_queue *queue = py_queue(call, ARG(3));
    return PY_MAKE(call, claret_random_sample(OUT, queue, generator_of(ARG(0)), population, count));
}

PY_PART(random)
{
    static PyGetSetDef properties[] = {
        {"state", get_state, NULL, "The arguments that make a generator in this state.", NULL},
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
    PyTypeObject *type =
        py_add_type(&(PyType_Spec){"claret.random.BitGenerator", sizeof(py_handle), 0,
                                   Py_TPFLAGS_DEFAULT | Py_TPFLAGS_BASETYPE, slots});
    return type &&
           PY_METHODS(type, &__reduce___def, &advance_def, &permutation_def, &sample_def,
                      &fill_bits_def, &fill_uniform_def, &fill_normal_def, &fill_integers_def);
}
