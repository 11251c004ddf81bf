/* Reconstructs a slice from its sinogram, by filtered back-projection. */
#include "reconstruct.h"

#include <math.h>
#include <stdlib.h>

extern const char clr_backproject_cl[];

/* Angles to a launch: they fit in any device's image, and keep the launch short. */
enum { BATCH = 60 };

static void set_number(const scanner *ct, const char *name, int64_t value)
{
    check(claret_workspace_set(ct->workspace, name, CLARET_VALUE(value)));
}

void scanner_prepare(const scanner *ct)
{
    set_number(ct, "angles", ct->angles);
    set_number(ct, "size", ct->size);
    float(*host)[2] = allocate(ct->angles, sizeof *host);
    for (int64_t k = 0; k < ct->angles; k++) {
        host[k][0] = cos(M_PI * k / ct->angles);
        host[k][1] = sin(M_PI * k / ct->angles);
    }
    check(claret_workspace_array(NULL, ct->workspace, "directions", CLARET_C64,
                                 CLARET_SHAPE(ct->angles)));
    check(claret_array_write(claret_workspace_find(ct->workspace, "directions"), host, NULL, NULL));
    free(host);
}

void scanner_launch(const scanner *ct, const char *source, const char *name, int64_t rows,
                    const claret_program_options *options)
{
    claret_kernel *kernel;
    claret_plan *plan;
    check(claret_workspace_kernel_from_text(&kernel, ct->workspace, source, name, options));
    check(claret_plan_create(&plan, ct->workspace));
    set_number(ct, "rows", rows);
    check(claret_plan_add_kernel(plan, kernel,
                                 CLARET_OPTIONS(claret_step_options, .global = "size, rows",
                                                .local = CLARET_SHAPE(16, 8), .round_up = true)));
    check(claret_plan_run(plan, 1));
    claret_plan_release(plan);
    claret_kernel_release(kernel);
}

/* Along the last axis. */
static claret_array *transform(claret_fft_kind kind, const claret_array *array, int64_t length)
{
    claret_array *result;
    check(claret_fft(&result, NULL, kind, array,
                     CLARET_OPTIONS(claret_fft_options, .lengths = CLARET_SHAPE(length))));
    return result;
}

/* The transform of the Ram-Lak filter's taps. Sampling |f| itself would lower the whole slice. */
static claret_array *ramp_response(claret_queue *queue, int64_t length)
{
    double *host = allocate(length, sizeof *host);
    host[0] = 0.25;
    for (int64_t k = 1; k < length / 2; k += 2)
        host[k] = host[length - k] = -1 / pow(M_PI * k, 2);
    claret_array *taps = upload_reals(queue, CLARET_F32, host, length);
    claret_array *response = transform(CLARET_RFFT, taps, length);
    claret_array_release(taps);
    free(host);
    return response;
}

/* Rows are padded to at least twice their length, so that the convolution does not wrap. */
static claret_array *filter(const scanner *ct)
{
    claret_queue *queue = claret_workspace_queue(ct->workspace);
    int64_t length = 2;
    while (length < 2 * ct->size)
        length *= 2;
    claret_array *sinogram = claret_workspace_find(ct->workspace, "sinogram");
    claret_array *spectra = transform(CLARET_RFFT, sinogram, length);
    claret_array *ramp = ramp_response(queue, length);
    check(claret_eval(NULL, queue, "spectra *= ramp",
                      CLARET_ARGS(CLARET_ARG("spectra", spectra), CLARET_ARG("ramp", ramp))));
    claret_array *filtered = transform(CLARET_IRFFT, spectra, length);
    claret_array_release(ramp);
    claret_array_release(spectra);
    return filtered;
}

/* Names these rows "batch", in the image if there is one. */
static void set_batch(const scanner *ct, const claret_array *filtered, int64_t first, int64_t count,
                      claret_image *image)
{
    claret_array *rows;
    check(claret_view(
        &rows, filtered,
        CLARET_INDICES(claret_slice(first, first + count, 1), claret_slice(0, ct->size, 1))));
    if (image)
        check(claret_image_copy_from_array(image, &(claret_region){.shape = {count, ct->size}},
                                           rows, NULL));
    check(claret_workspace_set(ct->workspace, "batch",
                               image ? CLARET_VALUE(image) : CLARET_VALUE(rows)));
    set_number(ct, "first", first);
    set_number(ct, "count", count);
    claret_array_release(rows);
}

/* Zeroed, since the sampler also reads the row after a batch's last, if with no weight. */
static claret_image *batch_image(claret_queue *queue, int64_t size)
{
    claret_image *image;
    check(claret_image_create(&image, queue,
                              (claret_image_format){CLARET_CHANNELS_R, CLARET_CHANNEL_F32},
                              CLARET_SHAPE(BATCH, size), NULL));
    check(claret_image_fill(image, queue, NULL, (double[4]){0}, NULL));
    return image;
}

void reconstruct(const scanner *ct, bool images)
{
    claret_queue *queue = claret_workspace_queue(ct->workspace);
    claret_array *filtered = filter(ct);
    claret_image *image = images ? batch_image(queue, ct->size) : NULL;
    const claret_program_options *with_images =
        CLARET_OPTIONS(claret_program_options, .defines = CLARET_STRINGS("IMAGES"));
    check(claret_workspace_array(NULL, ct->workspace, "slice", CLARET_F32,
                                 CLARET_SHAPE(ct->size, ct->size)));
    for (int64_t first = 0; first < ct->angles; first += BATCH) {
        int64_t count = first + BATCH < ct->angles ? BATCH : ct->angles - first;
        set_batch(ct, filtered, first, count, image);
        scanner_launch(ct, clr_backproject_cl, "backproject", ct->size,
                       images ? with_images : NULL);
        show_progress(queue, "angle", first + count, ct->angles);
    }
    claret_image_release(image);
    claret_array_release(filtered);
}
