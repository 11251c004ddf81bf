/* A reduction node as the reduce pattern's code, made from the operator table. */
#include "base/alloc.h"
#include "expr/code.h"
#include "expr/lower.h"
#include "expr/table.h"

static claret_op combining_op(claret_reduction combiner)
{
    switch (combiner) {
    case CLARET_SUM:
    case CLARET_ANY: return CLARET_OP_ADD;
    case CLARET_MIN: return CLARET_OP_MINIMUM;
    case CLARET_MAX: return CLARET_OP_MAXIMUM;
    case CLARET_ARGMIN: return CLARET_OP_LESS;
    case CLARET_ARGMAX: return CLARET_OP_GREATER;
    default: return CLARET_OP_MULTIPLY;
    }
}

static const char *neutral_code(claret_op op, claret_dtype dtype)
{
    if (op == CLARET_OP_ADD) return "($T)(0)";
    if (op == CLARET_OP_MULTIPLY) return clr_is_complex(dtype) ? "($T)(1, 0)" : "1";
    return clr_bound_code(dtype, op == CLARET_OP_MINIMUM || op == CLARET_OP_LESS);
}

/* Appends "INLINE <head> { return <body>; }", over operands named a and b. */
static void write_function(clr_text *source, claret_dtype dtype, const char *head, const char *body)
{
    const char *const parts[] = {"INLINE ", head, " { return ", body, "; }\n"};
    for (size_t i = 0; i < CLR_COUNT(parts); i++)
        clr_write_code(source, parts[i], dtype, (const char *[]){"a", "b"}, NULL);
}

static void write_finish(clr_text *source, const claret_expr *node, claret_dtype total)
{
    clr_finish finish = node->as.reduction.finish;
    clr_text_add(source, "INLINE Result finish(Total total, ulong divisor)\n{\n");
    clr_write_code(source,
                   clr_total_form_of(node) == CLR_TOTAL_SCALED ? "    $T a = unscaled(total);\n"
                                                               : "    $T a = total;\n",
                   total, NULL, NULL);
    if (finish != CLR_AS_IT_IS)
        clr_text_add(source, clr_real_dtype(total) == CLARET_F64
                                 ? "    a /= as_double(divisor);\n"
                                 : "    a /= as_float((uint)divisor);\n");
    if (finish == CLR_DIVIDE_AND_ROOT) clr_text_add(source, "    a = sqrt(a);\n");
    clr_text_printf(source, "    return %s;\n}\n",
                    node->dtype == CLARET_F16 ? "clr_half_bits(a)" : "a");
}

/* Whether a rank and a position take 32 bits each. */
static bool fits_one_word(const claret_expr *node)
{
    const claret_expr *values = node->operands[0];
    int64_t count = 1;
    for (int axis = 0; axis < values->layout.ndim; axis++)
        if (node->as.reduction.axes >> axis & 1) count *= values->layout.shape[axis];
    return clr_reduction_needs_position(node) && claret_dtype_size(values->dtype) <= 4 &&
           count <= UINT32_MAX;
}

static void write_ranked(clr_text *source, const claret_expr *node)
{
    extern const char clr_ranked_cl[];
    claret_dtype dtype = node->operands[0]->dtype;
    clr_write_code(source, "typedef $T Value;\ntypedef $U Rank;\n", dtype, NULL, NULL);
    if (clr_is_float(dtype)) clr_write_code(source, "#define BITS_OF as_$U\n", dtype, NULL, NULL);
    clr_text_printf(source, "#define IS_SIGNED %d\n#define LEAST_WINS %d\n#define IN_ONE_WORD %d\n",
                    clr_is_signed(dtype), node->as.reduction.combiner == CLARET_ARGMIN,
                    fits_one_word(node));
    clr_text_add(source, clr_ranked_cl);
}

