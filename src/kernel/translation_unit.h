/* A caller's source and options, as the one text and the flags that a compiler is given. */
#ifndef CLR_KERNEL_TRANSLATION_UNIT_H
#define CLR_KERNEL_TRANSLATION_UNIT_H

#include "base/text.h"

#include <claret/program.h>

typedef struct clr_unit {
    clr_text text, flags;
    bool uncacheable, unsaved, is_object, untyped_pointers;
} clr_unit;

/* Reads `text`, or else the file at `path`. Leaves `real` to clr_unit_in_precision. The unit needs
 * clr_unit_free after a failure too. */
CLARET_MUST_USE claret_status clr_unit_read(clr_unit *unit, const char *text, const char *path,
                                            const claret_program_options *options);
CLARET_MUST_USE claret_status clr_unit_in_precision(clr_unit *out, const clr_unit *unit,
                                                    const claret_device *device, claret_dtype real);
void clr_unit_free(clr_unit *unit);

/* Appends a typedef for a struct dtype, after those for the structs in it. */
CLARET_MUST_USE claret_status clr_write_struct(clr_text *out, claret_dtype dtype);

#endif
