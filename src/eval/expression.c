/* Evaluates expressions: names, numbers, operators and attributes. */
#include "base/alloc.h"
#include "eval/terms.h"
#include "ops/readback.h"

#include <claret/linalg.h>
#include <claret/random.h>
#include <math.h>

claret_status clr_require_node(clr_script *s, const clr_term *term)
{
    static const char *const kinds[] = {"", "a dtype", "None", "a tuple", "a string"};
    if (term->kind == CLR_TERM_NODE) return CLARET_OK;
    if (term->kind == CLR_TERM_TUPLE && term->is_list)
        return clr_fail_at(s, term->start, CLARET_ERROR_TYPE,
                           "expected an array or a number, not a list; write array([...])");
    if (term->kind == CLR_TERM_TUPLE && term->count)
        return clr_fail_at(s, term->start, CLARET_ERROR_TYPE,
                           "expected an array or a number, not a tuple of %zu; pick an item with "
                           "[0], or assign it to as many names",
                           term->count);
    return clr_fail_at(s, term->start, CLARET_ERROR_TYPE, "expected an array or a number, not %s",
                       kinds[term->kind]);
}

claret_status clr_require_integer(int64_t *out, clr_script *s, const clr_term *term)
{
    *out = 0;
    if (term->kind != CLR_TERM_NODE || term->node->layout.ndim ||
        !clr_is_integer(term->node->dtype))
        return clr_fail_at(s, term->start, CLARET_ERROR_TYPE, "expected one integer");
    clr_number number;
    CLR_TRY(clr_blame(s, term->start, clr_read_number(&number, s->queue, term->node)));
    *out = (int64_t)CLR_MAX(CLR_MIN(number.integer, INT64_MAX), -INT64_MAX);
    return CLARET_OK;
}

claret_status clr_term_set_integer(clr_term *term, clr_script *s, int64_t value)
{
    term->kind = CLR_TERM_NODE;
    return clr_script_keep(s, &term->node, clr_node_plain_integer(&term->node, value));
}

static claret_status multiply_matrices(claret_expr **out, clr_script *s, claret_expr *a,
                                       claret_expr *b)
{
    if (!a->layout.ndim || !b->layout.ndim)
        return clr_fail(CLARET_ERROR_VALUE, "@ does not take a single number; use *");
    CLR_TRY(clr_script_settle(s, &a));
    CLR_TRY(clr_script_settle(s, &b));
    claret_array *product;
    return clr_script_keep_result(out, s, &product,
                                  claret_matmul(&product, s->queue, a->as.array, b->as.array));
}

/* As in NumPy, the product is not broadcast to its target. */
static claret_status update_by_product(claret_expr **value, clr_script *s, claret_expr *old)
{
    CLR_TRY(multiply_matrices(value, s, old, *value));
    claret_shape shape = clr_node_shape(*value), wanted = clr_node_shape(old);
    if (clr_shape_equal(shape, wanted))
        return clr_check_in_place(*value, CLR_MATRIX_PRODUCT, old->dtype, wanted);
    return clr_fail(CLARET_ERROR_VALUE, "@ gives shape %s here, which cannot go in place into %s",
                    clr_shape_format(shape).text, clr_shape_format(wanted).text);
}

claret_status clr_operate(claret_expr **out, clr_script *s, const clr_token *place, claret_op op,
                          claret_expr *const *operands, size_t arity)
{
    if (op == CLR_MATRIX_PRODUCT)
        return clr_blame(s, place, multiply_matrices(out, s, operands[0], operands[1]));
    claret_expr *result;
    claret_status status = clr_fold(&result, op, operands, arity);
    if (!status && !result) status = clr_apply(&result, op, operands, arity);
    CLR_TRY(clr_blame(s, place, clr_script_keep(s, &result, status)));
    *out = result;
    return CLARET_OK;
}

claret_status clr_update(claret_expr **value, clr_script *s, claret_expr *old, claret_op op)
{
    if (op == CLR_MATRIX_PRODUCT) return update_by_product(value, s, old);
    claret_expr *operands[] = {old, *value};
    CLR_TRY(clr_script_keep(s, value, clr_apply(value, op, operands, 2)));
    return clr_check_in_place(*value, op, old->dtype, clr_node_shape(old));
}

