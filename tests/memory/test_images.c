/* Images of every kind, against the same steps on host pixels. */
#include "support/images.h"

enum { DEPTH = 3, HEIGHT = 5, WIDTH = 7, PIXELS = DEPTH * HEIGHT * WIDTH, ROUNDS = 40 };

/* An RGBA uint8 image, and what it should hold. */
typedef struct twin {
    claret_image *image;
    size_t ndim;
    const int64_t *dims;
    uint32_t pixels[PIXELS];
    uint64_t seed;
} twin;

static void with_each_kind(void (*step)(twin *t, const claret_region *region))
{
    static const int64_t dims[] = {DEPTH, HEIGHT, WIDTH};
    static const size_t ranks[] = {0, 1, 2, 3, 2, 3, 1};
    for (claret_image_kind kind = CLARET_IMAGE_1D; kind <= CLARET_IMAGE_1D_BUFFER; kind++) {
        twin t = {.ndim = ranks[kind], .dims = dims + 3 - ranks[kind], .seed = kind};
        fill_randomly(t.pixels, sizeof t.pixels, &t.seed);
        claret_buffer *buffer = kind == CLARET_IMAGE_1D_BUFFER ? new_buffer(4 * WIDTH, NULL) : NULL;
        t.image = new_image(RGBA8, (claret_shape){t.ndim, t.dims},
                            IMAGE_OPTIONS(kind, .data = t.pixels, .buffer = buffer));
        claret_buffer_release(buffer);
        for (int round = 0; round < ROUNDS; round++) {
            claret_region region = {{0}, {0}};
            for (size_t axis = 0; axis < t.ndim; axis++) {
                size_t size = (size_t)t.dims[axis], extent = 1 + random_below(size, &t.seed);
                region.shape[axis] = (int64_t)extent;
                region.origin[axis] = (int64_t)random_below(size - extent + 1, &t.seed);
            }
            step(&t, &region);
            assert_pixels(t.image, t.pixels);
        }
        claret_image_release(t.image);
    }
}

static int64_t count_of(const twin *t, const claret_region *region)
{
    int64_t count = 1;
    for (size_t axis = 0; axis < t->ndim; axis++)
        count *= region->shape[axis];
    return count;
}

/* The region's pixels are numbered in C order. */
static uint32_t *strided(const twin *t, const claret_region *region, int64_t number, void *first,
                         const int64_t *strides)
{
    char *at = first;
    for (size_t axis = t->ndim; axis-- > 0;) {
        REQUIRE(region->shape[axis] > 0);
        at += number % region->shape[axis] * strides[axis];
        number /= region->shape[axis];
    }
    return (uint32_t *)at;
}

static uint32_t *model(twin *t, const claret_region *region, int64_t number)
{
    const int64_t all[] = {4 * HEIGHT * WIDTH, 4 * WIDTH, 4}, *strides = all + 3 - t->ndim;
    char *first = (char *)t->pixels;
    for (size_t axis = 0; axis < t->ndim; axis++)
        first += region->origin[axis] * strides[axis];
    return strided(t, region, number, first, strides);
}

static void read_and_write(twin *t, const claret_region *region)
{
    static const int64_t layouts[][3] = {
        {4 * 6 * 9, 4 * 9, 4}, {4 * 50, 4 * 9, 4}, {4 * 6 * 9, -4 * 9, 4}, {4, 4 * 3, -4 * 15}};
    const int64_t *strides = layouts[random_below(CLR_COUNT(layouts), &t->seed)] + 3 - t->ndim;
    const claret_transfer_options *options = TRANSFER_OPTIONS(.no_wait = random_below(2, &t->seed));
    uint32_t host[400], wanted[400];
    fill_randomly(host, sizeof host, &t->seed);
    memcpy(wanted, host, sizeof host);
    OK(claret_image_read(t->image, shared_queue(), region, host + 200, strides, options));
    if (options->no_wait) OK(claret_queue_finish(shared_queue()));
    for (int64_t i = 0; i < count_of(t, region); i++)
        *strided(t, region, i, wanted + 200, strides) = *model(t, region, i);
    assert_memory_equal(host, wanted, sizeof host);

    fill_randomly(host, sizeof host, &t->seed);
    OK(claret_image_write(t->image, shared_queue(), region, host + 200, strides, options));
    if (options->no_wait) OK(claret_queue_finish(shared_queue()));
    for (int64_t i = 0; i < count_of(t, region); i++)
        *model(t, region, i) = *strided(t, region, i, host + 200, strides);
}

