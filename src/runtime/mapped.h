/* The parts of a block that the host has mapped, and the commands that those exclude. */
#ifndef CLR_RUNTIME_MAPPED_H
#define CLR_RUNTIME_MAPPED_H

#include "runtime/submit.h"

/* A box of an image's pixels, or a range of the root buffer's bytes as a box of one row. */
typedef struct clr_box {
    size_t origin[3], extent[3];
} clr_box;

typedef struct clr_mapped {
    clr_box box;
    bool write;
    struct clr_mapped *prev, *next;
} clr_mapped;

/* Comes before the command that maps, so that no other can slip in behind that. */
CLARET_MUST_USE claret_status clr_mapped_add(clr_mapped *mapped, claret_buffer *buffer);
void clr_mapped_remove(clr_mapped *mapped, claret_buffer *buffer);
/* Those that cover any of the buffer. */
size_t clr_mapped_count(const claret_buffer *buffer);

/* Under the submit lock. Drivers check none of this, and the result is undefined. A write to
 * retired memory is refused here too. */
CLARET_MUST_USE claret_status clr_check_unmapped(const clr_command *command);
/* For work of several commands, which must be refused before the first. Takes the lock. */
CLARET_MUST_USE claret_status clr_check_unmapped_early(clr_access access, const char *action);

#endif
