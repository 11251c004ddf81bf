/* Views that share an array's memory: slices, transposes, reshapes, fields and other dtypes. */
#include "array/array.h"

#include <inttypes.h>

claret_index claret_at(int64_t index)
{
    return (claret_index){.kind = CLARET_INDEX_AT, .start = index};
}

claret_index claret_slice(int64_t start, int64_t stop, int64_t step)
{
    return (claret_index){CLARET_INDEX_SLICE, start, stop, step};
}

claret_index claret_whole(void)
{
    return claret_slice(CLARET_NONE, CLARET_NONE, 1);
}

claret_index claret_new_axis(void)
{
    return (claret_index){.kind = CLARET_INDEX_NEW_AXIS};
}

claret_index claret_ellipsis(void)
{
    return (claret_index){.kind = CLARET_INDEX_ELLIPSIS};
}

claret_status claret_view(claret_array **out, const claret_array *array, claret_indices indices)
{
    CLR_OUTPUT(out);
    CLR_REQUIRE(array);
    claret_array *view = *out = clr_array_create_bare(array->queue, array->dtype);
    if (!view) return CLARET_ERROR_MEMORY;
    clr_array_set_buffer(view, claret_buffer_retain(array->buffer));
    view->writable = array->writable;
    CLR_TRY(clr_array_keep_if_ok(out, clr_layout_index(&view->layout, &array->layout, indices)));
    if (!clr_shape_count(clr_layout_shape(&array->layout)))
        view->layout.offset = array->layout.offset; /* within the buffer */
    return CLARET_OK;
}

claret_status claret_transpose(claret_array **out, const claret_array *array, claret_axes axes)
{
    CLR_OUTPUT(out);
    CLR_REQUIRE(array);
    clr_layout layout;
    CLR_TRY(clr_layout_transpose(&layout, &array->layout, axes));
    return clr_array_view(out, array, array->dtype, &layout);
}

claret_status claret_reshape_view(claret_array **out, const claret_array *array, claret_shape shape)
{
    CLR_OUTPUT(out);
    CLR_REQUIRE(array);
    clr_layout layout;
    bool needs_copy;
    CLR_TRY(clr_layout_reshape(&layout, &needs_copy, &array->layout, shape));
    if (needs_copy)
        return clr_fail(CLARET_ERROR_VALUE, "this view of shape %s cannot become %s without a copy",
                        clr_shape_format(claret_array_shape(array)).text,
                        clr_shape_format(shape).text);
    return clr_array_view(out, array, array->dtype, &layout);
}

claret_status claret_broadcast_to(claret_array **out, const claret_array *array, claret_shape shape)
{
    CLR_OUTPUT(out);
    CLR_REQUIRE(array);
    clr_layout layout;
    CLR_TRY(clr_layout_broadcast(&layout, &array->layout, shape));
    CLR_TRY(clr_array_view(out, array, array->dtype, &layout));
    (*out)->writable = false;
    return CLARET_OK;
}

static const claret_field *find_field(const clr_dtype_info *info, const char *name)
{
    static const char lanes[] = "xyzw";
    bool may_be_lane = info->kind == CLARET_KIND_VECTOR && strlen(name) == 1;
    for (size_t i = 0; i < info->field_count; i++)
        if (strcmp(info->fields[i].name, name) == 0 || (may_be_lane && i < 4 && *name == lanes[i]))
            return &info->fields[i];
    return NULL;
}

claret_status claret_view_field(claret_array **out, const claret_array *array, const char *name)
{
    CLR_OUTPUT(out);
    CLR_REQUIRE(array);
    CLR_REQUIRE(name);
    const claret_field *field = find_field(clr_dtype(array->dtype), name);
    if (!field)
        return clr_fail(CLARET_ERROR_NAME, "%s has no field \"%s\"",
                        claret_dtype_name(array->dtype), name);
    clr_layout layout = array->layout;
    layout.item = (int64_t)claret_dtype_size(field->dtype);
    if (claret_array_size(array)) layout.offset += (int64_t)field->offset;
    if (field->count) CLR_TRY(clr_layout_append(&layout, (int64_t)field->count, layout.item));
    return clr_array_view(out, array, field->dtype, &layout);
}

static claret_status resize_last_axis(clr_layout *layout, int64_t item)
{
    int last = layout->ndim - 1;
    if (last < 0 || (layout->shape[last] > 1 && layout->strides[last] != layout->item))
        return clr_fail(CLARET_ERROR_VALUE,
                        "a view as a dtype of another size needs a contiguous last axis");
    int64_t bytes = layout->shape[last] * layout->item;
    if (bytes % item)
        return clr_fail(CLARET_ERROR_VALUE,
                        "the last axis has %" PRId64 " bytes, which is no multiple of %" PRId64,
                        bytes, item);
    layout->shape[last] = bytes / item;
    layout->strides[last] = item;
    return CLARET_OK;
}

claret_status claret_view_as(claret_array **out, const claret_array *array, claret_dtype dtype)
{
    CLR_OUTPUT(out);
    CLR_REQUIRE(array);
    CLR_TRY(clr_dtype_check(dtype));
    clr_layout layout = array->layout;
    int64_t item = (int64_t)claret_dtype_size(dtype);
    if (item != layout.item) CLR_TRY(resize_last_axis(&layout, item));
    CLR_TRY(claret_array_from_buffer(out, array->queue, array->buffer, (size_t)layout.offset, dtype,
                                     clr_layout_shape(&layout), layout.strides));
    (*out)->writable = array->writable;
    return CLARET_OK;
}
