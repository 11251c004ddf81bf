/* Calls of functions and methods. A method is the function with its receiver first. */
#include "eval/call.h"

#include "base/alloc.h"
#include "expr/table.h"

static claret_status keep(clr_term *out, const clr_call *c, claret_status status)
{
    return clr_script_keep(c->script, &out->node, status);
}

static claret_status build_op(clr_term *out, clr_call *c)
{
    claret_expr *operands[CLR_MOST_ARITY];
    size_t arity = claret_op_arity(c->op);
    for (size_t i = 0; i < arity; i++) {
        CLR_TRY(clr_require_array(c->script, &c->args[i]));
        operands[i] = c->args[i].node;
    }
    return keep(out, c, clr_apply(&out->node, c->op, operands, arity));
}

static claret_status build_pair(clr_term *out, clr_call *c, claret_op first, claret_op second)
{
    clr_term_set_tuple(out);
    for (int i = 0; i < 2; i++) {
        clr_term item = {.kind = CLR_TERM_NODE, .start = out->start};
        c->op = i ? second : first;
        CLR_TRY(build_op(&item, c));
        CLR_TRY(clr_tuple_append(out, c->script, &item));
    }
    return CLARET_OK;
}

static claret_status build_divmod(clr_term *out, clr_call *c)
{
    return build_pair(out, c, CLARET_OP_FLOOR_DIVIDE, CLARET_OP_REMAINDER);
}

static claret_status build_frexp(clr_term *out, clr_call *c)
{
    return build_pair(out, c, CLARET_OP_FREXP_MANTISSA, CLARET_OP_FREXP_EXPONENT);
}

static claret_status build_modf(clr_term *out, clr_call *c)
{
    return build_pair(out, c, CLARET_OP_MODF_FRACTION, CLARET_OP_MODF_WHOLE);
}

static claret_status build_sici(clr_term *out, clr_call *c)
{
    return build_pair(out, c, CLARET_OP_SICI_SI, CLARET_OP_SICI_CI);
}

static claret_status build_part(clr_term *out, clr_call *c)
{
    c->op = clr_find_op(c->name->text, c->name->length);
    if (!clr_is_number(c->args[0].node->dtype)) return build_op(out, c);
    out->node = c->args[0].node;
    return clr_take_part(out, c->script, c->name, c->op);
}

static claret_status build_conjugate(clr_term *out, clr_call *c)
{
    c->op = CLARET_OP_CONJ;
    out->node = c->args[0].node;
    /* NumPy's method gives a real array itself, where its function gives a copy. */
    bool is_real = clr_is_number(out->node->dtype) && !clr_is_complex(out->node->dtype);
    return c->is_method && is_real ? CLARET_OK : build_op(out, c);
}

static claret_status build_clip(clr_term *out, clr_call *c)
{
    bool has_low = c->args[1].kind != CLR_TERM_NONE, has_high = c->args[2].kind != CLR_TERM_NONE;
    c->op = has_low ? has_high ? CLARET_OP_CLIP : CLARET_OP_MAXIMUM : CLARET_OP_MINIMUM;
    if (!has_low) c->args[1] = c->args[2];
    return build_op(out, c);
}

static claret_status build_round(clr_term *out, clr_call *c)
{
    int64_t decimals = 0;
    CLR_TRY(clr_argument_integer(&decimals, c, 1));
    return keep(out, c, clr_round(&out->node, c->args[0].node, decimals));
}

static claret_status build_cast(clr_term *out, clr_call *c)
{
    if (!c->dtype) CLR_TRY(clr_argument_dtype(&c->dtype, c, 1));
    if (!c->dtype)
        return clr_fail_at(c->script, c->args[1].start, CLARET_ERROR_TYPE,
                           "expected a dtype, not None");
    claret_expr *node = c->args[0].node;
    /* A cast is a new array even when it changes nothing. */
    if (node->dtype == c->dtype && !node->plain && clr_is_number(c->dtype))
        return keep(out, c, clr_node_elementwise(&out->node, CLR_NODE_CAST, 0, c->dtype, &node, 1));
    return keep(out, c, clr_convert(&out->node, node, c->dtype));
}

