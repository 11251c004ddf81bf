/* Checks a draw's parameters, and records its variates in the graph. */
#include "ops/random/sampling.h"

#include "base/options.h"
#include "graph/graph.h"
#include "graph/trees/trees.h"
#include "ops/readback.h"

#include <claret/ops.h>
#include <math.h>

claret_status clr_sampling_start(clr_sampling *s, const char *name, claret_queue *queue,
                                 claret_generator *generator, claret_values parameters,
                                 const claret_draw_options *options)
{
    CLR_REQUIRE(generator);
    if (parameters.count) CLR_REQUIRE(parameters.items);
    *s = (clr_sampling){.name = name, .generator = generator, .shape = {0, s->dims}};
    CLR_TRY(clr_options_read(&s->options, sizeof s->options, options));
    if (s->options.shape.dims) {
        CLR_TRY(clr_shape_check(s->options.shape, sizeof(uint64_t)));
        CLR_TRY(clr_shape_broadcast(s->dims, &s->shape.ndim, s->options.shape));
    }
    CLR_TRY(clr_work_start(&s->work, queue, parameters));
    claret_dtype dtype = s->options.dtype;
    bool is_narrow = dtype == CLARET_F16 || dtype == CLARET_F32;
    s->real = is_narrow || !clr_is_recordable(s->work.queue, CLARET_F64) ? CLARET_F32 : CLARET_F64;
    return CLARET_OK;
}

static claret_status settle(claret_array **out, clr_sampling *s, claret_value result)
{
    claret_expr *node;
    CLR_TRY(clr_work_node(&node, &s->work, result));
    claret_dtype dtype = s->options.dtype ? s->options.dtype : node->dtype;
    if (result.kind == CLARET_VALUE_ARRAY && dtype == node->dtype &&
        clr_layout_is_dense(&node->layout, NULL))
        return clr_work_array(out, &s->work, result);
    CLR_HOLD(&s->work, clr_array_defer, out, s->work.queue, dtype, clr_node_shape(node), NULL);
    return claret_assign(*out, result);
}

claret_status clr_sampling_finish(claret_array **out, clr_sampling *s, claret_value result)
{
    return clr_work_give(&s->work, out, settle(out, s, result));
}

static long double number_of(claret_value value)
{
    if (value.kind == CLARET_VALUE_FLOAT) return value.as.parts[0];
    if (value.kind == CLARET_VALUE_UINT) return (long double)value.as.natural;
    return (long double)value.as.integer;
}

claret_value clr_sampling_parameter(clr_sampling *s, claret_value given, const char *name,
                                    bool is_integer)
{
    claret_expr *node = NULL;
    clr_sampling_note(s, clr_work_node(&node, &s->work, given));
    if (s->work.status) return (claret_value){0};
    claret_dtype dtype = node->dtype;
    /* NumPy takes a count such as 1e6, if it is one number. */
    double real = node->kind == CLR_NODE_NUMBER && clr_is_float(dtype) ? node->as.number.real : NAN;
    if (is_integer && fabs(real) < 0x1p63) return claret_value_int((int64_t)real);
    if (!clr_is_number(dtype) || clr_is_complex(dtype) || (is_integer && clr_is_float(dtype))) {
        s->work.status = clr_fail(CLARET_ERROR_TYPE, "%s: %s must be %s, not %s", s->name, name,
                                  is_integer ? "an integer" : "real", claret_dtype_name(dtype));
        return (claret_value){0};
    }
    s->has_singles |= dtype == CLARET_F16 || dtype == CLARET_F32;
    if (node->kind != CLR_NODE_NUMBER) {
        claret_dtype wanted = !is_integer ? s->real : dtype == CLARET_U64 ? dtype : CLARET_I64;
        return clr_work_cast(&s->work, given, wanted);
    }
    clr_integer integer = node->as.number.integer;
    if (!is_integer) return claret_value_float(clr_is_float(dtype) ? real : (double)integer);
    return integer > INT64_MAX ? claret_value_uint((uint64_t)integer)
                               : claret_value_int((int64_t)integer);
}

void clr_sampling_broadcast(clr_sampling *s, claret_shape shape)
{
    if (s->work.status) return;
    if (!s->options.shape.dims)
        s->work.status = clr_shape_broadcast(s->dims, &s->shape.ndim, shape);
    else if (shape.ndim > s->shape.ndim || !clr_shape_fits(shape, s->shape))
        s->work.status =
            clr_fail(CLARET_ERROR_VALUE, "%s: a parameter of shape %s does not broadcast to %s",
                     s->name, clr_shape_format(shape).text, clr_shape_format(s->shape).text);
}

void clr_sampling_extend(clr_sampling *s, int64_t extent)
{
    if (s->work.status) return;
    if (s->shape.ndim == CLARET_MAX_DIMS)
        s->work.status = clr_fail(CLARET_ERROR_LIMIT, "an array may have %d axes", CLARET_MAX_DIMS);
    else
        s->dims[s->shape.ndim++] = extent;
}

