/* Evaluates a B-spline of some ORDER over AXES axes of an image, at a point for each result. The
 * points are read from an array, or are an affine function of the result's indices. A work-item
 * takes RUN packs of results, in C order. The lanes of a pack part ways only near an edge. They are
 * SPACING apart in a row, so that neighbours on a GPU take neighbouring results. */

#define TAPS (ORDER + 1)
#define LAST (RESULT_AXES - 1)
#define EACH_AXIS(a) UNROLLED (int a = 0; a < AXES; a++)
#define EACH_TAP(t) UNROLLED (int t = 0; t < TAPS; t++)
#if GPU_SHAPE
#define EACH_RARE_LANE EACH_LANE
#else
#define EACH_RARE_LANE(l) _Pragma("nounroll") for (int l = 0; l < LANES; l++)
#endif

typedef PACK_OF(REAL) Reals;
typedef PACK_OF(VALUE) Values;
typedef PACK_OF(INDEX) Indices;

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
    long packs, points_stride, mode, cval, padding;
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
INLINE void find_weights(Values *weights, Values fraction)
{
    weights[0] = 1;
    UNROLLED (int degree = 1; degree <= ORDER; degree++) {
        Values carried = 0;
        UNROLLED (int t = 0; t < degree; t++) {
            Values share = weights[t] * ((VALUE)1 / degree);
            weights[t] = carried + ((VALUE)(t + 1) - fraction) * share;
            carried = (fraction + (VALUE)(degree - 1 - t)) * share;
        }
        /* SciPy's rounding decides integers that lie halfway. */
        weights[degree] = ORDER == 1 ? 1 - weights[0] : carried;
    }
}

/* The taps along one axis. */
typedef struct {
    Indices offsets[TAPS];
    Values weights[TAPS];
    Indices beyond; /* bit t says that tap t is cval */
} Taps;

INLINE void find_taps(Taps *taps, Reals x, Index extent, Index stride, int mode)
{
    if (ORDER % 2 == 0) x += (REAL)0.5f;
    Reals knot = CONVERT_PACK(REAL, CONVERT_PACK(INDEX, x));
    knot = x < knot ? knot - 1 : knot;
    find_weights(taps->weights, CONVERT_PACK(VALUE, x - knot));
    Indices first = CONVERT_PACK(INDEX, knot) - ORDER / 2;
    taps->beyond = 0;
    EACH_TAP (t)
        taps->offsets[t] = (first + t) * stride;
    if (!ANY_LANE(first < 0 || first + ORDER >= extent)) return;
    EACH_RARE_LANE (l)
        EACH_TAP (t) {
            Index at = element_for(LANE(first, l) + t, extent, mode >= WRAP ? MIRROR : mode);
            LANE(taps->offsets[t], l) = GREATER(at, 0) * stride;
            LANE(taps->beyond, l) |= (at < 0) << t;
        }
}

INLINE Values add_taps(global const SOURCE *source, Indices start, const Taps *taps, VALUE cval)
{
    int rows = 1;
    UNROLLED (int a = 1; a < AXES; a++)
        rows *= TAPS;
    Values sum = 0;
#if GPU_SHAPE && (AXES <= 2 || (AXES == 3 && TAPS <= 4) || (AXES <= 5 && TAPS <= 2))
#pragma unroll
#endif
    for (int row = 0; row < rows; row++) {
        int chosen[AXES], rest = row;
        UNROLLED (int a = AXES - 2; a >= 0; a--) {
            chosen[a] = rest % TAPS;
            rest /= TAPS;
        }
        EACH_TAP (t) {
            chosen[AXES - 1] = t;
            Indices offset = start, is_beyond = 0;
            EACH_AXIS (a) {
                offset += taps[a].offsets[chosen[a]];
                is_beyond |= taps[a].beyond >> chosen[a] & 1;
            }
            Values term = 0;
            EACH_LANE (l)
                LANE(term, l) =
                    GRID_IS_CONSTANT && LANE(is_beyond, l) ? cval : (VALUE)source[LANE(offset, l)];
            EACH_AXIS (a)
                term *= taps[a].weights[chosen[a]];
            sum += term;
        }
    }
    return sum;
}

