/* Reading and writing by index arrays and masks. */
#include "eval/terms.h"

#include <claret/index.h>
#include <claret/select.h>

/* The mask, where it is the only index and has the shape of an array of numbers. */
static claret_expr *whole_mask(const clr_subscripted *list)
{
    claret_expr *mask = list->by[0];
    if (list->count != 1 || mask->dtype != CLARET_BOOL || !clr_is_number(list->base->dtype))
        return NULL;
    return clr_shape_equal(clr_node_shape(mask), clr_node_shape(list->base)) ? mask : NULL;
}

static void list_subscripts(claret_subscript *items, const clr_subscripted *list)
{
    for (size_t i = 0; i < list->count; i++) {
        items[i] = claret_subscript_basic(list->basic[i]);
        if (list->by[i]) items[i].by = clr_node_as_value(list->by[i]);
    }
}

claret_status clr_read_selected(claret_expr **out, clr_script *s, const clr_subscripted *selected)
{
    claret_value base = clr_node_as_value(selected->base);
    claret_subscript items[CLR_MOST_INDICES];
    list_subscripts(items, selected);
    claret_array *result;
    claret_status status =
        whole_mask(selected)
            ? claret_select(&result, s->queue, base, items[0].by)
            : claret_gather(&result, s->queue, base, (claret_subscripts){selected->count, items});
    return clr_script_keep_result(out, s, &result, status);
}

/* With one value for all, a[mask] = value is a[...] = where(mask, value, a), which fuses. */
static claret_status write_where(clr_script *s, const clr_subscripted *list, claret_op op,
                                 claret_expr *value)
{
    if (op) CLR_TRY(clr_update(&value, s, list->base, op));
    CLR_TRY(clr_approve_write(s, list->base, op, value));
    claret_expr *operands[] = {list->by[0], NULL, list->base};
    CLR_TRY(clr_script_keep(s, &operands[1], clr_convert(&operands[1], value, list->base->dtype)));
    CLR_TRY(clr_script_keep(s, &value, clr_apply(&value, CLARET_OP_WHERE, operands, 3)));
    return clr_script_write(s, list->base->as.array, value);
}

static claret_status scatter(clr_script *s, const clr_subscripted *list, const claret_expr *value)
{
    const claret_array *array = list->base->as.array;
    claret_subscript items[CLR_MOST_INDICES];
    list_subscripts(items, list);
    size_t held = s->transaction.count;
    if (clr_script_may_undo(s, array)) CLR_TRY(clr_transaction_hold(&s->transaction, array));
    claret_array *target;
    claret_status status = claret_array_with_queue(&target, array, s->queue);
    if (!status)
        status = claret_scatter(target, (claret_subscripts){list->count, items},
                                clr_node_as_value(value));
    /* A scatter that fails writes nothing. */
    if (status) clr_transaction_keep_first(&s->transaction, held);
    claret_array_release(target);
    return status;
}

claret_status clr_write_selected(clr_script *s, clr_subscripted *selected, claret_op op,
                                 claret_expr *value)
{
    if (whole_mask(selected) && !value->layout.ndim) return write_where(s, selected, op, value);
    if (op) {
        claret_expr *old;
        CLR_TRY(clr_read_selected(&old, s, selected));
        CLR_TRY(clr_update(&value, s, old, op));
    }
    CLR_TRY(clr_approve_write(s, selected->base, op, value));
    return scatter(s, selected, value);
}
