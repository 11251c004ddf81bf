/* The parts of a buffer that the host has mapped, and the commands that those exclude. */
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

/* Fails if the range conflicts with another. Call it before the command that maps, so that no other
 * command can slip in behind that one. */
CLARET_MUST_USE claret_status clr_mapped_add(clr_mapped *mapped, clr_resource *resource);
void clr_mapped_remove(clr_mapped *mapped, clr_resource *resource);
/* Counts the root's mappings that overlap the box, or all of them if it is NULL. */
size_t clr_mapped_count(const clr_resource *resource, const clr_box *within);

/* Refuses an access that conflicts with a mapping, which drivers do not check, or that writes
 * retired memory. The caller holds the submit lock. */
CLARET_MUST_USE claret_status clr_check_access_unmapped(const clr_command *command,
                                                        const clr_access *access);

/* Checks all of a command's accesses. It is inline because every launch passes here. */
static inline claret_status clr_check_unmapped(const clr_command *command)
{
    for (size_t i = 0; i < command->access_count; i++) {
        const clr_resource *root = command->accesses[i].resource->root;
        if (root->mapped || root->is_retired)
            CLR_TRY(clr_check_access_unmapped(command, &command->accesses[i]));
    }
    return CLARET_OK;
}

/* Checks one access of work of several commands, which must be refused before its first. It takes
 * the lock itself. */
CLARET_MUST_USE claret_status clr_check_unmapped_early(clr_access access, const char *action);

/* Says that a write was refused because of `is_retired`. */
claret_status clr_fail_retired(void);

#endif
