/* Reads and writes the descriptions that give a stack its shape, and fits a shape to its pages. */
#include "io/tiff/description.h"

#include "array/layout.h"
#include "base/text.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* With a page's own, the outer axes must not be more than any array has. */
enum { MOST_OUTER_AXES = CLARET_MAX_DIMS - CLR_PAGE_AXES };

/* The last extents that are not one must be the page's. */
static bool fit_to_pages(clr_tiff_shape *shape, const clr_tiff_page *page)
{
    if (clr_shape_check((claret_shape){shape->ndim, shape->dims}, UINT8_MAX)) return false;
    size_t axis = shape->ndim;
    for (size_t own = CLR_PAGE_AXES; own--;) {
        shape->page_axes[own] = -1;
        while (axis && shape->dims[axis - 1] == 1)
            axis--;
        if (page->dims[own] == 1) continue;
        if (!axis || shape->dims[--axis] != page->dims[own]) return false;
        shape->page_axes[own] = (int)axis;
    }
    shape->outer_axes = axis;
    shape->pages = clr_shape_count((claret_shape){axis, shape->dims});
    return shape->pages && axis <= MOST_OUTER_AXES;
}

static void add_unless_one(clr_tiff_shape *shape, int64_t extent)
{
    if (extent != 1) shape->dims[shape->ndim++] = extent;
}

static bool add_page_axes(clr_tiff_shape *shape, const clr_tiff_page *page)
{
    add_unless_one(shape, page->dims[CLR_PAGE_PLANES]);
    shape->dims[shape->ndim++] = page->dims[CLR_PAGE_ROWS];
    shape->dims[shape->ndim++] = page->dims[CLR_PAGE_COLUMNS];
    add_unless_one(shape, page->dims[CLR_PAGE_SAMPLES]);
    return fit_to_pages(shape, page);
}

void clr_tiff_shape_of_pages(clr_tiff_shape *out, int64_t pages, const clr_tiff_page *page)
{
    *out = (clr_tiff_shape){0};
    add_unless_one(out, pages);
    add_page_axes(out, page);
}

static int64_t imagej_count(const char *description, const char *key)
{
    const char *found = strstr(description, key);
    return found ? strtoll(found + strlen(key), NULL, 10) : 1;
}

/* A hyperstack's channels vary fastest, then its slices, then its frames. */
static bool parse_imagej(clr_tiff_shape *out, const char *description, const clr_tiff_page *page)
{
    int64_t images = imagej_count(description, "\nimages=");
    add_unless_one(out, imagej_count(description, "\nframes="));
    add_unless_one(out, imagej_count(description, "\nslices="));
    add_unless_one(out, imagej_count(description, "\nchannels="));
    if (!add_page_axes(out, page) || out->pages != images) {
        out->ndim = 0;
        add_unless_one(out, images);
        if (!add_page_axes(out, page)) return false;
    }
    out->may_lack_tags = true;
    return true;
}

/* Gives the value of a key of the outermost JSON object, or NULL. */
static const char *json_value(const char *at, const char *key)
{
    size_t length = strlen(key);
    for (int depth = 0; *at; at++) {
        depth += (*at == '{' || *at == '[') - (*at == '}' || *at == ']');
        if (*at != '"') continue;
        const char *start = ++at;
        for (; *at != '"'; at++)
            if (!*at || (*at == '\\' && !*++at)) return NULL;
        const char *colon = at + 1 + strspn(at + 1, " \n");
        if (depth == 1 && *colon == ':' && (size_t)(at - start) == length &&
            !memcmp(start, key, length))
            return colon + 1 + strspn(colon + 1, " \n");
    }
    return NULL;
}

static bool parse_extents(clr_tiff_shape *out, const char *list)
{
    if (!list || (*list != '[' && *list != '(')) return false;
    for (list++; list += strspn(list, ", \n"), clr_is_digit(*list);) {
        if (out->ndim == CLARET_MAX_DIMS) return false;
        char *end;
        out->dims[out->ndim++] = strtoll(list, &end, 10);
        list = end;
    }
    return *list == ']' || *list == ')';
}

bool clr_tiff_shape_parse(clr_tiff_shape *out, const char *description, const clr_tiff_page *page)
{
    *out = (clr_tiff_shape){0};
    if (strncmp(description, "ImageJ=", 7) == 0) return parse_imagej(out, description, page);
    if (strncmp(description, "shape=", 6) == 0)
        return parse_extents(out, description + 6) && fit_to_pages(out, page);
    if (*description != '{' || !parse_extents(out, json_value(description, "shape"))) return false;
    const char *name = json_value(description, "name"), *cut = json_value(description, "truncated");
    size_t length = name && *name == '"' ? strcspn(++name, "\"\\") : 0;
    if (length && length < sizeof out->name && name[length] == '"') memcpy(out->name, name, length);
    out->may_lack_tags = out->lacks_tags = cut && *cut == 't';
    return fit_to_pages(out, page);
}

claret_status clr_tiff_shape_compose(char out[CLR_DESCRIPTION_SIZE], claret_shape shape,
                                     const char *name)
{
    enum { MOST_DIGITS = 19 };
    bool is_plain = strlen(name) < CLR_STACK_NAME_SIZE;
    for (const char *at = name; *at; at++)
        is_plain &= (unsigned char)*at >= ' ' && *at != '"' && *at != '\\';
    if (!is_plain)
        return clr_fail(CLARET_ERROR_VALUE,
                        "a name in a TIFF file has under %d bytes, and no quote, backslash or "
                        "control character",
                        CLR_STACK_NAME_SIZE);
    if (shape.ndim > MOST_OUTER_AXES)
        return clr_fail(CLARET_ERROR_LIMIT, "an array in a TIFF file may have %d dimensions",
                        MOST_OUTER_AXES);
    char *at = stpcpy(out, "{\"shape\": [");
    int spare = 0;
    for (size_t axis = 0; axis < shape.ndim; axis++) {
        int digits = sprintf(at, "%s%" PRId64, axis ? ", " : "", shape.dims[axis]);
        if (!axis) spare = MOST_DIGITS - digits;
        at += digits;
    }
    sprintf(at, "]%s%s%s%*s}", *name ? ", \"name\": \"" : "", name, *name ? "\"" : "", spare, "");
    return CLARET_OK;
}
