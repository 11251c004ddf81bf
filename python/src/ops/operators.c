/* Python's arithmetic, bitwise and comparison operators, as slots of Array. */
#include "array/operands.h"
#include "ops/elementwise.h"

static bool is_count_for(PyObject *count, PyObject *sequence)
{
    return py_is_scalar(count) && (PyList_Check(sequence) || PyTuple_Check(sequence));
}

/* A subclass of NumPy's array with a mask or with units would lose its meaning. */
static bool has_own_operators(PyObject *x)
{
    if (Py_IS_TYPE(x, py.ndarray) || !PyObject_TypeCheck(x, py.ndarray)) return false;
    PyObject *answer = py_call_python("claret._dtypes", "has_own_operators", "(O)", x);
    if (!answer) PyErr_Clear();
    Py_XDECREF(answer);
    return answer == Py_True;
}

static bool is_for_other_side(claret_op op, PyObject *a, PyObject *b, const PyObject *out)
{
    if (!py_is_operand(a) || !py_is_operand(b) || (!out && has_own_operators(b))) return true;
    /* As with NumPy's scalars, the sequence repeats itself. */
    return op == CLARET_OP_MULTIPLY && (is_count_for(a, b) || is_count_for(b, a));
}

bool py_passes_check(const char *ufunc, PyObject *a, PyObject *b, PyObject *out)
{
    const char *format = b && out ? "(sOOO)" : b || out ? "(sOO)" : "(sO)";
    PyObject *none = py_call_python("claret._routines.host_only", "check_operator", format, ufunc,
                                    a, b ? b : out, out);
    Py_XDECREF(none);
    return none != NULL;
}

static PyObject *operate(claret_op op, PyObject *a, PyObject *b, PyObject *out)
{
    if (py.checks_arithmetic && !py_passes_check(claret_op_name(op), a, b, out)) return NULL;
    py_call call;
    py_begin_with(&call, a, b);
    PyObject *result;
    if (!py_operate_plainly(&result, &call, op, call.args, b ? 2 : 1, out))
        result = b && is_for_other_side(op, a, b, out) ? Py_NewRef(Py_NotImplemented)
                                                       : py_operate(&call, op, call.args, out);
    return py_end(&call, result);
}

#define UNARY(X) X(negative, NEGATIVE) X(positive, POSITIVE) X(absolute, ABS) X(invert, INVERT)
/* clang-format off */
#define BINARY(X) \
    X(add, ADD) X(subtract, SUBTRACT) X(multiply, MULTIPLY) X(true_divide, DIVIDE) \
    X(floor_divide, FLOOR_DIVIDE) X(remainder, REMAINDER) X(lshift, LEFT_SHIFT) \
    X(rshift, RIGHT_SHIFT) X(and, BITWISE_AND) X(or, BITWISE_OR) X(xor, BITWISE_XOR)
/* clang-format on */

#define DEFINE_UNARY(name, op)                                                                     \
    static PyObject *slot_##name(PyObject *a)                                                      \
    {                                                                                              \
        return operate(CLARET_OP_##op, a, NULL, NULL);                                             \
    }
#define DEFINE_BINARY(name, op)                                                                    \
    static PyObject *slot_##name(PyObject *a, PyObject *b)                                         \
    {                                                                                              \
        return operate(CLARET_OP_##op, a, b, NULL);                                                \
    }                                                                                              \
    static PyObject *slot_inplace_##name(PyObject *a, PyObject *b)                                 \
    {                                                                                              \
        return operate(CLARET_OP_##op, a, b, py_in_place(a));                                      \
    }
UNARY(DEFINE_UNARY)
BINARY(DEFINE_BINARY)

static PyObject *raise_to(PyObject *a, PyObject *b, PyObject *modulus, PyObject *out)
{
    if (modulus != Py_None) Py_RETURN_NOTIMPLEMENTED;
    int overflow;
    bool is_square = PyLong_CheckExact(b) && PyLong_AsLongAndOverflow(b, &overflow) == 2;
    return is_square ? operate(CLARET_OP_SQUARE, a, NULL, out)
                     : operate(CLARET_OP_POWER, a, b, out);
}

static PyObject *slot_power(PyObject *a, PyObject *b, PyObject *modulus)
{
    return raise_to(a, b, modulus, NULL);
}

static PyObject *slot_inplace_power(PyObject *a, PyObject *b, PyObject *modulus)
{
    return raise_to(a, b, modulus, py_in_place(a));
}

static PyObject *slot_divmod(PyObject *a, PyObject *b)
{
    PyObject *quotient = slot_floor_divide(a, b);
    if (!quotient || quotient == Py_NotImplemented) return quotient;
    return Py_BuildValue("(NN)", quotient, slot_remainder(a, b));
}

static PyObject *slot_compare(PyObject *a, PyObject *b, int op)
{
    static const claret_op ops[] = {
        [Py_LT] = CLARET_OP_LESS,    [Py_LE] = CLARET_OP_LESS_EQUAL,
        [Py_EQ] = CLARET_OP_EQUAL,   [Py_NE] = CLARET_OP_NOT_EQUAL,
        [Py_GT] = CLARET_OP_GREATER, [Py_GE] = CLARET_OP_GREATER_EQUAL,
    };
    /* Left to Python, == would compare identities, and call any other sequence or number unequal.
     */
    if ((op == Py_EQ || op == Py_NE) && !py_is_operand(b) &&
        !PyObject_HasAttrString((PyObject *)Py_TYPE(b), "__array_ufunc__"))
        return py_call_python("claret._interop", "compare_on_host", "(OOi)", a, b, op == Py_EQ);
    return operate(ops[op], a, b, NULL);
}

#define UNARY_SLOT(name, op) {Py_nb_##name, slot_##name},
#define BINARY_SLOTS(name, op) UNARY_SLOT(name, op){Py_nb_inplace_##name, slot_inplace_##name},
/* clang-format off */
const PyType_Slot py_operator_slots[] = {
    UNARY(UNARY_SLOT)
    BINARY(BINARY_SLOTS)
    BINARY_SLOTS(power, POWER)
    {Py_nb_divmod, slot_divmod},
    {Py_tp_richcompare, slot_compare},
    {0},
};
/* clang-format on */