TEST(regions_cross_with_any_host_strides)
{
    with_each_kind(read_and_write);
}

static void map_and_change(twin *t, const claret_region *region)
{
    claret_mapping *mapping;
    OK(claret_image_map(&mapping, t->image, shared_queue(), region, CLARET_ACCESS_READ_WRITE,
                        NULL));
    const claret_mapping_info *info = claret_mapping_describe(mapping);
    assert_int_equal(info->shape.ndim, t->ndim);
    assert_memory_equal(info->shape.dims, region->shape, t->ndim * sizeof(int64_t));
    for (int64_t i = 0; i < count_of(t, region); i++) {
        uint32_t *pixel = strided(t, region, i, info->data, info->strides);
        assert_int_equal(*pixel, *model(t, region, i));
        *pixel = ++*model(t, region, i);
    }
    assert_int_equal(image_info(t->image).mappings, 1);
    claret_mapping_release(mapping);
}

TEST(regions_map)
{
    with_each_kind(map_and_change);
}

static void fill_and_copy(twin *t, const claret_region *region)
{
    uint8_t color[4];
    fill_randomly(color, sizeof color, &t->seed);
    claret_region corner = *region;
    memset(corner.origin, 0, sizeof corner.origin);
    uint32_t moved[PIXELS];
    int64_t count = count_of(t, region);
    for (int64_t i = 0; i < count; i++)
        moved[i] = *model(t, region, i);
    OK(claret_image_copy(t->image, shared_queue(), &corner, t->image, region, NULL));
    for (int64_t i = 0; i < count; i++)
        *model(t, &corner, i) = moved[i];
    assert_pixels(t->image, t->pixels);

    claret_image_info info = image_info(t->image);
    claret_image *other = new_image(RGBA8, info.shape, NULL);
    OK(claret_image_copy(other, shared_queue(), region, t->image, &corner, NULL));
    OK(claret_image_fill(t->image, shared_queue(), &corner,
                         (double[]){color[0], color[1], color[2], color[3]}, NULL));
    OK(claret_image_copy(t->image, shared_queue(), region, other, region, NULL));
    claret_image_release(other);
    for (int64_t i = 0; i < count; i++)
        memcpy(model(t, &corner, i), color, sizeof color);
    for (int64_t i = 0; i < count; i++)
        *model(t, region, i) = moved[i];
}

TEST(regions_fill_and_copy)
{
    with_each_kind(fill_and_copy);
}

static void exchange_with_array(twin *t, const claret_region *region)
{
    claret_dtype vector;
    OK(claret_dtype_vector(&vector, CLARET_U8, 4));
    int64_t dims[4] = {0};
    memcpy(dims, region->shape, sizeof region->shape);
    dims[t->ndim] = 4;
    bool as_channels = random_below(2, &t->seed);
    claret_array *array;
    OK(claret_empty(&array, shared_queue(), as_channels ? CLARET_U8 : vector,
                    (claret_shape){t->ndim + as_channels, dims}, NULL));
    uint32_t host[PIXELS];
    OK(claret_image_copy_to_array(t->image, region, array, NULL));
    OK(claret_array_read(array, host, NULL, NULL));
    for (int64_t i = 0; i < count_of(t, region); i++) {
        assert_int_equal(host[i], *model(t, region, i));
        host[i] = ++*model(t, region, i);
    }
    OK(claret_array_write(array, host, NULL, NULL));
    OK(claret_image_copy_from_array(t->image, region, array, NULL));
    claret_array_release(array);
}

TEST(regions_copy_to_and_from_arrays)
{
    with_each_kind(exchange_with_array);
}

TEST(strided_views_copy_to_and_from_images)
{
    claret_image *image = new_image(FORMAT(R, I32), CLARET_SHAPE(3), NULL);
    claret_array *array = new_ramp(shared_queue(), 6, 0);
    claret_array *odd = new_slice(array, 5, -2), *even = new_slice(array, 0, 2);
    OK(claret_image_copy_from_array(image, NULL, odd, NULL));
    assert_pixels(image, (int32_t[]){5, 3, 1});
    claret_event *event;
    OK(claret_image_copy_to_array(image, NULL, even, COMMAND(.event = &event)));
    OK(claret_event_wait(event));
    assert_ints(array, 5, 1, 3, 3, 1, 5);
    claret_event_release(event);
    claret_image_release(image);
    RELEASE(array, odd, even);
}

