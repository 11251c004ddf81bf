/* The pages of a TIFF file that make up one array. */
#ifndef CLR_IO_TIFF_STACK_H
#define CLR_IO_TIFF_STACK_H

#include "io/frames/container.h"
#include "io/tiff/description.h"

typedef struct clr_tiff_stack {
    clr_tiff_shape shape;
    bool is_described; /* otherwise it gathers the pages that are alike */
    bool is_one_run;   /* all its data is plain, and follows that of the one page listed */
    clr_tiff_page *pages;
    size_t count, capacity;
} clr_tiff_stack;

/* It has a stack for each of the container's datasets. */
typedef struct clr_tiff_reader {
    bool is_big_endian;
    clr_tiff_stack *stacks;
    size_t count, capacity;
} clr_tiff_reader;

CLARET_MUST_USE claret_status clr_tiff_read(const clr_container *container, size_t index,
                                            const clr_slab_read *request);

#endif
