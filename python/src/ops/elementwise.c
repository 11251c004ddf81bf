/* NumPy's elementwise functions (ufuncs), with where, clip, round, real, imag and astype. */
#include "ops/elementwise.h"

#include "array/operands.h"
#include "array/results.h"
#include "array/transfer.h"

static claret_expr *tree_of_values(py_call *call, claret_op op, claret_values values)
{
    claret_expr *expr;
    return PY_CHECK(call, claret_expr_apply(&expr, op, values)) ? py_hold_expr(call, expr) : NULL;
}

/* Converts as many objects as the operation takes. */
static claret_values convert_operands(claret_value values[3], py_call *call, claret_op op,
                                      PyObject *const *objects)
{
    size_t count = claret_op_arity(op);
    bool takes_floats =
        op == CLARET_OP_DIVIDE || (op >= CLARET_OP_EQUAL && op <= CLARET_OP_GREATER_EQUAL);
    bool has_int = false;
    for (size_t i = 0; i < count; i++)
        if (PyLong_CheckExact(objects[i]))
            has_int = true;
        else
            values[i] = py_operand(call, objects[i]);
    for (size_t i = 0; has_int && i < count; i++)
        takes_floats |= py_is_inexact(py_value_dtype(values[i]));
    for (size_t i = 0; has_int && i < count; i++)
        if (PyLong_CheckExact(objects[i]))
            values[i] = py_operand_among(call, objects[i], takes_floats);
    return (claret_values){count, values};
}

/* `target` is the array inside `out`. Without those, the result is a new array on the queue. */
static inline PyObject *apply(py_call *call, claret_queue *queue, claret_op op,
                              claret_values values, PyObject *out, claret_array *target)
{
    call->gives_scalar = op != CLARET_OP_WHERE;
    if (!out) return PY_DEFER(call, claret_apply(OUT, queue, op, values));
    return PY_RECORD(call, claret_apply_into(target, op, values)) ? Py_NewRef(out) : NULL;
}

bool py_operate_plainly(PyObject **result, py_call *call, claret_op op, PyObject *const *objects,
                        size_t count, PyObject *out)
{
    claret_value room[3];
    claret_array *target = out && !py_is_scalar(out) ? py_borrow(call, out) : NULL;
    bool is_plain = !out || target;
    for (size_t i = 0; i < count && is_plain; i++)
        is_plain = py_plain_operand(call, objects[i], &room[i]);
    if (is_plain && call->borrowed_count) {
        *result = apply(call, call->queue, op, (claret_values){count, room}, out, target);
        return true;
    }
    call->borrowed_count = 0;
    return false;
}

PyObject *py_operate(py_call *call, claret_op op, PyObject *const *objects, PyObject *out)
{
    PyObject *result;
    if (!py_given(out)) out = NULL;
    if (py_operate_plainly(&result, call, op, objects, claret_op_arity(op), out)) return result;
    claret_value room[3] = {0};
    claret_values values = convert_operands(room, call, op, objects);
    if (out) return apply(call, NULL, op, values, out, py_out_array(call, out));
    return apply(call, py_call_queue(call), op, values, NULL, NULL);
}

/* A list is taken for its truth, and an array must be of bools. */
static claret_value mask_of(py_call *call, PyObject *where)
{
    claret_value mask = py_operand(call, where);
    bool is_typed = py_is_array(where) || PyObject_TypeCheck(where, py.ndarray);
    if (is_typed && py_value_dtype(mask) != CLARET_BOOL)
        py_fail(call, PyExc_TypeError, "where= must be an array of bools");
    return mask;
}

