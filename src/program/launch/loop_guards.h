/* For a driver that ends a work-item's loops in silence once they have turned too often in all.
 * Each kernel of a program gets a guard: a kernel that calls it, and then tries a short
 * loop. If that loop is cut short, others may have been; see runtime/loop_watch.h. */
#ifndef CLR_PROGRAM_LAUNCH_LOOP_GUARDS_H
#define CLR_PROGRAM_LAUNCH_LOOP_GUARDS_H

#include "program/kernel.h"

/* A guard's name is its kernel's, after this. */
#define CLR_GUARD_PREFIX "clr_guarded_"

/* Writes the guard of the kernel `name`, from its program's signatures. It follows the source that
 * defines the kernel. */
void clr_write_loop_guard(clr_text *source, const char *signatures, const char *name);

/* Replaces a program that was just built from `source` by one that has the guards too. */
CLARET_MUST_USE claret_status clr_add_loop_guards(clr_build *build, claret_context *context,
                                                  const clr_source *source);

/* Finds the guard of a new kernel. A kernel that has none is an error, since its results could
 * not be trusted. */
CLARET_MUST_USE claret_status clr_find_loop_guard(clr_kernel *kernel, const char *entry);
/* Sets the arguments that a guard has after its kernel's `count`. The submit lock is held. */
cl_int clr_arm_loop_guard(const clr_kernel *kernel, claret_context *context, size_t count);

#endif
