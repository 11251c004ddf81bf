/* searchsorted and isin, which compare their operands in a common dtype. */
#include "base/alloc.h"
#include "base/options.h"
#include "expr/code.h"
#include "ops/order/members.h"
#include "patterns/map.h"

#include <claret/index.h>
#include <claret/ops.h>
#include <claret/search.h>

extern const char clr_search_cl[];

static void write_search(clr_text *source, const void *details)
{
    claret_dtype dtype = *(const claret_dtype *)details;
    if (dtype == CLARET_F16) clr_write_helpers(source, dtype);
    const char *kind = clr_is_complex(dtype)  ? "COMPLEX"
                       : dtype == CLARET_F16  ? "HALF"
                       : dtype == CLARET_BOOL ? "BOOL"
                                              : "PLAIN";
    clr_text_printf(source, "\n#define KEY %s\n#define %s_KEYS", clr_storage_type(dtype), kind);
    clr_text_add(source, clr_search_cl);
}

static void describe_search(clr_text *name, const void *details)
{
    clr_text_printf(name, " search (%s)", claret_dtype_name(*(const claret_dtype *)details));
}

/* The two have one dtype. */
static claret_status search(claret_array **out, clr_work *work, const claret_array *sorted,
                            const claret_array *values, bool right)
{
    claret_dtype dtype = sorted->dtype;
    const clr_layout *keys = &sorted->layout;
    if (clr_real_dtype(dtype) == CLARET_F64 && !work->queue->device->capabilities.info.fp64)
        return clr_fail(CLARET_ERROR_UNSUPPORTED, "this search needs float64, which %s lacks",
                        work->queue->device->capabilities.info.name);
    CLR_TRY(clr_work_empty(out, work, CLARET_I64, claret_array_shape(values)));
    uint64_t scalars[] = {(uint64_t)keys->shape[0], (uint64_t)(keys->strides[0] / keys->item),
                          right};
    clr_pointer pointer = keys->shape[0] ? clr_pointer_to(sorted, false) : (clr_pointer){0};
    clr_code code = {.key = {(uintptr_t)clr_search_cl, (uint64_t)dtype},
                     .write = write_search,
                     .details = &dtype,
                     .describe = describe_search};
    clr_snippet snippet = {code, scalars, CLR_COUNT(scalars), &pointer, 1};
    return clr_map(work->queue, &snippet, (const claret_array *[]){values, *out}, 1, 2);
}

/* In NumPy a plain number counts as 64 bits here. Where that changes nothing, or the device has no
 * float64, the keys are not widened for it. */
static claret_status find_common_dtype(claret_dtype *out, const clr_work *work,
                                       const claret_expr *keys, const claret_expr *values)
{
    if (!clr_is_number(keys->dtype) || !clr_is_number(values->dtype))
        return clr_fail(CLARET_ERROR_TYPE, "%s cannot be searched for %s; use a view of one field",
                        claret_dtype_name(keys->dtype), claret_dtype_name(values->dtype));
    bool fits = clr_is_integer(keys->dtype) && clr_is_integer(values->dtype) && values->plain &&
                clr_integer_fits(values->as.number.integer, keys->dtype);
    bool must_do = clr_is_float(keys->dtype) && !clr_is_complex(values->dtype) && values->plain &&
                   !work->queue->device->capabilities.info.fp64;
    *out = fits || must_do ? keys->dtype : clr_promote(keys->dtype, values->dtype);
    return CLARET_OK;
}

static claret_status apply_sorter(claret_expr **keys, clr_work *work, const claret_array *sorter)
{
    if (!clr_shape_equal(claret_array_shape(sorter), clr_node_shape(*keys)))
        return clr_fail(CLARET_ERROR_VALUE, "a sorter of shape %s cannot sort shape %s",
                        clr_shape_format(claret_array_shape(sorter)).text,
                        clr_shape_format(clr_node_shape(*keys)).text);
    claret_array *sorted;
    CLR_HOLD(work, claret_take, &sorted, work->queue, CLARET_VALUE(*keys), CLARET_VALUE(sorter),
             NULL);
    return clr_work_node(keys, work, CLARET_VALUE(sorted));
}

static claret_status searchsorted(claret_array **out, clr_work *work, claret_value sorted,
                                  claret_value values, const claret_search_options *options)
{
    claret_expr *keys, *wanted;
    CLR_TRY(clr_work_node(&keys, work, sorted));
    CLR_TRY(clr_work_node(&wanted, work, values));
    if (keys->layout.ndim != 1)
        return clr_fail(CLARET_ERROR_VALUE, "only one dimension can be searched, not shape %s",
                        clr_shape_format(clr_node_shape(keys)).text);
    claret_dtype dtype;
    CLR_TRY(find_common_dtype(&dtype, work, keys, wanted));
    if (options->sorter) CLR_TRY(apply_sorter(&keys, work, options->sorter));
    claret_array *among, *each;
    CLR_TRY(clr_work_array(&among, work, clr_work_cast(work, CLARET_VALUE(keys), dtype)));
    CLR_TRY(clr_work_array(&each, work, clr_work_cast(work, CLARET_VALUE(wanted), dtype)));
    return search(out, work, among, each, options->right);
}

claret_status claret_searchsorted(claret_array **out, claret_queue *queue, claret_value sorted,
                                  claret_value values, const claret_search_options *options)
{
    CLR_OUTPUT(out);
    claret_search_options given;
    CLR_TRY(clr_options_read(&given, sizeof given, options));
    clr_work work;
    CLR_TRY(clr_work_start(&work, queue, CLARET_VALUES(sorted, values)));
    return clr_work_give(&work, out, searchsorted(out, &work, sorted, values, &given));
}

static claret_status isin(claret_array **out, clr_work *work, claret_value elements,
                          claret_value among, bool invert)
{
    claret_expr *wanted, *keys;
    CLR_TRY(clr_work_node(&wanted, work, elements));
    CLR_TRY(clr_work_node(&keys, work, among));
    claret_dtype dtype;
    CLR_TRY(find_common_dtype(&dtype, work, keys, wanted));
    if (!clr_shape_count(clr_node_shape(keys))) {
        CLR_TRY(clr_work_empty(out, work, CLARET_BOOL, clr_node_shape(wanted)));
        return claret_fill(*out, &(uint8_t){invert}, 1);
    }
    /* No dtype holds both int64 and uint64. They are equal if their bits are, the top one clear. */
    bool mixed_signs =
        clr_is_integer(keys->dtype) && clr_is_integer(wanted->dtype) && !clr_is_integer(dtype);
    if (mixed_signs) dtype = CLARET_I64;
    claret_array *each;
    claret_value found;
    CLR_TRY(clr_work_array(&each, work, CLARET_VALUE(wanted)));
    CLR_TRY(clr_work_array(&each, work, clr_work_cast(work, CLARET_VALUE(each), dtype)));
    CLR_TRY(clr_find_members(&found, work, each, clr_work_cast(work, CLARET_VALUE(keys), dtype)));
    if (mixed_signs)
        found = CLR_OP2(work, LOGICAL_AND, found, CLR_OP2(work, GREATER_EQUAL, each, 0));
    return clr_work_array(out, work, invert ? CLR_OP1(work, LOGICAL_NOT, found) : found);
}

claret_status claret_isin(claret_array **out, claret_queue *queue, claret_value elements,
                          claret_value among, bool invert)
{
    CLR_OUTPUT(out);
    clr_work work;
    CLR_TRY(clr_work_start(&work, queue, CLARET_VALUES(elements, among)));
    return clr_work_give(&work, out, isin(out, &work, elements, among, invert));
}
