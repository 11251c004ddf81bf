/* Reading and writing by index arrays and masks. */
#include "eval/parser.h"

#include <claret/index.h>
#include <claret/select.h>

/* The mask, where it is the only index and has the shape of an array of numbers. */
static claret_expr *whole_mask(const clr_subscripted *s)
{
    claret_expr *mask = s->by[0];
    if (s->count != 1 || mask->dtype != CLARET_BOOL || !clr_is_number(s->base->dtype)) return NULL;
    return clr_shape_equal(clr_node_shape(mask), clr_node_shape(s->base)) ? mask : NULL;
}

static claret_status list_subscripts(claret_subscript *items, clr_script *script,
                                     const clr_subscripted *s)
{
    for (size_t i = 0; i < s->count; i++) {
        items[i] = claret_subscript_basic(s->basic[i]);
        if (s->by[i]) CLR_TRY(clr_script_operand(&items[i].by, script, s->by[i]));
    }
    return CLARET_OK;
}

claret_status clr_read_selected(claret_expr **out, clr_parser *p, const clr_subscripted *selected)
{
    clr_script *script = &p->script;
    claret_value base;
    claret_subscript items[CLR_MOST_INDICES];
    CLR_TRY(clr_script_operand(&base, script, selected->base));
    CLR_TRY(list_subscripts(items, script, selected));
    claret_array *result;
    claret_status status = whole_mask(selected)
                               ? claret_select(&result, script->queue, base, items[0].by)
                               : claret_gather(&result, script->queue, base,
                                               (claret_subscripts){selected->count, items});
    return clr_script_keep_result(out, script, &result, status);
}

/* Makes `*value` the result of old op= value. */
static claret_status update(claret_expr **value, clr_parser *p, claret_expr *old, claret_op op)
{
    claret_expr *operands[] = {old, *value};
    CLR_TRY(clr_script_keep(&p->script, value, clr_apply(value, op, operands, 2)));
    return clr_check_in_place(*value, op, old->dtype, clr_node_shape(old));
}

/* With one value for all, a[mask] = value is a[...] = where(mask, value, a), which fuses. */
static claret_status write_where(clr_parser *p, const clr_subscripted *s, claret_op op,
                                 claret_expr *value)
{
    clr_script *script = &p->script;
    if (op) CLR_TRY(update(&value, p, s->base, op));
    CLR_TRY(clr_approve_write(p, s->base, op, value));
    claret_expr *operands[] = {s->by[0], NULL, s->base};
    CLR_TRY(
        clr_script_keep(script, &operands[1], clr_convert(&operands[1], value, s->base->dtype)));
    CLR_TRY(clr_script_keep(script, &value, clr_apply(&value, CLARET_OP_WHERE, operands, 3)));
    return clr_script_write(script, s->base->as.array, value, p->next);
}

static bool ends_text(const clr_token *token)
{
    while (token->kind == CLR_TOKEN_BREAK)
        token++;
    return token->kind == CLR_TOKEN_END;
}

static claret_status scatter(clr_parser *p, const clr_subscripted *s, const claret_expr *value)
{
    clr_script *script = &p->script;
    const claret_array *array = s->base->as.array;
    claret_value source;
    claret_subscript items[CLR_MOST_INDICES];
    CLR_TRY(clr_script_detach(script, array, p->next));
    /* A scatter that fails writes nothing, so it needs no backup when it is the very last step. */
    CLR_TRY(ends_text(p->next) ? clr_script_settle_outputs(script)
                               : clr_script_back_up(script, array));
    CLR_TRY(clr_script_catch_up(script));
    CLR_TRY(list_subscripts(items, script, s));
    CLR_TRY(clr_script_operand(&source, script, value));
    claret_array *target;
    CLR_TRY(claret_array_with_queue(&target, array, script->queue));
    claret_status status = claret_scatter(target, (claret_subscripts){s->count, items}, source);
    claret_array_release(target);
    return status;
}

claret_status clr_write_selected(clr_parser *p, clr_subscripted *selected, claret_op op,
                                 claret_expr *value)
{
    if (whole_mask(selected) && !value->layout.ndim) return write_where(p, selected, op, value);
    if (op) {
        claret_expr *old;
        CLR_TRY(clr_read_selected(&old, p, selected));
        CLR_TRY(update(&value, p, old, op));
    }
    CLR_TRY(clr_approve_write(p, selected->base, op, value));
    return scatter(p, selected, value);
}
