/* Checks the region of an image that a caller names. */
#ifndef CLR_OPS_TRANSFER_IMAGE_REGION_H
#define CLR_OPS_TRANSFER_IMAGE_REGION_H

#include "memory/image/commands.h"

/* NULL is for the whole image. */
CLARET_MUST_USE claret_status clr_patch_checked(clr_patch *out, claret_image *image,
                                                const claret_region *region);

#endif
