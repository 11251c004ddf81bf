/* NumPy 2's typing of elementwise operations. */
#include "base/alloc.h"
#include "expr/table.h"

static int rank_of(claret_dtype dtype)
{
    return dtype == CLARET_BOOL ? 0 : clr_is_integer(dtype) ? 1 : clr_is_float(dtype) ? 2 : 3;
}

/* A plain number counts only when it is of a higher kind than every other operand. */
static claret_dtype common_dtype(const clr_operand_type *operands, size_t count, bool inexact)
{
    claret_dtype strong = 0, as_floats = CLARET_BOOL, plain = 0;
    for (size_t i = 0; i < count; i++) {
        claret_dtype dtype = operands[i].dtype;
        if (operands[i].plain) {
            plain = CLR_MAX(plain, count > 1 && dtype == CLARET_U64 ? CLARET_I64 : dtype);
        } else {
            strong = strong ? clr_promote(strong, dtype) : dtype;
            as_floats = clr_promote(as_floats, clr_inexact_dtype(dtype));
            inexact |= clr_is_inexact(dtype); /* int8, uint8 and float16 give float16 */
        }
    }
    if (strong && (!plain || rank_of(plain) <= rank_of(strong)))
        return inexact ? as_floats : strong;
    if (clr_is_float(strong)) return clr_complex_dtype(inexact ? as_floats : strong);
    return inexact ? clr_inexact_dtype(plain) : plain;
}

/* The analyser cannot see that the table fixes the number of an operation's operands.
 * NOLINTBEGIN(clang-analyzer-core.NullDereference,clang-analyzer-core.CallAndMessage) */

static claret_dtype operand_dtype(const clr_operator *row, const clr_operand_type *operands)
{
    if (row->operands == CLR_TRUTH) return CLARET_BOOL;
    if (operands[0].dtype == CLARET_BOOL) { /* two quirks of NumPy's */
        if (row == clr_operator_at(CLARET_OP_ROUND)) return CLARET_F16;
        if (row == clr_operator_at(CLARET_OP_ANGLE)) return CLARET_F64;
    }
    if (row->operands == CLR_SCALING) {
        claret_dtype exponent = operands[1].dtype;
        bool is_integer = !clr_is_inexact(exponent) && exponent != CLARET_U64;
        if (!is_integer) return 0;
        /* NumPy gives a plain integer the first float that it has, beside integers. */
        bool is_least = operands[0].plain && !clr_is_inexact(operands[0].dtype) &&
                        !operands[1].plain && exponent != CLARET_BOOL;
        return is_least ? CLARET_F16 : common_dtype(operands, 1, true);
    }
    if (row->operands == CLR_NO_HALF || row->operands == CLR_AS_COMPLEX)
        return clr_promote(common_dtype(operands, row->arity, true),
                           row->operands == CLR_NO_HALF ? CLARET_F32 : CLARET_C64);
    size_t first = row->operands == CLR_CONDITION;
    claret_dtype dtype =
        common_dtype(operands + first, row->arity - first, row->operands == CLR_INEXACT);
    if (row->operands == CLR_NO_BOOL && dtype == CLARET_BOOL) return CLARET_I8;
    if (row->operands == CLR_TRUE_DIVIDE && !clr_is_inexact(dtype)) return CLARET_F64;
    return row->operands == CLR_DOUBLE ? clr_promote(dtype, CLARET_F64) : dtype;
}

static claret_dtype result_dtype(const clr_operator *row, claret_dtype dtype)
{
    switch (row->result) {
    case CLR_GIVES_BOOL: return CLARET_BOOL;
    case CLR_GIVES_UINT8: return CLARET_U8;
    case CLR_GIVES_INT32: return CLARET_I32;
    case CLR_GIVES_REAL: return clr_real_dtype(dtype);
    case CLR_GIVES_COMPLEX: return clr_complex_dtype(dtype);
    default: return dtype;
    }
}

static claret_status build(claret_expr **out, int op, claret_dtype dtype,
                           claret_expr *const *operands)
{
    const clr_operator *row = clr_operator_at(op);
    claret_expr *converted[CLR_MOST_ARITY] = {0};
    claret_status status = CLARET_OK;
    for (size_t i = 0; i < row->arity && !status; i++)
        status = clr_convert(&converted[i], operands[i],
                             row->operands == CLR_CONDITION && i == 0 ? CLARET_BOOL : dtype);
    if (!status)
        status = clr_node_elementwise(out, CLR_NODE_APPLY, op, result_dtype(row, dtype), converted,
                                      row->arity);
    clr_nodes_release(converted, CLR_MOST_ARITY);
    return status;
}