claret_value clr_sampling_apply(clr_sampling *s, claret_op op, claret_value x, claret_value y)
{
    if (!clr_is_plain_value(x) || (y.kind && !clr_is_plain_value(y)))
        return clr_work_apply(&s->work, op,
                              (claret_values){y.kind ? 2 : 1, (claret_value[]){x, y}});
    long double a = number_of(x), b = number_of(y);
    switch (op) {
    case CLARET_OP_ADD: return claret_value_float((double)(a + b));
    case CLARET_OP_SUBTRACT: return claret_value_float((double)(a - b));
    case CLARET_OP_MULTIPLY: return claret_value_float((double)(a * b));
    case CLARET_OP_DIVIDE: return claret_value_float((double)(a / b));
    case CLARET_OP_SQRT: return claret_value_float(sqrt((double)a));
    case CLARET_OP_LESS: return claret_value_bool(a < b);
    case CLARET_OP_LESS_EQUAL: return claret_value_bool(a <= b);
    case CLARET_OP_GREATER: return claret_value_bool(a > b);
    case CLARET_OP_GREATER_EQUAL: return claret_value_bool(a >= b);
    case CLARET_OP_NOT_EQUAL: return claret_value_bool(a != b);
    default: return clr_work_apply(&s->work, op, CLARET_VALUES(x, y));
    }
}

static void fail_rule(clr_sampling *s, clr_sampling_rule rule)
{
    s->work.status = clr_fail(rule.status, "%s: %s %s", s->name, rule.subject, rule.complaint);
}

static claret_array *worst_of(clr_sampling *s, claret_value faults)
{
    claret_array *worst = NULL;
    clr_sampling_hold(s, claret_reduce, &worst, s->work.queue, CLARET_MAX, faults, NULL);
    return worst;
}

void clr_sampling_refuse_as(clr_sampling *s, claret_status status, claret_value condition,
                            const char *subject, const char *complaint)
{
    if (s->work.status) return;
    clr_sampling_rule rule = {status, subject, complaint};
    if (clr_is_plain_value(condition)) {
        if (condition.as.integer) fail_rule(s, rule);
        return;
    }
    if (s->options.unchecked || !clr_shape_count(clr_sampling_shape_of(condition))) return;
    if (s->rule_count == CLR_MOST_RULES) clr_sampling_check(s);
    /* The earliest rule has the greatest number. */
    claret_value number = claret_value_int(CLR_MOST_RULES - s->rule_count);
    s->rules[s->rule_count++] = rule;
    claret_value fault = CLR_WHERE(&s->work, condition, claret_value_typed(number, CLARET_I32), 0);
    /* Parameters of different shapes need not broadcast with each other. */
    if (s->fault.kind &&
        !clr_shape_equal(clr_sampling_shape_of(fault), clr_sampling_shape_of(s->fault)))
        s->fault = CLARET_VALUE(worst_of(s, s->fault));
    s->fault = s->fault.kind ? CLR_OP2(&s->work, MAXIMUM, s->fault, fault) : fault;
}

void clr_sampling_check(clr_sampling *s)
{
    if (!s->rule_count) return;
    claret_array *worst = worst_of(s, s->fault);
    clr_number found = {0};
    clr_sampling_note(s, clr_read_numbers(&found, worst));
    if (found.integer) fail_rule(s, s->rules[CLR_MOST_RULES - (int)found.integer]);
    s->rule_count = 0;
    s->fault = (claret_value){0};
}

claret_array *clr_sampling_temporary(clr_sampling *s, claret_dtype dtype)
{
    claret_array *array = NULL;
    clr_sampling_hold(s, clr_array_defer, &array, s->work.queue, dtype, s->shape, NULL);
    return array;
}

static claret_dtype dtype_of_letter(const clr_sampling *s, char letter)
{
    return letter == 'r' ? s->real : letter == 'i' ? CLARET_I64 : CLARET_U64;
}

static claret_status take_input(clr_input *out, clr_work *work, claret_value value,
                                claret_dtype dtype)
{
    claret_expr *node;
    claret_array *array;
    CLR_TRY(clr_work_node(&node, work, clr_work_cast(work, value, dtype)));
    if (node->kind == CLR_NODE_NUMBER) {
        *out = clr_number_input(dtype, &node->as.number);
        return CLARET_OK;
    }
    CLR_TRY(clr_work_array(&array, work, claret_value_expr(node)));
    *out = clr_array_input(array);
    return CLARET_OK;
}

claret_value clr_sampling_variate(clr_sampling *s, clr_variate variate, const char *types,
                                  const claret_value *parameters)
{
    clr_sampling_check(s);
    clr_statement statement;
    clr_statement_start(&statement, CLR_NODE_APPLY, clr_variate_op(variate, s->real),
                        strlen(types));
    for (size_t i = 1; i < statement.arity && !s->work.status; i++)
        s->work.status = take_input(&statement.inputs[i], &s->work, parameters[i - 1],
                                    dtype_of_letter(s, types[i]));
    claret_array *keys = clr_sampling_temporary(s, CLARET_U64);
    clr_sampling_note(s, claret_random_bits(keys, s->generator));
    claret_array *result = clr_sampling_temporary(s, dtype_of_letter(s, types[0]));
    if (s->work.status) return (claret_value){0};
    statement.inputs[0] = clr_array_input(keys);
    statement.target = clr_array_input(result);
    s->work.status = clr_graph_record_call(s->work.queue, &statement);
    return claret_value_array(result);
}

claret_value clr_sampling_hypergeometric(clr_sampling *s, claret_value good, claret_value bad,
                                         claret_value sample)
{
    clr_work *w = &s->work;
    claret_value items =
        CLR_OP2(w, BITWISE_OR, CLR_OP2(w, LEFT_SHIFT, clr_work_cast(w, good, CLARET_I64), 32),
                clr_work_cast(w, bad, CLARET_I64));
    return clr_sampling_variate(s, CLR_VARIATE_HYPERGEOMETRIC, "iii",
                                (claret_value[]){items, sample});
}
