/* Each feature as a C program would call it, without text. four_ways.py loads this library, times
 * the calls, and runs the statement beside each through the other interfaces. */
#include <claret/claret.h>

static claret_queue *q;
static claret_bundle *inputs;
static claret_array *result;
/* The inputs, which four_ways.py describes. */
static claret_array *a, *b, *s, *f, *i, *k, *m, *v, *t, *stack;
static int64_t n;

/* What a statement makes on its way, which is released after it. */
static struct {
    claret_expr *trees[8];
    claret_array *views[8];
    int tree_count, view_count;
} made;

/* A step that fails gives a null operand, which the call that takes it reports. */
static claret_value apply(claret_op op, claret_values operands)
{
    claret_expr **tree = &made.trees[made.tree_count++];
    return claret_value_expr(claret_expr_apply(tree, op, operands) ? NULL : *tree);
}

static claret_array *view(const claret_array *array, claret_indices indices)
{
    claret_array **part = &made.views[made.view_count++];
    return claret_view(part, array, indices) ? NULL : *part;
}

static claret_array *transposed(const claret_array *array)
{
    claret_array **turned = &made.views[made.view_count++];
    return claret_transpose(turned, array, CLARET_AXES_DEFAULT) ? NULL : *turned;
}

static claret_status load(const char *path)
{
    return claret_load_array(&result, q, path, NULL);
}

#define V CLARET_VALUE
#define OF(op, x) apply(CLARET_OP_##op, CLARET_VALUES(V(x)))
#define OP(x, op, y) apply(CLARET_OP_##op, CLARET_VALUES(V(x), V(y)))
#define SLICE(x, start, stop) view(x, CLARET_INDICES(claret_slice(start, stop, 1)))
#define RUN(tree) claret_expr_run(&result, q, (tree).as.expr)
#define REDUCE(kind, x, over)                                                                      \
    claret_reduce(&result, q, CLARET_##kind, V(x),                                                 \
                  CLARET_OPTIONS(claret_reduce_options, .axes = (over)))
#define DRAW(kind, parameter)                                                                      \
    claret_random_draw(&result, q, claret_generator_default(), CLARET_RANDOM_##kind,               \
                       CLARET_VALUES(V(parameter)),                                                \
                       CLARET_OPTIONS(claret_draw_options, .shape = CLARET_SHAPE(n)))
#define ALL CLARET_AXES_DEFAULT

