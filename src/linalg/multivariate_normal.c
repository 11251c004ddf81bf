/* Correlated normal variates: independent ones, times a factor of their covariance matrix. */
#include "base/options.h"
#include "graph/trees/trees.h"
#include "linalg/steps.h"
#include "ops/readback.h"

#include <claret/ops.h>
#include <claret/random.h>
#include <claret/solvers.h>
#include <claret/spectra.h>
#include <float.h>
#include <math.h>

/* Unlike Cholesky's factor, this exists for a singular matrix too. */
static claret_array *factor_by_spectrum(clr_work *work, const claret_array *covariance)
{
    claret_array *values, *vectors;
    if (!CLR_STEP_DO(work, claret_eigh(&values, &vectors, work->queue, covariance, NULL)))
        return NULL;
    claret_array *factor =
        CLR_STEP2(work, MULTIPLY, vectors, CLR_STEP1(work, SQRT, CLR_STEP1(work, ABS, values)));
    claret_array_release(values);
    claret_array_release(vectors);
    return factor;
}

/* Only a symmetric matrix without negative eigenvalues is its factor times the transpose. */
static bool is_factor_of(clr_work *work, const claret_array *factor, const claret_array *covariance,
                         double tolerance)
{
    claret_array *square = clr_steps_matmul(work, factor, clr_steps_transpose(work, factor));
    claret_array *error = CLR_STEP1(work, ABS, CLR_STEP2(work, SUBTRACT, square, covariance));
    claret_array *scale = clr_steps_reduce(work, CLARET_MAX, CLR_STEP1(work, ABS, covariance),
                                           CLARET_AXES_DEFAULT, false);
    if (covariance->dtype == CLARET_F32) tolerance = fmax(tolerance, sqrtf(FLT_EPSILON));
    claret_array *allowed = CLR_STEP2(work, MULTIPLY, CLR_STEP2(work, ADD, scale, 1), tolerance);
    claret_array *is_close = clr_steps_reduce(
        work, CLARET_ALL, CLR_STEP2(work, LESS_EQUAL, error, allowed), CLARET_AXES_DEFAULT, false);
    clr_number found;
    return CLR_STEP_DO(work, clr_read_numbers(&found, is_close)) && found.integer;
}

static claret_status check_moments(const claret_array *mean, const claret_array *covariance,
                                   claret_shape shape)
{
    claret_shape given = claret_array_shape(covariance);
    if (clr_is_complex(mean->dtype) || clr_is_complex(covariance->dtype))
        return clr_fail(CLARET_ERROR_TYPE, "multivariate_normal: mean and cov must be real");
    if (mean->layout.ndim != 1 || !mean->layout.shape[0] ||
        !clr_shape_equal(given, CLARET_SHAPE(mean->layout.shape[0], mean->layout.shape[0])))
        return clr_fail(CLARET_ERROR_VALUE,
                        "multivariate_normal needs a vector and a square matrix of its length, not "
                        "shapes %s and %s",
                        clr_shape_format(claret_array_shape(mean)).text,
                        clr_shape_format(given).text);
    CLR_TRY(clr_shape_check(shape, sizeof(double)));
    if (shape.ndim < CLARET_MAX_DIMS) return CLARET_OK;
    return clr_fail(CLARET_ERROR_LIMIT, "an array may have %d axes", CLARET_MAX_DIMS);
}

claret_status claret_random_multivariate_normal(claret_array **out, claret_queue *queue,
                                                claret_generator *generator,
                                                const claret_array *mean,
                                                const claret_array *covariance,
                                                const claret_multivariate_normal_options *given)
{
    CLR_OUTPUT(out);
    CLR_REQUIRE(generator);
    claret_multivariate_normal_options options;
    CLR_TRY(clr_options_read(&options, sizeof options, given));
    clr_work steps, *work = &steps;
    CLR_TRY(clr_steps_start(work, queue,
                            CLARET_ARRAYS((claret_array *)mean, (claret_array *)covariance),
                            "multivariate_normal"));
    CLR_TRY(check_moments(mean, covariance, options.shape));
    int64_t dims[CLARET_MAX_DIMS], length = mean->layout.shape[0];
    for (size_t axis = 0; axis < options.shape.ndim; axis++)
        dims[axis] = options.shape.dims[axis];
    dims[options.shape.ndim] = length;
    claret_dtype real = clr_is_recordable(work->queue, CLARET_F64) ? CLARET_F64 : CLARET_F32;
    claret_array *matrix = clr_steps_cast(work, covariance, real);
    claret_array *factor = options.by_cholesky
                               ? CLR_STEP(work, claret_cholesky, work->queue, matrix, false)
                               : factor_by_spectrum(work, matrix);
    if (options.is_valid)
        *options.is_valid =
            is_factor_of(work, factor, covariance, options.tolerance ? options.tolerance : 1e-8);
    claret_array *normals = CLR_STEP(
        work, claret_random_draw, work->queue, generator, CLARET_RANDOM_NORMAL, (claret_values){0},
        CLARET_OPTIONS(claret_draw_options,
                       .shape = CLARET_SHAPE(clr_shape_count(options.shape), length)));
    claret_array *points = clr_steps_matmul(work, normals, clr_steps_transpose(work, factor));
    points = CLR_STEP2(work, ADD, points, clr_steps_cast(work, mean, real));
    return clr_steps_finish(
        out, work, clr_steps_reshape(work, points, (claret_shape){options.shape.ndim + 1, dims}));
}
