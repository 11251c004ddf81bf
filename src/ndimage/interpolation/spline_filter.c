/* The coefficients of a B-spline through an image. The usual filter is recursive, and so runs along
 * each line in turn. But its response to an impulse falls below the rounding error within a few
 * dozen places, so here it is a correlation, in which all elements are independent. */
#include "ndimage/interpolation/spline_filter.h"

#include "ndimage/filters/window.h"

#include <float.h>
#include <math.h>

/* The slowest response, of order 5, is below 1e-17 after 48 places. */
enum { REACH = 64, PLACES = 2 * REACH + 1 };

/* The root within the unit circle of z + 1 / z = sum. */
static double pole_of(double sum)
{
    return 2 / (sum - sqrt(sum * sum - 4));
}

/* Finds the poles from the spline's values at the integers, and gives their number. */
static int find_poles(double poles[2], int order)
{
    /* At 0 and at 1, in units of the last value that is not zero. */
    static const double values[][2] = {[2] = {6}, [3] = {4}, [4] = {230, 76}, [5] = {66, 26}};
    double centre = values[order][0], next = values[order][1];
    if (order < 4) {
        poles[0] = pole_of(-centre);
        return 1;
    }
    double lower = -(next + sqrt(next * next - 4 * (centre - 2))) / 2;
    poles[0] = pole_of(lower);
    poles[1] = pole_of((centre - 2) / lower);
    return 2;
}

/* Fills in the response, and gives the distance beyond which it is less than `tiny`. */
static int respond_to_impulse(double response[PLACES], int order, double tiny)
{
    double poles[2], *middle = response + REACH;
    int count = find_poles(poles, order), radius = 0;
    for (int k = 0; k < PLACES; k++)
        response[k] = k == REACH;
    for (int p = 0; p < count; p++) {
        double z = poles[p];
        for (int k = 1; k < PLACES; k++)
            response[k] += z * response[k - 1];
        for (int k = PLACES - 2; k >= 0; k--)
            response[k] += z * response[k + 1];
        for (int k = 0; k < PLACES; k++)
            response[k] *= (1 - z) * (1 - z);
    }
    for (; fabs(middle[radius + 1]) >= tiny; radius++)
        middle[-radius - 1] = middle[radius + 1];
    return radius;
}

claret_status clr_check_spline_order(const clr_image_call *call, int order)
{
    if (order >= 0 && order <= CLR_MOST_SPLINE_ORDER) return CLARET_OK;
    return clr_fail(CLARET_ERROR_VALUE, "%s: a spline's order is from 0 to %d, not %d", call->name,
                    CLR_MOST_SPLINE_ORDER, order);
}

static claret_status find_coefficients(clr_image_call *call, int order)
{
    CLR_TRY(clr_check_spline_order(call, order));
    if (!call->options.dtype) call->dtype = clr_widest_real(&call->work);
    CLR_TRY(clr_image_call_target(call, claret_array_shape(call->image),
                                  clr_is_complex(call->image->dtype)));
    if (order < 2) return clr_filter_each_axis(call, 0, NULL, NULL);
    /* As in SciPy, a mode without a period borrows one. */
    for (int k = 0; k < call->axis_count; k++) {
        claret_boundary *mode = &call->modes[k];
        if (*mode == CLARET_BOUNDARY_NEAREST) *mode = CLARET_BOUNDARY_REFLECT;
        if (*mode > CLARET_BOUNDARY_GRID_WRAP) *mode = CLARET_BOUNDARY_MIRROR;
        call->origins[k] = 0;
    }
    bool is_narrow = clr_real_dtype(call->target->dtype) == CLARET_F32;
    double response[PLACES];
    int radius = respond_to_impulse(response, order, (is_narrow ? FLT_EPSILON : DBL_EPSILON) / 4);
    return clr_correlate_each_axis(call, response + REACH - radius, 2 * radius + 1);
}

claret_status claret_spline_filter(claret_array **out, claret_queue *queue,
                                   const claret_array *image, int order,
                                   const claret_ndimage_options *options)
{
    CLR_OUTPUT(out);
    clr_image_call call;
    CLR_TRY(clr_image_call_start(&call, "spline_filter", queue, image, options,
                                 CLARET_BOUNDARY_MIRROR));
    return clr_image_call_finish(out, &call, find_coefficients(&call, order));
}
