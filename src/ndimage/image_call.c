/* Reads the options of a call on an image, and makes and delivers its result. */
#include "ndimage/image_call.h"

#include "base/alloc.h"
#include "base/options.h"
#include "linalg/operands.h"

static claret_status read_axes(clr_image_call *call, size_t ndim)
{
    claret_axes axes = call->options.axes;
    uint32_t mask;
    CLR_TRY(clr_axes_mask(&mask, axes, ndim));
    call->axis_count = (int)(axes.items ? axes.count : ndim);
    for (int k = 0; k < call->axis_count; k++)
        CLR_TRY(clr_axis_resolve(&call->axes[k], axes.items ? axes.items[k] : k, ndim));
    return CLARET_OK;
}

static claret_status check_list(const clr_image_call *call, const char *what, size_t count,
                                const void *items)
{
    if (count && !items) return clr_fail(CLARET_ERROR_VALUE, "%s: %s is NULL", call->name, what);
    if (count <= 1 || count == (size_t)call->axis_count) return CLARET_OK;
    return clr_fail(CLARET_ERROR_VALUE, "%s: there are %zu %s for %d axes", call->name, count, what,
                    call->axis_count);
}

static claret_status read_lists(clr_image_call *call, claret_boundary fallback)
{
    claret_boundaries modes = call->options.modes;
    claret_shape origins = call->options.origins;
    CLR_TRY(check_list(call, "modes", modes.count, modes.items));
    CLR_TRY(check_list(call, "origins", origins.ndim, origins.dims));
    for (int k = 0; k < CLR_MAX(call->axis_count, 1); k++) {
        claret_boundary mode = modes.count ? modes.items[modes.count > 1 ? k : 0] : 0;
        if ((unsigned)mode > CLARET_BOUNDARY_CONSTANT)
            return clr_fail(CLARET_ERROR_VALUE, "%s: %d is not a boundary", call->name, (int)mode);
        call->modes[k] = mode ? mode : fallback;
        call->origins[k] = origins.ndim ? origins.dims[origins.ndim > 1 ? k : 0] : 0;
    }
    return CLARET_OK;
}

claret_status clr_image_call_start(clr_image_call *call, const char *name, claret_queue *queue,
                                   const claret_array *image, const claret_ndimage_options *options,
                                   claret_boundary mode)
{
    call->name = name;
    call->output = call->target = NULL;
    CLR_TRY(clr_options_read(&call->options, sizeof call->options, options));
    CLR_TRY(clr_steps_start(&call->work, queue, CLARET_ARRAYS((claret_array *)image), name));
    CLR_TRY(clr_check_precision(call->work.queue, image->dtype, name));
    CLR_TRY(read_axes(call, claret_array_ndim(image)));
    CLR_TRY(read_lists(call, mode));
    call->dtype = call->options.dtype ? call->options.dtype : image->dtype;
    CLR_TRY(clr_dtype_check(call->dtype));
    call->image = clr_steps_cast(&call->work, image, clr_without_half(image->dtype));
    return call->image ? CLARET_OK : clr_work_end(&call->work, call->work.status);
}

static claret_status check_output(const clr_image_call *call, claret_shape shape)
{
    const claret_array *output = call->options.output;
    CLR_TRY(clr_array_check_queue(output, call->work.queue));
    if (clr_shape_equal(shape, claret_array_shape(output)))
        return clr_array_check_target(output, shape);
    return clr_fail(CLARET_ERROR_VALUE, "%s gives shape %s, and the output has %s", call->name,
                    clr_shape_format(shape).text,
                    clr_shape_format(claret_array_shape(output)).text);
}

claret_status clr_image_call_target(clr_image_call *call, claret_shape shape, bool is_complex)
{
    clr_work *work = &call->work;
    claret_array *given = call->output = call->options.output;
    claret_dtype dtype = given ? given->dtype : call->dtype;
    if (given) CLR_TRY(check_output(call, shape));
    if (is_complex && !given && clr_is_number(dtype)) dtype = clr_promote(dtype, CLARET_C64);
    if (!clr_is_number(dtype) || (is_complex && !clr_is_complex(dtype)))
        return clr_fail(CLARET_ERROR_TYPE, "%s cannot give %s here", call->name,
                        claret_dtype_name(dtype));
    CLR_TRY(clr_check_precision(work->queue, dtype, call->name));
    claret_dtype written = is_complex ? dtype : clr_without_half(clr_real_dtype(dtype));
    if (!given) CLR_HOLD(work, clr_array_allocate, &call->output, work->queue, dtype, shape, NULL);
    call->target = call->output;
    if (written != dtype)
        CLR_HOLD(work, clr_array_allocate, &call->target, work->queue, written, shape, NULL);
    return clr_image_call_keep_apart(call, call->image);
}

claret_status clr_image_call_keep_apart(clr_image_call *call, const claret_array *input)
{
    const claret_array *target = call->target;
    if (target == call->options.output && claret_array_may_overlap(target, input))
        CLR_HOLD(&call->work, clr_array_allocate, &call->target, call->work.queue, target->dtype,
                 claret_array_shape(target), NULL);
    return CLARET_OK;
}

claret_status clr_image_call_finish(claret_array **out, clr_image_call *call, claret_status status)
{
    if (clr_steps_note(&call->work, status) && call->target != call->output)
        clr_steps_assign(&call->work, call->output, CLARET_VALUE(call->target));
    return clr_steps_finish(out, &call->work, call->output);
}

claret_status clr_image_call_check_real(const clr_image_call *call)
{
    if (!clr_is_complex(call->image->dtype)) return CLARET_OK;
    return clr_fail(CLARET_ERROR_TYPE, "%s takes real numbers, not %s", call->name,
                    claret_dtype_name(call->image->dtype));
}

bool clr_image_call_has_one_mode(const clr_image_call *call)
{
    for (int k = 1; k < call->axis_count; k++)
        if (call->modes[k] != call->modes[0]) return false;
    return true;
}

claret_status clr_image_call_check_one_mode(const clr_image_call *call)
{
    if (clr_image_call_has_one_mode(call)) return CLARET_OK;
    return clr_fail(CLARET_ERROR_VALUE, "%s takes one mode for all axes here", call->name);
}

claret_array *clr_steps_part(clr_work *work, const claret_array *array, int part)
{
    if (work->status || !clr_is_complex(array->dtype))
        return work->status ? NULL : (claret_array *)array;
    clr_layout layout;
    clr_layout_copy(&layout, &array->layout);
    layout.item /= 2;
    if (claret_array_size(array)) layout.offset += part * layout.item;
    return CLR_STEP(work, clr_array_view, array, clr_real_dtype(array->dtype), &layout);
}

claret_array *clr_steps_dense(clr_work *work, const claret_array *array, claret_dtype dtype)
{
    if (work->status) return NULL;
    return array->dtype == dtype && claret_array_is_contiguous(array, CLARET_ORDER_C)
               ? clr_steps_cast(work, array, dtype)
               : clr_steps_copy(work, array, dtype);
}
