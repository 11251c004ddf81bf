/* Map and reduce at lengths around their packs, tiles and groups, against plain loops. Outputs lie
 * among guard bytes, and inputs end where their buffers do. Small enough for a simulator. */
#include "support/support.h"

enum { GUARD_BYTES = 256, GUARD = 0xA5, RANK = 3 };

typedef struct extents {
    int64_t dims[RANK];
} extents;

/* How an operand lies in memory; all zeros is dense and aligned. */
typedef struct placement {
    int shift;          /* elements past an aligned address */
    int step;           /* along the fastest axis, in elements; 0 means 1 */
    int row_padding;    /* elements */
    bool transposed;    /* the middle axis is the fastest */
    unsigned broadcast; /* a bit for each axis of length 1 */
} placement;

/* An array, and what its whole buffer should hold. */
typedef struct operand {
    claret_array *array, *whole;
    claret_dtype dtype;
    uint8_t *host;
    int64_t bytes, offset, strides[RANK];
    extents shape;
} operand;

static int64_t count_of(extents shape)
{
    return shape.dims[0] * shape.dims[1] * shape.dims[2];
}

static extents position_of(int64_t index, extents shape)
{
    int64_t row = index / shape.dims[2];
    return (extents){{row / shape.dims[1], row % shape.dims[1], index % shape.dims[2]}};
}

static uint8_t *address(const operand *o, extents position)
{
    uint8_t *at = o->host + o->offset;
    for (int axis = 0; axis < RANK; axis++)
        if (o->shape.dims[axis] > 1) at += position.dims[axis] * o->strides[axis];
    return at;
}

/* All values here are positive, and both sides are little-endian. */
static int64_t get(const operand *o, extents position)
{
    int64_t value = 0;
    memcpy(&value, address(o, position), claret_dtype_size(o->dtype));
    return value;
}

static void set(const operand *o, extents position, int64_t value)
{
    memcpy(address(o, position), &value, claret_dtype_size(o->dtype));
}

static operand lay_out(claret_dtype dtype, extents shape, placement place, int guard)
{
    int64_t item = (int64_t)claret_dtype_size(dtype);
    operand o = {.dtype = dtype, .shape = shape, .offset = guard + place.shift * item};
    for (int axis = 0; axis < RANK; axis++)
        if (place.broadcast >> axis & 1) o.shape.dims[axis] = 1;
    int fast = place.transposed ? 1 : 2, slow = 3 - fast;
    o.strides[fast] = item * (place.step ? place.step : 1);
    o.strides[slow] = labs(o.strides[fast]) * o.shape.dims[fast] + item * place.row_padding;
    o.strides[0] = o.strides[slow] * o.shape.dims[slow];
    o.bytes = o.offset + item + guard;
    for (int axis = 0; axis < RANK; axis++)
        o.bytes += labs(o.strides[axis]) * (o.shape.dims[axis] - 1);
    if (place.step < 0) o.offset -= o.strides[fast] * (o.shape.dims[fast] - 1);
    o.host = malloc(o.bytes);
    REQUIRE(o.host);
    memset(o.host, GUARD, o.bytes);
    return o;
}

/* Outside the pool, whose rounding would hide an access past the end. */
static void send(operand *o)
{
    claret_queue *queue = shared_queue();
    claret_buffer *buffer;
    OK(claret_buffer_create(&buffer, queue, o->bytes, NULL));
    OK(claret_array_from_buffer(&o->whole, queue, buffer, 0, CLARET_U8, CLARET_SHAPE(o->bytes),
                                NULL));
    OK(claret_array_from_buffer(&o->array, queue, buffer, o->offset, o->dtype,
                                (claret_shape){RANK, o->shape.dims}, o->strides));
    OK(claret_array_write(o->whole, o->host, NULL, NULL));
    claret_buffer_release(buffer);
}

static operand new_input(claret_dtype dtype, extents shape, placement place)
{
    static uint64_t seed = 1;
    operand o = lay_out(dtype, shape, place, 0);
    /* Few enough values that the largest comes more than once. */
    uint64_t range = dtype == CLARET_U8 ? GUARD : count_of(o.shape) / 3 + 2;
    for (int64_t i = 0; i < count_of(o.shape); i++)
        set(&o, position_of(i, o.shape), (int64_t)(next_random(&seed) % range));
    send(&o);
    return o;
}

