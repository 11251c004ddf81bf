/* The type claret.ufunc, and its objects. ufunc_methods.c adds reduce and the other methods. */
#include "ops/ufunc.h"

#include "array/operands.h"
#include "array/results.h"
#include "ops/elementwise.h"

#include <stdlib.h>
#include <structmember.h>

PyTypeObject *py_ufunc_type;

/* Whether the operands are followed by `out` alone, by position or by name. */
static bool has_only_out(const py_ufunc *self, size_t count, PyObject *names)
{
    if (!names) return count == self->nin + 1;
    return count == self->nin && Py_SIZE(names) == 1 &&
           PyTuple_GetItem(names, 0) == self->definition.names[1 + self->nin];
}

static PyObject *call_by_vector(PyObject *object, PyObject *const *args, size_t count,
                                PyObject *names)
{
    py_ufunc *self = (py_ufunc *)object;
    count &= SIZE_MAX >> 1; /* the top bit is a flag */
    bool is_bare = !names && count == self->nin;
    if (self->ops[0] && self->nout == 1 && !py.checks_arithmetic &&
        (is_bare || has_only_out(self, count, names))) {
        py_call call;
        py_begin(&call);
        PyObject *result, *out = is_bare || args[self->nin] == Py_None ? NULL : args[self->nin];
        if (py_operate_plainly(&result, &call, self->ops[0], args, self->nin, out))
            return py_end(&call, result);
        if (is_bare && self->on_host && py_are_numbers(args, count))
            return PyObject_CallFunctionObjArgs(self->on_host, args[0], count > 1 ? args[1] : NULL,
                                                count > 2 ? args[2] : NULL, NULL);
    }
    return py_invoke(&self->definition, object, args, (Py_ssize_t)count, names);
}

static PyObject *call_by_tuple(PyObject *self, PyObject *args, PyObject *kwargs)
{
    return py_invoke_tuple(&((py_ufunc *)self)->definition, self, args, kwargs);
}

/* Reads `out`, which may be a tuple, or for two results also two arguments. */
static void read_outs(PyObject *outs[2], py_call *call, const py_ufunc *self)
{
    PyObject *const *given = &ARG(1 + self->nin), *out = given[self->nout == 2 ? 2 : 0];
    bool is_tuple = out && PyTuple_Check(out);
    if (self->nout == 2 && out && given[0])
        py_fail(call, PyExc_TypeError, "out is given both by position and by name");
    if (self->nout == 2 && py_given(out) && !is_tuple) py_reject(call, out, "a tuple of arrays");
    if (is_tuple && (size_t)PyTuple_Size(out) != self->nout)
        py_fail(call, PyExc_ValueError, "out must have one entry for each result");
    for (size_t i = 0; i < self->nout && !call->failed; i++)
        outs[i] = py_one_out(call, is_tuple ? PyTuple_GetItem(out, (Py_ssize_t)i) : given[i]);
}

static PyObject *call_elementwise(py_call *call)
{
    const py_ufunc *self = (py_ufunc *)ARG(0);
    PyObject *outs[2] = {0}, *const *operands = &ARG(1), *const *rest = &ARG(call->count - 5);
    read_outs(outs, call, self);
    py_ufunc_keywords keywords = {rest[0], rest[1], rest[2], rest[3], rest[4]};
    bool is_masked = keywords.where && keywords.where != Py_True;
    if (!call->failed && self->on_host && !outs[0] && !outs[1] && !is_masked &&
        py_are_numbers(operands, self->nin)) {
        PyObject *args = py_hold_object(call, py_from_objects(operands, self->nin));
        PyObject *named = py_given_keywords(call, call->count - 5);
        return named ? PyObject_Call(self->on_host, args, named) : NULL;
    }
    return py_operate_as(call, self->ops, self->nout, operands, outs, &keywords);
}

/* help() shows no signature for an object that is not a function, so the docstring has it. */
static bool set_doc(PyObject *self, const py_definition *d)
{
    PyObject *doc =
        PyUnicode_FromFormat("%s(%s)\n\n%s\n\nSee claret.ufunc for its keywords and methods.",
                             d->name, d->parameters + strlen("self, "), d->doc);
    bool done = doc && PyObject_SetAttrString(self, "__doc__", doc) == 0;
    Py_XDECREF(doc);
    return done;
}