TEST(a_mapping_names_the_channels)
{
    uint8_t host[4][4][4];
    fill_randomly(host, sizeof host, &(uint64_t){1});
    claret_image *image = new_image(RGBA8, CLARET_SHAPE(4, 4), IMAGE_OPTIONS(.data = host));
    claret_mapping *mapping, *beside;
    OK(claret_image_map(&mapping, image, shared_queue(), NULL, CLARET_ACCESS_READ, NULL));
    const claret_mapping_info *info = claret_mapping_describe(mapping);
    assert_int_equal(info->shape.ndim, 2);
    assert_memory_equal(info->shape.dims, ((int64_t[]){4, 4}), 16);
    assert_int_equal(claret_dtype_field_count(info->dtype), 4);
    const uint8_t *pixel = (uint8_t *)info->data + 2 * info->strides[0] + 3 * info->strides[1];
    for (size_t i = 0; i < 4; i++) {
        const claret_field *field = claret_dtype_field(info->dtype, i);
        assert_string_equal(field->name, ((char[]){"rgba"[i], 0}));
        assert_int_equal(field->dtype, CLARET_U8);
        assert_int_equal(pixel[field->offset], host[2][3][i]);
    }
    FAILS(CLARET_ERROR_VALUE, "mapped for reading",
          claret_image_fill(image, shared_queue(), NULL, (double[4]){0}, NULL));
    FAILS(CLARET_ERROR_VALUE, "overlaps",
          claret_image_map(&beside, image, shared_queue(), &(claret_region){{3, 3}, {1, 1}},
                           CLARET_ACCESS_WRITE, NULL));
    claret_mapping_release(mapping);
    claret_image_release(image);
}

/* What is stored for a channel that a kernel writes as 1 or 0. */
static void store_channel(void *out, claret_channel_type type, claret_dtype dtype, bool one)
{
    static const uint32_t ones[] = {0x7F, 0x7FFF, 0xFF, 0xFFFF, 0, 0,      0,         1,
                                    1,    1,      1,    1,      1, 0x3C00, 0x3F800000};
    uint32_t bits = one ? ones[type - CLARET_CHANNEL_SNORM8] : 0;
    memcpy(out, &bits, claret_dtype_size(dtype));
}

TEST(every_listed_format_fills_by_the_names_of_its_channels)
{
    need_images();
    claret_image_format *formats;
    size_t count;
    OK(claret_image_formats(&formats, &count, claret_queue_context(shared_queue()), CLARET_IMAGE_2D,
                            CLARET_ACCESS_READ_WRITE));
    assert_true(count >= 10);
    for (size_t i = 0; i < count * 4; i++) {
        claret_image_format format = formats[i / 4];
        const char *letters = claret_channels_name(format.channels);
        if (letters[strspn(letters, "RGBA")] || format.channels == CLARET_CHANNELS_RGB) continue;
        claret_dtype dtype;
        OK(claret_image_format_dtype(&dtype, format));
        double color[4] = {0};
        color[i % 4] = 1;
        uint8_t wanted[16], got[16];
        for (size_t k = 0; letters[k]; k++) {
            const claret_field *field =
                letters[1] ? claret_dtype_field(dtype, k) : &(claret_field){.dtype = dtype};
            if (field->name) assert_int_equal(*field->name, letters[k] - 'A' + 'a');
            store_channel(wanted + field->offset, format.type, field->dtype,
                          letters[k] == "RGBA"[i % 4]);
        }
        claret_image *image = new_image(format, CLARET_SHAPE(1, 1), NULL);
        assert_int_equal(image_info(image).pixel_bytes, claret_dtype_size(dtype));
        OK(claret_image_fill(image, shared_queue(), NULL, color, NULL));
        OK(claret_image_read(image, shared_queue(), NULL, got, NULL, NULL));
        if (memcmp(got, wanted, claret_dtype_size(dtype)) != 0)
            FAIL("%s %s, channel %zu", letters, claret_channel_type_name(format.type), i % 4);
        claret_image_release(image);
    }
    claret_free(formats);
}

TEST(an_image_is_charged_until_freed)
{
    IN_NEW_PROCESS(NULL);
    start_spying();
    claret_image *image = new_image(RGBA8, CLARET_SHAPE(512, 512), NULL);
    assert_int_equal(claret_queue_device(shared_queue())->allocated_bytes, MIB);
    claret_image_release(image);
    assert_nothing_is_kept();
}