/* clang-format off */
#define FEATURES(X)                                                                                \
    X(add, "a + b", claret_binary(&result, q, CLARET_OP_ADD, a, b))                                \
    X(chain, "sqrt(a*a + b*b) * 0.5",                                                              \
      RUN(OP(OF(SQRT, OP(OP(a, MULTIPLY, a), ADD, OP(b, MULTIPLY, b))), MULTIPLY, 0.5)))           \
    X(wave, "exp(-a) * sin(b)", RUN(OP(OF(EXP, OF(NEGATIVE, a)), MULTIPLY, OF(SIN, b))))           \
    X(power, "abs(a) ** b", RUN(OP(OF(ABS, a), POWER, b)))                                         \
    X(modulo, "i % 7", claret_binary(&result, q, CLARET_OP_REMAINDER, i, 7))                       \
    X(choose, "where(a > b, a, 0)",                                                                \
      claret_apply(&result, q, CLARET_OP_WHERE, CLARET_VALUES(OP(a, GREATER, b), V(a), V(0))))     \
    X(cast, "a.astype(int32)", claret_cast(&result, a, CLARET_I32))                                \
    X(slices, "a[1:] - b[:-1]", RUN(OP(SLICE(a, 1, n), SUBTRACT, SLICE(b, 0, -1))))                \
    X(broadcast, "m * v", claret_binary(&result, q, CLARET_OP_MULTIPLY, m, v))                     \
    X(transpose, "ravel(m.T)", claret_reshape(&result, transposed(m), CLARET_SHAPE(-1)))           \
    X(distance, "sum((a - b)**2)", REDUCE(SUM, OF(SQUARE, OP(a, SUBTRACT, b)), ALL))               \
    X(columns, "sum(m, axis=0)", REDUCE(SUM, m, CLARET_AXES(0)))                                   \
    X(rows, "max(t, axis=1)", REDUCE(MAX, t, CLARET_AXES(1)))                                      \
    X(deviation, "std(t, axis=0)", REDUCE(STD, t, CLARET_AXES(0)))                                 \
    X(least, "argmin(a)", REDUCE(ARGMIN, a, ALL))                                                  \
    X(running, "cumsum(a)", claret_cumsum(&result, q, V(a), NULL))                                 \
    X(running_down, "cumsum(m, axis=0)",                                                           \
      claret_cumsum(&result, q, V(m),                                                              \
                    CLARET_OPTIONS(claret_cumulative_options, .axis = CLARET_AXES(0))))            \
    X(keep, "a[a > 0]", claret_select(&result, q, V(a), OP(a, GREATER, 0)))                        \
    X(find, "flatnonzero(a > 2)", claret_flatnonzero(&result, q, OP(a, GREATER, 2)))               \
    X(gather, "a[i]", claret_gather(&result, q, V(a), CLARET_SUBSCRIPTS(CLARET_BY(i))))            \
    X(sort, "sort(a)", claret_sort(&result, q, V(a), NULL))                                        \
    X(sort_single, "sort(f)", claret_sort(&result, q, V(f), NULL))                                 \
    X(sort_few, "sort(k)", claret_sort(&result, q, V(k), NULL))                                    \
    X(sort_rows, "sort(m)", claret_sort(&result, q, V(m), NULL))                                   \
    X(order, "argsort(a)", claret_argsort(&result, q, V(a), NULL))                                 \
    X(search, "searchsorted(s, a)", claret_searchsorted(&result, q, V(s), V(a), NULL))             \
    X(distinct, "unique(k)", claret_unique(&result, q, V(k), NULL))                                \
    X(count, "bincount(k)", claret_bincount(&result, q, V(k), NULL))                               \
    X(histogram, "histogram(a)[0]", claret_histogram(&result, NULL, q, V(a), NULL))                \
    X(range, "arange(n)", claret_arange(&result, q, V(0), V(n), V(1), 0))                          \
    X(spaced, "linspace(0, 1, n)", claret_linspace(&result, q, V(0), V(1), n, NULL))               \
    X(join, "concatenate([a, b])", claret_concatenate(&result, q, CLARET_VALUES(V(a), V(b)), NULL))\
    X(repeat, "repeat(a, 3)", claret_repeat(&result, q, V(a), V(3), ALL))                          \
    X(roll, "roll(m, 5, axis=1)", claret_roll(&result, q, V(m), CLARET_SHAPE(5), CLARET_AXES(1)))  \
    X(difference, "diff(m)", claret_diff(&result, q, V(m), 1, NULL))                               \
    X(dot, "a @ b", claret_matmul(&result, q, a, b))                                               \
    X(matvec, "m @ v", claret_matmul(&result, q, m, v))                                            \
    X(vecmat, "v @ m.T", claret_matmul(&result, q, v, transposed(m)))                              \
    X(tall, "a @ t", claret_matmul(&result, q, a, t))                                              \
    X(gram, "t.T @ t", claret_matmul(&result, q, transposed(t), t))                                \
    X(product, "m.T @ m", claret_matmul(&result, q, transposed(m), m))                             \
    X(normal, "random.normal(1, size=n)", DRAW(NORMAL, 1))                                         \
    X(poisson, "random.poisson(30, size=n)", DRAW(POISSON, 30))                                    \
    X(zeros, "zeros(n)", claret_zeros(&result, q, CLARET_F64, CLARET_SHAPE(n), NULL))              \
    X(median, "median(a)", claret_median(&result, q, V(a), NULL))                                  \
    X(spectrum, "fft.rfft2(m)", claret_fft(&result, q, CLARET_RFFT, m, NULL))                      \
    X(inverse, "linalg.inv(stack)", claret_inv(&result, q, stack))                                 \
    X(load_npy, "load('t.npy')", load("t.npy"))                                                    \
    X(load_csv, "loadtxt('t.csv', delimiter=',')", load("t.csv"))                                  \
    X(save_npy, "save('out.npy', t)", claret_save_array("out.npy", t, NULL))                       \
    X(save_csv, "savetxt('out.csv', t, delimiter=',')", claret_save_array("out.csv", t, NULL))

#define FUNCTION(name, statement, call) static claret_status feature_##name(void) { return call; }
#define ENTRY(name, statement, call) {statement, feature_##name},
/* clang-format on */

FEATURES(FUNCTION)

static const struct {
    const char *statement;
    claret_status (*call)(void);
} features[] = {FEATURES(ENTRY){0}};

/* What four_ways.py calls. A status other than 0 has its message in claret_error_message. */
const char *bench_statement(int feature);
claret_status bench_open(const char *path);
claret_status bench_call(int feature);
claret_status bench_finish(void);
claret_status bench_save(const char *path);

/* NULL after the last. */
const char *bench_statement(int feature)
{
    return features[feature].statement;
}

claret_status bench_open(const char *path)
{
    claret_status status = q ? CLARET_OK : claret_queue_open(&q, NULL);
    claret_bundle_release(inputs);
    inputs = NULL;
    if (!status) status = claret_load(&inputs, q, path, NULL);
    if (status) return status;
    claret_array **arrays[] = {&a, &b, &s, &f, &i, &k, &m, &v, &t, &stack};
    const char *names[] = {"a", "b", "s", "f", "i", "k", "m", "v", "t", "stack"};
    for (size_t at = 0; at < sizeof names / sizeof *names; at++)
        *arrays[at] = claret_bundle_find(inputs, names[at]);
    n = claret_array_size(a);
    return CLARET_OK;
}

/* Queues the work, and keeps its result until the next call. */
claret_status bench_call(int feature)
{
    claret_array_release(result);
    result = NULL;
    claret_status status = features[feature].call();
    while (made.tree_count)
        claret_expr_release(made.trees[--made.tree_count]);
    while (made.view_count)
        claret_array_release(made.views[--made.view_count]);
    return status ? status : claret_queue_flush(q);
}

claret_status bench_finish(void)
{
    return claret_queue_finish(q);
}

claret_status bench_save(const char *path)
{
    return claret_save_array(path, result, NULL);
}
