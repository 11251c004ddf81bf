/* Builds and launches the kernels of this layer, which all start with ndimage_common.cl. */
#ifndef CLR_NDIMAGE_LAUNCH_H
#define CLR_NDIMAGE_LAUNCH_H

#include "patterns/plain_kernel.h"

/* A kernel sees NAME as the dtype's name in OpenCL C, with NAME_IS_FLOAT, NAME_IS_SIGNED,
 * NAME_IS_BOOL and NAME_BYTES. */
typedef struct clr_named_dtype {
    const char *name;
    claret_dtype dtype;
} clr_named_dtype;

/* Each list ends at its first empty entry. Profiles show the entry and the first dtype. */
typedef struct clr_ndimage_kernel {
    const char *entry; /* with the constants and the dtypes, it decides all the text */
    const char *sources[3];
    clr_named_dtype dtypes[5];
    clr_constant constants[8];
    /* Optional: text that comes before the sources. */
    void (*write)(clr_text *source, const void *details);
    const void *details;
    int lanes;       /* of a pack; 0 is 1 */
    int group;       /* work-items */
    bool wide_index; /* an Index needs 64 bits */
} clr_ndimage_kernel;

/* A CPU's group is one work-item, and a GPU's is `wanted` or as near as the device allows. */
int clr_ndimage_group(const claret_queue *queue, const clr_tuning *tuning, int wanted);
/* Whether a 32-bit Index could overflow on the array's elements or on their offsets. */
bool clr_needs_wide_index(const claret_array *array);

CLARET_MUST_USE claret_status clr_ndimage_launch(claret_queue *queue, const clr_tuning *tuning,
                                                 const clr_ndimage_kernel *kernel, int64_t groups,
                                                 const clr_argument *arguments, size_t count);
/* Launches a kernel with a work-item for each RUN of the elements. It sets that constant, and the
 * group. */
CLARET_MUST_USE claret_status clr_ndimage_launch_runs(claret_queue *queue,
                                                      clr_ndimage_kernel *kernel, int64_t elements,
                                                      const clr_argument *arguments, size_t count);

/* An array's stride, in elements. */
static inline int64_t clr_element_stride(const claret_array *array, int axis)
{
    return array->layout.strides[axis] / array->layout.item;
}

/* The bits of a real dtype's nearest value, as BITS_AS takes them. Integers are cut towards zero.
 */
int64_t clr_number_bits(double number, claret_dtype dtype);

#endif
