/* Writes the constants that scalars.cl needs, and then that file. */
#include "linalg/scalars.h"

#include "array/dtype.h"

extern const char clr_prelude_cl[], clr_scalars_cl[];

void clr_write_scalars(clr_text *source, const clr_scalar_variant *variant)
{
    claret_dtype dtype = (claret_dtype)variant->dtype;
    clr_text_printf(source,
                    "#define GPU_SHAPE %d\n#define STALE_LOCAL_IDS %d\n#define LANES %d\n"
                    "#define IS_COMPLEX %d\n#define IS_DOUBLE %d\n",
                    variant->gpu_shape, variant->stale_local_ids, variant->lanes,
                    clr_is_complex(dtype), clr_real_dtype(dtype) == CLARET_F64);
    clr_text_add(source, clr_prelude_cl);
    clr_text_add(source, clr_scalars_cl);
}
