/* interp: checks the table and makes it dense, unrolls a period, and maps the positions. */
#include "base/alloc.h"
#include "base/options.h"
#include "ops/readback.h"
#include "ops/work.h"
#include "patterns/map.h"

#include <claret/arrange.h>
#include <claret/interp.h>
#include <claret/ops.h>
#include <claret/sort.h>
#include <math.h>

extern const char clr_interp_cl[];

typedef struct interp_table {
    claret_array *positions, *values;
    claret_array *outside[2]; /* the results to its left and to its right */
} interp_table;

static void write_interp(clr_text *source, const void *details)
{
    claret_dtype dtype = *(const claret_dtype *)details;
    clr_text_printf(source, "\ntypedef %s Real;\ntypedef %s Value;\n#define IS_COMPLEX %d\n",
                    clr_storage_type(clr_real_dtype(dtype)), clr_storage_type(dtype),
                    clr_is_complex(dtype));
    clr_text_add(source, clr_interp_cl);
}

static void describe_interp(clr_text *name, const void *details)
{
    clr_text_printf(name, " interp (%s)", claret_dtype_name(*(const claret_dtype *)details));
}

/* In the widest float, or its complex if the value is complex and `may_be_complex`. */
static claret_status widen(claret_array **out, clr_work *work, claret_value value,
                           bool may_be_complex, const char *name)
{
    claret_expr *node;
    CLR_TRY(clr_work_node(&node, work, value));
    if (!clr_is_number(node->dtype) || (clr_is_complex(node->dtype) && !may_be_complex))
        return clr_fail(CLARET_ERROR_TYPE, "interp cannot take %s as %s",
                        claret_dtype_name(node->dtype), name);
    claret_dtype dtype = clr_work_widest_float(work);
    if (clr_is_complex(node->dtype)) dtype = clr_complex_dtype(dtype);
    return clr_work_array(out, work, clr_work_cast(work, CLARET_VALUE(node), dtype));
}

static claret_status read_column(claret_array **out, clr_work *work, claret_value value,
                                 bool may_be_complex, const char *name)
{
    CLR_TRY(widen(out, work, value, may_be_complex, name));
    if ((*out)->layout.ndim != 1)
        return clr_fail(CLARET_ERROR_VALUE, "%s must have one dimension, not shape %s", name,
                        clr_shape_format(claret_array_shape(*out)).text);
    if (!clr_layout_is_dense(&(*out)->layout, NULL)) CLR_HOLD(work, claret_copy, out, *out, NULL);
    return CLARET_OK;
}

static claret_status view_ends(claret_array *ends[2], clr_work *work, const claret_array *column)
{
    CLR_TRY(clr_work_part(&ends[0], work, column, 0, 0, 1));
    return clr_work_part(&ends[1], work, column, 0, column->layout.shape[0] - 1, 1);
}

/* Puts the last element in front too, and the first behind, each moved by `shift`. */
static claret_status wrap_round(claret_array **column, clr_work *work, double shift)
{
    claret_array *ends[2];
    CLR_TRY(view_ends(ends, work, *column));
    claret_value before = CLR_OP2(work, SUBTRACT, ends[1], shift);
    claret_value after = CLR_OP2(work, ADD, ends[0], shift), middle = CLARET_VALUE(*column);
    CLR_TRY(work->status);
    CLR_HOLD(work, claret_concatenate, column, work->queue, CLARET_VALUES(before, middle, after),
             NULL);
    return CLARET_OK;
}

