/* Images and samplers as kernels' arguments, and as raw handles. */
#include "support/images.h"

#define SAMPLER_OPTIONS(...) CLARET_OPTIONS(claret_sampler_options, __VA_ARGS__)
#define ONCE LAUNCH_OPTIONS(.global = CLARET_SHAPE(1))

static const char source[] =
    "kernel void sample(read_only image2d_t image, sampler_t how, float x, float y,\n"
    "                   global float *out)\n"
    "{ *out = read_imagef(image, how, (float2)(x, y)).x; }\n"
    "kernel void paint(write_only image2d_t image)\n"
    "{ write_imagef(image, (int2)(1, 0), (float4)(99)); }\n"
    "kernel void pick(image1d_t a, image3d_t b, image1d_array_t c, image2d_array_t d,\n"
    "                 image1d_buffer_t e, global int *out)\n"
    "{\n"
    "    out[0] = read_imagei(a, 3).x;\n"
    "    out[1] = read_imagei(b, (int4)(3, 2, 1, 0)).x;\n"
    "    out[2] = read_imagei(c, (int2)(3, 1)).x;\n"
    "    out[3] = read_imagei(d, (int4)(2, 0, 1, 0)).x;\n"
    "    out[4] = read_imagei(e, 2).x;\n"
    "}\n";

static claret_kernel *kernel_named(const char *name)
{
    need_images();
    return kernel_from(source, name);
}

static claret_sampler *new_sampler(const claret_sampler_options *options)
{
    claret_sampler *sampler;
    OK(claret_sampler_create(&sampler, claret_queue_context(shared_queue()), options));
    return sampler;
}

static claret_image *new_picture(claret_access access)
{
    static const float pixels[] = {10, 20, 30, 40, 50, 60, 70, 80};
    return new_image(FORMAT(R, F32), CLARET_SHAPE(2, 4),
                     IMAGE_OPTIONS(.access = access, .data = pixels));
}

static void assert_sample(claret_array *out, float wanted)
{
    float got;
    OK(claret_download(out, &got, sizeof got));
    assert_float_equal(got, wanted, 0.1);
}

TEST(samplers_address_and_filter_as_asked)
{
    static const struct {
        claret_addressing addressing;
        bool normalized, linear;
        float x, y, wanted;
    } cases[] = {
        {CLARET_ADDRESS_NONE, false, false, 2.5F, 1.5F, 70},
        {CLARET_ADDRESS_EDGE, false, false, 9, 0.5F, 40},
        {CLARET_ADDRESS_BORDER, false, false, 9, 0.5F, 0},
        {CLARET_ADDRESS_REPEAT, true, false, 1.125F, 0.25F, 10},
        {CLARET_ADDRESS_MIRROR, true, false, 1.125F, 0.25F, 40},
        {CLARET_ADDRESS_EDGE, false, true, 1, 1, 35},
    };
    claret_kernel *sample = kernel_named("sample");
    claret_image *image = new_picture(CLARET_ACCESS_READ);
    claret_array *out = new_array(CLARET_F32, 1, &(float){-1});
    for (size_t i = 0; i < CLR_COUNT(cases); i++) {
        claret_sampler *sampler =
            new_sampler(SAMPLER_OPTIONS(cases[i].addressing, cases[i].normalized, cases[i].linear));
        OK(claret_launch(
            sample, shared_queue(),
            ARGS(NEXT(image), NEXT(sampler), NEXT(cases[i].x), NEXT(cases[i].y), NEXT(out)), NULL));
        assert_sample(out, cases[i].wanted);

        claret_sampler *wrapped;
        OK(claret_sampler_wrap(&wrapped, claret_sampler_cl(sampler)));
        claret_sampler_release(sampler);
        const claret_sampler_info *info = claret_sampler_describe(wrapped);
        assert_ptr_equal(info->context, claret_queue_context(shared_queue()));
        assert_int_equal(info->addressing, cases[i].addressing);
        assert_int_equal(info->normalized, cases[i].normalized);
        assert_int_equal(info->linear, cases[i].linear);
        claret_sampler_release(wrapped);
    }
    claret_array_release(out);
    claret_image_release(image);
    claret_kernel_release(sample);
}