static claret_status build_complex(clr_term *out, clr_call *c)
{
    c->op = CLARET_OP_COMPLEX;
    c->dtype = CLARET_C128;
    return c->args[1].kind == CLR_TERM_NONE ? build_cast(out, c) : build_op(out, c);
}

static claret_status build_reduction(clr_term *out, clr_call *c)
{
    const clr_term *axis = &c->args[1];
    if ((c->reduction == CLARET_MIN || c->reduction == CLARET_MAX) && axis->kind == CLR_TERM_NODE &&
        (axis->node->kind != CLR_NODE_NUMBER || !clr_is_integer(axis->node->dtype)))
        return clr_fail_at(c->script, axis->start, CLARET_ERROR_TYPE,
                           "this should be an axis; to compare two values, use %simum",
                           claret_reduction_name(c->reduction));
    claret_reduce_options options = {.size = sizeof options};
    CLR_TRY(clr_argument_axes(&options.axes, c, 1));
    CLR_TRY(clr_argument_dtype(&options.dtype, c, 2));
    CLR_TRY(clr_argument_flag(&options.keepdims, c, 3));
    CLR_TRY(clr_argument_real(&options.ddof, c, 4));
    return keep(
        out, c,
        claret_expr_reduce(&out->node, c->reduction, claret_value_expr(c->args[0].node), &options));
}

static claret_status build_length(clr_term *out, clr_call *c)
{
    const clr_term *given = &c->args[0];
    if (given->kind == CLR_TERM_TUPLE)
        return clr_term_set_integer(out, c->script, (int64_t)given->count);
    CLR_TRY(clr_require_node(c->script, given));
    claret_shape shape = clr_node_shape(given->node);
    if (!shape.ndim) return clr_fail(CLARET_ERROR_TYPE, "a single number has no length");
    return clr_term_set_integer(out, c->script, shape.dims[0]);
}

/* As in NumPy, the method gives C order, and the function keeps the operand's. */
static claret_status build_copy(clr_term *out, clr_call *c)
{
    claret_expr *node = out->node = c->args[0].node;
    if (c->is_method && clr_node_is_scalar(node)) return CLARET_OK;
    int order[CLARET_MAX_DIMS];
    return clr_script_copy(&out->node, c->script, node,
                           c->is_method ? NULL : clr_node_order(order, node));
}

static claret_status build_array(clr_term *out, clr_call *c)
{
    c->dtype = c->args[0].node->dtype;
    CLR_TRY(clr_argument_dtype(&c->dtype, c, 1));
    CLR_TRY(keep(out, c, clr_convert(&out->node, c->args[0].node, c->dtype)));
    int order[CLARET_MAX_DIMS];
    return clr_script_copy(&out->node, c->script, out->node, clr_node_order(order, out->node));
}

static claret_status build_where(clr_term *out, clr_call *c)
{
    c->op = CLARET_OP_WHERE;
    return c->given == 1 ? clr_build_nonzero(out, c) : build_op(out, c);
}

static claret_status build_transpose(clr_term *out, clr_call *c)
{
    clr_script *script = c->script;
    claret_axes axes = CLARET_AXES_DEFAULT;
    CLR_TRY(clr_argument_axes(&axes, c, 1));
    CLR_TRY(clr_script_settle_to_view(script, &c->args[0].node));
    claret_array *view;
    return clr_script_keep_view(&out->node, script, &view,
                                claret_transpose(&view, c->args[0].node->as.array, axes));
}

static claret_status reshape(clr_term *out, const clr_call *c, claret_shape shape,
                             bool must_be_dense)
{
    clr_script *script = c->script;
    claret_expr *node = c->args[0].node;
    CLR_TRY(clr_script_settle_to_view(script, &node));
    if (must_be_dense && !clr_layout_is_dense(&node->layout, NULL))
        CLR_TRY(clr_script_copy(&node, script, node, NULL));
    clr_layout layout;
    bool needs_copy;
    CLR_TRY(clr_layout_reshape(&layout, &needs_copy, &node->layout, shape));
    if (needs_copy) CLR_TRY(clr_script_copy(&node, script, node, NULL));
    claret_array *view;
    return clr_script_keep_view(&out->node, script, &view,
                                clr_array_view(&view, node->as.array, node->dtype, &layout));
}

