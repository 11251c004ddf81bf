/* Applies an elementwise operation with a ufunc's keywords; and the elementwise functions that are
 * not ufuncs: where, clip, round, sinc, angle, real, imag and astype. */
#include "ops/elementwise.h"

#include "array/operands.h"
#include "array/results.h"
#include "array/transfer.h"
#include "ops/ufunc.h"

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

/* The tree's value as a new Array, with its axes in the order that `order` asks for. */
static PyObject *new_result(py_call *call, const claret_expr *expr, claret_values operands,
                            PyObject *order)
{
    char letter = py_order(call, order, 'K');
    if (letter == 'K' || call->failed) return py_compute(call, expr, NULL);
    bool is_fortran = letter != 'C';
    for (size_t i = 0; letter == 'A' && i < operands.count; i++)
        if (operands.items[i].kind == CLARET_VALUE_ARRAY)
            is_fortran &= claret_array_is_contiguous(operands.items[i].as.array, CLARET_ORDER_F);
    claret_array_options options = {sizeof options,
                                    .order = is_fortran ? CLARET_ORDER_F : CLARET_ORDER_C};
    claret_queue *queue = py_call_queue(call);
    claret_array *array;
    if (!PY_CHECK(call, claret_empty_deferred(&array, queue, claret_expr_dtype(expr),
                                              claret_expr_shape(expr), &options)) ||
        !py_assign(call, py_hold_array(call, array), claret_value_expr(expr)))
        return NULL;
    return py_result(call, claret_array_retain(array));
}

/* What a call stores: the value in the dtype of `out`, but the old one where the mask is false.
 * Without `out`, the old one is zero. */
static const claret_expr *stored_tree(py_call *call, const claret_expr *expr, PyObject *out,
                                      claret_value mask, claret_casting casting)
{
    if (out) {
        claret_dtype dtype = py_array_outline(call, out).dtype;
        if (!PY_CHECK(call, claret_dtype_check_cast(claret_expr_dtype(expr), dtype, casting)))
            return NULL;
        expr = py_cast_tree(call, claret_value_expr(expr), dtype);
    }
    if (!mask.kind) return expr;
    claret_value old = out ? py_operand(call, out) : claret_value_bool(false);
    return tree_of_values(call, CLARET_OP_WHERE, CLARET_VALUES(mask, claret_value_expr(expr), old));
}

/* Gives the results of these trees, which are made from `operands`. */
static PyObject *deliver_trees(py_call *call, const claret_expr *const *trees, size_t count,
                               claret_values operands, PyObject *const *outs, claret_value mask,
                               const py_ufunc_keywords *keywords)
{
    claret_casting casting = py_casting(call, keywords->casting, CLARET_CASTING_SAME_KIND);
    const claret_expr *stored[2];
    for (size_t i = 0; i < count; i++)
        stored[i] = stored_tree(call, trees[i], outs[i], mask, casting);
    if (!py_flag(call, keywords->subok, true)) call->result_type = NULL;
    call->gives_scalar = true;
    if (count == 1)
        return outs[0] ? py_compute(call, stored[0], outs[0])
                       : new_result(call, stored[0], operands, keywords->order);
    /* Both are computed before either is stored, since an `out` may be an operand. */
    PyObject *results[2];
    for (size_t i = 0; i < 2; i++) {
        results[i] = py_hold_object(call, new_result(call, stored[i], operands, keywords->order));
        py_outline target = outs[i] ? py_array_outline(call, outs[i]) : (py_outline){0};
        if (outs[i] &&
            !PY_CHECK(call, claret_expr_check_into(stored[i], target.dtype, target.shape)))
            return NULL;
    }
    for (size_t i = 0; i < 2; i++)
        if (outs[i] &&
            py_assign(call, py_out_array(call, outs[i]), py_array_value(call, results[i])))
            results[i] = outs[i];
    return call->failed ? NULL : py_from_objects(results, 2);
}

static bool has_keywords(const py_ufunc_keywords *k)
{
    return (k->where && k->where != Py_True) || k->casting || k->order || py_given(k->dtype) ||
           k->subok;
}