TEST(each_kind_of_image_has_x_last)
{
    claret_kernel *pick = kernel_named("pick");
    int32_t ramp[24];
    for (int32_t i = 0; i < 24; i++)
        ramp[i] = i;
    claret_array *shared = new_ramp(shared_queue(), 4, 0), *out = new_ramp(shared_queue(), 5, 0);
    claret_image_format ints = FORMAT(R, I32);
    claret_image *images[] = {
        new_image(ints, CLARET_SHAPE(4), IMAGE_OPTIONS(.data = ramp)),
        new_image(ints, CLARET_SHAPE(2, 3, 4), IMAGE_OPTIONS(.data = ramp)),
        new_image(ints, CLARET_SHAPE(2, 4), IMAGE_OPTIONS(CLARET_IMAGE_1D_ARRAY, .data = ramp)),
        new_image(ints, CLARET_SHAPE(2, 3, 4), IMAGE_OPTIONS(CLARET_IMAGE_2D_ARRAY, .data = ramp)),
        new_image(ints, CLARET_SHAPE(4), IMAGE_OPTIONS(.buffer = claret_array_buffer(shared)))};
    assert_ptr_equal(image_info(images[4]).buffer, claret_array_buffer(shared));
    add_to(shared, 100);
    cl_event gate = close_gate(shared_queue()); /* so that the images go before the kernel runs */
    OK(claret_launch(pick, shared_queue(),
                     ARGS(NEXT(images[0]), NEXT(images[1]), NEXT(images[2]), NEXT(images[3]),
                          NEXT(images[4]), NEXT(out)),
                     ONCE));
    for (size_t i = 0; i < CLR_COUNT(images); i++)
        claret_image_release(images[i]);
    open_gate(gate);
    assert_ints(out, 3, 23, 7, 14, 102);
    RELEASE(shared, out);
    claret_kernel_release(pick);
}

TEST(set_and_held_arguments_outlive_their_handles_and_stay_in_order)
{
    claret_kernel *sample = kernel_named("sample"), *paint = kernel_named("paint");
    claret_queue *other = new_queue(NULL);
    claret_image *image = new_picture(CLARET_ACCESS_READ_WRITE);
    claret_sampler *sampler = new_sampler(NULL);
    claret_array *out = new_array(CLARET_F32, 1, &(float){-1});
    claret_event *gate = new_user_event();
    atomic_int freed = 0;
    OK(claret_image_on_free(image, count_free, &freed));
    OK(claret_kernel_set(sample,
                         ARGS(NEXT(image), NEXT(sampler), NEXT(1.5), NEXT(0.5), NEXT(out))));
    assert_int_equal(image_info(image).references, 2);
    OK(claret_launch(paint, other, ARGS(NEXT(image)),
                     LAUNCH_OPTIONS(AFTER(gate), .global = CLARET_SHAPE(1))));
    claret_image_release(image);
    claret_sampler_release(sampler);
    OK(claret_launch(sample, shared_queue(), CLARET_NO_ARGS, NULL));
    claret_kernel_release(sample);
    claret_kernel_release(paint);
    assert_int_equal(freed, 0);
    OK(claret_event_complete(gate));
    assert_sample(out, 99);
    OK(claret_queue_finish(other));
    OK(claret_queue_finish(shared_queue()));
    await_count(&freed, 1);
    claret_event_release(gate);
    claret_array_release(out);
    claret_queue_release(other);
}

TEST(wrong_arguments_name_the_parameter)
{
    claret_kernel *sample = kernel_named("sample"), *paint = kernel_named("paint");
    claret_image *line = new_image(RGBA8, CLARET_SHAPE(4), NULL);
    claret_image *fixed = new_picture(CLARET_ACCESS_READ);
    FAILS(CLARET_ERROR_TYPE, "image2d_t image\": the image is an image1d_t",
          claret_kernel_set(sample, ARGS(NEXT(line))));
    FAILS(CLARET_ERROR_TYPE, "how\": it takes a sampler, not an image",
          claret_kernel_set(sample, ARGS(ARG("how", line))));
    FAILS(CLARET_ERROR_VALUE, "NULL", claret_kernel_set(sample, ARGS(NEXT((claret_image *)NULL))));
    FAILS(CLARET_ERROR_VALUE, "may only read",
          claret_launch(paint, shared_queue(), ARGS(NEXT(fixed)), ONCE));

    claret_context *context;
    claret_sampler *sampler;
    OK(claret_context_create(&context,
                             (const claret_device *[]){claret_queue_device(shared_queue())}, 1));
    FAILS(CLARET_ERROR_VALUE, "needs normalized",
          claret_sampler_create(&sampler, context, SAMPLER_OPTIONS(CLARET_ADDRESS_REPEAT)));
    OK(claret_sampler_create(&sampler, context, NULL));
    claret_context_release(context);
    FAILS(CLARET_ERROR_VALUE, "another context",
          claret_kernel_set(sample, ARGS(ARG("how", sampler))));
    claret_sampler_release(sampler);
    claret_image_release(line);
    claret_image_release(fixed);
    claret_kernel_release(sample);
    claret_kernel_release(paint);
}