static claret_status build_reshape(clr_term *out, clr_call *c)
{
    int64_t dims[CLARET_MAX_DIMS];
    claret_shape shape;
    CLR_TRY(clr_argument_integers(&shape, dims, c, 1));
    return reshape(out, c, shape, false);
}

static claret_status build_ravel(clr_term *out, clr_call *c)
{
    return reshape(out, c, CLARET_SHAPE(-1), true);
}

static const clr_function named_functions[] = {
    {"around", build_round, 1, 2, {"a", "decimals"}, CLR_ORDINARY},
    {"array", build_array, 1, 2, {"object", "dtype"}, CLR_ORDINARY},
    {"astype", build_cast, 2, 2, {"x", "dtype"}, CLR_ORDINARY},
    {"clip", build_clip, 1, 3, {"a", "min", "max"}, CLR_ORDINARY},
    {"complex", build_complex, 1, 2, {"real", "imag"}, CLR_ORDINARY},
    {"conj", build_conjugate, 1, 1, {0}, CLR_ORDINARY},
    {"conjugate", build_conjugate, 1, 1, {0}, CLR_ORDINARY},
    {"copy", build_copy, 1, 1, {"a"}, CLR_ORDINARY},
    {"divmod", build_divmod, 2, 2, {0}, CLR_ORDINARY},
    {"frexp", build_frexp, 1, 1, {0}, CLR_ORDINARY},
    {"imag", build_part, 1, 1, {0}, CLR_ORDINARY},
    {"len", build_length, 1, 1, {"a"}, CLR_TAKES_TUPLE},
    {"modf", build_modf, 1, 1, {0}, CLR_ORDINARY},
    {"ravel", build_ravel, 1, 1, {"a"}, CLR_ORDINARY},
    {"real", build_part, 1, 1, {0}, CLR_ORDINARY},
    {"reshape", build_reshape, 2, 2, {"a", "shape"}, CLR_SPREADS},
    {"round", build_round, 1, 2, {"a", "decimals"}, CLR_ORDINARY},
    {"sici", build_sici, 1, 1, {0}, CLR_ORDINARY},
    {"transpose", build_transpose, 1, 2, {"a", "axes"}, CLR_SPREADS},
    {"where", build_where, 1, 3, {0}, CLR_ORDINARY},
    {0},
};

static const clr_function *find_named(const clr_token *name)
{
    const clr_function *const lists[] = {named_functions, clr_array_functions};
    for (size_t i = 0; i < CLR_COUNT(lists); i++)
        for (const clr_function *f = lists[i]; f->name; f++)
            if (clr_token_is(name, f->name)) return f;
    return NULL;
}

bool clr_is_function(const clr_token *name)
{
    return find_named(name) || clr_find_op(name->text, name->length) ||
           clr_find_reduction(name->text, name->length) || clr_is_draw(name, true);
}

static claret_status find_function(clr_function *out, clr_call *c)
{
    const clr_token *name = c->name;
    if (c->generator) {
        if (clr_find_draw(out, c)) return CLARET_OK;
        return clr_fail(CLARET_ERROR_NAME, "there is no distribution %.*s", CLR_SPELLING(name));
    }
    const clr_function *named = find_named(name);
    if (named) {
        *out = *named;
        return CLARET_OK;
    }
    c->op = clr_find_op(name->text, name->length);
    c->reduction = clr_find_reduction(name->text, name->length);
    c->dtype = clr_dtype_named(name->text, name->length);
    size_t arity = claret_op_arity(c->op);
    if (c->op)
        *out = (clr_function){NULL, build_op, arity, arity, {0}, CLR_ORDINARY};
    else if (c->reduction)
        *out = (clr_function){
            NULL, build_reduction, 1, 3, {"a", "axis", "dtype", "keepdims", "ddof"}, CLR_ORDINARY};
    else if (c->dtype)
        *out = (clr_function){NULL, build_cast, 1, 1, {0}, CLR_ORDINARY};
    else if (!c->is_method && clr_is_draw(name, true) && clr_find_draw(out, c))
        c->generator = claret_generator_default();
    else
        return clr_fail(CLARET_ERROR_NAME, "there is no function %.*s", CLR_SPELLING(name));
    return CLARET_OK;
}