INLINE Values values_at(global const SOURCE *source, Indices start, const Reals *point,
                        const Plan *plan)
{
    VALUE cval = BITS_AS(VALUE, plan->cval);
    Taps taps[AXES];
    int outside = 0; /* a bit for each lane */
    EACH_AXIS (a) {
        Index extent = plan->axes[a].extent;
        Reals x = point[a] + (REAL)(int)plan->padding;
        REAL last = extent - 1;
        if (ANY_LANE(!(x >= 0 && x <= last))) {
            EACH_RARE_LANE (l) {
                REAL one = LANE(x, l);
                bool is_near = (one >= 0 && one <= last) || bring_near(&one, extent, plan->mode);
                outside |= !is_near << l;
                LANE(x, l) = is_near ? one : last / 2;
            }
            if (outside == (1 << LANES) - 1) return cval;
        }
        find_taps(&taps[a], x, extent, plan->axes[a].stride, plan->mode);
    }
    Values values = add_taps(source, start, taps, cval);
    if (outside)
        EACH_LANE (l)
            LANE(values, l) = outside >> l & 1 ? cval : LANE(values, l);
    return values;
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

/* The indices are those of the pack's first result. */
INLINE void find_results(global TARGET *target, global const SOURCE *source,
                         global const GIVEN *points, const Index *indices, const Plan *plan)
{
    /* Lanes past the end of a row repeat its last result. */
    Indices to = 0, from = 0, along = 0;
    EACH_LANE (l)
        LANE(along, l) = LESSER(indices[LAST] + l * SPACING, (Index)plan->results[LAST].extent - 1);
    Reals point[AXES];
    EACH_AXIS (a)
        point[a] = BITS_AS(REAL, plan->axes[a].offset);
    UNROLLED (int r = 0; r <= LAST; r++) {
        Indices index = r == LAST ? along : (Indices)indices[r];
        to += index * (Index)plan->results[r].target_stride;
        from += index * (Index)plan->results[r].stride;
        Reals place = CONVERT_PACK(REAL, index) + BITS_AS(REAL, plan->results[r].shift);
        EACH_AXIS (a)
            point[a] += place * BITS_AS(REAL, plan->results[r].column[a]);
    }
    if (READS_POINTS) {
        EACH_AXIS (a)
            EACH_LANE (l)
                LANE(point[a], l) = points[LANE(from, l) + a * (Index)plan->points_stride];
        from = 0;
    }
    Values values = values_at(source, from, point, plan);
    EACH_LANE (l)
        target[LANE(to, l)] = target_of(LANE(values, l));
}

kernel void interpolate(Plan plan, global const char *source, global char *target,
                        global const char *points)
{
    Index first = (Index)get_global_id(0) * RUN, indices[RESULT_AXES];
    UnsignedIndex rest = first;
    UNROLLED (int r = LAST; r >= 0; r--) {
        uint spacing = r == LAST ? SPACING : 1, stretch = r == LAST ? SPACING * LANES : 1;
        UnsignedIndex steps =
            ((UnsignedIndex)plan.results[r].extent + stretch - 1) / stretch * spacing;
        UnsignedIndex outer = r ? rest / steps : 0, step = rest - outer * steps;
        indices[r] = step / spacing * stretch + step % spacing;
        rest = outer;
    }
    for (int k = 0; k < RUN && first + k < (Index)plan.packs; k++) {
        find_results((global TARGET *)(target + plan.target_start),
                     (global const SOURCE *)(source + plan.source_start),
                     (global const GIVEN *)(points + plan.points_start), indices, &plan);
        UNROLLED (int r = LAST; r >= 0; r--) {
            indices[r] += r == LAST ? LANES : 1;
            if (indices[r] < (Index)plan.results[r].extent) break;
            indices[r] = 0;
        }
    }
}
