/* Real or complex arithmetic for a kernel: scalars.cl, and the constants that it needs. */
#ifndef CLR_LINALG_SCALARS_H
#define CLR_LINALG_SCALARS_H

#include "array/dtype.h"

extern const char clr_scalars_cl[];

#define CLR_SCALAR_CONSTANTS(dtype)                                                                \
    {"IS_COMPLEX", clr_is_complex(dtype)},                                                         \
    {                                                                                              \
        "IS_DOUBLE", clr_real_dtype(dtype) == CLARET_F64                                           \
    }

#endif
