/* Atoms and their attributes. */
#include "base/alloc.h"
#include "eval/parser.h"

#include <math.h>

bool clr_is_keyword(const clr_token *token)
{
    static const char *const keywords[] = {"and",  "or",   "not",   "if",
                                           "else", "True", "False", "None"};
    for (size_t i = 0; i < CLR_COUNT(keywords); i++)
        if (clr_token_is(token, keywords[i])) return true;
    return false;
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

static claret_status fail_unknown(clr_parser *p, const clr_token *name)
{
    return clr_fail_at(p, name, CLARET_ERROR_NAME,
                       clr_is_function(name) ? "%.*s is a function; call it with brackets"
                                             : "nothing is named %.*s",
                       CLR_SPELLING(name));
}

static claret_status take_builtin(clr_term *out, clr_parser *p, const clr_token *name)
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
        return clr_script_keep(&p->script, &out->node,
                               clr_node_number(&out->node, constants[i].dtype, true, number));
    }
    out->dtype = clr_dtype_named(name->text, name->length);
    out->kind = out->dtype ? CLR_TERM_DTYPE : CLR_TERM_NONE;
    if (out->dtype || clr_token_is(name, "None") || clr_token_is(name, "newaxis")) return CLARET_OK;
    return fail_unknown(p, name);
}

/* A name before a bracket is always a function, so a column may be called "sum" or "real". */
static claret_status parse_name(clr_term *out, clr_parser *p)
{
    const clr_token *name = p->next++;
    out->node = NULL;
    if (!clr_token_is(p->next, "(") && !clr_is_keyword(name))
        CLR_TRY(clr_blame(p, name, clr_script_look_up(&out->node, &p->script, name)));
    if (out->node) return CLARET_OK;
    if ((clr_token_is(name, "np") || clr_token_is(name, "numpy")) && clr_accept(p, ".")) {
        if (p->next->kind != CLR_TOKEN_NAME) return clr_fail_unexpected(p, "a name");
        name = p->next++;
    }
    if (clr_accept(p, "(")) return clr_parse_call(out, p, name, false);
    /* A bare e is far more often a charge or an error that was not passed than Euler's number. */
    if (name == out->start && clr_token_is(name, "e"))
        return clr_fail_at(p, name, CLARET_ERROR_NAME,
                           "nothing is named e; for Euler's number, write np.e");
    return take_builtin(out, p, name);
}

static claret_status parse_atom(clr_term *out, clr_parser *p)
{
    static const char *const operator_words[] = {"and", "or", "not", "if", "else"};
    const clr_token *token = out->start = p->next;
    out->kind = CLR_TERM_NODE;
    for (size_t i = 0; i < CLR_COUNT(operator_words); i++)
        if (clr_token_is(token, operator_words[i])) return clr_fail_unexpected(p, "a value");
    if (token->kind == CLR_TOKEN_NAME) return parse_name(out, p);
    if (token->kind == CLR_TOKEN_NUMBER)
        return clr_blame(
            p, token,
            clr_script_keep(&p->script, &out->node, clr_token_number(&out->node, p->next++)));
    if (token->kind == CLR_TOKEN_STRING) {
        p->next++;
        out->dtype = clr_dtype_named(token->text + 1, token->length - 2);
        out->kind = out->dtype ? CLR_TERM_DTYPE : CLR_TERM_STRING;
        return CLARET_OK;
    }
    if (clr_accept(p, "(")) return clr_parse_tuple(out, p, ")");
    return clr_accept(p, "[") ? clr_parse_tuple(out, p, "]") : clr_fail_unexpected(p, "a value");
}

claret_status clr_take_field(clr_term *term, clr_parser *p, const char *name, size_t length)
{
    CLR_TRY(clr_script_settle_to_view(&p->script, &term->node));
    char *field = clr_strndup(name, length);
    if (!field) return CLARET_ERROR_MEMORY;
    claret_array *view;
    claret_status status = claret_view_field(&view, term->node->as.array, field);
    free(field);
    bool is_record = !clr_is_number(term->node->dtype);
    CLR_TRY(clr_script_keep_view(&term->node, &p->script, &view, status));
    return is_record ? clr_take_element(term, p) : CLARET_OK;
}