/* The parameters are the operands, then out and where. */
static PyObject *call_ufunc(py_call *call, claret_op op)
{
    PyObject *out = ARG(claret_op_arity(op)), *where = ARG(claret_op_arity(op) + 1);
    if (!where || where == Py_True) return py_operate(call, op, call->args, out);
    claret_value room[3] = {0};
    claret_values values = convert_operands(room, call, op, call->args);
    if (!py_given(out)) return py_fail(call, PyExc_TypeError, "where= needs out=");
    claret_value mask = mask_of(call, where);
    /* An exponent that is masked out may be negative. */
    if (op == CLARET_OP_POWER && room[1].kind <= CLARET_VALUE_EXPR)
        room[1] = claret_value_expr(tree_of_values(
            call, CLARET_OP_WHERE, CLARET_VALUES(mask, room[1], claret_value_bool(false))));
    const claret_expr *expr = tree_of_values(call, op, values);
    py_outline target = py_array_outline(call, out);
    if (!PY_CHECK(call, claret_expr_check_into(expr, target.dtype, target.shape))) return NULL;
    claret_value choice[] = {
        mask, claret_value_expr(py_cast_tree(call, claret_value_expr(expr), target.dtype)),
        py_operand(call, out)};
    return py_compute(call, tree_of_values(call, CLARET_OP_WHERE, (claret_values){3, choice}), out);
}

/* The ufuncs, by NumPy's names. claret/__init__.py adds their other spellings. */
/* clang-format off */
#define UNARY(X) \
    X(negative, NEGATIVE) X(positive, POSITIVE) X(absolute, ABS) X(fabs, FABS) X(sign, SIGN) \
    X(square, SQUARE) X(reciprocal, RECIPROCAL) X(logical_not, LOGICAL_NOT) X(invert, INVERT) \
    X(floor, FLOOR) X(ceil, CEIL) X(trunc, TRUNC) X(rint, RINT) X(isnan, ISNAN) X(isinf, ISINF) \
    X(isfinite, ISFINITE) X(signbit, SIGNBIT) X(sqrt, SQRT) X(cbrt, CBRT) X(exp, EXP) \
    X(exp2, EXP2) X(expm1, EXPM1) X(log, LOG) X(log2, LOG2) X(log10, LOG10) X(log1p, LOG1P) \
    X(sin, SIN) X(cos, COS) X(tan, TAN) X(arcsin, ARCSIN) X(arccos, ARCCOS) X(arctan, ARCTAN) \
    X(sinh, SINH) X(cosh, COSH) X(tanh, TANH) X(arcsinh, ARCSINH) X(arccosh, ARCCOSH) \
    X(arctanh, ARCTANH) X(sinc, SINC) X(deg2rad, DEG2RAD) X(rad2deg, RAD2DEG) X(erf, ERF) \
    X(erfc, ERFC) X(gamma, GAMMA) X(lgamma, LGAMMA) X(conjugate, CONJ) X(conj, CONJ) X(angle, ANGLE) X(bitwise_count, BITWISE_COUNT) X(spacing, SPACING)
#define BINARY(X) \
    X(add, ADD) X(subtract, SUBTRACT) X(multiply, MULTIPLY) X(divide, DIVIDE) \
    X(floor_divide, FLOOR_DIVIDE) X(remainder, REMAINDER) X(fmod, FMOD) X(power, POWER) \
    X(equal, EQUAL) X(not_equal, NOT_EQUAL) X(less, LESS) X(less_equal, LESS_EQUAL) \
    X(greater, GREATER) X(greater_equal, GREATER_EQUAL) X(logical_and, LOGICAL_AND) \
    X(logical_or, LOGICAL_OR) X(logical_xor, LOGICAL_XOR) X(bitwise_and, BITWISE_AND) \
    X(bitwise_or, BITWISE_OR) X(bitwise_xor, BITWISE_XOR) X(left_shift, LEFT_SHIFT) \
    X(right_shift, RIGHT_SHIFT) X(minimum, MINIMUM) X(maximum, MAXIMUM) X(fmin, FMIN) \
    X(fmax, FMAX) X(copysign, COPYSIGN) X(nextafter, NEXTAFTER) X(heaviside, HEAVISIDE) \
    X(hypot, HYPOT) X(logaddexp, LOGADDEXP) X(arctan2, ARCTAN2) X(float_power, FLOAT_POWER) X(gcd, GCD) X(lcm, LCM) X(ldexp, LDEXP) X(logaddexp2, LOGADDEXP2)
