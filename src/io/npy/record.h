/* One element as an .npy file lays it out, and its conversion to and from the device's layout. */
#ifndef CLR_IO_NPY_RECORD_H
#define CLR_IO_NPY_RECORD_H

#include <claret/dtype.h>

typedef struct clr_record {
    claret_dtype dtype;
    size_t size;  /* in the file */
    bool swapped; /* a big-endian number */
    /* As a field of another record. */
    char *name;
    size_t offset, count; /* the count of a plain field is 0 */
    /* Of a struct or a vector, in the order of the dtype's own. */
    struct clr_record *fields;
    size_t field_count, field_capacity;
} clr_record;

/* Counts the struct dtypes that one file adds, since they last as long as the process. */
typedef struct clr_struct_tally {
    claret_dtype newest;
    size_t count;
} clr_struct_tally;

/* Sets the dtype from the fields: a vector when they are its lanes, otherwise a struct. */
CLARET_MUST_USE claret_status clr_record_register(clr_record *record, clr_struct_tally *tally);
void clr_record_free(clr_record *record);

/* Whether the file's bytes are already the device's. */
bool clr_record_is_native(const clr_record *record);
/* `out` starts as zeros, which remain in any padding. */
void clr_record_unpack(char *out, const char *in, const clr_record *record, size_t count);

/* Whether it is a struct or a vector. */
bool clr_dtype_is_record(claret_dtype dtype);
/* Copies elements without their padding, and gives the end of `out`, which may be `in`. */
char *clr_dtype_pack(char *out, const char *in, claret_dtype dtype, size_t count);

#endif
