/* The shape of a stack, as tifffile and ImageJ record it in the description of its first page. */
#ifndef CLR_IO_TIFF_DESCRIPTION_H
#define CLR_IO_TIFF_DESCRIPTION_H

#include "io/tiff/page.h"

#include <claret/array.h>

enum { CLR_STACK_NAME_SIZE = 256, CLR_DESCRIPTION_SIZE = 1200 };

/* How an array lies in pages. */
typedef struct clr_tiff_shape {
    size_t ndim;
    int64_t dims[CLARET_MAX_DIMS];
    size_t outer_axes; /* the first so many run over the pages */
    int64_t pages;
    int page_axes[CLR_PAGE_AXES];   /* the array's axis for each; -1 where its extent is one */
    char name[CLR_STACK_NAME_SIZE]; /* or "" */
    bool may_lack_tags;             /* the other pages' data may follow the first's, with no tags */
    bool lacks_tags;                /* it says that they do */
} clr_tiff_shape;

/* False if the description has no shape, or one that such pages cannot make up. */
bool clr_tiff_shape_parse(clr_tiff_shape *out, const char *description, const clr_tiff_page *page);
/* The shape of so many pages, without a description. */
void clr_tiff_shape_of_pages(clr_tiff_shape *out, int64_t pages, const clr_tiff_page *page);

/* Writes tifffile's description, with spaces after it for a first extent of any length. */
CLARET_MUST_USE claret_status clr_tiff_shape_compose(char out[CLR_DESCRIPTION_SIZE],
                                                     claret_shape shape, const char *name);

#endif
