/* A translation unit: a user's source with its options and includes, as the one text and the flags
 * that a compiler is given. */
#ifndef CLR_KERNEL_TRANSLATION_UNIT_H
#define CLR_KERNEL_TRANSLATION_UNIT_H

#include "base/text.h"

#include <claret/program.h>

typedef struct clr_translation_unit {
    clr_text text, flags;
    clr_text cache_folder; /* empty for the default */
    bool uncacheable;      /* the compiler may read files that the text does not hold */
    bool unsaved, is_object, untyped_pointers; /* as in the options; an object is compile_only */
} clr_translation_unit;

/* Reads `text`, or else the file at `path`. Leaves `real` to clr_translation_unit_in_precision. The
 * unit needs clr_translation_unit_free after a failure too. */
CLARET_MUST_USE claret_status clr_translation_unit_read(clr_translation_unit *unit,
                                                        const char *text, const char *path,
                                                        const claret_program_options *options);
CLARET_MUST_USE claret_status clr_translation_unit_in_precision(clr_translation_unit *out,
                                                                const clr_translation_unit *unit,
                                                                const claret_device *device,
                                                                claret_dtype real);
void clr_translation_unit_free(clr_translation_unit *unit);

/* Appends a typedef for a struct dtype, after those for the structs in it. */
CLARET_MUST_USE claret_status clr_write_struct(clr_text *out, claret_dtype dtype);

#endif