static void write_scaled(clr_text *source, claret_dtype total, const char *multiplication)
{
    extern const char clr_scaled_cl[];
    clr_write_code(source, "typedef $T Value;\ntypedef $R Real;\n", total, NULL, NULL);
    clr_text_printf(source, "#define IS_DOUBLE %d\n", clr_real_dtype(total) == CLARET_F64);
    write_function(source, total, "Value one(void)", neutral_code(CLARET_OP_MULTIPLY, total));
    write_function(source, total, "Value multiply(Value a, Value b)", multiplication);
    write_function(source, total, "Real magnitude(Value a)",
                   clr_is_complex(total) ? "fmax(fabs(a.x), fabs(a.y))" : "fabs(a)");
    clr_text_add(source, clr_scaled_cl);
}

static void write_combiner(clr_text *source, const claret_expr *node, bool keeps_sign)
{
    extern const char clr_extremum_cl[];
    claret_dtype total = node->operands[0]->dtype;
    claret_op op = combining_op(node->as.reduction.combiner);
    const char *code = clr_operator_code(clr_operator_at(op), total);
    if (clr_code_needs_helpers(code)) clr_write_helpers(source, total);
    if (node->dtype == CLARET_F16) clr_write_helpers(source, CLARET_F16);
    clr_text_printf(source, "\n#line 1 \"reduction\"\ntypedef %s Result;\n",
                    clr_storage_type(node->dtype));
    if (clr_reduction_needs_position(node) && !clr_is_complex(total)) {
        write_ranked(source, node);
        return;
    }
    if (clr_reduction_needs_position(node)) {
        clr_write_code(source, "typedef $T Value;\n", total, NULL, NULL);
        write_function(source, total, "Value worst(void)", neutral_code(op, total));
        write_function(source, total, "bool beats(Value a, Value b)", code);
        write_function(source, total, "bool is_nan(Value a)",
                       clr_operator_code(clr_operator_at(CLARET_OP_ISNAN), total));
        clr_text_add(source, clr_extremum_cl);
        return;
    }
    if (clr_total_form_of(node) == CLR_TOTAL_SCALED) {
        write_scaled(source, total, code);
    } else {
        clr_write_code(source, "typedef $T Total;\n", total, NULL, NULL);
        write_function(source, total, "Total neutral(void)",
                       keeps_sign && op == CLARET_OP_ADD ? "($T)(-0.0f)" : neutral_code(op, total));
        write_function(source, total, "Total combine(Total a, Total b)", code);
    }
    if (op == CLARET_OP_ADD && clr_is_float(total))
        clr_write_code(source, "#define SUM_BITS as_$U\n", total, NULL, NULL);
    write_finish(source, node, total);
}

static void write_reducer(clr_text *source, const void *node)
{
    write_combiner(source, node, false);
}

static void write_scanner(clr_text *source, const void *node)
{
    write_combiner(source, node, true);
}

static void describe_reducer(clr_text *name, const void *details)
{
    const claret_expr *node = details;
    clr_text_printf(name, " %s", claret_reduction_name(node->as.reduction.combiner));
}

clr_reducer clr_reducer_of(const claret_expr *reduction)
{
    const clr_reduction *how = &reduction->as.reduction;
    claret_dtype total = reduction->operands[0]->dtype;
    const int key[] = {(int)how->combiner, (int)how->finish, total, reduction->dtype,
                       fits_one_word(reduction)};
    int64_t bytes = (int64_t)claret_dtype_size(total);
    if (clr_reduction_needs_position(reduction))
        bytes = fits_one_word(reduction) ? 8 : 2 * CLR_MAX(bytes, 8);
    if (clr_total_form_of(reduction) == CLR_TOTAL_SCALED) bytes *= 2;
    return (clr_reducer){
        {clr_hash_bytes(key, sizeof key), write_reducer, reduction, describe_reducer, NULL},
        bytes,
        clr_float_bits(how->divisor, total)};
}

clr_reducer clr_scanner_of(const claret_expr *reduction)
{
    clr_reducer reducer = clr_reducer_of(reduction);
    reducer.code.write = write_scanner;
    return reducer;
}
