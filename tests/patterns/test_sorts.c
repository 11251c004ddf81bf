/* The sort pattern against qsort, in whichever shape is in force. */
#include "support/guarded.h"

#include <math.h>

typedef enum spread { UNIFORM, FEW, SKEWED, EQUAL, FALLING, SPREADS } spread;

typedef struct problem {
    claret_dtype dtype;
    int64_t rows, length;
    spread spread;
    claret_sort_options options;
} problem;

typedef struct entry {
    long double key; /* holds every 64-bit integer */
    int64_t position;
} entry;

static int compare(const void *left, const void *right)
{
    const entry *a = left, *b = right;
    if (!isnan(a->key) != !isnan(b->key)) return isnan(a->key) ? 1 : -1;
    if (a->key < b->key || a->key > b->key) return a->key < b->key ? -1 : 1;
    return a->position < b->position ? -1 : 1;
}

static long double value_of(const problem *p, uint64_t bits)
{
    union {
        uint64_t bits;
        float number;
    } key = {bits};
    if (p->options.key_bits)
        return (long double)(bits & ((UINT64_C(1) << p->options.key_bits) - 1));
    if (p->dtype == CLARET_F32) return key.number;
    return p->dtype == CLARET_I64 ? (long double)(int64_t)bits : (long double)(uint32_t)bits;
}

static uint64_t draw(spread kind, int64_t index)
{
    /* As floats: both zeros, both infinities, NaNs of both signs, and denormals. */
    static const uint64_t few[] = {0,          0x80000000, 0x7F800000, 0xFF800000,
                                   0x7FC00001, UINT64_MAX, 1,          0x80000001};
    static uint64_t seed = 9;
    uint64_t bits = next_random(&seed) ^ next_random(&seed) << 32;
    if (kind == FALLING) return ~(uint64_t)index;
    if (kind == FEW) return few[bits % CLR_COUNT(few)];
    if (kind == SKEWED) return bits >> next_random(&seed) % 64;
    return kind == EQUAL ? UINT64_MAX : bits;
}

/* The keys, and the position within its row from which each sorted element comes. */
static claret_array *pose(const problem *p, char **keys, int64_t **order)
{
    int64_t count = p->rows * p->length;
    size_t item = claret_dtype_size(p->dtype);
    entry *entries = new_host(count, sizeof *entries);
    *keys = new_host(count, item);
    *order = new_host(count, sizeof **order);
    for (int64_t i = 0; i < count; i++) {
        uint64_t bits = draw(p->spread, i);
        memcpy(*keys + i * item, &bits, item);
        entries[i] = (entry){value_of(p, bits) * (p->options.descending ? -1 : 1), i % p->length};
    }
    for (int64_t row = 0; row < p->rows; row++)
        qsort(entries + row * p->length, (size_t)p->length, sizeof *entries, compare);
    for (int64_t i = 0; i < count; i++)
        (*order)[i] = entries[i].position;
    free(entries);
    return upload(p->dtype, CLARET_SHAPE(p->rows, p->length), *keys);
}

static void assert_sorted(claret_array *sorted, const problem *p, const char *source,
                          const int64_t *order)
{
    int64_t count = p->rows * p->length;
    size_t item = claret_dtype_size(claret_array_dtype(sorted));
    char *expected = new_host(count, item);
    for (int64_t i = 0; i < count; i++)
        memcpy(expected + i * item, source + (i - i % p->length + order[i]) * item, item);
    assert_holds(sorted, expected, count,
                 formatted("%ld rows of %s, spread %d", (long)p->rows, claret_dtype_name(p->dtype),
                           p->spread)
                     .text);
    free(expected);
}

/* Carries an array of each dtype, up to a 0. */
static void check_sort(problem p, const claret_dtype *dtypes)
{
    char *keys, *host[2];
    int64_t *order;
    p.options.size = sizeof p.options;
    claret_array *array = pose(&p, &keys, &order), *carried[2], *sorted_keys, *sorted[2];
    size_t count = 0;
    for (; dtypes[count]; count++) {
        int64_t bytes = p.rows * p.length * (int64_t)claret_dtype_size(dtypes[count]);
        host[count] = new_host(bytes, 1);
        for (int64_t i = 0; i < bytes; i++)
            host[count][i] = (char)(i * 2654435761 >> 13);
        carried[count] = upload(dtypes[count], CLARET_SHAPE(p.rows, p.length), host[count]);
    }
    OK(claret_sort_by_key(&sorted_keys, sorted, NULL, CLARET_VALUE(array),
                          (claret_arrays){count, carried}, &p.options));
    assert_sorted(sorted_keys, &p, keys, order);
    for (size_t i = 0; i < count; i++) {
        assert_sorted(sorted[i], &p, host[i], order);
        RELEASE(carried[i]);
        free(host[i]);
    }
    assert_holds(array, keys, p.rows * p.length, "the keys that were given");
    free(keys);
    free(order);
}

