/* What a solver's own file may use. That file defines
 *
 *     State    its numbers, which start with a Report
 *     Factors  what a pass over the vectors needs of them
 *     bool advance(State *, Factors *, int phase, Sums, const Problem *)
 *     Sums sweep(Factors, int phase, const Problem *)
 *
 * advance takes the sums of the phase before, and says whether this one has a pass to make. sweep
 * is one work-item's share of that pass. */

#define STATE_BYTES 256
#define START 1 /* the first phase of every solver */
#define RUNNING (-1)

/* The solver's own numbers have the device's best precision. */
#if HAS_DOUBLES
typedef double Wide;
typedef double2 Sums;
#define as_wide(bits) as_double(bits)
#else
typedef float Wide;
typedef float2 Sums;
#define as_wide(bits) as_float((uint)(bits))
#endif

typedef struct {
    long iterations, stop;
    Wide results[6];
} Report;

typedef struct {
    global Scalar *vectors[5], *product;
    global const Scalar *b;
    long rows, columns, most_iterations;
    Wide settings[4];
    bool has_product; /* this phase follows one */
} Problem;

/* The hint also lets a CPU's compiler take a sum in lanes. */
#if GPU_SHAPE
#define EACH_ELEMENT EACH_PLACE
#else
#define EACH_ELEMENT(i, count) _Pragma("clang loop vectorize(assume_safety)") EACH_PLACE (i, count)
#endif
