/* Types the methods of ufuncs, and writes their one step from the operator table. */
#include "ops/ufunc/combining.h"

#include "expr/code.h"
#include "expr/reducer.h"
#include "expr/table.h"

#include <claret/ops.h>

/* Appends "<head><code>;", where both are filled in for the dtype. */
static void write_line(clr_text *source, claret_dtype dtype, const char *head, const char *code,
                       const char *first, const char *second)
{
    clr_write_code(source, head, dtype, NULL, NULL);
    clr_write_code(source, code, dtype, (const char *[]){first, second}, "result");
    clr_text_add(source, ";\n");
}

static void write_combining(clr_text *source, const void *details)
{
    const clr_combining *c = details;
    const char *code = clr_operator_code(clr_operator_at(c->op), c->operand);
    clr_write_special_parts(source, clr_code_special_parts(code, c->operand));
    if (clr_code_needs_helpers(code) || c->operand == CLARET_F16)
        clr_write_helpers(source, c->operand);
    if (c->value == CLARET_F16) clr_write_helpers(source, CLARET_F16);
    clr_text_printf(source,
                    "\ntypedef %s Value;\ntypedef %s Operand;\n#define VALUE_BYTES %zu\n"
                    "#define %s %d\nINLINE Value combined(Value so_far, Operand next)\n{\n",
                    clr_storage_type(c->value), clr_storage_type(c->operand),
                    claret_dtype_size(c->value), c->form, c->variant);
    write_line(source, c->value, "$T own = ", clr_decode_code(c->value), "so_far", NULL);
    write_line(source, c->operand, "$T a[1], b[1];\na[0] = ", clr_cast_code(c->value, c->operand),
               "own", NULL);
    write_line(source, c->operand, "b[0] = ", clr_decode_code(c->operand), "next", NULL);
    clr_write_code(source, "$T result[1];\n", c->result, NULL, NULL);
    if (clr_code_is_wide(code))
        write_line(source, c->operand, "", code, "a", "b");
    else
        write_line(source, c->operand, "result[0] = ", code, "a[0]", "b[0]");
    write_line(source, c->value, "own = ", clr_cast_code(c->result, c->value), "result[0]", NULL);
    write_line(source, c->value, "return ", clr_encode_code(c->value), "own", NULL);
    clr_text_add(source, "}\n");
    clr_text_add(source, c->source);
}

static void describe_combining(clr_text *name, const void *details)
{
    const clr_combining *c = details;
    clr_text_printf(name, " %s %s (%s)", claret_op_name(c->op), c->form,
                    claret_dtype_name(c->value));
}

clr_code clr_combining_code(const clr_combining *combining)
{
    const clr_combining *c = combining;
    int64_t words[] = {c->op, c->value, c->operand, c->variant, (int64_t)(uintptr_t)c->source};
    return (clr_code){.key = clr_hash_string(clr_hash_bytes(words, sizeof words), c->form),
                      .write = write_combining,
                      .details = c,
                      .describe = describe_combining};
}

claret_status clr_combining_check(const clr_work *work, const clr_combining *combining)
{
    bool is_double = clr_real_dtype(combining->value) == CLARET_F64 ||
                     clr_real_dtype(combining->operand) == CLARET_F64;
    return is_double ? clr_check_float64(work->queue) : CLARET_OK;
}

claret_status clr_type_combining(claret_expr **out, clr_work *work, claret_op op,
                                 claret_value operand, claret_dtype wanted, const char *method)
{
    const char *name = claret_op_name(op);
    if (!name) return clr_fail(CLARET_ERROR_VALUE, "%d is not an operation", (int)op);
    if (claret_op_arity(op) != 2)
        return clr_fail(CLARET_ERROR_VALUE, "%s needs an operation of two operands, not %s", method,
                        name);
    claret_expr *node;
    CLR_TRY(clr_work_node(&node, work, operand));
    if (wanted) CLR_TRY(clr_dtype_check(wanted));
    claret_dtype dtype = wanted ? wanted : node->dtype;
    clr_typing typing;
    CLR_TRY(clr_type_operation(&typing, op, (clr_operand_type[]){{dtype, false}, {dtype, false}}));
    bool is_widened = op == CLARET_OP_ADD || op == CLARET_OP_MULTIPLY;
    if (is_widened && !wanted) typing.operands = typing.result = clr_sum_dtype(dtype);
    if (typing.result != typing.operands || (wanted && typing.result != wanted) ||
        op == CLARET_OP_LDEXP)
        return clr_fail(CLARET_ERROR_TYPE, "%s cannot combine %s by %s, which gives %s", method,
                        claret_dtype_name(dtype), name, claret_dtype_name(typing.result));
    return clr_work_node(out, work, clr_work_cast(work, CLARET_VALUE(node), typing.result));
}

claret_status clr_reorderable_total(claret_expr **out, claret_op op, claret_expr *operand,
                                    const claret_reduce_options *options)
{
    claret_reduce_options as_sum = *options;
    as_sum.dtype = operand->dtype;
    clr_typed_reduction typed;
    *out = NULL;
    CLR_TRY(
        clr_type_reduction(&typed, CLARET_SUM, operand->dtype, clr_node_shape(operand), &as_sum));
    typed.how.combiner = clr_combiner_of(op);
    return clr_build_total(out, operand, &typed);
}

claret_status clr_work_lines(claret_array **out, clr_work *work, claret_value value,
                             claret_shape shape, int axis)
{
    CLR_TRY(clr_work_array(out, work, value));
    if (!clr_shape_equal(claret_array_shape(*out), shape))
        CLR_HOLD(work, claret_broadcast_to, out, *out, shape);
    if (!claret_array_is_contiguous(*out, CLARET_ORDER_C))
        CLR_HOLD(work, claret_copy, out, *out, NULL);
    int64_t dims[] = {1, 1, 1};
    for (int i = 0; i < (int)shape.ndim; i++)
        dims[(i >= axis) + (i > axis)] *= shape.dims[i];
    return clr_work_hold(work, out, claret_reshape_view(out, *out, (claret_shape){3, dims}));
}