static claret_status unroll_period(claret_array **x, interp_table *table, clr_work *work,
                                   claret_value given)
{
    claret_expr *node;
    CLR_TRY(clr_work_node(&node, work, given));
    if (node->layout.ndim || !clr_is_number(node->dtype) || clr_is_complex(node->dtype))
        return clr_fail(CLARET_ERROR_TYPE, "a period is one real number");
    clr_number number;
    CLR_TRY(clr_read_number(&number, work->queue, node));
    double period = fabs(number.real);
    if (period == 0) return clr_fail(CLARET_ERROR_VALUE, "a period cannot be zero");
    CLR_TRY(clr_work_array(x, work, CLR_OP2(work, REMAINDER, *x, period)));
    claret_value phases = CLR_OP2(work, REMAINDER, table->positions, period);
    CLR_TRY(work->status);
    claret_array *values = table->values;
    CLR_HOLD(work, claret_sort_by_key, &table->positions, &table->values, work->queue, phases,
             CLARET_ARRAYS(values), NULL);
    CLR_TRY(clr_work_hold(work, &table->values, CLARET_OK));
    CLR_TRY(wrap_round(&table->positions, work, period));
    return wrap_round(&table->values, work, 0);
}

static claret_status read_outside(claret_array **out, clr_work *work, claret_value given,
                                  claret_dtype dtype)
{
    if (!given.kind) return CLARET_OK;
    CLR_TRY(widen(out, work, given, clr_is_complex(dtype), "left or right"));
    if (claret_array_size(*out) != 1)
        return clr_fail(CLARET_ERROR_TYPE, "left and right are single numbers, not of shape %s",
                        clr_shape_format(claret_array_shape(*out)).text);
    return clr_work_array(out, work, clr_work_cast(work, CLARET_VALUE(*out), dtype));
}

static claret_status look_up(const claret_array *result, clr_work *work, const claret_array *x,
                             const interp_table *table)
{
    uint64_t length = (uint64_t)table->positions->layout.shape[0];
    clr_pointer pointers[] = {
        clr_pointer_to(table->positions, false), clr_pointer_to(table->values, false),
        clr_pointer_to(table->outside[0], false), clr_pointer_to(table->outside[1], false)};
    clr_code code = {.key = {(uintptr_t)clr_interp_cl, (uint64_t)result->dtype},
                     .write = write_interp,
                     .details = &result->dtype,
                     .describe = describe_interp};
    clr_snippet snippet = {code, &length, 1, pointers, CLR_COUNT(pointers)};
    return clr_map(work->queue, &snippet, (const claret_array *[]){x, result}, 1, 2);
}

static claret_status interp(claret_array **out, clr_work *work, claret_values operands,
                            const claret_interp_options *options)
{
    claret_array *x;
    interp_table table;
    CLR_TRY(widen(&x, work, operands.items[0], false, "x"));
    CLR_TRY(read_column(&table.positions, work, operands.items[1], false, "xp"));
    CLR_TRY(read_column(&table.values, work, operands.items[2], true, "fp"));
    int64_t length = table.positions->layout.shape[0];
    if (length != table.values->layout.shape[0])
        return clr_fail(CLARET_ERROR_VALUE, "xp has shape %s, and fp has %s",
                        clr_shape_format(claret_array_shape(table.positions)).text,
                        clr_shape_format(claret_array_shape(table.values)).text);
    claret_dtype dtype = table.values->dtype;
    CLR_TRY(clr_work_empty(out, work, dtype, claret_array_shape(x)));
    if (!claret_array_size(x)) return CLARET_OK;
    if (!length) return clr_fail(CLARET_ERROR_VALUE, "interp's table has no points");
    if (options->period.kind) CLR_TRY(unroll_period(&x, &table, work, options->period));
    CLR_TRY(view_ends(table.outside, work, table.values));
    if (!options->period.kind) {
        CLR_TRY(read_outside(&table.outside[0], work, options->left, dtype));
        CLR_TRY(read_outside(&table.outside[1], work, options->right, dtype));
    }
    return look_up(*out, work, x, &table);
}

claret_status claret_interp(claret_array **out, claret_queue *queue, claret_value x,
                            claret_value xp, claret_value fp, const claret_interp_options *options)
{
    CLR_OUTPUT(out);
    claret_interp_options given;
    CLR_TRY(clr_options_read(&given, sizeof given, options));
    claret_values operands = CLARET_VALUES(x, xp, fp);
    clr_work work;
    CLR_TRY(clr_work_start(&work, queue, operands));
    return clr_work_give(&work, out, interp(out, &work, operands, &given));
}