static void check_argsort(problem p)
{
    char *keys;
    int64_t *order;
    p.options.size = sizeof p.options;
    claret_array *array = pose(&p, &keys, &order), *indices;
    OK(claret_argsort(&indices, NULL, CLARET_VALUE(array), &p.options));
    assert_holds(indices, order, p.rows * p.length, "argsort");
    RELEASE(array);
    free(keys);
    free(order);
}

static const claret_dtype nothing[] = {0};

TEST(keys_at_every_length)
{
    int turn = 0;
    EACH_LENGTH (n)
        check_sort((problem){CLARET_U32, 1, n, turn++ % SPREADS, {0}}, nothing);
}

TEST(pairs_by_some_bits_are_stable_at_every_length)
{
    static const int bits[] = {20, 3, 9, 32, 16};
    size_t turn = 0;
    EACH_LENGTH (n) {
        check_sort(
            (problem){CLARET_U32,
                      1,
                      n,
                      turn % 7 % SPREADS,
                      {.key_bits = bits[turn % CLR_COUNT(bits)], .descending = turn % 3 == 1}},
            (claret_dtype[]){CLARET_F32, 0});
        turn++;
    }
}

/* Every digit then has a power of two of keys, which a CPU treats apart. */
TEST(a_range_of_a_power_of_two)
{
    if (is_simulated()) skip_because("it is too long for a simulator");
    check_sort((problem){CLARET_U32, 1, 1 << 18, FALLING, {0}}, nothing);
    check_argsort((problem){CLARET_U32, 1, (1 << 18) + 5, FALLING, {.key_bits = 16}});
}

TEST(floats_have_nan_last_and_equal_zeros)
{
    for (int turn = 0; turn < 4; turn++) {
        problem p = {CLARET_F32, 1, turn < 2 ? 100 : 5003, FEW, {.descending = turn % 2}};
        check_argsort(p);
        p.spread = UNIFORM;
        check_argsort(p);
    }
}

TEST(wide_signed_keys_carry_wide_values)
{
    int64_t length = is_simulated() ? 4500 : 70001;
    check_sort((problem){CLARET_I64, 1, length, UNIFORM, {0}}, (claret_dtype[]){CLARET_F64, 0});
    check_sort((problem){CLARET_I64, 1, length, SKEWED, {.descending = true}},
               (claret_dtype[]){CLARET_F64, 0});
}

TEST(rows_are_sorted_apart)
{
    static const int64_t shapes[][2] = {{300, 3},   {9, 100},   {2, 4500},
                                        {70, 1000}, {3, 70001}, {40, 5000}};
    for (size_t i = 0; i < (is_simulated() ? 3 : CLR_COUNT(shapes)); i++)
        check_argsort((problem){CLARET_U32, shapes[i][0], shapes[i][1], SKEWED, {0}});
}

TEST(any_arrays_go_along)
{
    claret_dtype triple;
    OK(claret_dtype_struct(&triple, "triple", &(claret_field){"x", CLARET_I16, 3, 0}, 1));
    check_sort((problem){CLARET_U32, 3, 77, FEW, {0}}, (claret_dtype[]){triple, CLARET_U8, 0});
    check_sort((problem){CLARET_U32, 1, 4500, FEW, {.key_bits = 8}},
               (claret_dtype[]){CLARET_C128, 0});
}

TEST(bad_requests_are_refused)
{
    claret_array *ramp = new_ramp(guarded_queue(), 4, 0), *other = new_ramp(guarded_queue(), 5, 0),
                 *out;
    FAILS(CLARET_ERROR_VALUE, "key_bits is 33",
          claret_sort(&out, NULL, CLARET_VALUE(ramp),
                      CLARET_OPTIONS(claret_sort_options, .key_bits = 33)));
    FAILS(CLARET_ERROR_TYPE, "integer keys",
          claret_sort(&out, guarded_queue(), CLARET_VALUE(1.5),
                      CLARET_OPTIONS(claret_sort_options, .key_bits = 3)));
    FAILS(CLARET_ERROR_INDEX, "axis 1",
          claret_argsort(&out, NULL, CLARET_VALUE(ramp),
                         CLARET_OPTIONS(claret_sort_options, .axis = CLARET_AXES(1))));
    FAILS(CLARET_ERROR_VALUE, "(5,)",
          claret_sort_by_key(NULL, &out, NULL, CLARET_VALUE(ramp), CLARET_ARRAYS(other), NULL));
    assert_null(out);
    RELEASE(ramp, other);
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        GUARDED_TEST(keys_at_every_length),
        GUARDED_TEST(pairs_by_some_bits_are_stable_at_every_length),
        GUARDED_TEST(a_range_of_a_power_of_two),
        GUARDED_TEST(floats_have_nan_last_and_equal_zeros),
        GUARDED_TEST(wide_signed_keys_carry_wide_values),
        GUARDED_TEST(rows_are_sorted_apart),
        GUARDED_TEST(any_arrays_go_along),
        GUARDED_TEST(bad_requests_are_refused),
    };
    return RUN_TESTS(tests, argc, argv);
}
