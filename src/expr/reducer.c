/* A reduction node as the reduce pattern's code, made from the operator table. */
#include "expr/reducer.h"

#include "base/alloc.h"
#include "expr/code.h"
#include "expr/lower.h"
#include "expr/table.h"

#include <claret/ufunc.h>
#include <math.h>

/* A combiner that is no claret_reduction is this plus its operation. */
enum { BY_OPERATION = 16 };
_Static_assert(BY_OPERATION + CLARET_OP_LOGADDEXP2 <= UINT8_MAX, "a combiner fits a byte");

claret_reduction clr_combiner_of(claret_op op)
{
    switch (op) {
    case CLARET_OP_ADD: return CLARET_SUM;
    case CLARET_OP_MULTIPLY: return CLARET_PROD;
    case CLARET_OP_MINIMUM: return CLARET_MIN;
    case CLARET_OP_MAXIMUM: return CLARET_MAX;
    case CLARET_OP_LOGICAL_AND: return CLARET_ALL;
    case CLARET_OP_LOGICAL_OR: return CLARET_ANY;
    default: break;
    }
    bool is_reorderable =
        claret_op_identity(op).kind || op == CLARET_OP_FMIN || op == CLARET_OP_FMAX;
    return is_reorderable ? (claret_reduction)(BY_OPERATION + op) : 0;
}

const char *clr_combiner_name(claret_reduction combiner)
{
    return (int)combiner > BY_OPERATION ? claret_op_name(clr_combining_op(combiner))
                                        : claret_reduction_name(combiner);
}

claret_value claret_op_identity(claret_op op)
{
    switch (op) {
    case CLARET_OP_ADD:
    case CLARET_OP_BITWISE_OR:
    case CLARET_OP_BITWISE_XOR:
    case CLARET_OP_GCD:
    case CLARET_OP_HYPOT: return claret_value_int(0);
    case CLARET_OP_MULTIPLY: return claret_value_int(1);
    case CLARET_OP_BITWISE_AND: return claret_value_int(-1);
    case CLARET_OP_LOGICAL_AND: return claret_value_bool(true);
    case CLARET_OP_LOGICAL_OR:
    case CLARET_OP_LOGICAL_XOR: return claret_value_bool(false);
    case CLARET_OP_LOGADDEXP:
    case CLARET_OP_LOGADDEXP2: return claret_value_float(-INFINITY);
    default: return (claret_value){0};
    }
}