TEST(a_callers_image_wraps)
{
    need_images();
    uint32_t host[24];
    fill_randomly(host, sizeof host, &(uint64_t){1});
    cl_image_desc description = {.image_type = CL_MEM_OBJECT_IMAGE2D_ARRAY,
                                 .image_width = 4,
                                 .image_height = 3,
                                 .image_array_size = 2};
    cl_int code;
    cl_mem id =
        clr_cl.CreateImage(claret_context_cl(claret_queue_context(shared_queue())),
                           CL_MEM_READ_ONLY | CL_MEM_COPY_HOST_PTR,
                           &(cl_image_format){CL_BGRA, CL_UNORM_INT8}, &description, host, &code);
    CL_OK(code);
    claret_image *image;
    claret_buffer *buffer;
    FAILS(CLARET_ERROR_TYPE, "not a buffer", claret_buffer_wrap(&buffer, id));
    OK(claret_image_wrap(&image, id));
    CL_OK(clr_cl.ReleaseMemObject(id));
    claret_image_info info = image_info(image);
    assert_int_equal(info.kind, CLARET_IMAGE_2D_ARRAY);
    assert_int_equal(info.access, CLARET_ACCESS_READ);
    assert_int_equal(info.format.channels, CLARET_CHANNELS_BGRA);
    assert_int_equal(info.format.type, CLARET_CHANNEL_UNORM8);
    assert_memory_equal(info.shape.dims, ((int64_t[]){2, 3, 4}), 24);
    assert_pixels(image, host);
    claret_image_release(image);
}

TEST(our_handle_wraps_as_the_same_memory)
{
    for (int over_buffer = 0; over_buffer < 2; over_buffer++) {
        claret_buffer *buffer = new_buffer(16, NULL);
        claret_image *image =
            new_image(RGBA8, CLARET_SHAPE(4), IMAGE_OPTIONS(.buffer = over_buffer ? buffer : NULL));
        claret_image *again;
        claret_mapping *mapping;
        cl_mem id;
        OK(claret_buffer_cl(&id, buffer, shared_queue()));
        FAILS(CLARET_ERROR_TYPE, "not an image", claret_image_wrap(&again, id));
        OK(claret_image_cl(&id, image, shared_queue()));
        OK(claret_image_wrap(&again, id));
        assert_int_equal(image_info(again).kind, image_info(image).kind);
        OK(claret_image_map(&mapping, image, shared_queue(), NULL, CLARET_ACCESS_OVERWRITE, NULL));
        memcpy(claret_mapping_describe(mapping)->data, "fifteen letters", 16);
        assert_int_equal(image_info(again).mappings, 1);
        assert_int_equal(buffer_info(buffer).mappings, over_buffer);
        claret_mapping_release(mapping);
        claret_image_release(image);
        assert_pixels(again, "fifteen letters");
        claret_image_release(again);
        claret_buffer_release(buffer);
    }
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(samplers_address_and_filter_as_asked),
        cmocka_unit_test(each_kind_of_image_has_x_last),
        cmocka_unit_test(set_and_held_arguments_outlive_their_handles_and_stay_in_order),
        cmocka_unit_test(wrong_arguments_name_the_parameter),
        cmocka_unit_test(a_callers_image_wraps),
        cmocka_unit_test(our_handle_wraps_as_the_same_memory),
    };
    return RUN_EVENT_TESTS(tests, argc, argv);
}
