/* The orders of spline that interpolation and its filter take. */
#ifndef CLR_NDIMAGE_INTERPOLATION_SPLINE_FILTER_H
#define CLR_NDIMAGE_INTERPOLATION_SPLINE_FILTER_H

#include "ndimage/image_call.h"

enum { CLR_MOST_SPLINE_ORDER = 5 };

CLARET_MUST_USE claret_status clr_check_spline_order(const clr_image_call *call, int order);

#endif