/* The object has its own copy of the definition's name. */
static py_ufunc *new_ufunc(const py_definition *definition, const char *module)
{
    py_ufunc *self = py_new_instance(py_ufunc_type);
    if (!self) return NULL;
    self->vectorcall = call_by_vector;
    self->definition = *definition;
    self->definition.name = strdup(definition->name);
    self->attributes = self->definition.name ? PyDict_New() : PyErr_NoMemory();
    PyObject *object = self->attributes ? (PyObject *)self : NULL;
    if (!py_set_text(object, "__name__", definition->name) ||
        !py_set_text(object, "__qualname__", definition->name) ||
        !py_set_text(object, "__module__", module) || !set_doc(object, definition))
        Py_CLEAR(self);
    return self;
}

static PyObject *new_elementwise(const char *name, const char *module, const char *doc,
                                 claret_op first, claret_op second, PyObject *on_host)
{
#define KEYWORDS "where=True, " PY_UFUNC_KEYWORDS
#define BOTH_FORMS(operands)                                                                       \
    {                                                                                              \
        "self, " operands ", /, out=None, *, " KEYWORDS,                                           \
            "self, " operands ", out1=None, out2=None, /, *, out=None, " KEYWORDS                  \
    }
    static const char *const parameters[][2] = {BOTH_FORMS("x"), BOTH_FORMS("x1, x2"),
                                                BOTH_FORMS("x1, x2, x3")};
    size_t nin = claret_op_arity(first), nout = second ? 2 : 1;
    py_definition definition = {name, parameters[nin - 1][nout - 1], doc, .body = call_elementwise};
    py_ufunc *self = new_ufunc(&definition, module);
    if (!self) return NULL;
    self->ops[0] = first;
    self->ops[1] = second;
    self->nin = nin;
    self->nout = nout;
    self->on_host = Py_XNewRef(on_host);
    return (PyObject *)self;
}

static bool add_to_module(const char *name, PyObject *ufunc)
{
    bool added = ufunc && PyModule_AddObjectRef(py.module, name, ufunc) == 0;
    Py_XDECREF(ufunc);
    return added;
}

bool py_add_product_ufunc(const py_definition *definition, const char *signature)
{
    py_ufunc *self = new_ufunc(definition, "claret");
    if (!self) return false;
    self->nin = 2;
    self->nout = 1;
    self->signature = signature;
    return add_to_module(definition->name, (PyObject *)self);
}

PY_DEFINE(_ufunc, "operation, /, name, module, doc, second=None",
          "A ufunc for an operation of the library. The operation `second` gives another result.")
{
    const char *operation = py_text(call, ARG(0), ""), *name = py_text(call, ARG(1), "");
    const char *module = py_text(call, ARG(2), ""), *doc = py_text(call, ARG(3), "");
    claret_op op, second = 0;
    if (!PY_CHECK(call, claret_op_find(&op, operation))) return NULL;
    if (py_given(ARG(4)) && !PY_CHECK(call, claret_op_find(&second, py_text(call, ARG(4), ""))))
        return NULL;
    return new_elementwise(name, module, doc, op, second, NULL);
}

static void destroy(PyObject *object)
{
    py_ufunc *self = (py_ufunc *)object;
    for (size_t i = 0; i < self->definition.count; i++)
        Py_DECREF(self->definition.names[i]);
    free((char *)self->definition.name);
    Py_XDECREF(self->on_host);
    Py_XDECREF(self->attributes);
    py_free_instance(object);
}

static PyObject *represent(PyObject *self)
{
    return PyUnicode_FromFormat("<ufunc '%s'>", ((py_ufunc *)self)->definition.name);
}

static PyObject *get_nargs(PyObject *object, void *Py_UNUSED(closure))
{
    const py_ufunc *self = (py_ufunc *)object;
    return PyLong_FromSize_t(self->nin + self->nout);
}

static PyObject *get_identity(PyObject *self, void *Py_UNUSED(closure))
{
    claret_value identity = claret_op_identity(((py_ufunc *)self)->ops[0]);
    switch (identity.kind) {
    case CLARET_VALUE_BOOL: return PyBool_FromLong(identity.as.integer);
    case CLARET_VALUE_INT: return PyLong_FromLongLong(identity.as.integer);
    case CLARET_VALUE_FLOAT: return PyFloat_FromDouble(identity.as.parts[0]);
    default: Py_RETURN_NONE;
    }
}

