/* What a claret_file holds. Nothing here needs a device. */
#ifndef CLR_IO_CONTENTS_H
#define CLR_IO_CONTENTS_H

#include "base/refs.h"
#include "io/npy/npy.h"
#include "io/npz/zip.h"
#include "io/text/table.h"

typedef struct clr_entry {
    claret_file_entry info;
    claret_status status; /* that goes with the problem */
    char *problem;        /* a member's; a column keeps its own */
    clr_npy *npy;         /* NULL for a column */
} clr_entry;

struct claret_file {
    clr_refs refs;
    claret_file_info info;
    claret_load_options options;
    char *path;     /* NULL for bytes from memory */
    char *comments; /* the option's, copied */
    bool renamed;   /* by the columns option */
    clr_text bytes;
    clr_zip zip;
    clr_struct_tally structs;
    clr_text_table table;
    int64_t height;
    clr_entry *entries;
};

/* Elements in the device's layout. Free `owned`, also after a failure. */
typedef struct clr_host_elements {
    const char *data;
    char *owned;
} clr_host_elements;

/* Gives the elements of an .npy file, or of a member of an .npz. */
CLARET_MUST_USE claret_status clr_file_elements(clr_host_elements *out, const claret_file *file,
                                                size_t index);
/* All the bytes of a member of an .npz, for the caller to free, also after a failure. */
CLARET_MUST_USE claret_status clr_file_member(char **out, const claret_file *file, size_t index);
/* Fails with the reason why the entry cannot be loaded, if there is one. */
CLARET_MUST_USE claret_status clr_file_check_entry(const claret_file *file, size_t index);
/* Puts the file's path before the message of a failure. */
claret_status clr_file_blame(const claret_file *file, claret_status status);

#endif
