/* A call's arguments as the values that operations take. */
#include "base/alloc.h"
#include "eval/call.h"
#include "ops/readback.h"

claret_status clr_argument_dtype(claret_dtype *out, clr_call *c, size_t k)
{
    const clr_term *term = &c->args[k];
    if (term->kind == CLR_TERM_NONE) return CLARET_OK;
    if (term->kind == CLR_TERM_STRING)
        return clr_fail_at(c->script, term->start, CLARET_ERROR_NAME, "%.*s is not a dtype",
                           CLR_SPELLING(term->start));
    if (term->kind != CLR_TERM_DTYPE)
        return clr_fail_at(c->script, term->start, CLARET_ERROR_TYPE,
                           "expected a dtype, such as float32");
    *out = term->dtype;
    return CLARET_OK;
}

claret_status clr_argument_integer(int64_t *out, clr_call *c, size_t k)
{
    if (c->args[k].kind == CLR_TERM_NONE) return CLARET_OK;
    return clr_require_integer(out, c->script, &c->args[k]);
}

static claret_status read_number(clr_number *out, clr_script *s, const clr_term *term)
{
    if (term->kind != CLR_TERM_NODE || term->node->layout.ndim ||
        !clr_is_number(term->node->dtype) || clr_is_complex(term->node->dtype))
        return clr_fail_at(s, term->start, CLARET_ERROR_TYPE, "expected one real number");
    return clr_blame(s, term->start, clr_read_number(out, s->queue, term->node));
}

claret_status clr_argument_real(double *out, clr_call *c, size_t k)
{
    if (c->args[k].kind == CLR_TERM_NONE) return CLARET_OK;
    clr_number number;
    CLR_TRY(read_number(&number, c->script, &c->args[k]));
    *out = number.real;
    return CLARET_OK;
}

claret_status clr_argument_flag(bool *out, clr_call *c, size_t k)
{
    double value = *out;
    CLR_TRY(clr_argument_real(&value, c, k));
    *out = value != 0;
    return CLARET_OK;
}

claret_status clr_argument_number(claret_value *out, clr_call *c, size_t k)
{
    const clr_term *term = &c->args[k];
    if (term->kind == CLR_TERM_NONE) return CLARET_OK;
    clr_number number;
    CLR_TRY(read_number(&number, c->script, term));
    if (clr_is_float(term->node->dtype) || number.integer < INT64_MIN ||
        number.integer > UINT64_MAX)
        *out = claret_value_float(number.real);
    else if (number.integer > INT64_MAX)
        *out = claret_value_uint((uint64_t)number.integer);
    else
        *out = claret_value_int((int64_t)number.integer);
    if (!term->node->plain) out->dtype = term->node->dtype;
    return CLARET_OK;
}

claret_status clr_argument_operand(claret_value *out, clr_call *c, size_t k)
{
    clr_term *term = &c->args[k];
    if (term->kind == CLR_TERM_NONE) return CLARET_OK;
    CLR_TRY(clr_require_array(c->script, term));
    *out = clr_node_as_value(term->node);
    return CLARET_OK;
}

claret_status clr_argument_integers(claret_shape *out, int64_t *storage, clr_call *c, size_t k)
{
    const clr_term *term = &c->args[k];
    *out = (claret_shape){1, storage};
    if (term->kind != CLR_TERM_TUPLE) return clr_require_integer(storage, c->script, term);
    if (term->count > CLARET_MAX_DIMS)
        return clr_fail_at(c->script, term->items[CLARET_MAX_DIMS].start, CLARET_ERROR_LIMIT,
                           "this tuple may have %d items", CLARET_MAX_DIMS);
    for (out->ndim = 0; out->ndim < term->count; out->ndim++)
        CLR_TRY(clr_require_integer(&storage[out->ndim], c->script, &term->items[out->ndim]));
    return CLARET_OK;
}

claret_status clr_argument_axes(claret_axes *out, clr_call *c, size_t k)
{
    if (c->args[k].kind == CLR_TERM_NONE) return CLARET_OK;
    int64_t storage[CLARET_MAX_DIMS];
    claret_shape given;
    CLR_TRY(clr_argument_integers(&given, storage, c, k));
    for (size_t i = 0; i < given.ndim; i++)
        c->axes[i] = (int)CLR_MAX(CLR_MIN(storage[i], INT32_MAX), INT32_MIN);
    *out = (claret_axes){given.ndim, c->axes};
    return CLARET_OK;
}

claret_status clr_argument_choice(int *out, clr_call *c, size_t k, const char *const *choices)
{
    const clr_term *term = &c->args[k];
    if (term->kind == CLR_TERM_NONE) return CLARET_OK;
    for (int i = 0; term->kind == CLR_TERM_STRING && choices[i]; i++) {
        clr_token inside = {CLR_TOKEN_NAME, term->start->text + 1, term->start->length - 2};
        if (!clr_token_is(&inside, choices[i])) continue;
        *out = i;
        return CLARET_OK;
    }
    clr_error_record("expected '%s'", choices[0]);
    for (int i = 1; choices[i]; i++)
        clr_error_append("%s'%s'", choices[i + 1] ? ", " : " or ", choices[i]);
    return clr_blame(c->script, term->start, CLARET_ERROR_VALUE);
}
