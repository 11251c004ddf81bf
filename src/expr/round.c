/* numpy.round: scale, round to a whole number, and scale back. */
#include "base/alloc.h"
#include "expr/tree.h"

#include <math.h>

/* By repeated products, as NumPy does it, since past 1e22 they differ from pow. */
static double power_of_ten(int64_t exponent)
{
    double power = 1;
    for (int64_t i = 0; i < exponent && isfinite(power); i++)
        power *= 10;
    return power;
}

static claret_status round_real(claret_expr **out, claret_expr *node, int64_t decimals)
{
    claret_op there = decimals > 0 ? CLARET_OP_MULTIPLY : CLARET_OP_DIVIDE;
    claret_op back = decimals > 0 ? CLARET_OP_DIVIDE : CLARET_OP_MULTIPLY;
    clr_number scale = {.real = power_of_ten(decimals > 0 ? decimals : -CLR_MAX(decimals, -999))};
    enum { SCALE, SCALED, WHOLE, ROUNDED, COUNT };
    claret_expr *made[COUNT] = {0};
    claret_status status = clr_node_number(&made[SCALE], CLARET_F64, true, scale);
    if (!status) status = clr_apply(&made[SCALED], there, (claret_expr *[]){node, made[SCALE]}, 2);
    if (!status) status = clr_apply(&made[WHOLE], CLARET_OP_RINT, &made[SCALED], 1);
    if (!status)
        status = clr_apply(&made[ROUNDED], back, (claret_expr *[]){made[WHOLE], made[SCALE]}, 2);
    if (!status) status = clr_convert(out, made[ROUNDED], node->dtype);
    clr_nodes_release(made, COUNT);
    return status;
}

static claret_status round_part(claret_expr **out, claret_op op, claret_expr *node,
                                int64_t decimals)
{
    claret_expr *part;
    CLR_TRY(clr_apply(&part, op, &node, 1));
    claret_status status = round_real(out, part, decimals);
    claret_expr_release(part);
    return status;
}

claret_status clr_round(claret_expr **out, claret_expr *node, int64_t decimals)
{
    *out = NULL;
    if (!decimals || !clr_is_number(node->dtype) || (decimals > 0 && clr_is_integer(node->dtype)))
        return clr_apply(out, CLARET_OP_ROUND, &node, 1);
    if (node->dtype == CLARET_BOOL)
        return clr_fail(CLARET_ERROR_TYPE, "round takes no decimals for bool");
    if (!clr_is_complex(node->dtype)) {
        CLR_TRY(round_real(out, node, decimals));
        /* NumPy gives C order here, unless the operand is dense in Fortran's. */
        int order[CLARET_MAX_DIMS];
        if (!clr_layout_is_dense(&node->layout,
                                 clr_order_axes(order, (size_t)node->layout.ndim, CLARET_ORDER_F)))
            clr_layout_dense(&(*out)->layout, clr_node_shape(node), 1, NULL);
        return CLARET_OK;
    }
    claret_expr *parts[2] = {0};
    claret_status status = round_part(&parts[0], CLARET_OP_REAL, node, decimals);
    if (!status) status = round_part(&parts[1], CLARET_OP_IMAG, node, decimals);
    if (!status) status = clr_apply(out, CLARET_OP_COMPLEX, parts, 2);
    clr_nodes_release(parts, 2);
    return status;
}

claret_status claret_expr_round(claret_expr **out, claret_value operand, int64_t decimals)
{
    CLR_OUTPUT(out);
    claret_expr *node;
    CLR_TRY(clr_node_from_value(&node, operand));
    claret_status status = clr_round(out, node, decimals);
    claret_expr_release(node);
    return status;
}