claret_dtype clr_dtype_named(const char *name, size_t length)
{
    static const struct {
        const char *name;
        claret_dtype dtype;
    } aliases[] = {{"int", CLARET_I64},    {"float", CLARET_F64},  {"complex", CLARET_C128},
                   {"bool_", CLARET_BOOL}, {"double", CLARET_F64}, {"single", CLARET_F32},
                   {"half", CLARET_F16}};
    for (size_t i = 0; i < CLR_COUNT(aliases); i++)
        if (clr_token_is(&(clr_token){CLR_TOKEN_NAME, name, length}, aliases[i].name))
            return aliases[i].dtype;
    return clr_find_number_dtype(name, length);
}

static claret_status fail_unknown(clr_script *s, const clr_token *name)
{
    return clr_fail_at(s, name, CLARET_ERROR_NAME,
                       clr_is_function(name) ? "%.*s is a function; call it with brackets"
                                             : "nothing is named %.*s",
                       CLR_SPELLING(name));
}

static claret_status take_builtin(clr_term *out, clr_script *s, const clr_token *name)
{
    static const struct {
        const char *name;
        claret_dtype dtype;
        double value;
    } constants[] = {{"pi", CLARET_F64, M_PI},      {"e", CLARET_F64, M_E},
                     {"inf", CLARET_F64, INFINITY}, {"nan", CLARET_F64, NAN},
                     {"True", CLARET_BOOL, 1},      {"False", CLARET_BOOL, 0}};
    for (size_t i = 0; i < CLR_COUNT(constants); i++) {
        if (!clr_token_is(name, constants[i].name)) continue;
        clr_number number = {constants[i].value == 1, constants[i].value, 0};
        return clr_script_keep(s, &out->node,
                               clr_node_number(&out->node, constants[i].dtype, true, number));
    }
    out->dtype = clr_dtype_named(name->text, name->length);
    out->kind = out->dtype ? CLR_TERM_DTYPE : CLR_TERM_NONE;
    if (out->dtype || clr_token_is(name, "None") || clr_token_is(name, "newaxis")) return CLARET_OK;
    return fail_unknown(s, name);
}

claret_status clr_take_field(clr_term *term, clr_script *s, const char *name, size_t length,
                             clr_suffix_role role)
{
    CLR_TRY(clr_script_settle_to_view(s, &term->node));
    char *field = clr_strndup(name, length);
    if (!field) return CLARET_ERROR_MEMORY;
    claret_array *view;
    claret_status status = claret_view_field(&view, term->node->as.array, field);
    free(field);
    bool is_record = !clr_is_number(term->node->dtype);
    CLR_TRY(clr_script_keep_view(&term->node, s, &view, status));
    return is_record ? clr_take_element(term, s, role) : CLARET_OK;
}

claret_status clr_take_part(clr_term *term, clr_script *s, const clr_token *name, claret_op op)
{
    claret_expr *node = term->node;
    if (op == CLARET_OP_REAL && !clr_is_complex(node->dtype)) return CLARET_OK;
    if (node->plain) {
        double part = op == CLARET_OP_REAL ? node->as.number.real : node->as.number.imag;
        claret_dtype dtype = clr_real_dtype(node->dtype);
        return clr_script_keep(
            s, &term->node, clr_node_number(&term->node, dtype, true, (clr_number){.real = part}));
    }
    if (clr_is_complex(node->dtype) && !clr_node_is_scalar(node) && node->kind == CLR_NODE_ARRAY)
        return clr_take_field(term, s, name->text, name->length, CLR_IS_READ);
    return clr_operate(&term->node, s, name, op, &node, 1);
}

static claret_status take_shape(clr_term *term, clr_script *s, claret_shape shape)
{
    clr_term_set_tuple(term);
    for (size_t axis = 0; axis < shape.ndim; axis++) {
        clr_term extent = {.start = term->start};
        CLR_TRY(clr_term_set_integer(&extent, s, shape.dims[axis]));
        CLR_TRY(clr_tuple_append(term, s, &extent));
    }
    return CLARET_OK;
}