static PyObject *get_parameters(PyObject *self, void *Py_UNUSED(closure))
{
    return py_call_python("claret._ufuncs", "signature_of", "(s)",
                          ((py_ufunc *)self)->definition.parameters);
}

PY_DEFINE(__reduce__, "self, /", "A ufunc is pickled as its name.")
{
    return PyUnicode_FromString(((py_ufunc *)ARG(0))->definition.name);
}

static bool add_type(void)
{
    static PyMemberDef members[] = {
        {"nin", T_PYSSIZET, offsetof(py_ufunc, nin), READONLY, "The number of operands."},
        {"nout", T_PYSSIZET, offsetof(py_ufunc, nout), READONLY, "The number of results."},
        {"signature", T_STRING, offsetof(py_ufunc, signature), READONLY,
         "The core dimensions of a product, and otherwise None."},
        {"_on_host", T_OBJECT, offsetof(py_ufunc, on_host), 0,
         "Gives the result for plain numbers."},
        {"__dictoffset__", T_PYSSIZET, offsetof(py_ufunc, attributes), READONLY, NULL},
        {"__vectorcalloffset__", T_PYSSIZET, offsetof(py_ufunc, vectorcall), READONLY, NULL},
        {0},
    };
    static PyGetSetDef properties[] = {
        PY_PROPERTY(nargs, "The number of operands and results."),
        PY_PROPERTY(identity, "The number that changes nothing in a reduction, or None."),
        {"_signature", get_parameters, NULL, "The parameters of a call.", NULL},
        {0},
    };
    PyType_Slot slots[] = {
        {Py_tp_doc, "A function that works element by element, as NumPy's ufuncs do.\n\n"
                    "Its operands broadcast, and its work is fused with the operations around it.\n"
                    "`out` takes the result, `where` masks it, `dtype` is that of the arithmetic,\n"
                    "`casting` is the rule for conversions, and `order` is the layout of a new\n"
                    "result.\n\n"
                    "Plain numbers give NumPy's own scalar, with no kernel. Unlike in NumPy,\n"
                    "overflow, division by zero and invalid values give no warning."},
        {Py_tp_call, call_by_tuple},
        {Py_tp_repr, represent},
        {Py_tp_dealloc, destroy},
        {Py_tp_members, members},
        {Py_tp_getset, properties},
        {0},
    };
    py_ufunc_type = py_add_type(&(PyType_Spec){
        "claret.ufunc", sizeof(py_ufunc), 0,
        Py_TPFLAGS_DEFAULT | Py_TPFLAGS_DISALLOW_INSTANTIATION | PY_HAS_VECTORCALL, slots});
    return py_ufunc_type && PY_METHODS(py_ufunc_type, &__reduce___def) &&
           py_make_generic(py_ufunc_type);
}

