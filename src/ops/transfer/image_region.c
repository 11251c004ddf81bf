/* The bounds check of an image's region, whose message shows the image's shape. */
#include "ops/transfer/image_region.h"

#include "array/layout.h"

#include <inttypes.h>

claret_status clr_patch_checked(clr_patch *out, claret_image *image, const claret_region *region)
{
    for (size_t axis = 0; region && axis < image->ndim; axis++) {
        int64_t origin = region->origin[axis], extent = region->shape[axis];
        if (origin < 0 || extent < 0 || extent > image->shape[axis] - origin)
            return clr_fail(CLARET_ERROR_INDEX,
                            "%" PRId64 " pixels from %" PRId64
                            " on axis %zu reach outside an image of shape %s",
                            extent, origin, axis,
                            clr_shape_format((claret_shape){image->ndim, image->shape}).text);
    }
    *out = clr_patch_of(image, region);
    return CLARET_OK;
}