/* clang-format on */

#define DEFINE(name, op, operands)                                                                 \
    PY_DEFINE(name, operands ", /, out=None, *, where=True", "Elementwise " #name ".")             \
    {                                                                                              \
        return call_ufunc(call, CLARET_OP_##op);                                                   \
    }
#define DEFINE_UNARY(name, op) DEFINE(name, op, "x")
#define DEFINE_BINARY(name, op) DEFINE(name, op, "x1, x2")
UNARY(DEFINE_UNARY)
BINARY(DEFINE_BINARY)

PY_DEFINE(where, "condition, x1=None, x2=None, /",
          "x1 where the condition holds, and x2 elsewhere. With neither, nonzero(condition).")
{
    if (!ARG(1)) return py_call_python("claret", "nonzero", "(O)", ARG(0));
    if (!ARG(2)) return py_fail(call, PyExc_ValueError, "where() takes both x1 and x2, or neither");
    return py_operate(call, CLARET_OP_WHERE, call->args, NULL);
}

/* A Python int may be of any size, and beyond an integer dtype's range it clips nothing. */
static claret_value clip_bound(py_call *call, PyObject *bound, claret_dtype dtype, bool is_upper)
{
    if (!py_given(bound)) return (claret_value){0};
    claret_value value = py_operand_among(call, bound, true);
    if (py_is_inexact(dtype) || !PyLong_CheckExact(bound) || value.kind != CLARET_VALUE_FLOAT)
        return value;
    return (value.as.parts[0] > 0) == is_upper ? (claret_value){0} : py_operand(call, bound);
}

PY_DEFINE(clip, "x, /, min=None, max=None, out=None", "Each element, limited to a range.")
{
    claret_value x = py_operand(call, ARG(0));
    claret_dtype dtype = py_value_dtype(x);
    claret_value low = clip_bound(call, ARG(1), dtype, false),
                 high = clip_bound(call, ARG(2), dtype, true);
    if (low.kind && high.kind && !py_given(ARG(3)))
        return apply(call, py_call_queue(call), CLARET_OP_CLIP, CLARET_VALUES(x, low, high), NULL,
                     NULL);
    claret_expr *expr;
    if (!PY_CHECK(call, claret_expr_clip(&expr, x, low, high))) return NULL;
    call->gives_scalar = true;
    return py_compute(call, py_hold_expr(call, expr), ARG(3));
}

PY_DEFINE(round, "x, /, decimals=0, out=None", "Rounds each element; ties go to the even number.")
{
    claret_value x = py_operand(call, ARG(0));
    int64_t decimals = py_integer(call, ARG(1), 0);
    claret_expr *expr;
    if (!PY_CHECK(call, claret_expr_round(&expr, x, decimals))) return NULL;
    call->gives_scalar = true;
    return py_compute(call, py_hold_expr(call, expr), ARG(2));
}

/* The imaginary parts of real numbers. A write to them would be lost, so they are read-only. */
static PyObject *imaginary_zeros(py_call *call, claret_value x)
{
    claret_queue *queue = py_call_queue(call);
    const claret_expr *part = tree_of_values(call, CLARET_OP_IMAG, CLARET_VALUES(x));
    claret_array *zeros;
    if (!PY_RUN(call, claret_expr_run(&zeros, queue, part)) || !py_hold_array(call, zeros))
        return NULL;
    return PY_VIEW(call, claret_broadcast_to(OUT, zeros, claret_array_shape(zeros)));
}

static PyObject *part_of(py_call *call, claret_op op)
{
    claret_value x = py_operand(call, ARG(0));
    if (call->failed) return NULL;
    bool is_complex = claret_dtype_kind(py_value_dtype(x)) == CLARET_KIND_COMPLEX;
    if (!is_complex && op == CLARET_OP_REAL && py_is_array(ARG(0))) return Py_NewRef(ARG(0));
    call->gives_scalar = py_is_scalar(ARG(0)) || x.kind > CLARET_VALUE_EXPR;
    if (call->gives_scalar || !py_is_array(ARG(0)))
        return py_compute(call, tree_of_values(call, op, CLARET_VALUES(x)), NULL);
    if (!is_complex) return imaginary_zeros(call, x);
    const claret_array *whole = py_array_handle(call, ARG(0));
    return PY_VIEW(call, claret_view_field(OUT, whole, claret_op_name(op)));
}

PY_DEFINE(real, "x, /", "The real parts, as a view.")
{
    return part_of(call, CLARET_OP_REAL);
}

PY_DEFINE(imag, "x, /", "The imaginary parts, as a view.")
{
    return part_of(call, CLARET_OP_IMAG);
}

/* NumPy's method gives a real array itself, where its function gives a copy. */
static PyObject *conjugate_of(py_call *call)
{
    claret_dtype dtype = py_array_outline(call, ARG(0)).dtype;
    if (dtype && dtype < CLARET_C64 && !py_given(ARG(1)) && !ARG(2)) return Py_NewRef(ARG(0));
    return call_ufunc(call, CLARET_OP_CONJ);
}

#define DEFINE_CONJUGATE(name)                                                                     \
    PY_DEFINE(name, "x, /, out=None, *, where=True", "The complex conjugates.")                    \
    {                                                                                              \
        return conjugate_of(call);                                                                 \
    }
DEFINE_CONJUGATE(conj_method)
DEFINE_CONJUGATE(conjugate_method)

PY_DEFINE(astype, "x, /, dtype, *, copy=True, device=None", "The elements, cast to a dtype.")
{
    claret_dtype dtype = py_dtype(call, ARG(1), CLARET_F64);
    bool copy = py_flag(call, ARG(2), true);
    if (!py_is_array(ARG(0)) || py_given(ARG(3)))
        ARG(0) = py_hold_object(call, py_as_array(call, ARG(0), 0, ARG(3), NULL));
    claret_value x = py_operand(call, ARG(0));
    call->gives_scalar = !call->failed && py_is_scalar(ARG(0));
    if (!call->failed && !copy && dtype == py_value_dtype(x)) return Py_NewRef(ARG(0));
    return PY_DEFER(call, claret_cast(OUT, x.as.array, dtype));
}

static int set_part(PyObject *self, PyObject *value, void *definition)
{
    py_call call;
    py_begin(&call);
    claret_array *whole = py_array_handle(&call, self);
    if (!value)
        py_fail(&call, PyExc_AttributeError, "cannot delete an array's real or imaginary part");
    if (whole && definition == &imag_def &&
        claret_dtype_kind(claret_array_dtype(whole)) != CLARET_KIND_COMPLEX)
        py_fail(&call, PyExc_TypeError, "the array has no imaginary part to set");
    PyObject *part = call.failed ? NULL : py_hold_object(&call, py_invoke_getter(self, definition));
    int result = part ? PyObject_SetItem(part, Py_Ellipsis, value) : -1;
    py_end(&call, NULL);
    return result;
}

PY_PART(elementwise)
{
    static PyGetSetDef properties[] = {
        {"real", py_invoke_getter, set_part, "The real parts.", &real_def},
        {"imag", py_invoke_getter, set_part, "The imaginary parts.", &imag_def},
        {0},
    };
#define ADDRESS(name, op) &name##_def,
    conj_method_def.name = "conj";
    conjugate_method_def.name = "conjugate";
    return PY_FUNCTIONS(UNARY(ADDRESS) BINARY(ADDRESS) & where_def, &clip_def, &round_def,
                        &real_def, &imag_def, &astype_def) &&
           PY_METHODS(py_array_type, &clip_def, &round_def, &astype_def, &conj_method_def,
                      &conjugate_method_def) &&
           py_add_properties(py_array_type, properties);
}