static claret_status build_power(claret_expr **out, claret_dtype dtype,
                                 claret_expr *const *operands)
{
    const claret_expr *exponent = operands[1];
    bool is_whole = exponent->kind == CLR_NODE_NUMBER && clr_is_integer(exponent->dtype);
    clr_integer value = is_whole ? exponent->as.number.integer : 0;
    if (value < 0 && clr_is_integer(dtype) && clr_integer_fits(value, dtype))
        return clr_fail_negative_power();
    if (exponent->literal && value == 2) return build(out, CLARET_OP_SQUARE, dtype, operands);
    bool by_scalar = clr_is_float(dtype) && exponent->layout.ndim == 0;
    return build(out, by_scalar ? CLR_OP_POWER_BY_SCALAR : CLARET_OP_POWER, dtype, operands);
}

/* 0, which fits every dtype, for an operand that is not plain. */
static clr_integer plain_integer_of(const claret_expr *operand)
{
    return operand->plain ? operand->as.number.integer : 0;
}

/* A plain bound beyond an integer dtype's range clips nothing, and is left out. */
static claret_status build_clip(claret_expr **out, claret_dtype dtype, claret_expr *const *operands)
{
    if (!clr_is_integer(dtype)) return build(out, CLARET_OP_CLIP, dtype, operands);
    clr_integer low = plain_integer_of(operands[1]), high = plain_integer_of(operands[2]);
    bool has_low = low > 0 || clr_integer_fits(low, dtype);
    bool has_high = high < 0 || clr_integer_fits(high, dtype);
    if (has_low) return build(out, has_high ? CLARET_OP_CLIP : CLARET_OP_MAXIMUM, dtype, operands);
    return build(out, has_high ? CLARET_OP_MINIMUM : CLARET_OP_POSITIVE, dtype,
                 (claret_expr *[]){operands[0], operands[2]});
}

static bool is_comparison(claret_op op)
{
    return op >= CLARET_OP_EQUAL && op <= CLARET_OP_GREATER_EQUAL;
}

/* The comparison's value when its left operand is below its right, or else above. */
static bool holds_when(claret_op op, bool left_is_below)
{
    if (op == CLARET_OP_EQUAL || op == CLARET_OP_NOT_EQUAL) return op == CLARET_OP_NOT_EQUAL;
    return (op == CLARET_OP_LESS || op == CLARET_OP_LESS_EQUAL) == left_is_below;
}

/* No dtype holds both int64 and uint64, so negative values are settled apart. */
static claret_status compare_across_signs(claret_expr **out, claret_op op,
                                          claret_expr *const *operands)
{
    size_t side = !clr_is_signed(operands[0]->dtype);
    claret_expr *parts[4] = {0}; /* is negative, the verdict then, the verdict otherwise, zero */
    claret_status status = clr_node_plain_integer(&parts[3], 0);
    if (!status)
        status =
            clr_apply(&parts[0], CLARET_OP_LESS, (claret_expr *[]){operands[side], parts[3]}, 2);
    if (!status)
        status = clr_node_number(&parts[1], CLARET_BOOL, false,
                                 (clr_number){.integer = holds_when(op, side == 0)});
    if (!status) status = build(&parts[2], op, CLARET_U64, operands);
    if (!status) status = build(out, CLARET_OP_WHERE, CLARET_BOOL, parts);
    clr_nodes_release(parts, CLR_COUNT(parts));
    return status;
}

static claret_status build_comparison(claret_expr **out, claret_op op, claret_dtype dtype,
                                      claret_expr *const *operands)
{
    if (clr_is_inexact(operands[0]->dtype) || clr_is_inexact(operands[1]->dtype))
        return build(out, op, dtype, operands);
    if (clr_is_float(dtype)) return compare_across_signs(out, op, operands);
    for (size_t side = 0; side < 2 && dtype != CLARET_BOOL; side++) {
        clr_integer value = plain_integer_of(operands[side]);
        if (clr_integer_fits(value, dtype)) continue;
        /* Every element gives the same verdict, as does comparing it with itself. */
        claret_expr *other[] = {operands[!side], operands[!side]};
        bool verdict = holds_when(op, (value < 0) == (side == 0));
        return build(out, verdict ? CLARET_OP_EQUAL : CLARET_OP_NOT_EQUAL, dtype, other);
    }
    return build(out, op, dtype, operands);
}

/* NOLINTEND(clang-analyzer-core.NullDereference,clang-analyzer-core.CallAndMessage) */