static claret_status take_attribute(clr_term *term, clr_script *s, const clr_syntax *attribute)
{
    const clr_token *name = attribute->token;
    claret_shape shape = clr_node_shape(term->node);
    if (clr_token_is(name, "size")) return clr_term_set_integer(term, s, clr_shape_count(shape));
    if (clr_token_is(name, "ndim")) return clr_term_set_integer(term, s, (int64_t)shape.ndim);
    if (clr_token_is(name, "shape")) return take_shape(term, s, shape);
    if (clr_token_is(name, "dtype")) {
        term->kind = CLR_TERM_DTYPE;
        term->dtype = term->node->dtype;
        return CLARET_OK;
    }
    if (clr_token_is(name, "T")) {
        if (!shape.ndim) return CLARET_OK;
        claret_array *view;
        CLR_TRY(clr_script_settle(s, &term->node));
        return clr_script_keep_view(
            &term->node, s, &view,
            claret_transpose(&view, term->node->as.array, CLARET_AXES_DEFAULT));
    }
    if (!clr_is_number(term->node->dtype))
        return clr_take_field(term, s, name->text, name->length, attribute->role);
    if (clr_token_is(name, "real")) return clr_take_part(term, s, name, CLARET_OP_REAL);
    if (clr_token_is(name, "imag")) return clr_take_part(term, s, name, CLARET_OP_IMAG);
    return clr_fail(CLARET_ERROR_NAME, "arrays have no attribute %.*s", CLR_SPELLING(name));
}

/* The method of np.random.NAME() or of random.NAME(), or NULL. */
static const clr_syntax *find_shared_draw(const clr_syntax *head)
{
    const clr_syntax *module = clr_names_numpy(head) ? head->suffix : head, *call = module->suffix;
    bool is_module = module->kind != CLR_SYNTAX_METHOD && clr_token_is(module->token, "random");
    return is_module && call && call->kind == CLR_SYNTAX_METHOD ? call : NULL;
}

/* With a prefix such as np. or rng., this also evaluates what follows, and moves `*at` on to it. */
static claret_status evaluate_name(clr_term *out, clr_script *s, const clr_syntax **at)
{
    const clr_token *name = (*at)->token;
    const clr_syntax *member = (*at)->suffix;
    out->node = NULL;
    clr_binding *binding = clr_script_binding(s, (*at)->variable);
    if (binding->argument && binding->argument->kind == CLARET_VALUE_GENERATOR &&
        !binding->is_rebound && !binding->is_ambiguous) {
        if (member && member->kind == CLR_SYNTAX_METHOD)
            return clr_evaluate_draw(out, s, *at = member, binding->argument->as.generator);
        return clr_fail(CLARET_ERROR_TYPE, "%.*s is a generator; draw from it, as with .normal()",
                        CLR_SPELLING(name));
    }
    if (!clr_is_keyword(name)) CLR_TRY(clr_script_look_up(&out->node, s, binding));
    if (out->node) return CLARET_OK;
    const clr_syntax *draw = find_shared_draw(*at);
    if (draw) return clr_evaluate_draw(out, s, *at = draw, claret_generator_default());
    if (clr_names_numpy(*at)) {
        *at = member;
        return member->kind == CLR_SYNTAX_METHOD ? clr_evaluate_call(out, s, member, false)
                                                 : take_builtin(out, s, member->token);
    }
    /* A bare e is far more often a charge or an error that was not passed than Euler's number. */
    if (clr_token_is(name, "e"))
        return clr_fail(CLARET_ERROR_NAME, "nothing is named e; for Euler's number, write np.e");
    return take_builtin(out, s, name);
}

static claret_status evaluate_tuple(clr_term *out, clr_script *s, const clr_syntax *tuple)
{
    clr_term_set_tuple(out);
    out->is_list = tuple->kind == CLR_SYNTAX_LIST;
    for (const clr_syntax *item = tuple->operands[0]; item; item = item->next) {
        clr_term term;
        CLR_TRY(clr_evaluate(&term, s, item));
        CLR_TRY(clr_tuple_append(out, s, &term));
    }
    return CLARET_OK;
}