claret_status clr_take_part(clr_term *term, clr_parser *p, const clr_token *name, claret_op op)
{
    claret_expr *node = term->node;
    if (op == CLARET_OP_REAL && !clr_is_complex(node->dtype)) return CLARET_OK;
    if (node->plain) {
        double part = op == CLARET_OP_REAL ? node->as.number.real : node->as.number.imag;
        claret_dtype dtype = clr_real_dtype(node->dtype);
        return clr_script_keep(
            &p->script, &term->node,
            clr_node_number(&term->node, dtype, true, (clr_number){.real = part}));
    }
    /* Of a tree, the part is computed where it is used. The script makes it a view if it is kept.
     */
    if (clr_is_complex(node->dtype) && !clr_node_is_scalar(node) &&
        (node->kind == CLR_NODE_ARRAY || p->target_end))
        return clr_take_field(term, p, name->text, name->length);
    return clr_operate(&term->node, p, name, op, &node, 1);
}

static claret_status take_shape(clr_term *term, clr_parser *p, claret_shape shape)
{
    clr_term_set_tuple(term);
    for (size_t axis = 0; axis < shape.ndim; axis++) {
        clr_term extent = {.start = term->start};
        CLR_TRY(clr_term_set_integer(&extent, p, shape.dims[axis]));
        CLR_TRY(clr_tuple_append(term, p, &extent));
    }
    return CLARET_OK;
}

static claret_status take_attribute(clr_term *term, clr_parser *p, const clr_token *name)
{
    claret_shape shape = clr_node_shape(term->node);
    if (clr_token_is(name, "size")) return clr_term_set_integer(term, p, clr_shape_count(shape));
    if (clr_token_is(name, "ndim")) return clr_term_set_integer(term, p, (int64_t)shape.ndim);
    if (clr_token_is(name, "shape")) return take_shape(term, p, shape);
    if (clr_token_is(name, "dtype")) {
        term->kind = CLR_TERM_DTYPE;
        term->dtype = term->node->dtype;
        return CLARET_OK;
    }
    if (clr_token_is(name, "T")) {
        if (!shape.ndim) return CLARET_OK;
        claret_array *view;
        CLR_TRY(clr_script_settle(&p->script, &term->node));
        return clr_script_keep_view(
            &term->node, &p->script, &view,
            claret_transpose(&view, term->node->as.array, CLARET_AXES_DEFAULT));
    }
    if (!clr_is_number(term->node->dtype)) return clr_take_field(term, p, name->text, name->length);
    if (clr_token_is(name, "real")) return clr_take_part(term, p, name, CLARET_OP_REAL);
    if (clr_token_is(name, "imag")) return clr_take_part(term, p, name, CLARET_OP_IMAG);
    return clr_fail(CLARET_ERROR_NAME, "arrays have no attribute %.*s", CLR_SPELLING(name));
}

claret_status clr_parse_primary(clr_term *out, clr_parser *p)
{
    CLR_TRY(parse_atom(out, p));
    for (;;) {
        const clr_token *place = p->next;
        if (clr_accept(p, "[")) {
            CLR_TRY(clr_blame(p, place, clr_parse_subscript(out, p)));
            continue;
        }
        if (!clr_accept(p, ".")) return CLARET_OK;
        CLR_TRY(clr_require_node(p, out));
        if (p->next->kind != CLR_TOKEN_NAME) return clr_fail_unexpected(p, "a name");
        const clr_token *name = p->next++;
        CLR_TRY(clr_blame(p, name,
                          clr_accept(p, "(") ? clr_parse_call(out, p, name, true)
                                             : take_attribute(out, p, name)));
    }
}
