/* Evaluates a B-spline of some ORDER over AXES axes of an image, at a point for each result. The
 * points are read from an array, or are an affine function of the result's indices. A work-item
 * takes RUN results, in C order. */

#define TAPS (ORDER + 1)
#define LAST (RESULT_AXES - 1)
#define EACH_AXIS(a) UNROLLED (int a = 0; a < AXES; a++)
#define EACH_TAP(t) UNROLLED (int t = 0; t < TAPS; t++)

/* Fields that hold a REAL or a VALUE have its bits. */
typedef struct {
    long extent, stride, offset;
} Axis;

typedef struct {
    long extent, target_stride;
    long stride; /* of the points if they are read, or else of the image along an axis that is kept
                  */
    long shift, column[AXES];
} ResultAxis;

typedef struct {
    long source_start, target_start, points_start; /* in bytes */
    long count, points_stride, mode, cval, padding;
    Axis axes[AXES];
    ResultAxis results[RESULT_AXES];
} Plan;

INLINE REAL less_periods(REAL x, REAL period)
{
    return x - period * trunc(x / period);
}

/* Brings a coordinate beyond the image to within reach of it, or gives false for cval. The cases
 * follow SciPy's, since they decide which way a point halfway between two elements is rounded. */
INLINE bool bring_near(REAL *coordinate, REAL extent, int mode)
{
    REAL x = *coordinate, last = extent - 1;
    if (mode == CONSTANT || !isfinite(x)) return false;
    if (mode == GRID_WRAP) {
        x = less_periods(x, extent);
    } else if (mode == NEAREST || mode == GRID_CONSTANT) {
        /* The taps alone find the edge. */
    } else if (last == 0) {
        x = 0;
    } else if (mode == WRAP) {
        x = less_periods(x, last) + (x < 0 ? last : 0);
    } else if (mode == MIRROR) {
        x = less_periods(x, 2 * last);
        x = x <= -last ? x + 2 * last : x < 0 ? -x : x >= extent ? 2 * last - x : x;
    } else {
        if (x != -2 * extent) x = less_periods(x, 2 * extent);
        x = x < -extent ? x + 2 * extent : x < 0 ? -x - 1 : x >= extent ? 2 * extent - x - 1 : x;
    }
    *coordinate = clamp(x, -extent - TAPS, extent + TAPS);
    return true;
}

/* De Boor's recurrence, for a point that lies `fraction` past a knot. */
INLINE void find_weights(VALUE *weights, VALUE fraction)
{
    weights[0] = 1;
    UNROLLED (int degree = 1; degree <= ORDER; degree++) {
        VALUE carried = 0;
        UNROLLED (int t = 0; t < degree; t++) {
            VALUE share = weights[t] * ((VALUE)1 / degree);
            weights[t] = carried + (t + 1 - fraction) * share;
            carried = (fraction + (degree - 1 - t)) * share;
        }
        /* SciPy's rounding decides integers that lie halfway. */
        weights[degree] = ORDER == 1 ? 1 - weights[0] : carried;
    }
}

/* Bit t of `beyond[a]` says that tap t along the axis is cval. */
INLINE VALUE add_taps(global const SOURCE *source, Index offsets[AXES][TAPS],
                      VALUE weights[AXES][TAPS], const int *beyond, VALUE cval)
{
    int rows = 1;
    UNROLLED (int a = 1; a < AXES; a++)
        rows *= TAPS;
    VALUE sum = 0;
#if AXES <= 2 || (AXES == 3 && TAPS <= 4) || (AXES <= 5 && TAPS <= 2)
#pragma unroll
#endif
    for (int row = 0; row < rows; row++) {
        int taps[AXES], rest = row;
        UNROLLED (int a = AXES - 2; a >= 0; a--) {
            taps[a] = rest % TAPS;
            rest /= TAPS;
        }
        EACH_TAP (t) {
            taps[AXES - 1] = t;
            Index offset = 0;
            int is_beyond = 0;
            EACH_AXIS (a) {
                offset += offsets[a][taps[a]];
                is_beyond |= beyond[a] >> taps[a] & 1;
            }
            VALUE term = source[offset];
            if (GRID_IS_CONSTANT && is_beyond) term = cval;
            EACH_AXIS (a)
                term *= weights[a][taps[a]];
            sum += term;
        }
    }
    return sum;
}