static operand new_output(claret_dtype dtype, extents shape, placement place)
{
    operand o = lay_out(dtype, shape, place, GUARD_BYTES);
    send(&o);
    return o;
}

static void check_and_free(operand *o, extents shape)
{
    uint8_t *got = malloc(o->bytes);
    REQUIRE(got);
    claret_status status = claret_download(o->whole, got, o->bytes);
    int64_t at = 0;
    while (!status && at < o->bytes && got[at] == o->host[at])
        at++;
    free(got);
    free(o->host);
    RELEASE(o->array, o->whole);
    OK(status);
    if (at < o->bytes)
        FAIL("%s over (%ld, %ld, %ld): byte %ld from the first element is wrong",
             claret_dtype_name(o->dtype), (long)shape.dims[0], (long)shape.dims[1],
             (long)shape.dims[2], (long)(at - o->offset));
}

static void check_map(claret_dtype dtype, extents shape, placement for_a, placement for_b,
                      placement for_out)
{
    operand a = new_input(dtype, shape, for_a), b = new_input(dtype, shape, for_b);
    operand out = new_output(dtype, shape, for_out);
    OK(claret_eval(NULL, NULL, "out[...] = a * 3 + b",
                   CLARET_ARGS(CLARET_ARG("a", a.array), CLARET_ARG("b", b.array),
                               CLARET_ARG("out", out.array))));
    for (int64_t i = 0; i < count_of(shape); i++) {
        extents at = position_of(i, shape);
        set(&out, at, get(&a, at) * 3 + get(&b, at));
    }
    check_and_free(&out, shape);
    check_and_free(&a, shape);
    check_and_free(&b, shape);
}

static void reduce_on_host(const operand *out, const operand *a, claret_reduction reduction,
                           unsigned axes)
{
    extents reduced = a->shape;
    for (int axis = 0; axis < RANK; axis++)
        if (!(axes >> axis & 1)) reduced.dims[axis] = 1;
    for (int64_t i = 0; i < count_of(out->shape); i++) {
        extents kept = position_of(i, out->shape);
        int64_t sum = 0, largest = -1, where = 0;
        for (int64_t j = 0; j < count_of(reduced); j++) {
            extents at = position_of(j, reduced);
            for (int axis = 0; axis < RANK; axis++)
                at.dims[axis] += kept.dims[axis];
            int64_t value = get(a, at);
            sum += value;
            if (value > largest) largest = value, where = j;
        }
        set(out, kept, reduction == CLARET_SUM ? sum : where);
    }
}

/* `axes` has a bit for each reduced axis. Returns the number of kernels. */
static uint64_t check_reduce(claret_reduction reduction, extents shape, unsigned axes,
                             placement place)
{
    operand a = new_input(CLARET_I32, shape, place);
    operand out = new_output(CLARET_I64, shape, (placement){.broadcast = axes});
    int listed[RANK];
    claret_reduce_options options = {.size = sizeof options, .axes = {0, listed}, .keepdims = true};
    for (int axis = 0; axis < RANK; axis++)
        if (axes >> axis & 1) listed[options.axes.count++] = axis;
    claret_expr *total;
    OK(claret_expr_reduce(&total, reduction, CLARET_VALUE(a.array), &options));
    uint64_t before = queue_stats(shared_queue()).kernels;
    OK(claret_assign(out.array, CLARET_VALUE(total)));
    claret_expr_release(total);
    reduce_on_host(&out, &a, reduction, axes);
    check_and_free(&out, shape);
    check_and_free(&a, shape);
    return queue_stats(shared_queue()).kernels - before;
}

enum { FIRST = 1, MIDDLE = 2, LAST = 4, EVERY = 7 };
static const placement dense = {0};
static const int64_t lengths[] = {2,  3,   4,   5,   15,   16,   17,   31,  32,
                                  33, 255, 256, 257, 1023, 1024, 1025, 4097};
static const extents planes[] = {{{1, 2, 2}},   {{1, 3, 33}},  {{1, 33, 3}},  {{1, 17, 32}},
                                 {{1, 64, 16}}, {{1, 31, 65}}, {{1, 5, 513}}, {{1, 257, 4}}};

static extents line(int64_t length)
{
    return (extents){{1, 1, length}};
}

