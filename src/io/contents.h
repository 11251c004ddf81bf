/* What a claret_file holds. Nothing here needs a device. */
#ifndef CLR_IO_CONTENTS_H
#define CLR_IO_CONTENTS_H

#include "base/refs.h"
#include "io/frames/container.h"
#include "io/npy/npy.h"
#include "io/npz/zip.h"
#include "io/text/table.h"

typedef struct clr_entry {
    claret_file_entry info;
    claret_status status; /* that goes with the problem */
    char *problem;        /* a member's; a column keeps its own */
    clr_npy *npy;         /* NULL for a column or a dataset */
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
    clr_container container; /* of TIFF, HDF5, and an .npy that stays open */
    clr_entry *entries;
    size_t named;     /* one more than the entry that the name option or NeXus chose; or 0 */
    bool is_narrowed; /* to that entry, for claret_load */
};

/* Elements in the device's layout. Free `owned`, also after a failure. */
typedef struct clr_host_elements {
    const char *data;
    char *owned;
} clr_host_elements;

/* As claret_file_read, which with `stays_open` has that option whatever the caller's say. */
CLARET_MUST_USE claret_status clr_file_open(claret_file **out, const char *path,
                                            const claret_load_options *options, bool stays_open);
/* Gives the elements of an .npy file, or of a member of an .npz. */
CLARET_MUST_USE claret_status clr_file_elements(clr_host_elements *out, const claret_file *file,
                                                size_t index);
/* All the bytes of a member of an .npz, for the caller to free, also after a failure. */
CLARET_MUST_USE claret_status clr_file_member(char **out, const claret_file *file, size_t index);
/* Fails with the reason why the entry cannot be loaded, if there is one. */
CLARET_MUST_USE claret_status clr_file_check_entry(const claret_file *file, size_t index);
CLARET_MUST_USE claret_status clr_file_check_index(const claret_file *file, size_t index);
/* `what` goes between "it" and the number of bytes. */
CLARET_MUST_USE claret_status clr_file_check_limit(const claret_file *file, uint64_t bytes,
                                                   const char *what);
/* Puts the entry's name before the message of a failure, where the file could have others. */
claret_status clr_file_blame_entry(const claret_file *file, size_t index, claret_status status);
/* "member", "column" and so on. */
const char *clr_entry_noun(claret_file_format format);
/* Finds the entry of the name option, if there is one. */
CLARET_MUST_USE claret_status clr_file_follow_name(claret_file *file);
/* Puts the file's path before the message of a failure. */
claret_status clr_file_blame(const claret_file *file, claret_status status);

#endif