INLINE VALUE value_at(global const SOURCE *source, const REAL *point, const Plan *plan)
{
    VALUE weights[AXES][TAPS], cval = BITS_AS(VALUE, plan->cval);
    Index offsets[AXES][TAPS];
    int beyond[AXES], mode = plan->mode;
    EACH_AXIS (a) {
        Index extent = plan->axes[a].extent, stride = plan->axes[a].stride;
        REAL x = point[a] + (int)plan->padding;
        if (!(x >= 0 && x <= extent - 1) && !bring_near(&x, extent, mode)) return cval;
        if (ORDER % 2 == 0) x += 0.5f;
        Index knot = (Index)x - (x < (Index)x), first = knot - ORDER / 2;
        find_weights(weights[a], x - knot);
        beyond[a] = 0;
        EACH_TAP (t)
            offsets[a][t] = (first + t) * stride;
        if (first >= 0 && first + ORDER < extent) continue;
        EACH_TAP (t) {
            Index at = element_for(first + t, extent, mode >= WRAP ? MIRROR : mode);
            offsets[a][t] = GREATER(at, 0) * stride;
            beyond[a] |= (at < 0) << t;
        }
    }
    return add_taps(source, offsets, weights, beyond, cval);
}

INLINE TARGET target_of(VALUE value)
{
#if TARGET_IS_FLOAT
    return value;
#elif TARGET_IS_BOOL
    return fabs(value) >= 1;
#else
    return JOINED(JOINED(convert_, TARGET), _sat)(value > 0 ? value + 0.5f : value - 0.5f);
#endif
}

INLINE void find_result(global TARGET *target, global const SOURCE *source,
                        global const GIVEN *points, const Index *indices, const Plan *plan)
{
    Index to = 0, from = 0;
    REAL point[AXES];
    EACH_AXIS (a)
        point[a] = BITS_AS(REAL, plan->axes[a].offset);
    UNROLLED (int r = 0; r <= LAST; r++) {
        to += indices[r] * (Index)plan->results[r].target_stride;
        from += indices[r] * (Index)plan->results[r].stride;
        REAL index = indices[r] + BITS_AS(REAL, plan->results[r].shift);
        EACH_AXIS (a)
            point[a] += index * BITS_AS(REAL, plan->results[r].column[a]);
    }
    if (READS_POINTS)
        EACH_AXIS (a)
            point[a] = points[from + a * (Index)plan->points_stride];
    target[to] = target_of(value_at(READS_POINTS ? source : source + from, point, plan));
}

kernel void interpolate(Plan plan, global const char *source, global char *target,
                        global const char *points)
{
    Index first = (Index)get_global_id(0) * RUN, indices[RESULT_AXES];
    UnsignedIndex rest = first;
    UNROLLED (int r = LAST; r >= 0; r--) {
        UnsignedIndex extent = plan.results[r].extent, outer = r ? rest / extent : 0;
        indices[r] = rest - outer * extent;
        rest = outer;
    }
    for (int k = 0; k < RUN && first + k < (Index)plan.count; k++) {
        find_result((global TARGET *)(target + plan.target_start),
                    (global const SOURCE *)(source + plan.source_start),
                    (global const GIVEN *)(points + plan.points_start), indices, &plan);
        UNROLLED (int r = LAST; r >= 0; r--) {
            if (++indices[r] < (Index)plan.results[r].extent) break;
            indices[r] = 0;
        }
    }
}