PyObject *py_operate_as(py_call *call, const claret_op *ops, size_t count, PyObject *const *objects,
                        PyObject *const *outs, const py_ufunc_keywords *keywords)
{
    if (call->failed) return NULL;
    if (count == 1 && !has_keywords(keywords)) return py_operate(call, *ops, objects, *outs);
    claret_value room[3] = {0};
    claret_values values = convert_operands(room, call, *ops, objects);
    claret_value mask = py_mask(call, keywords->where);
    claret_dtype dtype = py_dtype(call, keywords->dtype, 0);
    claret_casting casting = py_casting(call, keywords->casting, CLARET_CASTING_SAME_KIND);
    /* An exponent that is masked out may be negative. */
    if (mask.kind && *ops == CLARET_OP_POWER && room[1].kind <= CLARET_VALUE_EXPR)
        room[1] = claret_value_expr(tree_of_values(
            call, CLARET_OP_WHERE, CLARET_VALUES(mask, room[1], claret_value_bool(false))));
    claret_expr *trees[2];
    for (size_t i = 0; i < count; i++) {
        claret_dtype own = ops[i] == CLARET_OP_FREXP_EXPONENT ? 0 : dtype;
        if (!PY_CHECK(call, claret_expr_apply_as(&trees[i], ops[i], values, own, casting)) ||
            !py_hold_expr(call, trees[i]))
            return NULL;
    }
    return deliver_trees(call, (const claret_expr *const *)trees, count, values, outs, mask,
                         keywords);
}

/* For a function whose first parameter is its one operand. */
static PyObject *operate_on_first(py_call *call, claret_op op, PyObject *out, PyObject *where)
{
    out = py_one_out(call, out);
    return py_operate_as(call, &op, 1, call->args, &out, &(py_ufunc_keywords){.where = where});
}

PY_DEFINE(sinc, "x, out=None, *, where=True",
          "The normalised sinc function, `sin(pi * x) / (pi * x)`, which is 1 at zero.")
{
    if (py_are_numbers(call->args, 1) && !ARG(1) && !ARG(2)) return py_ask_numpy(call);
    return operate_on_first(call, CLARET_OP_SINC, ARG(1), ARG(2));
}

PY_DEFINE(angle, "z, deg=False, *, out=None, where=True",
          "The angle of each complex number, in radians or in degrees.")
{
    if (py_are_numbers(call->args, 1) && !ARG(2) && !ARG(3)) return py_ask_numpy(call);
    if (!py_flag(call, ARG(1), false))
        return operate_on_first(call, CLARET_OP_ANGLE, ARG(2), ARG(3));
    ARG(0) = py_hold_object(call, operate_on_first(call, CLARET_OP_ANGLE, NULL, NULL));
    return operate_on_first(call, CLARET_OP_RAD2DEG, ARG(2), ARG(3));
}

