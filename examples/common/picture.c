/* Draws the examples' plots into pixels, and writes them as PNG files. */
#include "picture.h"

#include "example.h"

#include <errno.h>
#include <math.h>
#include <png.h>
#include <stdlib.h>
#include <string.h>

static double clip(double level)
{
    return fmin(fmax(level, 0), 1);
}

static uint8_t blend(uint8_t from, uint8_t to, double part)
{
    return (uint8_t)lround(from + (to - from) * part);
}

color gray(double level)
{
    uint8_t value = blend(0, 255, clip(level));
    return (color){value, value, value};
}

color heat(double level)
{
    static const color stops[] = {{20, 20, 80}, {140, 25, 85}, {235, 105, 45}, {250, 225, 100}};
    /* Few shades make a small file. */
    double place = round(clip(level) * 63) / 21, first = fmin(floor(place), 2);
    color from = stops[(int)first], to = stops[(int)first + 1];
    return (color){blend(from.red, to.red, place - first),
                   blend(from.green, to.green, place - first),
                   blend(from.blue, to.blue, place - first)};
}

picture picture_create(int width, int height)
{
    size_t count = (size_t)width * height;
    picture canvas = {width, height, allocate(count, sizeof(color))};
    memset(canvas.pixels, 255, count * sizeof(color));
    return canvas;
}

void picture_set(picture *canvas, double x, double y, color ink)
{
    if (x >= 0 && x < canvas->width && y >= 0 && y < canvas->height)
        canvas->pixels[(size_t)y * canvas->width + (size_t)x] = ink;
}

void picture_dot(picture *canvas, double x, double y, double radius, color ink)
{
    int reach = (int)radius;
    for (int down = -reach; down <= reach; down++)
        for (int across = -reach; across <= reach; across++)
            if (hypot(across, down) <= radius) picture_set(canvas, x + across, y + down, ink);
}

void picture_line(picture *canvas, double x0, double y0, double x1, double y1, color ink)
{
    int steps = 1 + (int)fmin(hypot(x1 - x0, y1 - y0), canvas->width + canvas->height);
    for (int step = 0; step <= steps; step++)
        picture_set(canvas, x0 + (x1 - x0) * step / steps, y0 + (y1 - y0) * step / steps, ink);
}

void picture_finish(picture *canvas, const char *path)
{
    png_image image = {.version = PNG_IMAGE_VERSION,
                       .width = canvas->width,
                       .height = canvas->height,
                       .format = PNG_FORMAT_RGB};
    /* Not libpng's call that takes a path, which on a failure removes whatever has that name. */
    FILE *file = fopen(path, "wb");
    if (!file || !png_image_write_to_stdio(&image, file, 0, canvas->pixels, 0, NULL) ||
        fclose(file))
        fail("cannot write %s: %s", path, *image.message ? image.message : strerror(errno));
    free(canvas->pixels);
    canvas->pixels = NULL;
    printf("wrote %s\n", path);
}