TEST(bad_images_are_refused)
{
    need_images();
    claret_queue *q = shared_queue();
    claret_image *image;
    FAILS(CLARET_ERROR_UNSUPPORTED, "RGB float32 is not among the formats of an image2d_t",
          claret_image_create(&image, q, FORMAT(RGB, F32), CLARET_SHAPE(4, 4), NULL));
    assert_holds(claret_error_message(), " uint8 uint16 uint32 float16 float32; BGRA");
    FAILS(CLARET_ERROR_UNSUPPORTED, "(0x0, 0x0)",
          claret_image_create(&image, q, (claret_image_format){0}, CLARET_SHAPE(4), NULL));
    FAILS(CLARET_ERROR_VALUE, "not 4",
          claret_image_create(&image, q, RGBA8, CLARET_SHAPE(4, 4, 4, 4), NULL));
    FAILS(CLARET_ERROR_VALUE, "image2d_array_t has 3 axes",
          claret_image_create(&image, q, RGBA8, CLARET_SHAPE(4, 4),
                              IMAGE_OPTIONS(CLARET_IMAGE_2D_ARRAY)));
    FAILS(CLARET_ERROR_VALUE, "needs a buffer",
          claret_image_create(&image, q, RGBA8, CLARET_SHAPE(4),
                              IMAGE_OPTIONS(CLARET_IMAGE_1D_BUFFER)));
    FAILS(CLARET_ERROR_VALUE, "pixels, not 0",
          claret_image_create(&image, q, RGBA8, CLARET_SHAPE(4, 0), NULL));
    FAILS(CLARET_ERROR_LIMIT, "axis 1",
          claret_image_create(&image, q, RGBA8, CLARET_SHAPE(4, 1 << 30), NULL));
    FAILS(CLARET_ERROR_MEMORY, "one allocation may have",
          claret_image_create(&image, q, FORMAT(RGBA, F32), CLARET_SHAPE(2048, 2048, 2048), NULL));
}

TEST(bad_commands_are_refused_and_change_nothing)
{
    claret_queue *q = shared_queue();
    int32_t host[] = {1, 2, 3, 4};
    claret_image *image = new_image(RGBA8, CLARET_SHAPE(2, 2), IMAGE_OPTIONS(.data = host));
    claret_image *floats = new_image(FORMAT(RGBA, F32), CLARET_SHAPE(2, 2), NULL);
    claret_array *ints = new_ramp(q, 4, 0), *bytes = new_array(CLARET_U8, 16, host);
    FAILS(CLARET_ERROR_INDEX, "2 pixels from 1 on axis 1",
          claret_image_write(image, q, &(claret_region){{0, 1}, {1, 2}}, host, NULL, NULL));
    FAILS(CLARET_ERROR_INDEX, "from -1",
          claret_image_write(image, q, &(claret_region){{-1, 0}, {1, 1}}, host, NULL, NULL));
    FAILS(CLARET_ERROR_TYPE, "takes uint8 channels, not int32",
          claret_image_copy_from_array(image, NULL, ints, NULL));
    FAILS(CLARET_ERROR_VALUE, "(2, 2, 4), not (16,)",
          claret_image_copy_from_array(image, NULL, bytes, NULL));
    FAILS(CLARET_ERROR_TYPE, "RGBA float32", claret_image_copy(image, q, NULL, floats, NULL, NULL));
    FAILS(CLARET_ERROR_VALUE, "shape (1, 2)",
          claret_image_copy(image, q, NULL, image, &(claret_region){.shape = {1, 2}}, NULL));
    FAILS(CLARET_ERROR_OVERFLOW, "channel g",
          claret_image_fill(image, q, NULL, (double[]){0, 256, 0, 0}, NULL));
    FAILS(CLARET_ERROR_OVERFLOW, "channel a",
          claret_image_fill(image, q, NULL, (double[]){0, 0, 0, 0.5}, NULL));
    OK(claret_image_fill(image, q, &(claret_region){{2, 0}, {0, 2}}, (double[4]){0}, NULL));
    assert_pixels(image, host);
    claret_image_release(image);
    claret_image_release(floats);
    RELEASE(ints, bytes);
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(regions_cross_with_any_host_strides),
        cmocka_unit_test(regions_map),
        cmocka_unit_test(regions_fill_and_copy),
        cmocka_unit_test(regions_copy_to_and_from_arrays),
        cmocka_unit_test(strided_views_copy_to_and_from_images),
        cmocka_unit_test(a_mapping_names_the_channels),
        cmocka_unit_test(every_listed_format_fills_by_the_names_of_its_channels),
        cmocka_unit_test(an_image_is_charged_until_freed),
        cmocka_unit_test(bad_images_are_refused),
        cmocka_unit_test(bad_commands_are_refused_and_change_nothing),
    };
    return RUN_EVENT_TESTS(tests, argc, argv);
}
