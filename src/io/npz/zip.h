/* Zip archives, which .npz files are: read from memory, and written to a file. */
#ifndef CLR_IO_NPZ_ZIP_H
#define CLR_IO_NPZ_ZIP_H

#include "io/output.h"

/* zlib counts the bytes of one call in an int. */
enum { CLR_ZIP_CHUNK = 1 << 30 };

typedef struct clr_zip_member {
    char *name; /* a copy, which may be changed */
    clr_text_span full_name;
    uint64_t size, packed_size, offset;
    uint32_t checksum;
    unsigned method;
    bool encrypted;
} clr_zip_member;

typedef struct clr_zip {
    clr_text_span bytes;
    clr_zip_member *members; /* without folders */
    size_t count, capacity;
} clr_zip;

bool clr_is_zip(clr_text_span bytes);
/* Free the list, also after a failure. */
CLARET_MUST_USE claret_status clr_zip_list(clr_zip *zip, clr_text_span bytes);
void clr_zip_free(clr_zip *zip);
/* A member's first `bytes`, at most its size. Reading them all also checks their checksum. */
CLARET_MUST_USE claret_status clr_zip_read(void *out, size_t bytes, const clr_zip *zip,
                                           size_t index);

/* Gives a member that is not compressed where it lies, once it is checked; NULL for any other. */
CLARET_MUST_USE claret_status clr_zip_lend(const char **out, const clr_zip *zip, size_t index);

typedef struct clr_zip_writer {
    void *handle;
    clr_output *out;
    bool compress;
} clr_zip_writer;

CLARET_MUST_USE claret_status clr_zip_start(clr_zip_writer *zip, clr_output *out, bool compress);
/* A member holds all that is written between its beginning and its end. */
CLARET_MUST_USE claret_status clr_zip_begin_member(clr_zip_writer *zip, const char *name,
                                                   uint64_t most_bytes);
CLARET_MUST_USE claret_status clr_zip_write(clr_zip_writer *zip, clr_text_span bytes);
CLARET_MUST_USE claret_status clr_zip_end_member(clr_zip_writer *zip);
/* Always call this after a good start. Returns the first failure. */
CLARET_MUST_USE claret_status clr_zip_finish(clr_zip_writer *zip, claret_status status);

#endif