PY_DEFINE(where, "condition, x=None, y=None, /",
          "Chooses `x` where the condition holds, and `y` elsewhere.\n\n"
          "With the condition alone it gives `nonzero(condition)`, which waits for the count.")
{
    if (!ARG(1)) return py_call_python("claret", "nonzero", "(O)", ARG(0));
    if (!ARG(2)) return py_fail(call, PyExc_ValueError, "where() takes both x and y, or neither");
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

/* The call's last parameters are a ufunc's keywords. */
static PyObject *clip_between(py_call *call, PyObject *lower, PyObject *upper)
{
    PyObject *const *rest = &ARG(call->count - 5), *out = py_one_out(call, ARG(3));
    py_ufunc_keywords keywords = {rest[0], rest[1], rest[2], rest[3], rest[4]};
    claret_value x = py_operand(call, ARG(0));
    claret_dtype dtype = py_value_dtype(x);
    claret_value low = clip_bound(call, lower, dtype, false),
                 high = clip_bound(call, upper, dtype, true);
    if (low.kind && high.kind && !out && !has_keywords(&keywords))
        return apply(call, py_call_queue(call), CLARET_OP_CLIP, CLARET_VALUES(x, low, high), NULL,
                     NULL);
    claret_expr *expr;
    if (!PY_CHECK(call, claret_expr_clip(&expr, x, low, high)) || !py_hold_expr(call, expr))
        return NULL;
    if (py_given(keywords.dtype)) {
        claret_dtype wanted = py_dtype(call, keywords.dtype, 0);
        claret_casting casting = py_casting(call, keywords.casting, CLARET_CASTING_SAME_KIND);
        if (!PY_CHECK(call, claret_dtype_check_cast(claret_expr_dtype(expr), wanted, casting)))
            return NULL;
        expr = py_cast_tree(call, claret_value_expr(expr), wanted);
    }
    return deliver_trees(call, (const claret_expr *[]){expr}, 1, CLARET_VALUES(x), &out,
                         py_mask(call, keywords.where), &keywords);
}

#define CLIP_KEYWORDS "where=True, " PY_UFUNC_KEYWORDS

PY_DEFINE(clip, "a, min=None, max=None, out=None, *, a_min=None, a_max=None, " CLIP_KEYWORDS,
          "Limits each element to the range from `min` to `max`, of which either may be None.\n\n"
          "The bounds may also be named `a_min` and `a_max`.")
{
    if ((ARG(1) && ARG(4)) || (ARG(2) && ARG(5)))
        return py_fail(call, PyExc_ValueError, "a bound is given under both of its names");
    PyObject *low = ARG(1) ? ARG(1) : ARG(4), *high = ARG(2) ? ARG(2) : ARG(5);
    PyObject *operands[] = {ARG(0), py_given(low) ? low : ARG(0), py_given(high) ? high : ARG(0)};
    if (!py_are_numbers(operands, 3) || py_given(ARG(3)) || ARG(6))
        return clip_between(call, low, high);
    ARG(1) = low;
    ARG(2) = high;
    ARG(4) = ARG(5) = NULL;
    return py_ask_numpy(call);
}

PY_DEFINE(clip_method, "self, /, min=None, max=None, out=None, *, " CLIP_KEYWORDS,
          "Limits each element to the range from `min` to `max`, of which either may be None.")
{
    return clip_between(call, ARG(1), ARG(2));
}

PY_DEFINE(round, "a, decimals=0, out=None",
          "Rounds each element to so many decimals. Ties go to the even number.")
{
    if (py_are_numbers(call->args, 1) && !py_given(ARG(2))) return py_ask_numpy(call);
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
    claret_array *zero;
    if (!PY_RUN(call, claret_zeros(&zero, queue, py_value_dtype(x), (claret_shape){0}, NULL)) ||
        !py_hold_array(call, zero))
        return NULL;
    return PY_VIEW(call, claret_broadcast_to(OUT, zero, claret_array_shape(x.as.array)));
}

static PyObject *part_of(py_call *call, claret_op op)
{
    if (py_are_numbers(call->args, 1)) return py_ask_numpy(call);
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

PY_DEFINE(real, "val", "The real part of each element, as a view.")
{
    return part_of(call, CLARET_OP_REAL);
}

PY_DEFINE(imag, "val",
          "The imaginary part of each element, as a view. Real numbers give read-only zeros.")
{
    return part_of(call, CLARET_OP_IMAG);
}

/* NumPy's method gives a real array itself, where its function gives a copy. */
static PyObject *conjugate_of(py_call *call)
{
    claret_dtype dtype = py_array_outline(call, ARG(0)).dtype;
    if (dtype && dtype < CLARET_C64 && !py_given(ARG(1)) && !ARG(2)) return Py_NewRef(ARG(0));
    return operate_on_first(call, CLARET_OP_CONJ, ARG(1), ARG(2));
}

#define DEFINE_CONJUGATE(name)                                                                     \
    PY_DEFINE(name, "x, /, out=None, *, where=True", "The complex conjugate of each element.")     \
    {                                                                                              \
        return conjugate_of(call);                                                                 \
    }
DEFINE_CONJUGATE(conj_method)
DEFINE_CONJUGATE(conjugate_method)

PY_DEFINE(astype, "x, /, dtype, order='K', casting='unsafe', subok=True, copy=True, *, device=None",
          "The elements converted to another dtype.\n\n"
          "A float that is out of an integer's range saturates to 32 or 64 bits and then wraps,\n"
          "and NaN gives 0; NumPy leaves both undefined.")
{
    claret_dtype dtype = py_exact_dtype(call, ARG(1), CLARET_F64);
    claret_casting casting = py_casting(call, ARG(3), CLARET_CASTING_UNSAFE);
    bool subok = py_flag(call, ARG(4), true), copy = py_flag(call, ARG(5), true);
    if (!py_is_array(ARG(0)) || py_given(ARG(6)))
        ARG(0) = py_hold_object(call, py_as_array(call, ARG(0), 0, ARG(6), NULL));
    claret_value x = py_operand(call, ARG(0));
    if (ARG(3) && !PY_CHECK(call, claret_dtype_check_cast(py_value_dtype(x), dtype, casting)))
        return NULL;
    call->gives_scalar = !call->failed && py_is_scalar(ARG(0));
    if (!call->failed && !copy && dtype == py_value_dtype(x) && (subok || !call->result_type))
        return py_in_order(call, Py_NewRef(ARG(0)), ARG(2), true);
    if (!subok) call->result_type = NULL;
    if (py_order(call, ARG(2), 'K') == 'K')
        return PY_DEFER(call, claret_cast(OUT, x.as.array, dtype));
    return new_result(call, py_cast_tree(call, x, dtype), CLARET_VALUES(x), ARG(2));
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
        {"real", py_invoke_getter, set_part,
         "A view of the real part of each element, which can also be assigned.", &real_def},
        {"imag", py_invoke_getter, set_part,
         "A view of the imaginary parts; for real numbers, read-only zeros.", &imag_def},
        {0},
    };
    clip_method_def.name = "clip";
    conj_method_def.name = "conj";
    conjugate_method_def.name = "conjugate";
    return PY_FUNCTIONS(&sinc_def, &angle_def, &where_def, &clip_def, &round_def, &real_def,
                        &imag_def, &astype_def) &&
           PY_METHODS(py_array_type, &clip_method_def, &round_def, &astype_def, &conj_method_def,
                      &conjugate_method_def) &&
           py_add_properties(py_array_type, properties);
}
