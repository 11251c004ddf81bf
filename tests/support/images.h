/* Small steps with images, on the shared queue. They skip the test on a device without images. */
#ifndef TESTS_IMAGES_H
#define TESTS_IMAGES_H

#include "memory.h"

#define IMAGE_OPTIONS(...) CLARET_OPTIONS(claret_image_options, __VA_ARGS__)
#define FORMAT(channels, type)                                                                     \
    ((claret_image_format){CLARET_CHANNELS_##channels, CLARET_CHANNEL_##type})
#define RGBA8 FORMAT(RGBA, U8)

static inline void need_images(void)
{
    if (!claret_device_describe(claret_queue_device(shared_queue()))->images)
        skip_because("no images");
}

static inline claret_image *new_image(claret_image_format format, claret_shape shape,
                                      const claret_image_options *options)
{
    claret_image *image;
    need_images();
    OK(claret_image_create(&image, shared_queue(), format, shape, options));
    return image;
}

static inline claret_image_info image_info(const claret_image *image)
{
    claret_image_info info = {.size = sizeof info};
    OK(claret_image_get_info(&info, image));
    return info;
}

/* The whole image holds these pixels. */
static inline void assert_pixels(claret_image *image, const void *wanted)
{
    claret_image_info info = image_info(image);
    size_t bytes = info.pixel_bytes;
    for (size_t axis = 0; axis < info.shape.ndim; axis++)
        bytes *= (size_t)info.shape.dims[axis];
    void *got = test_malloc(bytes);
    OK(claret_image_read(image, shared_queue(), NULL, got, NULL, NULL));
    assert_memory_equal(got, wanted, bytes);
    test_free(got);
}

#endif