claret_status clr_type_operation(clr_typing *out, claret_op op, const clr_operand_type *types)
{
    const clr_operator *row = clr_operator_at(op);
    for (size_t i = 0; i < row->arity; i++)
        if (!clr_is_number(types[i].dtype))
            return clr_fail(CLARET_ERROR_TYPE, "%s does not take %s; use a view of one field",
                            row->name, claret_dtype_name(types[i].dtype));
    claret_dtype dtype = operand_dtype(row, types);
    if (!dtype)
        return clr_fail(CLARET_ERROR_TYPE, "%s needs an exponent that int64 holds, not %s",
                        row->name, claret_dtype_name(types[1].dtype));
    if (!clr_operator_code(row, dtype))
        return clr_fail(CLARET_ERROR_TYPE, "%s does not take %s", row->name,
                        claret_dtype_name(dtype));
    *out = (clr_typing){dtype, result_dtype(row, dtype)};
    return CLARET_OK;
}

static claret_status type_nodes(clr_typing *out, claret_op op, claret_expr *const *operands,
                                size_t arity)
{
    const clr_operator *row = clr_operator_at(op);
    if (arity != row->arity)
        return clr_fail(CLARET_ERROR_TYPE, "%s takes %zu operand%s, not %zu", row->name, row->arity,
                        row->arity == 1 ? "" : "s", arity);
    clr_operand_type types[CLR_MOST_ARITY] = {0};
    for (size_t i = 0; i < arity; i++)
        types[i] = (clr_operand_type){operands[i]->dtype, operands[i]->plain};
    return clr_type_operation(out, op, types);
}

claret_status clr_apply(claret_expr **out, claret_op op, claret_expr *const *operands, size_t arity)
{
    *out = NULL;
    clr_typing typing;
    CLR_TRY(type_nodes(&typing, op, operands, arity));
    claret_dtype dtype = typing.operands;
    if (op == CLARET_OP_POWER || op == CLARET_OP_FLOAT_POWER)
        return build_power(out, dtype, operands);
    if (op == CLARET_OP_CLIP) return build_clip(out, dtype, operands);
    if (is_comparison(op)) return build_comparison(out, op, dtype, operands);
    return build(out, op, dtype, operands);
}

static clr_single_step type_single_step(claret_op op, const clr_operand_type *types, size_t arity)
{
    const clr_operator *row = claret_op_name(op) ? clr_operator_at(op) : NULL;
    clr_single_step none = {0};
    if (!row || !arity || arity != row->arity) return none;
    claret_dtype dtype = operand_dtype(row, types);
    if (!dtype || !clr_operator_code(row, dtype) || op == CLARET_OP_FLOAT_POWER) return none;
    bool compares_integers =
        is_comparison(op) && !clr_is_inexact(types[0].dtype) && !clr_is_inexact(types[1].dtype);
    if (compares_integers && clr_is_float(dtype)) return none;
    /* Whether any other power is by a scalar depends on its exponent's shape. */
    if (op == CLARET_OP_POWER && !(clr_is_float(dtype) && types[1].plain)) return none;
    return (clr_single_step){
        .op = (uint8_t)(op == CLARET_OP_POWER ? CLR_OP_POWER_BY_SCALAR : (int)op),
        .first = (uint8_t)(row->operands == CLR_CONDITION ? CLARET_BOOL : dtype),
        .others = (uint8_t)dtype,
        .result = (uint8_t)result_dtype(row, dtype)};
}

/* A loop asks the same few questions, so answers are kept. An entry is a question and its answer in
 * one word, which any thread may replace. */
clr_single_step clr_type_single_step(claret_op op, const clr_operand_type *types, size_t arity)
{
    enum { PLACE_BITS = 9 };
    _Static_assert(CLR_OP_END <= UINT8_MAX && CLARET_C128 < 16, "a question fits 32 bits");
    static _Atomic uint64_t answers[1 << PLACE_BITS];
    clr_single_step step = {0};
    if ((unsigned)op >= CLR_OP_END) return step;
    uint32_t question = (uint32_t)op, answer;
    for (size_t i = 0; i < arity; i++)
        question |= (2 * (uint32_t)types[i].dtype + types[i].plain) << (8 + 8 * i);
    _Atomic uint64_t *place = &answers[question * UINT32_C(0x9e3779b1) >> (32 - PLACE_BITS)];
    uint64_t entry = atomic_load_explicit(place, memory_order_relaxed);
    if (entry >> 32 == question) {
        answer = (uint32_t)entry;
        memcpy(&step, &answer, sizeof step);
    } else {
        step = type_single_step(op, types, arity);
        memcpy(&answer, &step, sizeof step);
        atomic_store_explicit(place, question * (UINT64_C(1) << 32) | answer, memory_order_relaxed);
    }
    return step;
}

claret_status clr_apply_values(claret_expr **out, claret_op op, claret_values operands)
{
    *out = NULL;
    claret_expr *nodes[CLR_MOST_ARITY] = {0};
    claret_status status = CLARET_OK;
    for (size_t i = 0; i < CLR_MIN(operands.count, CLR_MOST_ARITY) && !status; i++)
        status = clr_node_from_value(&nodes[i], operands.items[i]);
    if (!status) status = clr_apply(out, op, nodes, operands.count);
    clr_nodes_release(nodes, CLR_MOST_ARITY);
    return status;
}