static claret_status evaluate_keyword(clr_call *c, const clr_function *f, const clr_syntax *item)
{
    clr_script *s = c->script;
    const clr_token *keyword = item->token;
    for (size_t i = 0; i < CLR_MOST_PARAMETERS && f->parameters[i]; i++) {
        if (!clr_token_is(keyword, f->parameters[i])) continue;
        if (c->given >> i & 1)
            return clr_fail_at(s, keyword, CLARET_ERROR_TYPE, "%s is given twice",
                               f->parameters[i]);
        c->given |= 1U << i;
        return clr_evaluate(&c->args[i], s, item->operands[0]);
    }
    return clr_fail_at(s, keyword, CLARET_ERROR_TYPE, "%.*s has no parameter %.*s",
                       CLR_SPELLING(c->name), CLR_SPELLING(keyword));
}

static claret_status evaluate_extra(clr_call *c, const clr_function *f, const clr_syntax *extra)
{
    clr_script *s = c->script;
    clr_term *last = &c->args[f->positional - 1], item = *last;
    if (f->style != CLR_TAKES_EXTENTS && (!c->is_method || f->style != CLR_SPREADS))
        return clr_fail_at(s, extra->token, CLARET_ERROR_TYPE, "too many arguments for %.*s",
                           CLR_SPELLING(c->name));
    if (last->kind != CLR_TERM_TUPLE) {
        clr_term_set_tuple(last);
        CLR_TRY(clr_tuple_append(last, s, &item));
    }
    CLR_TRY(clr_evaluate(&item, s, extra));
    return clr_tuple_append(last, s, &item);
}

static claret_status evaluate_arguments(clr_call *c, const clr_function *f, const clr_syntax *item)
{
    clr_script *s = c->script;
    for (size_t position = c->is_method; item; item = item->next) {
        if (item->kind == CLR_SYNTAX_KEYWORD) {
            CLR_TRY(evaluate_keyword(c, f, item));
        } else if (position == f->positional) {
            CLR_TRY(evaluate_extra(c, f, item));
        } else {
            c->given |= 1U << position;
            CLR_TRY(clr_evaluate(&c->args[position++], s, item));
        }
    }
    if (~c->given & ((1U << f->required) - 1))
        return clr_fail(CLARET_ERROR_TYPE, "%.*s needs %zu argument%s", CLR_SPELLING(c->name),
                        f->required, f->required == 1 ? "" : "s");
    return f->style >= CLR_TAKES_TUPLE ? CLARET_OK : clr_require_array(s, &c->args[0]);
}

static claret_status evaluate_call(clr_term *term, clr_script *s, const clr_syntax *call,
                                   bool is_method, claret_generator *generator)
{
    const clr_token *name = call->token;
    clr_call c = {s, name, is_method, call->role, .given = is_method, .generator = generator};
    for (size_t i = 0; i < CLR_MOST_PARAMETERS; i++) {
        c.args[i].kind = CLR_TERM_NONE;
        c.args[i].start = name;
    }
    if (is_method) c.args[0] = *term;
    clr_function f;
    CLR_TRY(find_function(&f, &c));
    CLR_TRY(evaluate_arguments(&c, &f, call->operands[0]));
    term->kind = CLR_TERM_NODE;
    return f.build(term, &c);
}

claret_status clr_evaluate_call(clr_term *term, clr_script *s, const clr_syntax *call,
                                bool is_method)
{
    return evaluate_call(term, s, call, is_method, NULL);
}

claret_status clr_evaluate_draw(clr_term *term, clr_script *s, const clr_syntax *call,
                                claret_generator *generator)
{
    CLR_REQUIRE(generator);
    return evaluate_call(term, s, call, false, generator);
}
