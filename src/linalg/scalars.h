/* The start of every decomposition's kernel: real or complex arithmetic, from scalars.cl. */
#ifndef CLR_LINALG_SCALARS_H
#define CLR_LINALG_SCALARS_H

#include "base/text.h"
#include "patterns/tuning/tuning.h"

#include <claret/dtype.h>

/* It has no padding, so that it can be hashed. */
typedef struct clr_scalar_variant {
    int32_t dtype, lanes, gpu_shape, stale_local_ids;
} clr_scalar_variant;

static inline clr_scalar_variant clr_scalar_variant_of(claret_dtype dtype, int lanes,
                                                       const clr_tuning *tuning)
{
    return (clr_scalar_variant){(int32_t)dtype, lanes, tuning->gpu_shape, tuning->stale_local_ids};
}

void clr_write_scalars(clr_text *source, const clr_scalar_variant *variant);

#endif
