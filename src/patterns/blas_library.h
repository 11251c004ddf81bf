/* OpenBLAS and LAPACKE, which are opened at first use. Their integers have 32 bits. */
#ifndef CLR_PATTERNS_BLAS_LIBRARY_H
#define CLR_PATTERNS_BLAS_LIBRARY_H

#include "base/error.h"

#include <claret/dtype.h>

/* Their C interfaces number these alike. */
enum { CLR_BLAS_ROW_MAJOR = 101, CLR_BLAS_COLUMN_MAJOR = 102 };

typedef void clr_blas_function(void);

/* Each dtype is float32, float64 or complex. For float64 and "gemm" this gives cblas_dgemm, or NULL
 * without OpenBLAS. */
clr_blas_function *clr_find_blas(claret_dtype dtype, const char *routine);

bool clr_has_lapack(void);
/* For complex128 and "heevd" it gives LAPACKE_zheevd. A failure says what to install. */
CLARET_MUST_USE claret_status clr_find_lapack(clr_blas_function **out, claret_dtype dtype,
                                              const char *routine);

#endif