TEST(map_dense)
{
    check_map(CLARET_I32, line(1), dense, dense, dense);
    for (size_t i = 0; i < CLR_COUNT(lengths); i++) {
        check_map(CLARET_I32, line(lengths[i]), dense, dense, dense);
        check_map(CLARET_U8, line(lengths[i]), dense, dense, dense);
    }
    check_map(CLARET_U8, line(2 * 16384 + 1), dense, dense, dense);
}

TEST(map_misaligned)
{
    placement one = {.shift = 1}, three = {.shift = 3};
    for (size_t i = 0; i < CLR_COUNT(lengths); i++) {
        check_map(CLARET_I32, line(lengths[i]), one, dense, three);
        check_map(CLARET_I32, line(lengths[i]), one, one, one);
    }
}

TEST(map_strided)
{
    for (size_t i = 0; i < CLR_COUNT(lengths); i++)
        check_map(CLARET_I32, line(lengths[i]), (placement){.step = -1}, (placement){.step = 3},
                  (placement){.step = 2});
    for (size_t i = 0; i < CLR_COUNT(planes); i++)
        check_map(CLARET_I32, planes[i], (placement){.row_padding = 4}, dense,
                  (placement){.row_padding = 8});
}

TEST(map_broadcast)
{
    for (size_t i = 0; i < CLR_COUNT(planes); i++)
        check_map(CLARET_I32, planes[i], (placement){.broadcast = MIDDLE},
                  (placement){.broadcast = LAST}, dense);
}

TEST(map_transposed)
{
    static const extents shapes[] = {
        {{1, 12, 12}}, {{1, 63, 65}}, {{1, 64, 64}}, {{1, 129, 17}}, {{3, 13, 66}}};
    for (size_t i = 0; i < CLR_COUNT(shapes); i++)
        check_map(CLARET_I32, shapes[i], (placement){.transposed = true}, dense, dense);
}

TEST(reduce_all)
{
    for (size_t i = 0; i < CLR_COUNT(lengths); i++) {
        check_reduce(CLARET_SUM, line(lengths[i]), EVERY, dense);
        check_reduce(CLARET_SUM, line(lengths[i]), EVERY, (placement){.shift = 1});
    }
}

TEST(reduce_rows)
{
    for (size_t i = 0; i < CLR_COUNT(planes); i++)
        check_reduce(CLARET_SUM, planes[i], LAST, dense);
}

TEST(reduce_columns)
{
    for (size_t i = 0; i < CLR_COUNT(planes); i++)
        check_reduce(CLARET_SUM, planes[i], MIDDLE, dense);
}

TEST(reduce_several_axes)
{
    check_reduce(CLARET_SUM, (extents){{3, 5, 33}}, FIRST | LAST, dense);
    check_reduce(CLARET_SUM, (extents){{3, 17, 33}}, MIDDLE, dense);
}

TEST(reduce_in_passes)
{
    assert_true(check_reduce(CLARET_SUM, line(2 * 32768 + 5), EVERY, dense) > 1);
    assert_true(check_reduce(CLARET_SUM, (extents){{1, 4099, 20}}, MIDDLE, dense) > 1);
    assert_true(check_reduce(CLARET_ARGMAX, line(2 * 32768 + 5), EVERY, dense) > 1);
}

TEST(argmax_gives_the_first_of_equals)
{
    for (size_t i = 0; i < CLR_COUNT(lengths); i++)
        check_reduce(CLARET_ARGMAX, line(lengths[i]), EVERY, dense);
    check_reduce(CLARET_ARGMAX, (extents){{1, 65, 36}}, MIDDLE, dense);
    check_reduce(CLARET_ARGMAX, (extents){{1, 33, 17}}, EVERY, (placement){.transposed = true});
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(map_dense),
        cmocka_unit_test(map_misaligned),
        cmocka_unit_test(map_strided),
        cmocka_unit_test(map_broadcast),
        cmocka_unit_test(map_transposed),
        cmocka_unit_test(reduce_all),
        cmocka_unit_test(reduce_rows),
        cmocka_unit_test(reduce_columns),
        cmocka_unit_test(reduce_several_axes),
        cmocka_unit_test(reduce_in_passes),
        cmocka_unit_test(argmax_gives_the_first_of_equals),
    };
    /* Fully optimised, a pack of 16 bytes becomes a 128-bit integer, which Oclgrind cannot run. */
    setenv("OCLGRIND_BUILD_OPTIONS", "-O1", 0);
    return RUN_TESTS(tests, argc, argv);
}
