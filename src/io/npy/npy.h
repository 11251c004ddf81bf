/* The header of an .npy file. */
#ifndef CLR_IO_NPY_NPY_H
#define CLR_IO_NPY_NPY_H

#include "io/npy/record.h"
#include "io/text/span.h"

#include <claret/array.h>

#define CLR_NPY_MAGIC "\x93NUMPY"

/* So many bytes at the start of a file are enough to tell its header's length. */
enum { CLR_NPY_PREFIX = 12 };

typedef struct clr_npy {
    clr_record record;
    bool fortran_order;
    size_t ndim;
    int64_t dims[CLARET_MAX_DIMS];
    size_t header_bytes, count;
} clr_npy;

/* Where the data starts, from the file's first bytes. */
CLARET_MUST_USE claret_status clr_npy_header_bytes(size_t *bytes, clr_text_span start);
/* `start` holds at least the header. Free the record, also after a failure. */
CLARET_MUST_USE claret_status clr_npy_parse(clr_npy *npy, clr_text_span start, uint64_t file_bytes,
                                            clr_struct_tally *structs);

/* Appends a header, for elements packed by clr_dtype_pack. */
CLARET_MUST_USE claret_status clr_npy_compose(clr_text *out, claret_dtype dtype, claret_shape shape,
                                              bool fortran_order);

#endif