/* The ufuncs, by NumPy's names. claret/__init__.py adds their other spellings. */
static const struct {
    const char *name, *doc;
    claret_op first, second;
} ufuncs[] = {
#define ONE(name, op, doc)                                                                         \
    {                                                                                              \
#name, doc, CLARET_OP_##op, 0                                                              \
    }
#define TWO(name, first, second, doc)                                                              \
    {                                                                                              \
#name, doc, CLARET_OP_##first, CLARET_OP_##second                                          \
    }
    ONE(add, ADD, "The sum of each pair of elements, `x1 + x2`."),
    ONE(subtract, SUBTRACT, "The difference of each pair of elements, `x1 - x2`."),
    ONE(multiply, MULTIPLY, "The product of each pair of elements, `x1 * x2`."),
    ONE(divide, DIVIDE, "The quotient of each pair of elements, `x1 / x2`. Integers give floats."),
    ONE(floor_divide, FLOOR_DIVIDE,
        "The quotient of each pair of elements, rounded down: `x1 // x2`."),
    ONE(remainder, REMAINDER, "The remainder `x1 % x2`, which has the sign of `x2`."),
    ONE(fmod, FMOD, "The remainder of `x1 / x2` that has the sign of `x1`, as in C."),
    ONE(power, POWER, "Raises each element to a power, `x1 ** x2`."),
    ONE(float_power, FLOAT_POWER, "The power `x1 ** x2`, computed in float64 or complex128."),
    ONE(negative, NEGATIVE, "Each element with its sign reversed, `-x`."),
    ONE(positive, POSITIVE, "A copy of each element, `+x`."),
    ONE(absolute, ABS, "The magnitude of each element, which is real for complex numbers."),
    ONE(fabs, FABS, "The magnitude of each real element, as a float."),
    ONE(sign, SIGN, "The sign of each element: -1, 0 or 1, or if it is complex `x / abs(x)`."),
    ONE(square, SQUARE, "The square of each element, `x * x`."),
    ONE(reciprocal, RECIPROCAL,
        "The reciprocal `1 / x`, in the dtype of `x`. An integer 0 gives 0."),
    ONE(conjugate, CONJ, "The complex conjugate of each element."),
    ONE(gcd, GCD, "The greatest common divisor of each pair of integers."),
    ONE(lcm, LCM, "The least common multiple of each pair of integers."),
    ONE(equal, EQUAL, "Whether each pair of elements is equal, `x1 == x2`."),
    ONE(not_equal, NOT_EQUAL, "Whether each pair of elements differs, `x1 != x2`."),
    ONE(less, LESS, "Whether the first of each pair is the lesser, `x1 < x2`."),
    ONE(less_equal, LESS_EQUAL,
        "Whether the first of each pair is at most the second, `x1 <= x2`."),
    ONE(greater, GREATER, "Whether the first of each pair is the greater, `x1 > x2`."),
    ONE(greater_equal, GREATER_EQUAL,
        "Whether the first of each pair is at least the second, `x1 >= x2`."),
    ONE(logical_and, LOGICAL_AND, "Whether both elements of each pair are true, or not zero."),
    ONE(logical_or, LOGICAL_OR, "Whether either element of each pair is true, or not zero."),
    ONE(logical_xor, LOGICAL_XOR, "Whether just one element of each pair is true, or not zero."),
    ONE(logical_not, LOGICAL_NOT, "Whether each element is false, or zero."),
    ONE(bitwise_and, BITWISE_AND, "The bits that are set in both integers or bools, `x1 & x2`."),
    ONE(bitwise_or, BITWISE_OR, "The bits that are set in either integer or bool, `x1 | x2`."),
    ONE(bitwise_xor, BITWISE_XOR, "The bits that are set in just one integer or bool, `x1 ^ x2`."),
    ONE(invert, INVERT, "Each integer or bool with all its bits flipped, `~x`."),
    ONE(left_shift, LEFT_SHIFT, "Each integer with its bits moved to the left, `x1 << x2`."),
    ONE(right_shift, RIGHT_SHIFT, "Each integer with its bits moved to the right, `x1 >> x2`."),
    ONE(bitwise_count, BITWISE_COUNT,
        "The number of bits that are set in each integer's magnitude."),
    ONE(minimum, MINIMUM, "The lesser of each pair, or NaN if either is NaN."),
    ONE(maximum, MAXIMUM, "The greater of each pair, or NaN if either is NaN."),
    ONE(fmin, FMIN, "The lesser of each pair; if one is NaN, the other."),
    ONE(fmax, FMAX, "The greater of each pair; if one is NaN, the other."),
    ONE(floor, FLOOR, "Rounds each element down to a whole number."),
    ONE(ceil, CEIL, "Rounds each element up to a whole number."),
    ONE(trunc, TRUNC, "Rounds each element towards zero, to a whole number."),
    ONE(rint, RINT, "Rounds to the nearest whole number; ties go to the even one."),
    ONE(isnan, ISNAN, "Whether each element is NaN."),
    ONE(isinf, ISINF, "Whether each element is infinite, of either sign."),
    ONE(isfinite, ISFINITE, "Whether each element is neither infinite nor NaN."),
    ONE(signbit, SIGNBIT, "Whether each element's sign bit is set, as it is for -0.0 too."),
    ONE(copysign, COPYSIGN, "The magnitude of `x1`, with the sign of `x2`."),
    ONE(nextafter, NEXTAFTER, "The next float from `x1` towards `x2`."),
    ONE(spacing, SPACING, "The step from each element to the next float away from zero."),
    ONE(ldexp, LDEXP, "Scales each element by a power of two, `x1 * 2 ** x2`."),
    ONE(heaviside, HEAVISIDE, "The step function: 0 below zero, `x2` at zero, and 1 above."),
    ONE(sqrt, SQRT, "The square root of each element. A negative real number gives NaN."),
    ONE(cbrt, CBRT, "The real cube root of each element."),
    ONE(hypot, HYPOT, "The length `sqrt(x1 ** 2 + x2 ** 2)`, without overflow on the way."),
    ONE(exp, EXP, "The exponential of each element, `e ** x`."),
    ONE(exp2, EXP2, "Two to the power of each element, `2 ** x`."),
    ONE(expm1, EXPM1, "Computes `exp(x) - 1`, and stays accurate for small `x`."),
    ONE(log, LOG, "The natural logarithm of each element."),
    ONE(log2, LOG2, "The logarithm of each element to base 2."),
    ONE(log10, LOG10, "The logarithm of each element to base 10."),
    ONE(log1p, LOG1P, "Computes `log(1 + x)`, and stays accurate for small `x`."),
    ONE(logaddexp, LOGADDEXP, "Computes `log(exp(x1) + exp(x2))` without overflow."),
    ONE(logaddexp2, LOGADDEXP2, "Computes `log2(2 ** x1 + 2 ** x2)` without overflow."),
    ONE(sin, SIN, "The sine of each angle, which is in radians."),
    ONE(cos, COS, "The cosine of each angle, which is in radians."),
    ONE(tan, TAN, "The tangent of each angle, which is in radians."),
    ONE(arcsin, ARCSIN, "The inverse sine of each element, from -pi/2 to pi/2."),
    ONE(arccos, ARCCOS, "The inverse cosine of each element, from 0 to pi."),
    ONE(arctan, ARCTAN, "The inverse tangent of each element, from -pi/2 to pi/2."),
    ONE(arctan2, ARCTAN2, "The angle of each point (`x2`, `x1`), from -pi to pi."),
    ONE(sinh, SINH, "The hyperbolic sine of each element."),
    ONE(cosh, COSH, "The hyperbolic cosine of each element."),
    ONE(tanh, TANH, "The hyperbolic tangent of each element."),
    ONE(arcsinh, ARCSINH, "The inverse hyperbolic sine of each element."),
    ONE(arccosh, ARCCOSH, "The inverse hyperbolic cosine of each element."),
    ONE(arctanh, ARCTANH, "The inverse hyperbolic tangent of each element."),
    ONE(deg2rad, DEG2RAD, "Converts each angle from degrees to radians."),
    ONE(rad2deg, RAD2DEG, "Converts each angle from radians to degrees."),
    ONE(erf, ERF, "The error function of each element."),
    ONE(erfc, ERFC, "Computes `1 - erf(x)`, and stays accurate for large `x`."),
    ONE(gamma, GAMMA, "The gamma function of each element."),
    ONE(lgamma, LGAMMA, "The logarithm of the gamma function's magnitude at each element."),
    TWO(divmod, FLOOR_DIVIDE, REMAINDER, "The quotient `x1 // x2` and the remainder `x1 % x2`."),
    TWO(frexp, FREXP_MANTISSA, FREXP_EXPONENT,
        "Splits each element into `m * 2 ** e`, with `0.5 <= abs(m) < 1`."),
    TWO(modf, MODF_FRACTION, MODF_WHOLE,
        "The fractional and the whole part, each with the sign of `x`."),
};

PY_PART(ufunc)
{
    if (!add_type()) return false;
    for (size_t i = 0; i < PY_COUNT(ufuncs); i++) {
        const char *name = ufuncs[i].name;
        PyObject *on_host =
            PyObject_HasAttrString(py.numpy, name) ? PyObject_GetAttrString(py.numpy, name) : NULL;
        PyObject *made = new_elementwise(name, "claret", ufuncs[i].doc, ufuncs[i].first,
                                         ufuncs[i].second, on_host);
        Py_XDECREF(on_host);
        if (!add_to_module(name, made)) return false;
    }
    return PY_FUNCTIONS(&_ufunc_def);
}