claret_status claret_expr_apply(claret_expr **out, claret_op op, claret_values operands)
{
    CLR_OUTPUT(out);
    CLR_REQUIRE(operands.items);
    if (!claret_op_name(op)) return clr_fail(CLARET_ERROR_VALUE, "%d is not an operation", (int)op);
    return clr_apply_values(out, op, operands);
}

/* Whether the operation converts this operand to the dtype of the others. */
static bool is_promoted(const clr_operator *row, size_t operand)
{
    if (row->operands == CLR_SCALING) return operand == 0;
    return row->operands != CLR_TRUTH && (row->operands != CLR_CONDITION || operand > 0);
}

/* A plain number may become any dtype of its kind, or of a higher one. */
static claret_status check_operand_cast(const claret_expr *operand, claret_dtype dtype,
                                        claret_casting casting)
{
    if (operand->plain && rank_of(operand->dtype) <= rank_of(dtype)) return CLARET_OK;
    return claret_dtype_check_cast(operand->dtype, dtype, casting);
}

/* It replaces the operands that it converts. */
static claret_status apply_as(claret_expr **out, claret_op op, claret_expr **operands, size_t arity,
                              claret_dtype dtype, claret_casting casting)
{
    const clr_operator *row = clr_operator_at(op);
    bool follows = dtype && (row->result == CLR_SAME || row->result == CLR_GIVES_REAL);
    claret_dtype wanted = dtype;
    if (follows && row->result == CLR_GIVES_REAL && clr_is_complex(operands[0]->dtype) &&
        clr_is_float(dtype))
        wanted = clr_complex_dtype(dtype);
    clr_typing typing;
    if (!follows) {
        CLR_TRY(type_nodes(&typing, op, operands, arity));
        wanted = typing.operands;
    }
    for (size_t i = 0; i < arity; i++) {
        if (!is_promoted(row, i)) continue;
        CLR_TRY(check_operand_cast(operands[i], wanted, casting));
        if (!follows) continue;
        claret_expr *given = operands[i];
        claret_status status = clr_convert(&operands[i], given, wanted);
        claret_expr_release(given);
        CLR_TRY(status);
    }
    CLR_TRY(type_nodes(&typing, op, operands, arity));
    if (dtype && typing.result != dtype)
        return clr_fail(CLARET_ERROR_TYPE, "%s cannot give %s", row->name,
                        claret_dtype_name(dtype));
    return clr_apply(out, op, operands, arity);
}

claret_status claret_expr_apply_as(claret_expr **out, claret_op op, claret_values operands,
                                   claret_dtype dtype, claret_casting casting)
{
    CLR_OUTPUT(out);
    CLR_REQUIRE(operands.items);
    size_t arity = claret_op_arity(op);
    if (!arity || arity != operands.count) return claret_expr_apply(out, op, operands);
    if (dtype) CLR_TRY(clr_dtype_check(dtype));
    claret_expr *nodes[CLR_MOST_ARITY] = {0};
    claret_status status = CLARET_OK;
    for (size_t i = 0; i < arity && !status; i++)
        status = clr_node_from_value(&nodes[i], operands.items[i]);
    if (!status) status = apply_as(out, op, nodes, arity, dtype, casting);
    clr_nodes_release(nodes, CLR_MOST_ARITY);
    return status;
}

static claret_status clip_one_side(claret_expr **out, claret_expr *const *operands, bool from_below)
{
    clr_integer bound = plain_integer_of(operands[1]);
    bool is_beyond = clr_is_integer(operands[0]->dtype) && (bound < 0) == from_below &&
                     !clr_integer_fits(bound, operands[0]->dtype);
    if (is_beyond) return clr_apply(out, CLARET_OP_POSITIVE, operands, 1);
    return clr_apply(out, from_below ? CLARET_OP_MAXIMUM : CLARET_OP_MINIMUM, operands, 2);
}

claret_status claret_expr_clip(claret_expr **out, claret_value operand, claret_value low,
                               claret_value high)
{
    if (low.kind && high.kind)
        return claret_expr_apply(out, CLARET_OP_CLIP, CLARET_VALUES(operand, low, high));
    CLR_OUTPUT(out);
    claret_expr *nodes[2] = {0};
    claret_status status = clr_node_from_value(&nodes[0], operand);
    if (!status)
        status = clr_node_from_value(&nodes[1], low.kind ? low : high.kind ? high : operand);
    if (!status) status = clip_one_side(out, nodes, low.kind);
    clr_nodes_release(nodes, 2);
    return status;
}