static claret_status evaluate_head(clr_term *out, clr_script *s, const clr_syntax **at)
{
    const clr_syntax *head = *at;
    const clr_token *token = head->token;
    *out = (clr_term){.kind = CLR_TERM_NODE, .start = token, .node = head->number};
    switch (head->kind) {
    case CLR_SYNTAX_NUMBER: return CLARET_OK;
    case CLR_SYNTAX_NAME: return evaluate_name(out, s, at);
    case CLR_SYNTAX_CALL: return clr_evaluate_call(out, s, head, false);
    case CLR_SYNTAX_STRING:
        out->dtype = clr_dtype_named(token->text + 1, token->length - 2);
        out->kind = out->dtype ? CLR_TERM_DTYPE : CLR_TERM_STRING;
        return CLARET_OK;
    case CLR_SYNTAX_BRACKETS:
        CLR_TRY(clr_evaluate(out, s, head->operands[0]));
        if (out->kind != CLR_TERM_STRING) out->start = token;
        return CLARET_OK;
    case CLR_SYNTAX_UNARY:
        CLR_TRY(clr_evaluate_node(&out->node, s, head->operands[0]));
        return clr_operate(&out->node, s, token, head->op, &out->node, 1);
    default: return evaluate_tuple(out, s, head);
    }
}

/* `*right` is the right side of the operator before, which a chained comparison compares again. */
static claret_status apply_operator(clr_term *term, claret_expr **right, clr_script *s,
                                    const clr_syntax *suffix)
{
    claret_expr *left = term->node;
    claret_expr *operands[] = {suffix->kind == CLR_SYNTAX_CHAINED ? *right : left, NULL};
    CLR_TRY(clr_evaluate_node(right, s, suffix->operands[0]));
    operands[1] = *right;
    CLR_TRY(clr_operate(&term->node, s, suffix->token, suffix->op, operands, 2));
    if (suffix->kind != CLR_SYNTAX_CHAINED) return CLARET_OK;
    return clr_operate(&term->node, s, suffix->token, CLARET_OP_BITWISE_AND,
                       (claret_expr *[]){left, term->node}, 2);
}

static claret_status apply_suffix(clr_term *term, claret_expr **right, clr_script *s,
                                  const clr_syntax *suffix)
{
    if (suffix->kind == CLR_SYNTAX_SUBSCRIPT) return clr_evaluate_subscript(term, s, suffix);
    CLR_TRY(clr_require_node(s, term));
    if (suffix->kind == CLR_SYNTAX_ATTRIBUTE) return take_attribute(term, s, suffix);
    if (suffix->kind == CLR_SYNTAX_METHOD) return clr_evaluate_call(term, s, suffix, true);
    if (suffix->kind != CLR_SYNTAX_CONDITIONAL) return apply_operator(term, right, s, suffix);
    claret_expr *operands[3] = {NULL, term->node};
    CLR_TRY(clr_evaluate_node(&operands[0], s, suffix->operands[0]));
    CLR_TRY(clr_evaluate_node(&operands[2], s, suffix->operands[1]));
    return clr_operate(&term->node, s, suffix->token, CLARET_OP_WHERE, operands, 3);
}

claret_status clr_evaluate(clr_term *out, clr_script *s, const clr_syntax *head)
{
    const clr_syntax *at = head;
    claret_status status = evaluate_head(out, s, &at);
    for (claret_expr *right = NULL; !status && at->suffix;) {
        at = at->suffix;
        status = apply_suffix(out, &right, s, at);
    }
    return clr_blame(s, at->token, status);
}

claret_status clr_evaluate_node(claret_expr **out, clr_script *s, const clr_syntax *head)
{
    clr_term term;
    CLR_TRY(clr_evaluate(&term, s, head));
    CLR_TRY(clr_require_node(s, &term));
    *out = term.node;
    return CLARET_OK;
}