claret_op clr_combining_op(claret_reduction combiner)
{
    if ((int)combiner > BY_OPERATION) return (claret_op)(combiner - BY_OPERATION);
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

clr_total_form clr_total_form_of(clr_reducer_kind kind)
{
    if (kind.combiner == CLARET_ARGMIN || kind.combiner == CLARET_ARGMAX) return CLR_TOTAL_PLACED;
    bool is_scaled = kind.combiner == CLARET_PROD && clr_is_inexact(kind.result);
    return is_scaled ? CLR_TOTAL_SCALED : CLR_TOTAL_BARE;
}

clr_reducer_kind clr_reducer_kind_of(clr_reduction reduction, claret_dtype total,
                                     claret_dtype result, claret_shape operand)
{
    clr_reducer_kind kind = {reduction.combiner, reduction.finish, total, result, false};
    int64_t count = 1;
    for (size_t axis = 0; axis < operand.ndim; axis++)
        if (reduction.axes >> axis & 1) count *= operand.dims[axis];
    kind.fits_one_word = clr_total_form_of(kind) == CLR_TOTAL_PLACED &&
                         claret_dtype_size(total) <= 4 && count <= UINT32_MAX;
    return kind;
}

clr_reducer_kind clr_node_reducer(const claret_expr *reduction)
{
    const claret_expr *operand = reduction->operands[0];
    return clr_reducer_kind_of(reduction->as.reduction, operand->dtype, reduction->dtype,
                               clr_node_shape(operand));
}

int clr_reducer_code(clr_reducer_kind kind)
{
    return (int)kind.combiner | (int)kind.finish << 8 | kind.total << 10 | kind.result << 15 |
           kind.fits_one_word << 20;
}

int64_t clr_total_bytes(clr_reducer_kind kind)
{
    int64_t bytes = (int64_t)claret_dtype_size(kind.total);
    if (clr_total_form_of(kind) == CLR_TOTAL_PLACED)
        return kind.fits_one_word ? 8 : 2 * CLR_MAX(bytes, 8);
    return clr_total_form_of(kind) == CLR_TOTAL_SCALED ? 2 * bytes : bytes;
}

static const char *neutral_code(claret_op op, claret_dtype dtype)
{
    claret_value identity = claret_op_identity(op);
    if (op == CLARET_OP_MULTIPLY) return clr_is_complex(dtype) ? "($T)(1, 0)" : "1";
    if (op == CLARET_OP_BITWISE_AND) return dtype == CLARET_BOOL ? "1" : "($T)(-1)";
    if (identity.kind && identity.kind != CLARET_VALUE_FLOAT) return "($T)(0)";
    if ((op == CLARET_OP_FMIN || op == CLARET_OP_FMAX) && clr_is_inexact(dtype)) return "($T)(NAN)";
    return clr_bound_code(dtype,
                          op == CLARET_OP_MINIMUM || op == CLARET_OP_FMIN || op == CLARET_OP_LESS);
}

/* Appends "INLINE <head> { return <body>; }", over operands named a and b. */
static void write_function(clr_text *source, claret_dtype dtype, const char *head, const char *body)
{
    const char *const parts[] = {"INLINE ", head, " { return ", body, "; }\n"};
    for (size_t i = 0; i < CLR_COUNT(parts); i++)
        clr_write_code(source, parts[i], dtype, (const char *[]){"a", "b"}, NULL);
}

static void write_finish(clr_text *source, clr_reducer_kind kind, claret_dtype total)
{
    clr_finish finish = kind.finish;
    clr_text_add(source, "INLINE Result finish(Total total, ulong divisor)\n{\n");
    clr_write_code(source,
                   clr_total_form_of(kind) == CLR_TOTAL_SCALED ? "    $T a = unscaled(total);\n"
                                                               : "    $T a = total;\n",
                   total, NULL, NULL);
    if (finish != CLR_AS_IT_IS)
        clr_text_add(source, clr_real_dtype(total) == CLARET_F64
                                 ? "    a /= as_double(divisor);\n"
                                 : "    a /= as_float((uint)divisor);\n");
    if (finish == CLR_DIVIDE_AND_ROOT) clr_text_add(source, "    a = sqrt(a);\n");
    clr_text_printf(source, "    return %s;\n}\n",
                    kind.result == CLARET_F16 ? "clr_half_bits(a)" : "a");
}

static void write_ranked(clr_text *source, clr_reducer_kind kind)
{
    extern const char clr_ranked_cl[];
    claret_dtype dtype = kind.total;
    clr_write_code(source, "typedef $T Value;\ntypedef $U Rank;\n", dtype, NULL, NULL);
    if (clr_is_float(dtype)) clr_write_code(source, "#define BITS_OF as_$U\n", dtype, NULL, NULL);
    clr_text_printf(source, "#define IS_SIGNED %d\n#define LEAST_WINS %d\n#define IN_ONE_WORD %d\n",
                    clr_is_signed(dtype), kind.combiner == CLARET_ARGMIN, kind.fits_one_word);
    clr_text_add(source, clr_ranked_cl);
}

static void write_scaled(clr_text *source, claret_dtype total, const char *multiplication)
{
    extern const char clr_scaled_cl[];
    clr_write_code(source, "typedef $T Value;\ntypedef $R Real;\n", total, NULL, NULL);
    clr_text_printf(source, "#define IS_DOUBLE %d\n#define HAS_TWO_PARTS %d\n",
                    clr_real_dtype(total) == CLARET_F64, clr_is_complex(total));
    write_function(source, total, "Value one(void)", neutral_code(CLARET_OP_MULTIPLY, total));
    write_function(source, total, "Value multiply(Value a, Value b)", multiplication);
    write_function(source, total, "Real magnitude(Value a)",
                   clr_is_complex(total) ? "fmax(fabs(a.x), fabs(a.y))" : "fabs(a)");
    clr_text_add(source, clr_scaled_cl);
}

static void write_needed_helpers(clr_text *source, clr_reducer_kind kind)
{
    const clr_operator *row = clr_operator_at(clr_combining_op(kind.combiner));
    if (clr_code_needs_helpers(clr_operator_code(row, kind.total)))
        clr_write_helpers(source, kind.total);
    if (kind.result == CLARET_F16) clr_write_helpers(source, CLARET_F16);
}

static void write_combiner(clr_text *source, clr_reducer_kind kind, bool keeps_sign)
{
    extern const char clr_extremum_cl[];
    claret_dtype total = kind.total;
    claret_op op = clr_combining_op(kind.combiner);
    /* The table's hypot is over whole arrays of lanes. */
    const char *code =
        op == CLARET_OP_HYPOT ? "hypot($0, $1)" : clr_operator_code(clr_operator_at(op), total);
    clr_text_printf(source, "\n#line 1 \"reduction\"\ntypedef %s Result;\n",
                    clr_storage_type(kind.result));
    if (clr_total_form_of(kind) == CLR_TOTAL_PLACED && !clr_is_complex(total)) {
        write_ranked(source, kind);
        return;
    }
    if (clr_total_form_of(kind) == CLR_TOTAL_PLACED) {
        clr_write_code(source, "typedef $T Value;\n", total, NULL, NULL);
        write_function(source, total, "Value worst(void)", neutral_code(op, total));
        write_function(source, total, "bool beats(Value a, Value b)", code);
        write_function(source, total, "bool is_nan(Value a)",
                       clr_operator_code(clr_operator_at(CLARET_OP_ISNAN), total));
        clr_text_add(source, clr_extremum_cl);
        return;
    }
    if (clr_total_form_of(kind) == CLR_TOTAL_SCALED) {
        write_scaled(source, total, code);
    } else {
        clr_write_code(source, "typedef $T Total;\n", total, NULL, NULL);
        write_function(source, total, "Total neutral(void)",
                       keeps_sign && op == CLARET_OP_ADD ? "($T)(-0.0f)" : neutral_code(op, total));
        write_function(source, total, "Total combine(Total a, Total b)", code);
    }
    if (op == CLARET_OP_ADD && clr_is_float(total))
        clr_write_code(source, "#define SUM_BITS as_$U\n", total, NULL, NULL);
    write_finish(source, kind, total);
}

void clr_write_named_reducer(clr_text *source, clr_reducer_kind kind)
{
    static const char *const names[] = {
        "Total",  "Result", "Value",  "Rank",     "Real",      "neutral", "combine",
        "finish", "placed", "scaled", "unscaled", "rescaled",  "rank_of", "worst",
        "beats",  "is_nan", "one",    "multiply", "magnitude",
    };
    static const char *const macros[] = {"BITS_OF",   "IS_SIGNED",     "LEAST_WINS", "IN_ONE_WORD",
                                         "IS_DOUBLE", "HAS_TWO_PARTS", "SUM_BITS"};
    write_needed_helpers(source, kind);
    for (size_t i = 0; i < CLR_COUNT(names); i++)
        clr_text_printf(source, "#define %s %s_r%d\n", names[i], names[i], clr_reducer_code(kind));
    write_combiner(source, kind, false);
    for (size_t i = 0; i < CLR_COUNT(names); i++)
        clr_text_printf(source, "#undef %s\n", names[i]);
    for (size_t i = 0; i < CLR_COUNT(macros); i++)
        clr_text_printf(source, "#undef %s\n", macros[i]);
}

static void write_scanner(clr_text *source, const void *node)
{
    write_needed_helpers(source, clr_node_reducer(node));
    write_combiner(source, clr_node_reducer(node), true);
}

static void describe_scanner(clr_text *name, const void *node)
{
    clr_text_printf(name, " %s", clr_combiner_name(clr_node_reducer(node).combiner));
}

clr_reducer clr_scanner_of(const claret_expr *reduction)
{
    clr_reducer_kind kind = clr_node_reducer(reduction);
    int code = clr_reducer_code(kind);
    return (clr_reducer){
        {clr_hash_bytes(&code, sizeof code), write_scanner, reduction, describe_scanner, NULL},
        clr_total_bytes(kind),
        clr_float_bits(reduction->as.reduction.divisor, kind.total)};
}
